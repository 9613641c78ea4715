"""Messages about something missing: a module, a name, a keyword, a header, a wheel or a stated range."""

import re

from packaging.utils import canonicalize_name
from packaging.version import Version

from envsolve.audit.diagnose import releases, remedies
from envsolve.audit.diagnose.finding import Clue, Finding
from envsolve.audit.diagnose.releases import caller, from_table, is_lacking
from envsolve.facts import api, packages
from envsolve.facts.bounds import listed_availability
from envsolve.facts.signatures import Cause
from envsolve.facts.torch_builds import COMPANIONS, builds
from envsolve.lock import Gap, Lock
from envsolve.versions import admits, parse_requirement
from envsolve.wheels.records import Definition

_LIBRARY_CLASSES = (
    r"\w*(?:Trainer\w*|Tokenizer\w*|\wConfig|Cache|Pipeline|Accelerator\w*|Arguments|Canvas\w+|Graph|Axes\w*"
    r"|Factory|NumberGenerator|Processor|Client|For[A-Z]\w+)|(?:CLIP|Llama|Qwen|Bert|T5|GPT2|Whisper)\w+"
)
_PLAIN_CLASSES = r"NoneType|Namespace|\w*Dict|Tensor|Image"
_USUAL_FOLDERS = r"config|core|data|datasets?|lib|models?|src|tools|utils?"
_CLAUSE = r"(?:[<>]=?|[=!~]=) ?\d+(?:\.\d+)*(?:(?:a|b|rc)\d+)?"


def _predates_tables(clue: Clue) -> bool:
    return (clue.stack.torch or "").startswith("0.")


def name(clue: Clue) -> list[Finding]:
    module = re.sub(r"^np$", "numpy", clue.hit.groups["module"])
    module = re.sub(r"\._api\.v\d|\.api\._v\d\.keras", "", module)  # TensorFlow's and Keras's own spelling
    member = clue.hit.groups.get("name")
    path = f"{module}.{member}" if member else module
    top = module.split(".")[0]
    found = api.availability(path) or listed_availability(path)
    # A module that lacks a member does exist, so the module's own range explains nothing.
    if found and found.specifier and (not member or found.name == path or is_lacking(clue, found)):
        return [from_table(clue, found)]
    if top not in api.measured_packages() and (finding := _standard_library(clue, path)):
        return [finding]
    if path == top:
        return [_not_installed(clue, top)]
    if top != "cv2" and clue.log.has(f"partially initialized module '{top}'"):
        why = f"{top} was imported in a circle, often because a file of yours has the name of a package."
        return [clue.finding("not-environment", why, f"Rename any {top}.py beside your script.", 2)]
    looks_own = _looks_own(clue, top)
    package = None if looks_own and top not in clue.stack.packages else releases.installed_package(clue, top)
    finding = releases.from_releases(clue, package, Definition(path)) if package else None
    # lazy_loader's wording: such a package can have a module's file, and no longer offer it as an attribute.
    if finding and (finding.cause == "dependency-too-new" or f"No {module} attribute" not in clue.hit.quote):
        return [finding]
    if top == "torch":
        return [_unmeasured_torch(clue, path)]
    if not package and releases.is_own(clue, path):
        return []  # it is there, and an importer has tried it as an attribute first
    if not package and releases.is_own(clue, top):
        why = f"{top} is the repo's own, and has no {path}."
        return [clue.finding("not-environment", why, "Check the name, and which copy is imported.", 2)]
    if not package and looks_own:
        why = f"{path} looks like the repo's own. It is missing, or another {top} comes first on the path."
        return [clue.finding("not-environment", why, "Run from the repo's root, with PYTHONPATH=.", 2)]
    if not package:
        why = f"{top} has no {path}, and nothing here shows that {top} is an installed package."
        return [clue.finding(None, why, f"Print {top}.__file__ to see which copy is imported.", 1)]
    why = f"The installed {top} has no {path}. Its releases didn't show where it is; most often a later one "
    why += "has moved or removed it."
    fix = remedies.other_release(clue.stack, package, older=True)
    return [clue.finding("dependency-too-new", why, fix, 3)]


def _looks_own(clue: Clue, top: str) -> bool:
    """By its name, or as a folder in the traceback that is outside the installed packages."""
    files = re.findall(r"^(?!.*(?:-packages|/lib/python)).{0,300}\.py', line", clue.log.text, re.MULTILINE)
    is_folder = re.fullmatch(_USUAL_FOLDERS, top) or any(f"/{top}/" in each for each in files)
    return bool(is_folder) and not clue.log.has(f"-packages/{top}/")


