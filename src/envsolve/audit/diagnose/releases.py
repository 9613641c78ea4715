"""Where something that a log misses exists: in the measured tables, or in the releases' own files."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from envsolve.audit.diagnose.finding import Clue, Finding
from envsolve.audit.diagnose.remedies import install_companions, not_the_lock
from envsolve.facts import api, packages
from envsolve.facts.signatures import Cause, usual_callees
from envsolve.facts.torch_builds import COMPANIONS, builds
from envsolve.versions import admits, specifier_of
from envsolve.wheels.records import Definition

_MOST_CANDIDATES = 8


def caller(clue: Clue) -> str | None:
    """The installed package whose frame raised, if it isn't the user's own code."""
    frames = [each for each in clue.frames() if not re.search("importlib|lazy_loader", each.file)]
    return frames[-1].library if frames else None


def is_lacking(clue: Clue, found: api.Availability) -> bool:
    """Whether the installed release is known, and outside the range."""
    installed = clue.stack.version(found.package)
    return installed is not None and not admits(found.specifier, installed)


def _is_too_new(clue: Clue, found: api.Availability) -> bool:
    """Whether the installed release is past those that have the name."""
    bounds = list(specifier_of(found.specifier))
    if installed := clue.stack.version(found.package):
        for bound in bounds:
            if not admits(str(bound), installed):
                return admits(f">={bound.version.removesuffix('.*')}", installed) and bound.operator != "!="
    ceilings = [bound for bound in bounds if bound.operator.startswith(("<", "=="))]
    if found.package == "torch":
        # No torch past the range may exist for this Python.
        possible = [each for each in builds(clue.stack.platform) if clue.stack.python in each.pythons]
        if possible and all(bound.contains(possible[-1].version) for bound in ceilings):
            return False
    return bool(ceilings)


def _has_edit(name: str) -> bool:
    from envsolve.facts.migrations import migrations

    return any(fnmatchcase(name, each) for rule in migrations().values() for each in rule.covers)


def from_table(clue: Clue, found: api.Availability) -> Finding:
    what = f"{found.name}({found.keyword}=)" if found.keyword else found.name
    installed = clue.stack.version(found.package)
    if installed and not is_lacking(clue, found):
        why = f"{what} exists in {found.package}{found.specifier}, so the one that ran isn't {installed}."
        if clue.stack.locked:
            return clue.finding(None, why, not_the_lock(), 3)
        return _mismatch(clue, found.package, found.specifier, what, why, _is_too_new(clue, found))
    return _lacking(clue, found.package, found.specifier, what, _is_too_new(clue, found))


def _lacking(clue: Clue, package: str, specifier: str, what: str, too_new: bool) -> Finding:
    installed = clue.stack.version(package)
    which = f"{package} {installed}" if installed else "the installed one"
    why = f"{what} exists only in {package}{specifier}, and {which} is {'newer' if too_new else 'older'}."
    return _mismatch(clue, package, specifier, what, why, too_new)


def _mismatch(clue: Clue, package: str, specifier: str, what: str, why: str, too_new: bool) -> Finding:
    module = caller(clue)
    user = clue.package_of(module) if module else None
    if package == "torch" and user in COMPANIONS and not clue.stack.locked:
        why += f" This {user} belongs with another torch."
        return clue.finding("companion-mismatch", why, install_companions(clue.stack, user))
    is_between_packages = user not in (None, package)
    cause: Cause = "companion-mismatch" if is_between_packages else "dependency-too-old"
    if package == "torch" or (package in COMPANIONS and not too_new):
        cause = "torch-too-new" if too_new else "torch-too-old"
    elif too_new:
        cause = "dependency-too-new"
    more = ""
    if is_between_packages and too_new:
        more = f"It is {user} that uses it, so `envsolve upgrade {user}` may do instead."
    elif is_between_packages:
        more = f"It is {user} that uses it, so an older one may do instead."
    elif too_new and _has_edit(what):
        more = "`envsolve for .` can propose an edit that lifts this bound."
    return clue.needing(cause, why, clue.constraint(package + specifier, what), more)


def is_own(clue: Clue, module: str) -> bool:
    """Whether the checkout has a module of this dotted name, beside the script or at its root."""
    root = clue.setting.checkout
    if root is None:
        return False
    folders = {root, root / "src", *((root / each.file).parent for each in clue.frames() if each.is_own)}
    path = module.replace(".", "/")
    return any((folder / f"{path}.py").is_file() or any((folder / path).glob("*.py")) for folder in folders)


def installed_package(clue: Clue, module: str) -> str | None:
    """The package behind a top-level module, where something shows that there is one."""
    package, lock, history = clue.package_of(module), clue.setting.lock, clue.setting.history
    if package in clue.stack.packages or clue.log.has(rf"-packages/{re.escape(module)}\b"):
        if not (lock and history) or package in clue.stack.packages:
            return package
    elif not lock:
        return package if packages.providers(module) and not is_own(clue, module) else None
    if not history or is_own(clue, module):
        return None
    needed = {name for each in lock.packages for name in each.requires}
    asked_for = [each for each in lock.packages if each.name not in needed and each.is_from_index]
    holding = (each for each in asked_for if history.defines(each.name, each.version, Definition(module)))
    return next((each.name for each in holding), None)


def from_releases(clue: Clue, package: str, wanted: Definition) -> Finding | None:
    history, installed = clue.setting.history, clue.stack.version(package)
    located = history.locate(package, installed, wanted) if history else None
    if located is None:
        return None
    if located.specifier:
        return _lacking(clue, package, located.specifier, str(wanted), located.is_in_older)
    if installed and not wanted.keyword and package != "torch" and not _is_compiled(clue, package):
        why = f"{package} {installed} has no {wanted}, and neither has any other release that was read."
        return clue.finding(
            "not-environment", why, "Check the spelling, and whether the repo uses a fork.", 2
        )
    return None


def _is_compiled(clue: Clue, package: str) -> bool:
    """A name in compiled code can't be read, so its absence from the text proves nothing."""
    lock = clue.setting.lock
    return not lock or any(
        each.name == package and "-none-any" not in each.filename for each in lock.packages
    )


