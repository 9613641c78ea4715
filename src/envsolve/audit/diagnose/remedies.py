"""Commands that mend a stack, worked out from the database."""

import shlex
from collections.abc import Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from envsolve.audit.diagnose.stack import Stack
from envsolve.facts import cuda
from envsolve.facts.hazards import hazards, obstacles
from envsolve.facts.torch_builds import COMPANIONS, TorchBuild, builds
from envsolve.target import Target

_INDEX = "https://download.pytorch.org/whl"
_FIRST_NVCC_ON_CONDA_FORGE = Version("12.0")


def installed_builds(stack: Stack) -> list[TorchBuild]:
    """The CUDA builds that the installed torch could be. Empty when nothing is known of it."""
    if not (stack.torch or stack.cuda):
        return []
    found = [build for build in builds(stack.platform) if build.cuda]
    if stack.torch:
        found = [build for build in found if f"{build.version}.".startswith(f"{stack.torch}.")]
    with_cuda = [build for build in found if build.cuda == stack.cuda]
    return with_cuda if with_cuda or not stack.torch else found


def working_builds(stack: Stack, specifier: str = "", despite_hazards: bool = False) -> list[TorchBuild]:
    """Oldest first: those in the range that suit the card and the driver, as far as they are known."""
    wanted = SpecifierSet(specifier)
    driver = stack.driver or _driver_for(stack)
    target = Target((stack.gpu,) if stack.gpu else (), driver, stack.platform)
    return [
        build
        for build in builds(stack.platform)
        if build.cuda
        and build.confirmed
        and (not driver or cuda.driver_runs(driver, build.cuda, stack.platform))
        and (not stack.gpu or build.has_kernels_for(stack.gpu.cc))
        and build.version in wanted
        and all(despite_hazards and each.kind == "hazard" for each in obstacles(build, target))
    ]


def _driver_for(stack: Stack) -> str | None:
    return cuda.min_driver(stack.driver_cuda, stack.platform) if stack.driver_cuda else None


def nearest_build(stack: Stack, candidates: Sequence[TorchBuild], newest: bool = False) -> TorchBuild | None:
    """The smallest move from the installed torch, keeping its Python where possible."""
    # A CUDA that runs on the card without knowing it, as 11.0 on sm_86, can't compile anything for it.
    code = stack.gpu.cc.replace(".", "") if stack.gpu else None
    candidates = [
        each for each in candidates if code in cuda.nvcc_architectures(each.cuda or "")
    ] or candidates
    candidates = [build for build in candidates if stack.python in build.pythons] or candidates
    installed = installed_builds(stack)
    if not installed or newest:
        return max(candidates, key=lambda build: (build.released, build.source == "pypi"), default=None)
    era = installed[-1].released
    return min(
        candidates,
        key=lambda build: (abs(build.released - era), build.source != "pypi", -float(build.cuda or 0)),
        default=None,
    )


def install_command(build: TorchBuild, companion: str = "torchvision") -> str:
    tag = f"+{build.variant}" if build.local_tag else ""
    words = ["pip install", f"torch=={build.version}{tag}"]
    words += [f"{companion}=={version}" for version in build.companions[companion][:1]]
    if build.source == "pytorch":
        # Without a tag, PyPI's build of the same release would do for pip.
        words.append(f"--{'extra-' if tag else ''}index-url {_INDEX}/{build.folder}")
    return " ".join(words)


def _offer(stack: Stack, build: TorchBuild, companion: str = "torchvision") -> str:
    other_python = stack.python and stack.python not in build.pythons
    command = f"`{install_command(build, companion)}`"
    # pip takes any installed build of a release for the one that is asked for without a tag.
    if not build.local_tag and f"{build.version}.".startswith(f"{stack.torch}." if stack.torch else ""):
        command = f"`pip uninstall -y torch {companion}`, then {command}"
    return command + (f" on Python {build.pythons[-1]}" if other_python else "")


def lock(stack: Stack) -> str:
    gpu = f" --gpu {shlex.quote(stack.gpu.name)}" if stack.gpu else ""
    driver = f" --driver {stack.driver}" if stack.driver else ""
    return f"`envsolve for .{gpu}{driver}` in the repo locks versions that fit its code and the card."


def install_torch(stack: Stack) -> str:
    if not stack.gpu:
        is_cpu_build = stack.variant == "cpu" and stack.torch
        if is_cpu_build and (build := nearest_build(stack, working_builds(stack))):
            return f"{_offer(stack, build)}. With --gpu, this is checked against your card."
        return f"`envsolve builds` lists the torch builds that run on your card. {lock(stack)}"
    candidates = working_builds(stack)
    build = nearest_build(stack, candidates)
    if build is None and (stack.driver or stack.driver_cuda):
        return f"No torch build runs on the {stack.gpu} with this driver. Update the driver. {lock(stack)}"
    if build is None:
        return f"No published torch build runs on the {stack.gpu}. Use the CPU, or build torch from source."
    oldest, newest = candidates[0].label, candidates[-1].label
    return f"{_offer(stack, build)}. Builds from {oldest} to {newest} run on this card. {lock(stack)}"