def instance(clue: Clue) -> list[Finding]:
    """An object lacks an attribute: its class has changed, or it isn't the object that the code expects."""
    kind, member = clue.hit.groups["kind"], clue.hit.groups["name"]
    kind = "Tensor" if kind == "Parameter" else kind
    for scope in ("", "torch.", "torch.nn.", "torch.optim.", "torch.optim.lr_scheduler."):
        found = api.availability(f"{scope}{kind}.{member}")
        if found and found.name.endswith(f".{member}"):
            return [from_table(clue, found)]
    is_class = kind[0].isupper() and not re.fullmatch(_PLAIN_CLASSES, kind)
    if is_class and (finding := releases.from_callee(clue, kind, member)):
        return [finding]
    if re.fullmatch(_LIBRARY_CLASSES, kind) or "class" in clue.hit.groups:
        package = clue.culprit()
        usual = None if package else releases.from_usual_callee(clue, kind, member)
        return [usual or _unlocated(clue, f"{kind} has no {member}.", package, 2)]
    if kind == "Tensor" and _predates_tables(clue):
        why = f"A Tensor of torch {clue.stack.torch} has no {member}. A later one probably does."
        return [clue.needing("torch-too-old", why, clue.constraint("torch>=1.0"), rank=2)]
    inherited = api.availability(f"torch.nn.Module.{member}")
    if inherited and is_class and "_" in member and (not clue.stack.locked or is_lacking(clue, inherited)):
        return [from_table(clue, inherited)]
    return [clue.as_written(1)]


def call(clue: Clue) -> list[Finding]:
    """The number of arguments is wrong: the code's own slip, unless the function is a library's."""
    became_keyword_only = re.search(r"takes [01] positional", clue.hit.quote)
    is_internal = re.search(r"(?:^|\.)_[a-z]|__new__", clue.hit.groups["function"])
    is_in_library = caller(clue) not in (None, "torch")  # torch is the caller of every forward()
    if not (became_keyword_only or is_internal or is_in_library):
        return []
    package = _called_package(clue, clue.hit.groups["function"]) or clue.culprit()
    return [_unlocated(clue, clue.fill(clue.signature.why), package, 1)]


def _unlocated(clue: Clue, what: str, package: str | None, rank: int) -> Finding:
    """No table or release has the answer. Without even a package, nothing favours either direction."""
    if package is None:
        why = f"{what} The log names no package, so a library may be too old or too new, or the code wrong."
        fix = "Give the whole traceback, or use `envsolve run`: the repo's imports show whose it is."
        return clue.finding(None, why, fix, 1)
    why = f"{what} If it is {package}'s, a later release has probably changed it."
    fix = remedies.other_release(clue.stack, package, older=True)
    return clue.finding("dependency-too-new", why, fix, rank)


def _standard_library(clue: Clue, path: str) -> Finding | None:
    from envsolve.reader.stdlib import library

    limits, python = library().limits(path), clue.stack.python
    for lacking, specifier in reversed(limits):
        if specifier == "<3":
            fix = "Port the code to Python 3, starting with this import."
            return clue.finding("python-version", f"{lacking} exists only in Python 2.", fix)
        if not python or not admits(specifier, python) or lacking == limits[0][0]:
            why = f"{lacking} exists only in Python{specifier}."
            return clue.needing("python-version", why, clue.constraint(f"python{specifier}", lacking))
    top = path.split(".")[0]
    if top not in library().modules or top == "__main__":
        return None
    if path == top and f"ImportError: No module named {top}" in clue.log.text:
        why = f"The message is Python 2's, which has no {top}."
        return clue.needing("python-version", why, clue.constraint("python>=3", top), rank=3)
    if path == top:
        why = f"This Python was built without {top}, for want of a system library's headers."
        return clue.finding("system-library", why, "`envsolve run` brings a whole one from conda-forge.", 3)
    why = clue.fill(f"{{python}} has no {path}, unless a file of yours named {top}.py hides the real one.")
    if clue.stack.locked:
        return clue.finding("not-environment", why[0].upper() + why[1:], "Check the name's spelling.", 2)
    return clue.finding("python-version", why[0].upper() + why[1:], remedies.lock(clue.stack), 2)


def _package_names(module: str) -> set[str]:
    project = packages.git_project(module)
    return {module, *packages.possible_names(module), *([project.name] if project else [])}


def gap_of(lock: Lock, module: str) -> Gap | None:
    """The one that says why a top-level module isn't installed."""
    return next((gap for gap in lock.gaps if gap.subject in _package_names(module)), None)


