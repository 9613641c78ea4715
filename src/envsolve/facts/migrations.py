"""When each source edit is needed, and how to word it. The edits themselves are in envsolve.migrate."""

from functools import cache
from typing import Literal

from msgspec import Struct, field

from envsolve.facts.data import load


class Migration(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    package: str  # "python", or a normalized PyPI name
    needed_when: str  # PEP 440 range of the package in which the unedited code breaks
    requires: dict[str, str] = field(default_factory=dict)  # ranges that the edited code needs
    covers: tuple[
        str, ...
    ] = ()  # fnmatch patterns of names and headers that a rewritten file no longer needs
    problem: str  # continues "file:line "
    summary: str  # what the edit does; for a rule that never rewrites, what to do by hand
    caution: str = ""
    in_builds: bool = False  # also tried on a dependency whose source doesn't compile
    source: str
    status: Literal["measured", "documented"]


@cache
def migrations() -> dict[str, Migration]:
    return {migration.id: migration for migration in load("migrations.yaml", list[Migration])}