def _candidates(clue: Clue, name: str) -> Iterator[str]:
    """Dotted paths that a class or function of this name may have, the likeliest first."""
    frames = clue.frames()[::-1]
    for frame in frames[:3]:
        imports = frame.imports(clue.setting.checkout)
        for path in (*frame.calls(imports), *imports.values()):
            last = path.rpartition(".")[2]
            if "." in path and (last == name or (not name and last[:1].isupper() and last in frame.code)):
                yield path
    if name:
        for frame in frames[:3]:
            imports = frame.imports(clue.setting.checkout)
            modules = [frame.module, frame.library, *imports.values(), *frame.calls(imports)]
            yield from (f"{each.removesuffix('.__init__')}.{name}" for each in modules[:2] if each)
            yield from (f"{each.partition('.')[0]}.{name}" for each in modules[2:] if each)


def from_callee(clue: Clue, name: str, member: str = "", keyword: str = "") -> Finding | None:
    """For a class or function that the message names without its package. An empty name is any class."""
    history = clue.setting.history
    if history is None:
        return None
    tried = 0
    for path in dict.fromkeys(_candidates(clue, name)):
        module = path.partition(".")[0]
        is_known = clue.package_of(module) in clue.stack.packages or packages.providers(module)
        if not (is_known or path.count(".") > 1 or clue.log.has(f"-packages/{module}/")) or module == "torch":
            continue
        if not (package := installed_package(clue, module)) or (tried := tried + 1) > _MOST_CANDIDATES:
            continue
        if history.defines(package, clue.stack.version(package), Definition(path)):
            return from_releases(clue, package, Definition(path, member, keyword))
    return None


def from_usual_callee(clue: Clue, name: str, member: str = "", keyword: str = "") -> Finding | None:
    """Where no import shows whose it is: a well-known one of this name, if its releases differ in it."""
    if clue.stack.locked and clue.frames():
        return None  # the imports were read, and it is none of these
    for path in usual_callees():
        module, last = path.partition(".")[0], path.rpartition(".")[2]
        # Any class may take a plain word, so a bare __init__() needs a keyword that is particular.
        if last != name and (name or not last[0].isupper() or "_" not in keyword):
            continue
        package = installed_package(clue, module)
        found = from_releases(clue, package, Definition(path, member, keyword)) if package else None
        if found and found.constraints and (name or found.cause == "dependency-too-new"):
            return replace(found, why=f"The log doesn't say whose it is, but {found.why}", rank=2)
    return None


def provider(clue: Clue, module: str) -> str | None:
    """The package to add for a module: by the table, or the one of that name if its own files hold it."""
    if known := packages.providers(module):
        return known[0]
    if project := packages.git_project(module):
        return project.name
    package, history = clue.package_of(module), clue.setting.history
    if (
        history is None
        or packages.why_not_installable(package)
        or not re.fullmatch(r"[a-z\d][\w-]*", package)
    ):
        return None
    return package if history.defines(package, None, Definition(module)) else None