def _not_installed(clue: Clue, module: str) -> Finding:
    lock, project, names = clue.setting.lock, packages.git_project(module), _package_names(module)
    if lock and (gap := gap_of(lock, module)):
        return clue.finding(None, f"This is a gap of the lock. {gap.why}", gap.remedy, 3)
    if lock and (name := next((each.name for each in lock.packages if each.name in names), None)):
        if finding := releases.from_releases(clue, name, Definition(module)):
            return finding
        return clue.finding(None, f"The lock has {name}, which holds {module}.", remedies.not_the_lock(), 3)
    if releases.is_own(clue, module) or (
        re.fullmatch(_USUAL_FOLDERS, module) and not packages.providers(module)
    ):
        why = f"{module} looks like the repo's own, and its folder isn't on the import path."
        return clue.finding(None, why, "Run from the repo's root, with PYTHONPATH=.", 3)
    why = f"{module} isn't installed in this environment, or isn't on the import path."
    package = releases.provider(clue, module)
    if package is None:
        return clue.finding(None, why, "No package is known to hold it. `envsolve add NAME` adds one.", 3)
    constraint = clue.constraint(package, f"an import of {module}")
    if project and project.builds_against_torch:
        why = f"{module} is a compiled extension, and was never built in this environment."
        fix = f"`envsolve add {project.name}` builds it from {project.url}."
        return clue.finding("extension-built-without-cuda", why, fix, 2, [constraint])
    return clue.needing(None, why, constraint, rank=3)


def _unmeasured_torch(clue: Clue, path: str) -> Finding:
    """A name that the tables leave out. Libraries run ahead of torch, and research code lags behind it."""
    user = caller(clue)
    if user in COMPANIONS and not clue.stack.locked:
        why = f"{user} uses {path}, which this torch lacks, so it belongs with another torch."
        return clue.finding("companion-mismatch", why, remedies.install_companions(clue.stack, user))
    if clue.stack.torch:
        is_old = user is not None or _predates_tables(clue)
    else:
        is_old = user is not None or ("._" not in path and path.count(".") < 4)
    why = f"This torch has no {path}. No table or release shows where it is, so the direction is a guess."
    fix = remedies.other_release(clue.stack, "torch", older=not is_old)
    return clue.finding("torch-too-old" if is_old else "torch-too-new", why, fix, 2)


def keyword(clue: Clue) -> list[Finding]:
    function, wanted = clue.hit.groups["function"], clue.hit.groups["keyword"]
    candidates = api.keyword_candidates(function, wanted)
    if clue.stack.locked:
        candidates = [each for each in candidates if is_lacking(clue, each)]
    call = clue.log.before(clue.hit.line, 4)
    # A range with an end is often only that of an alias, which was dropped while the function lived on.
    candidates.sort(key=lambda each: each.specifier.startswith(">=") and "<" in each.specifier)
    candidates.sort(key=lambda each: not is_lacking(clue, each))
    if called := [each for each in candidates if f"{each.name.rpartition('.')[2]}(" in call]:
        return [from_table(clue, called[0])]
    owner, _, last = function.rpartition(".")
    name, member = (owner, last) if owner or last == "__init__" else (last, "")
    method = member.removesuffix("__init__")
    if finding := releases.from_callee(clue, name, method, wanted):
        return [finding]
    if (is_own := _defined_by_the_repo(clue, name)) or (function.endswith("forward") and not candidates):
        return [_miscalled(clue, function, is_own=is_own)]
    if candidates:
        return [from_table(clue, candidates[0])]
    is_torchs = any(api.availability(f"{scope}.{function}") for scope in ("torch", "torch.nn.functional"))
    if is_torchs or _predates_tables(clue):
        why = f"{function}() doesn't take {wanted}, and torch's functions mostly gain keywords with time."
        return [
            clue.finding("torch-too-old", why, remedies.other_release(clue.stack, "torch", older=False), 2)
        ]
    if "invalid combination" in clue.hit.quote:
        return [_miscalled(clue, function)]
    package = _called_package(clue, name) or clue.culprit()
    if clue.frames() and not package and not re.fullmatch(_LIBRARY_CLASSES, name):
        why = f"{function}() doesn't take {wanted}, and nothing here shows that it is a library's."
        fix = (
            "Compare the call with the definition. After `envsolve run`, the repo's imports show whose it is."
        )
        return [clue.finding(None, why, fix, 1)]
    usual = None if package else releases.from_usual_callee(clue, name, method, wanted)
    return [usual or _unlocated(clue, f"{function}() doesn't take {wanted}.", package, 2)]


