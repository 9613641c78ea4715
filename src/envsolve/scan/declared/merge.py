"""Read every source in a checkout, and weigh them against each other."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace
from packaging.specifiers import SpecifierSet

from envsolve.profile import Declared, Origin, Role, SetAside
from envsolve.scan.declared.commands import read_script
from envsolve.scan.declared.dockerfile import read_dockerfile
from envsolve.scan.declared.environment import read_cog, read_environment
from envsolve.scan.declared.lock_files import read_lock, read_python_version
from envsolve.scan.declared.notebooks import read_notebook
from envsolve.scan.declared.project_files import add_metadata, add_pixi, add_pyproject
from envsolve.scan.declared.pyproject import read_pipfile
from envsolve.scan.declared.reading import Include, Reading
from envsolve.scan.declared.readme import read_readme
from envsolve.scan.declared.requirements import read_requirements
from envsolve.scan.declared.setup_cfg import read_setup_cfg
from envsolve.scan.declared.setup_py import read_setup_py
from envsolve.scan.declared.sources import Format, Source, find_sources, source_at
from envsolve.scan.files import Checkout

_READERS: dict[Format, Callable[[Reading, str], None]] = {
    Format.REQUIREMENTS: read_requirements,
    Format.CONSTRAINTS: read_requirements,
    Format.PYPROJECT: add_pyproject,
    Format.PIXI: add_pixi,
    Format.SETUP_CFG: lambda reading, text: add_metadata(reading, read_setup_cfg(text), text),
    Format.PIPFILE: lambda reading, text: add_metadata(reading, read_pipfile(text), text),
    Format.ENVIRONMENT: read_environment,
    Format.LOCK: read_lock,
    Format.PYTHON_VERSION: read_python_version,
    Format.SCRIPT: read_script,
    Format.README: read_readme,
    Format.DOCKERFILE: read_dockerfile,
    Format.COG: read_cog,
    Format.NOTEBOOK: read_notebook,
}
_LISTS = (Format.REQUIREMENTS, Format.ENVIRONMENT, Format.CONSTRAINTS)


class Declarations(Struct, frozen=True):
    declared: tuple[Declared, ...]  # the most authoritative first
    set_aside: tuple[SetAside, ...]
    python: str | None
    python_origin: Origin | None
    package_roots: tuple[str, ...]


@dataclass
class _File:
    """A source as read, with the weight that it is given."""

    source: Source
    reading: Reading
    role: Role
    steers_only: bool
    is_included: bool = False  # the repo's own list says to install it
    includes: list[str] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        """Whether it is a list of packages, and not a recipe of commands."""
        return self.source.format < Format.PYTHON_VERSION

    @property
    def names_packages(self) -> bool:
        return any(entry.role == "main" for entry in self.reading.declared)

    @property
    def asks(self) -> bool:
        return any(entry.role == "main" and not entry.preference for entry in self.entries())

    def entries(self) -> Iterator[Declared]:
        for entry in self.reading.declared:
            role = entry.role if self.role == "main" else self.role
            yield replace(entry, role=role, preference=entry.preference or self.steers_only)


def read_declarations(checkout: Checkout) -> Declarations:
    files = {source.path: _read(checkout, source) for source in find_sources(checkout)}
    _follow_includes(checkout, files)
    ranked = list(files.values())
    _weigh_projects(checkout, ranked)
    _weigh_variants(ranked)
    _weigh_recipes(ranked)
    ranked.sort(key=lambda file: file.role != "main")

    own = {file.reading.project_name for file in ranked if file.source.role == "main"}
    declared: dict[Declared, Declared] = {}
    set_aside = [note for file in ranked for note in file.reading.set_aside]
    for entry in (entry for file in ranked for entry in file.entries()):
        if entry.name in own:
            set_aside.append(SetAside(entry.origin, f"`{entry.name}` is built from this repo"))
        else:
            declared.setdefault(replace(entry, origin=Origin(entry.origin.file)), entry)
    python, python_origin = _python(ranked, set_aside)
    return Declarations(
        declared=tuple(sorted(declared.values(), key=lambda entry: (entry.role != "main", entry.preference))),
        set_aside=tuple(sorted(set(set_aside), key=lambda note: (note.origin, note.reason))),
        python=python,
        python_origin=python_origin,
        package_roots=tuple(dict.fromkeys(_package_roots(checkout, ranked))),
    )


def _read(checkout: Checkout, source: Source) -> _File:
    reading = Reading(source.path)
    text = checkout.read_text(source.path) or ""
    if source.format is Format.SETUP_PY:
        folder = posixpath.dirname(source.path)
        metadata = read_setup_py(
            text, lambda path: posixpath.normpath(posixpath.join(folder, path)) in checkout
        )
        add_metadata(reading, metadata, text)
    elif text:
        _READERS[source.format](reading, text)
    return _File(source, reading, source.role, steers_only=source.format in (Format.CONSTRAINTS, Format.COG))


def _follow_includes(checkout: Checkout, files: dict[str, _File]) -> None:
    """Read what `-r` and `-c` name, and give it the weight of the line that names it."""
    pending = list(files.values())[::-1]
    weighed: set[str] = set()
    while pending:
        file = pending.pop()
        for include in file.reading.includes:
            path = _locate(checkout, file, include)
            if path is None:
                file.reading.skip(include.place, include.path, "is not a file in the checkout")
                continue
            is_new = path not in files
            if is_new:
                kind = Format.ENVIRONMENT if path.endswith((".yml", ".yaml")) else Format.REQUIREMENTS
                files[path] = _read(checkout, source_at(path, kind)._replace(project=file.source.project))
            target = files[path]
            file.includes.append(path)
            role = include.place.role if file.role == "main" else file.role
            is_binding = role == "main" and (not file.source.project or file.is_included)
            if is_new or (target.source.is_variant and not target.is_included and file.is_list):
                target.role = target.source.role if role == "main" else role
                target.steers_only = include.place.preference and file.is_list
            # A guide names every alternative and every sub-project, so only a list's word is binding.
            target.is_included |= (
                is_binding and file.is_list and (file.is_included or not file.source.is_variant)
            )
            if path not in weighed and (is_new or target.is_included):
                weighed.add(path)
                pending.append(target)


def _locate(checkout: Checkout, file: _File, include: Include) -> str | None:
    folder = posixpath.dirname(file.source.path)
    candidates = [posixpath.normpath(posixpath.join(folder, include.path))]
    if not file.is_list and "://" not in include.path:
        # A recipe runs in a folder that we can't know: a fresh clone, /workspace, /tmp.
        parts = include.path.split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts))][-4:]
        candidates += [
            posixpath.join(base, tail) for tail in tails for base in (file.source.project, folder, "")
        ]
    return next((path for path in candidates if path in checkout), None)


def _weigh_projects(checkout: Checkout, files: list[_File]) -> None:
    """A sub-folder's files speak for the repo only where the repo has no list of its own."""
    has_own_list = any(
        file.is_list and file.role == "main" and file.names_packages
        for file in files
        if not file.source.project or file.is_included
    )
    nested = [file for file in files if file.source.project and not file.is_included]
    speaking = [file for file in nested if file.role == "main" and file.is_list and file.names_packages]
    projects = {file.source.project for file in speaking}
    outermost = {p for p in projects if not any(p.startswith(f"{other}/") for other in projects)}
    top_asks = any(file.asks for file in files if not file.source.project)
    top_speaks = any(file.role == "main" and file.names_packages for file in files if not file.source.project)
    for file in nested:
        if file.role != "main":
            continue
        if not has_own_list and file.source.project in outermost:
            # Sibling projects have an environment each, so none of them can demand its packages.
            file.steers_only |= len(outermost) > 1 or top_asks
        elif top_speaks or outermost:
            file.role = "optional"
        else:
            file.steers_only = True
    if len(outermost) > 1:
        size = {
            p: sum(path.startswith(f"{p}/") and path.endswith(".py") for path in checkout.files)
            for p in outermost
        }
        files.sort(key=lambda file: (bool(file.source.project), -size.get(file.source.project, 0)))
    if not any(file.role == "main" and file.names_packages for file in files):
        for file in files:
            if file.role in ("demo", "tool") and file.source.format is not Format.SETUP_PY:
                file.steers_only = True
                file.role = "main"


