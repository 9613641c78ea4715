"""Messages about something missing, looked up in the tables of what each release has."""

import re

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from envsolve.audit.diagnose import remedies
from envsolve.audit.diagnose.finding import Clue, Finding
from envsolve.facts import api
from envsolve.facts.signatures import Cause
from envsolve.facts.torch_builds import COMPANIONS, builds

_LIBRARY = r"(?:site|dist)-packages/(\w+)"


def _is_too_new(clue: Clue, found: api.Availability) -> bool:
    """Whether the installed release is past those that have the name."""
    bounds = list(SpecifierSet(found.specifier))
    if found.package == "torch" and clue.stack.torch:
        for bound in bounds:
            if not bound.contains(clue.stack.torch):
                return bound.operator.startswith("<")
    return any(bound.operator.startswith(("<", "==")) for bound in bounds)


def _from_table(clue: Clue, found: api.Availability) -> Finding:
    what = f"{found.name}({found.keyword}=)" if found.keyword else found.name
    too_new = _is_too_new(clue, found)
    why = f"{what} exists only in {found.package}{found.specifier}, and the installed one is "
    why += "newer." if too_new else "older."
    fix = remedies.pin(clue.stack, found.package, found.specifier)
    cause: Cause = "dependency-too-new" if too_new else "companion-mismatch"
    if found.package == "torch" or (found.package in COMPANIONS and not too_new):
        cause = "torch-too-new" if too_new else "torch-too-old"
    if found.package in COMPANIONS:
        fix += " It brings the torch that it belongs with."
    library = re.findall(r"(?:site|dist)-packages/(\w+)[^\n]*line \d", clue.log.before(clue.hit.line, 3))
    if library and library[-1] not in api.measured_packages():
        fix += f" It is {library[-1]} that uses it, so {'a newer' if too_new else 'an older'} one may do instead."
    return clue.finding(cause, why, fix)


def name(clue: Clue) -> list[Finding]:
    groups = clue.hit.groups
    module = re.sub(r"^np$", "numpy", groups.get("module", "torch.Tensor"))
    member = groups.get("name") or groups.get("method")
    path = f"{module}.{member}" if member else module
    top = module.split(".")[0]
    if found := api.availability(path):
        return [_from_table(clue, found)]
    if top not in api.measured_packages() and (finding := _standard_library(clue, path)):
        return [finding]
    if path == top:
        return [_not_installed(clue, top)]
    if "method" in groups:
        why = f"No measured release of torch gained or lost {path}, so the object is probably not what the code expects."
        return [clue.finding("not-environment", why, "Print its type in the last frame of your own code.", 2)]
    if top == "torch":
        return [_unmeasured_torch(clue, path)]
    if clue.log.has("partially initialized module") and top != "cv2":
        why = f"{module} was imported in a circle, often because a file of yours has the name of a package."
        return [clue.finding("not-environment", why, f"Rename any {top}.py beside your script.", 1)]
    if top in api.measured_packages() or top in _libraries(clue) or _distribution(top):
        why = f"The installed {top} has no {path}. Most often a later release has moved or removed it."
        fix = f"Install the {_distribution(top) or top} of the code's time. {remedies.lock(clue.stack)}"
        return [clue.finding("dependency-too-new", why, fix, 3)]
    why = f"{top} has no {path}. If {top} is a dependency, a later release has probably moved or removed it."
    return [clue.finding("dependency-too-new", why, remedies.lock(clue.stack), 1)]


def _standard_library(clue: Clue, path: str) -> Finding | None:
    from envsolve.scan.stdlib import library

    limits, python = library().limits(path), clue.stack.python
    for lacking, specifier in reversed(limits):
        if specifier == "<3":
            fix = "Port the code to Python 3, starting with this import."
            return clue.finding("python-version", f"{lacking} exists only in Python 2.", fix)
        if not python or python not in SpecifierSet(specifier) or lacking == limits[0][0]:
            why = f"{lacking} exists only in Python{specifier}."
            return clue.finding("python-version", why, remedies.pin(clue.stack, "python", specifier))
    top = path.split(".")[0]
    if top not in library().modules or top == "__main__":
        return None
    if path == top:
        why = f"This Python was built without {top}, for want of a system library's headers."
        return clue.finding("system-library", why, "Use a Python from conda, uv or your distribution.", 3)
    why = clue.fill(f"{{python}} has no {path}, unless a file of yours named {top}.py hides the real one.")
    return clue.finding("python-version", why[0].upper() + why[1:], remedies.lock(clue.stack), 2)


