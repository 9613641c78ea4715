"""Repos that can be locked by name: the profile that the scanner made of one commit of each."""

from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from envsolve.facts import data
from envsolve.profile import Profile, Project


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    commit: str
    notes: tuple[str, ...] = ()


@cache
def entries() -> dict[str, Entry]:
    return data.load("catalog/entries.yaml", dict[str, Entry])


def names() -> list[str]:
    return sorted(entries())


def load(name: str) -> Profile | None:
    name = name.lower()
    if name not in entries():
        return None
    return replace(data.load(f"catalog/{name}.json", Profile), notes=entries()[name].notes)


def at_commit(commit: str) -> Profile | None:
    return next((load(name) for name, entry in entries().items() if entry.commit == commit), None)


def notes_for(project: Project) -> tuple[str, ...]:
    return next((entry.notes for entry in entries().values() if entry.commit == project.commit), ())