def newer_torch(stack: Stack) -> str:
    return pin(stack, "torch", f">{stack.torch}" if stack.torch else "", newest=True)


def install_companions(stack: Stack, companion: str) -> str:
    installed = installed_builds(stack) if stack.torch else []
    build = max(installed, key=lambda build: (build.released, build.source == "pypi"), default=None)
    if build is None or not build.companions[companion]:
        return (
            f"`pip uninstall -y torch {companion}`, then install both in one command, from one index. "
            f"With --torch, diagnose names the {companion} that belongs with yours."
        )
    return f"`pip uninstall -y torch {companion}`, then `{install_command(build, companion)}`."


def pin(stack: Stack, package: str, specifier: str, newest: bool = False) -> str:
    """How to get into the range, or why that is no way out."""
    if package == "python":
        return f'Use another Python: `conda create -n work "python{specifier}"`. {lock(stack)}'
    if package != "torch" and not (package in COMPANIONS and (stack.gpu or stack.torch)):
        return f'`pip install "{package}{specifier}"`.'
    candidates = _builds_with(stack, package, specifier)
    if not stack.gpu and not stack.torch and candidates:
        return f'`pip install "torch{specifier}"`. {lock(stack)}'
    if build := nearest_build(stack, candidates, newest):
        companion = package if package in COMPANIONS else "torchvision"
        cautions = [f" Caution: {each.why}." for each in hazards(build, stack.gpu)] if stack.gpu else []
        return f"Use {package}{specifier}: {_offer(stack, build, companion)}." + "".join(cautions)
    where = f"runs on the {stack.gpu}" if stack.gpu else "can be had"
    return f"No build of {package}{specifier} {where}, so the code has to change. {lock(stack)}"


def _builds_with(stack: Stack, package: str, specifier: str) -> list[TorchBuild]:
    """A build with a known fault is offered only when the range has no other."""
    wanted = SpecifierSet(specifier)
    for despite_hazards in (False, True):
        found = [
            build
            for build in working_builds(stack, specifier if package == "torch" else "", despite_hazards)
            if package == "torch" or any(version in wanted for version in build.companions[package][:1])
        ]
        if found:
            return found
    return []


def update_driver(stack: Stack, toolkit: str | None) -> str:
    needed = cuda.min_driver(toolkit, stack.platform) if toolkit else None
    if needed and stack.driver and toolkit and cuda.driver_runs(stack.driver, toolkit, stack.platform):
        needed = None  # the floor is met, so this program needs more than minor-version compatibility
    update = (
        f"Install driver {needed} or later, for CUDA {toolkit}." if needed else "Update the NVIDIA driver."
    )
    if not (stack.driver or stack.driver_cuda):
        return f"{update} Or give --driver, and diagnose names a torch that runs on the one you have."
    older = [
        build
        for build in working_builds(stack)
        if not toolkit or Version(build.cuda or "0") < Version(toolkit)
    ]
    build = nearest_build(stack, older)
    return f"{update} Or keep the driver: {_offer(stack, build)}." if build else update


def install_nvcc(toolkit: str | None) -> str:
    then = "and point CUDA_HOME at it."
    if toolkit is None:
        return f"Install the full CUDA toolkit of the version in `torch.version.cuda`, {then}"
    if Version(toolkit) >= _FIRST_NVCC_ON_CONDA_FORGE:
        return f"`conda install -c conda-forge cuda-toolkit={toolkit}`, and set CUDA_HOME to $CONDA_PREFIX."
    return f"Install NVIDIA's CUDA toolkit {toolkit}, {then}"


def torch_for_nvcc(stack: Stack) -> str:
    fitting = [build for build in working_builds(stack) if build.cuda == stack.nvcc != stack.cuda] or [
        build
        for build in working_builds(stack)
        if stack.nvcc
        and build.cuda != stack.cuda
        and (build.cuda or "").split(".")[0] == stack.nvcc.split(".")[0]
    ]
    build = nearest_build(stack, fitting)
    return f"Or keep nvcc {stack.nvcc}: {_offer(stack, build)}." if build else ""


def install_gcc(stack: Stack) -> str:
    toolkit = stack.nvcc or stack.cuda
    specifier = cuda.gcc_specifier(toolkit) if toolkit else None
    if not specifier:
        return (
            "`conda install -c conda-forge gxx_linux-64`. With --cuda, diagnose names the gcc for your nvcc."
        )
    major = next(major for major in range(30, 0, -1) if major == 1 or f"{major}.5" in SpecifierSet(specifier))
    return (
        f"nvcc {toolkit} works with gcc {specifier}: `conda install -c conda-forge gxx_linux-64={major}`, "
        f"or set CC=gcc-{major} CXX=g++-{major}."
    )
