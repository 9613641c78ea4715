"""Read each Python file, Cython file and notebook of a checkout into an outline."""

import posixpath
import re

import msgspec
from msgspec import Struct

from envsolve.migrate.apply import original
from envsolve.profile import Origin, SetAside
from envsolve.scan.builds import Build, read_builds
from envsolve.scan.files import Checkout
from envsolve.scan.outline import Outline
from envsolve.scan.outliner import outline
from envsolve.scan.syntax import MAX_DEPTH, TooDeep, parse
from envsolve.scan.values import Values, added_to_path

NATIVE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".pyx")
_CHANGES_PATH = re.compile(r"sys\.path\b|addsitedir")
_BUILDS = re.compile(r"Extension\b|cythonize|create_extension|cpp_extension|\.(cu|cpp)['\"]")
_PLAIN_IMPORT = re.compile(r"(import [\w.]+( as \w+)?|from [\w.]+ import [\w, ]+)\s*(#.*)?")
_MAGIC = re.compile(r"^([ \t]*)(?:\w+[ \t]*=[ \t]*)?[!%].*", re.MULTILINE)


class Unedited(Checkout):
    """A checkout as it was before envsolve edited it, so that a second scan gives the same profile."""

    def read_bytes(self, path: str) -> bytes | None:
        before = original(self.root, path) if path in self and (self.root / ".envsolve").is_dir() else None
        return super().read_bytes(path) if before is None else before


class Source(Struct):
    outline: Outline
    broken_line: int = 0
    path_additions: tuple[str, ...] = ()
    builds: tuple[Build, ...] = ()

    @property
    def python2(self) -> bool:
        return any(demand.specifier == "<3" for demand in self.outline.demands)


class _Cell(Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell] = []


def read_sources(checkout: Checkout, set_aside: list[SetAside]) -> dict[str, Source]:
    native = [path for path in checkout.files if path.endswith(NATIVE_SUFFIXES)]
    sources = {}
    for path in checkout.files:
        suffix = posixpath.splitext(path)[1]
        text = checkout.read_text(path) if suffix in (".py", ".pyx", ".ipynb") else None
        if text is None:
            continue
        try:
            if suffix == ".ipynb":
                text = _notebook_code(text)
            elif suffix == ".pyx":
                text = "\n".join(line if _PLAIN_IMPORT.fullmatch(line) else "" for line in text.split("\n"))
            sources[path] = _read(path, text, native)
        except (TooDeep, RecursionError):
            set_aside.append(
                SetAside(Origin(path), f"nests deeper than Python allows, or {MAX_DEPTH} levels")
            )
        except msgspec.DecodeError:
            set_aside.append(SetAside(Origin(path), "is not a notebook that Jupyter could open"))
    return sources


def _read(path: str, text: str, native: list[str]) -> Source:
    parsed = parse(text)
    source = Source(outline(parsed), parsed.broken_line)
    if _CHANGES_PATH.search(text) or _BUILDS.search(text):
        values = Values(path, parsed.tree, native)
        source.path_additions = tuple(added_to_path(values))
        source.builds = tuple(read_builds(values, source.outline)) if _BUILDS.search(text) else ()
    return source


def _notebook_code(text: str) -> str:
    cells = msgspec.json.decode(text, type=_Notebook).cells
    code = ["".join(cell.source) for cell in cells if cell.cell_type == "code"]
    python = (cell for cell in code if not re.match(r"\s*%%(?!time|capture)", cell))
    return _MAGIC.sub(r"\1pass", "\n".join(python).replace("\\\n", " "))