def _libraries(clue: Clue) -> list[str]:
    return re.findall(_LIBRARY, clue.log.before(clue.hit.line, 8))


def _distribution(module: str) -> str | None:
    from envsolve.facts.packages import providers

    return next(iter(providers(module)), None)


def _not_installed(clue: Clue, module: str) -> Finding:
    distribution = _distribution(module)
    fix = f"`pip install {distribution}`. " if distribution and module != "torch" else ""
    why = f"{module} isn't installed in this environment, or isn't on the import path."
    return clue.finding(None, why, fix + remedies.lock(clue.stack), 3)


def _unmeasured_torch(clue: Clue, path: str) -> Finding:
    """A private name, which the tables leave out. Libraries run ahead of torch, and research code behind it."""
    callers = set(_libraries(clue)) - {"torch"}
    recent = builds("linux-64")[-1].released
    installed = remedies.installed_builds(clue.stack) if clue.stack.torch else []
    is_old = (recent - installed[-1].released).days > 900 if installed else bool(callers)
    why = f"This torch has no {path}, which isn't in the measured tables, so the direction is a guess."
    return clue.finding("torch-too-old" if is_old else "torch-too-new", why, remedies.lock(clue.stack), 2)


def keyword(clue: Clue) -> list[Finding]:
    function, wanted = clue.hit.groups["function"], clue.hit.groups["keyword"]
    candidates = api.keyword_candidates(function, wanted)
    call = clue.log.before(clue.hit.line, 4)
    called = [each for each in candidates if f"{each.name.rpartition('.')[2]}(" in call]
    if called or candidates:
        return [_from_table(clue, (called or candidates)[0])]
    why = (
        f"{function}() doesn't take {wanted}. If it is a library's, a later release has probably dropped it."
    )
    return [clue.finding("dependency-too-new", why, remedies.lock(clue.stack), 2 if _libraries(clue) else 1)]


def header(clue: Clue) -> list[Finding]:
    wanted = clue.hit.groups["header"]
    if found := api.header_availability(wanted):
        return [_from_table(clue, found)]
    if wanted.startswith("TH"):
        return [clue.as_written()]
    why = f"No release of torch gained or lost {wanted}, so torch's include/ folder isn't on the compiler's path."
    fix = "Build with torch.utils.cpp_extension, or with CMake's find_package(Torch)."
    return [clue.finding(None, why, fix, 3)]


def wheel(clue: Clue) -> list[Finding]:
    """pip found no file: for this Python, or because the pin names a build that only PyTorch's index has."""
    groups, python = clue.hit.groups, clue.stack.python
    version, _, variant = groups.get("version", "").partition("+")
    if clue.log.has("NewConnectionError|ProxyError|SSLError|Read timed out"):
        return [
            clue.finding(None, "pip couldn't reach the index.", "Check the network, proxy and index URL.")
        ]
    fitting = [
        build
        for build in builds(clue.stack.platform)
        if groups["package"] == "torch"
        and re.fullmatch(r"\d+(\.\d+)*", version)
        and Version(build.version) == Version(version)
        and variant in ("", build.variant)
    ]
    if not fitting:
        return [clue.as_written(None if version or "offered" in groups else 1)]
    build = min(fitting, key=lambda each: each.source != "pypi")
    offered = re.findall(r"[\w.+]+", groups.get("offered", ""))
    if variant and (version in offered or python in build.pythons):
        why = f"torch {version}+{variant} is on PyTorch's own index, which pip wasn't given."
        return [clue.finding(None, why, f"`{remedies.install_command(fitting[-1])}`", 4)]
    why = clue.fill(
        f"torch {version} has wheels for Python {', '.join(build.pythons)}, and none for {{python}}."
    )
    return [clue.finding("python-version", why, remedies.pin(clue.stack, "python", f"={build.pythons[-1]}"))]
