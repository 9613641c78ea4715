"""A dependency's metadata from its build files, for an sdist or checkout that states it nowhere else."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from envsolve.scan.declared.commands import logical_lines, without_comment
from envsolve.scan.declared.metadata import Metadata, RequirementsFile
from envsolve.scan.declared.pip_specs import parse_requirement
from envsolve.scan.declared.pyproject import read_pyproject
from envsolve.scan.declared.reading import valid_specifier
from envsolve.scan.declared.setup_cfg import read_setup_cfg
from envsolve.scan.declared.setup_py import read_setup_py


class BuildFiles(Struct, frozen=True):
    name: str  # empty, like the version, when only running the script would tell
    version: str
    requires: list[str]
    extras: dict[str, list[str]]
    build_requires: list[str]
    python: str | None
    setup_imports: list[
        str
    ]  # top-level modules outside the standard library; the project's own are among them


def read_build_files(files: Mapping[str, str]) -> BuildFiles:
    """`files` maps relative paths to text. Requirements come back as valid PEP 508 strings."""
    parts: list[Metadata] = [
        read_pyproject(files.get("pyproject.toml", "")),
        read_setup_py(files.get("setup.py", ""), lambda path: posixpath.normpath(path) in files),
        read_setup_cfg(files.get("setup.cfg", "")),
    ]

    def expand(requirements: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(_expand(requirements, files, set())))

    return BuildFiles(
        name=next((part.name for part in parts if part.name), ""),
        version=next((part.version for part in parts if part.version), ""),
        requires=expand(next((part.requires for part in parts if part.requires), [])),
        extras={extra: expand(listed) for part in reversed(parts) for extra, listed in part.extras.items()},
        build_requires=expand(requirement for part in parts for requirement in part.build_requires),
        python=next(filter(None, (valid_specifier(part.python) for part in parts)), None),
        setup_imports=parts[1].setup_imports,
    )


def _expand(requirements: Iterable[str], files: Mapping[str, str], seen: set[str]) -> Iterator[str]:
    pending = list(requirements)[::-1]
    while pending:
        text = pending.pop()
        if not isinstance(text, RequirementsFile):
            # Old releases wrote ">=1.4.*", which today's grammar refuses.
            if requirement := parse_requirement(re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", text)):
                yield str(requirement)
        elif (path := posixpath.normpath(text)) not in seen:
            seen.add(path)
            for _, line in reversed(list(logical_lines(files.get(path, "")))):
                line = without_comment(line)
                if include := re.fullmatch(r"(?:-r|--requirement)[\s=]*(\S+)", line):
                    pending.append(RequirementsFile(posixpath.join(posixpath.dirname(path), include[1])))
                else:
                    pending.append(line.partition(" --")[0])
