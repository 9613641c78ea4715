"""Short ways to look at what the readers of declarations found."""

from envsolve.scan.declared import read_declarations
from envsolve.scan.files import Checkout


def read(root):
    return read_declarations(Checkout(root))


def _written(entries):
    return [entry.name + entry.specifier for entry in entries]


def named(found):
    return _written(found.declared)


def asked(found):
    return _written(entry for entry in found.declared if entry.role == "main" and not entry.preference)


def preferred(found):
    return _written(entry for entry in found.declared if entry.role == "main" and entry.preference)


def roles(found):
    return {entry.name: entry.role for entry in reversed(found.declared)}


def reasons(found):
    return {str(note.origin): note.reason for note in found.set_aside}
