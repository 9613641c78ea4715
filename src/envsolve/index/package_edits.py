"""Migration sites inside a package, for when no release of it runs beside the rest of the lock."""

from collections.abc import Collection

from envsolve.index.surface import Contents
from envsolve.lock import Edit
from envsolve.migrate.find import find_sites


def edits_in(contents: Contents, rules: Collection[str]) -> list[Edit]:
    """Only inside importable packages: an sdist also has scripts and tests that are never installed."""
    names = contents.names
    installed = [
        name for name in names if name.endswith(".py") and f"{name.partition('/')[0]}/__init__.py" in names
    ]
    installed = [name for name in installed if name.partition("/")[0] not in ("test", "tests")]
    sites = find_sites(installed, contents.read, installed)
    return [
        Edit(site.file, site.line, site.rule, site.sha256)
        for site in sites
        if site.rule in rules and not site.obstacle
    ]