def _called_package(clue: Clue, function: str) -> str | None:
    """The package from which the last frame takes this function."""
    for frame in clue.frames()[-1:]:
        for path in frame.calls(frame.imports(clue.setting.checkout)):
            if path.endswith(f".{function}"):
                return releases.installed_package(clue, path.partition(".")[0])
    return None


def _defined_by_the_repo(clue: Clue, name: str) -> bool:
    root, frames = clue.setting.checkout, clue.frames()
    if not (root and name and frames) or not frames[-1].is_own:
        return False
    imported = frames[-1].imports(root).get(name)
    if imported:
        return releases.is_own(clue, imported.partition(".")[0])
    return (root / frames[-1].file).is_file() and name in frames[-1].calls({})


def _miscalled(clue: Clue, function: str, *, is_own: bool = False) -> Finding:
    why = f"The call doesn't fit the parameters of {function}()."
    return clue.finding(
        "not-environment" if is_own else None, why, "Compare the call with the definition.", 1
    )


def header(clue: Clue) -> list[Finding]:
    wanted = clue.hit.groups["header"]
    if found := api.header_availability(wanted):
        return [from_table(clue, found)]
    if wanted.startswith("TH"):
        return [clue.as_written()]
    if _predates_tables(clue):
        why = f"torch {clue.stack.torch} has no {wanted}."
        return [clue.needing("torch-too-old", why, clue.constraint("torch>=1.0", wanted))]
    why = f"No release gained or lost {wanted}, so torch's include/ is probably not on the compiler's path."
    fix = "Build with torch.utils.cpp_extension, or with CMake's find_package(Torch)."
    return [clue.finding(None, why, fix, 3)]


def stated(clue: Clue) -> list[Finding]:
    """A package says what it needs. The name counts only if it is installed or is one of the known ones."""
    message = clue.log.before(clue.hit.line + 1, 1)
    ranges = re.findall(rf"([A-Za-z][\w.-]*)(?:\[\w+\])? ?({_CLAUSE}(?:, ?{_CLAUSE})*)", message)
    wanted = [f"{name}{clauses}" for name, clauses in ranges if not re.fullmatch(r"==[^,]*", clauses)]
    wanted += re.findall(r"pip install (?:-U |--upgrade )?'?([A-Za-z][\w-]*)(?![\w\[<>=.-])", message)
    for requirement in filter(None, map(parse_requirement, wanted)):
        package = clue.package_of(canonicalize_name(requirement.name).replace("-", "_"))
        installed, specifier = clue.stack.version(package), str(requirement.specifier)
        if (installed and not admits(specifier, installed)) or (
            not installed and package in packages.distributions()
        ):
            constraint = clue.constraint(package + specifier, f"what {clue.fill('{culprit}')} states")
            return [clue.needing(clue.signature.cause, clue.fill(clue.signature.why), constraint)]
    return [clue.as_written()] if clue.signature.cause else []


def removed(clue: Clue) -> list[Finding]:
    """The message names the release that removed something, which is then the bound."""
    groups = clue.hit.groups
    named, version = groups.get("package", "").lower(), groups["version"]
    if named == "python":
        why = f"The code uses something that Python {version} removed."
        return [clue.needing("python-version", why, clue.constraint(f"python<{version}", "its removal"))]
    # Failing a name and a frame, what was removed may be spelt with its module.
    modules = [
        named.replace("pytorch", "torch"),
        *re.findall(r"(?<![\w.])([a-z]\w+)\.[a-zA-Z_]", groups["what"]),
    ]
    known = [clue.package_of(module) for module in modules if module and packages.providers(module)]
    raiser = [frame.library for frame in clue.frames()[-1:] if frame.library and not named]
    if not (package := next(iter([*map(clue.package_of, raiser), *known]), None) or clue.culprit()):
        return [clue.as_written(3)]
    why = f"The code uses something that {package} {version} removed."
    cause: Cause = "torch-too-new" if package == "torch" else "dependency-too-new"
    return [clue.needing(cause, why, clue.constraint(f"{package}<{version}", "its removal"))]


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
        return [clue.finding(None, why, remedies.take_build(clue.stack, fitting[-1]), 4)]
    why = clue.fill(
        f"torch {version} has wheels for Python {', '.join(build.pythons)}, and none for {{python}}."
    )
    return [clue.needing("python-version", why, clue.constraint(f"python=={build.pythons[-1]}.*"))]
