"""The locks of Poetry, uv, PDM and Pipenv, and files that name only a Python: all of them preferences."""

import re

import msgspec

from envsolve.scan.declared.pip_specs import add_pip_spec
from envsolve.scan.declared.pyproject import parse_toml
from envsolve.scan.declared.reading import Reading, line_of


class _Locked(msgspec.Struct):
    name: str = ""
    version: str = ""
    source: dict[str, object] = {}


class _Lock(msgspec.Struct):
    package: list[_Locked] = []
    default: dict[str, _Locked] = {}  # Pipfile.lock


def read_lock(reading: Reading, text: str) -> None:
    try:
        if reading.path.endswith("Pipfile.lock"):
            lock = msgspec.json.decode(text, type=_Lock)
        else:
            lock = msgspec.convert(parse_toml(text), _Lock)
    except (msgspec.DecodeError, RecursionError):
        reading.skip(reading.place(0), "", "is not a lock that can be read")
        return
    for name, locked in [*((locked.name, locked) for locked in lock.package), *lock.default.items()]:
        line = line_of(text, f'"{name}": {{' if lock.default else f'name = "{name}"\nversion')
        place = reading.place(line, preference=True)
        from_index = not locked.source or "registry" in locked.source or locked.source.get("type") == "legacy"
        if locked.version and from_index:
            add_pip_spec(reading, f"{name}=={locked.version.lstrip('=')}", place)
        else:
            reading.skip(place, name, "is locked to something other than a release on an index")


def read_python_version(reading: Reading, text: str) -> None:
    if version := re.search(r"^(?:c?python[- @])?([23]\.\d+)", text, re.MULTILINE):
        reading.state_python(f"=={version[1]}", reading.place(text.count("\n", 0, version.start()) + 1))
    else:
        reading.skip(reading.place(0), "", "names no Python version")
