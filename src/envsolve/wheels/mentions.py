"""Whether a package's text may use any of some names. It spares parsing the many that plainly don't."""

import re
from collections.abc import Collection, Mapping

from envsolve.wheels.wheel_api import Contents

# A pattern that starts with a plain word is searched for faster, so `from` is looked for apart.
_IMPORT = re.compile(r"import(?<!\wimport)\b[ \t]*(\([^)]*|(?:.*\\\r?\n)*[^;\n]*)")
_FROM = re.compile(r"from[ \t]+([\w.]+)[ \t]+$")
_LONGEST_FROM = 200
_ALIAS = re.compile(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")


def _may_use(text: str, names_under: Mapping[str, list[str]]) -> bool:
    for statement in _IMPORT.finditer(text):
        start = statement.start()
        source = _FROM.search(text, max(text.rfind("\n", 0, start), start - _LONGEST_FROM, 0), start)
        module = source[1] if source else ""
        for name, alias in _ALIAS.findall(statement[1]):
            path = f"{module}.{name}" if module else name
            if not (names := names_under.get(path.partition(".")[0])):
                continue
            if name == "*":
                return True
            # `import a.b` binds a, and any other import binds the whole path.
            bound, meaning = (alias or name, path) if alias or module else (name.partition(".")[0],) * 2
            for wanted in names:
                if f"{path}.".startswith(f"{wanted}."):
                    return True
                if wanted.startswith(f"{meaning}.") and bound + wanted.removeprefix(meaning) in text:
                    return True
    return False


def mentions(contents: Contents, names: Collection[str]) -> bool:
    """`names` are dotted. False only if no module imports one, or spells it through an import."""
    names_under: dict[str, list[str]] = {}
    for name in names:
        names_under.setdefault(name.partition(".")[0], []).append(name)
    modules = (name for name in contents.names if name.endswith(".py") and "/tests/" not in name)
    return any(_may_use(contents.read(name).decode("latin-1"), names_under) for name in modules)
