"""Read what a repo's authors say that it needs: one reader a format, all filling a Reading."""

from envsolve.scan.declared.build_files import BuildFiles, read_build_files
from envsolve.scan.declared.merge import Declarations, read_declarations

__all__ = ["BuildFiles", "Declarations", "read_build_files", "read_declarations"]