def _weigh_variants(files: list[_File]) -> None:
    """Of requirements-cu118.txt, requirements-cpu.txt and the like, at most one can be the list."""
    lists = [file for file in files if file.source.format in _LISTS and file.role == "main"]
    has_list = any(
        file.asks for file in files if file.is_list and (file.is_included or not file.source.is_variant)
    )
    variants = [file for file in lists if file.source.is_variant and not file.is_included]
    parts = {path for file in variants for path in file.includes}
    chosen = None if has_list else next((f for f in variants if f.asks and f.source.path not in parts), None)
    for file in variants:
        file.steers_only |= chosen is None or (file is not chosen and file.source.path not in chosen.includes)


def _weigh_recipes(files: list[_File]) -> None:
    """Commands ask for packages only where no better source does; otherwise they steer versions."""
    asking = [file for file in files if file.asks and (file.is_list or not file.source.is_variant)]
    first = {file.source.format: file for file in reversed(asking)}
    # An install script and the README complete each other; an image also holds its authors' tools.
    best = [first[kind] for kind in (Format.SCRIPT, Format.README) if kind in first] or asking[:1]
    has_list = any(file.is_list for file in asking)
    for file in files:
        if not file.is_list and (has_list or all(file is not chosen for chosen in best)):
            file.steers_only = True


def _python(files: list[_File], set_aside: list[SetAside]) -> tuple[str | None, Origin | None]:
    """The most authoritative statement, narrowed to one version if another within it names one."""
    stated = [statement for file in files if file.role == "main" for statement in file.reading.pythons]
    if not stated:
        return None, None
    stated.sort(key=lambda statement: statement[0].startswith("==2"))
    allowed = SpecifierSet(stated[0][0])
    exact = (
        (specifier, origin)
        for specifier, origin in stated
        if (series := re.fullmatch(r"==(3\.\d+)\.\*", specifier)) and allowed.contains(f"{series[1]}.99")
    )
    python, origin = next(exact, stated[0])
    for other, place in stated:
        if other != python:
            set_aside.append(SetAside(place, f"Python {other} gives way to {python} from {origin}"))
    return python, origin


def _package_roots(checkout: Checkout, files: list[_File]) -> Iterator[str]:
    for file in files:
        for root in file.reading.package_roots if file.source.role == "main" else []:
            prefix = "" if root == "." else f"{root}/"
            inside = [path.removeprefix(prefix) for path in checkout.files if path.startswith(prefix)]
            has_src_layout = "src/__init__.py" not in inside and fnmatch.filter(inside, "src/*/__init__.py")
            if file.source.format is Format.PYPROJECT and has_src_layout:
                yield f"{prefix}src"  # build backends find it by themselves
            elif inside:
                yield root
