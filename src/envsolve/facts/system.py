"""What comes from conda-forge: Pythons, and the system libraries that wheels leave out."""

from datetime import date
from functools import cache
from typing import Literal

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from envsolve.facts.data import load


class SystemNeed(Struct, frozen=True, forbid_unknown_fields=True):
    packages: tuple[str, ...]
    why: str
    source: str
    status: Literal["measured", "documented"]
    conda: tuple[str, ...] = ()  # none: conda-forge lacks it, so the user is told
    versions: str = ""
    linux_only: bool = False


class _Pythons(Struct, frozen=True):
    source: str
    status: Literal["measured", "documented"]
    released: dict[str, date]


class Rivals(Struct, frozen=True):
    """How to choose among distributions that install the same files."""

    fullest_first: tuple[str, ...]
    need_a_display: tuple[str, ...]  # names that the headless ones have, and that only raise there
    source: str
    status: Literal["measured", "documented"]


class _System(Struct, frozen=True):
    pythons: _Pythons
    rivals: Rivals
    libraries: tuple[SystemNeed, ...]


@cache
def _table() -> _System:
    return load("system.yaml", _System)


def pythons() -> dict[str, date]:
    """The Pythons that envsolve locks, oldest first, with the day each came out."""
    return _table().pythons.released


def rivals() -> Rivals:
    return _table().rivals


def system_needs(package: str, version: str, platform: str) -> list[SystemNeed]:
    return [
        need
        for need in _table().libraries
        if package in need.packages
        and SpecifierSet(need.versions).contains(version, prereleases=True)
        and (platform.startswith("linux") or not need.linux_only)
    ]
