"""The stage's entry point: search, add the toolchain and the conda layer, and write it all down as a Lock."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from envsolve.errors import NoEnvironment
from envsolve.facts import cuda, system
from envsolve.facts.hazards import oldest_driver
from envsolve.facts.torch_builds import TorchBuild
from envsolve.index.records import CondaConflict
from envsolve.lock import CondaPackage, Lock, Package, Toolchain, Torch
from envsolve.solve import reasons
from envsolve.solve.candidates import Candidate
from envsolve.solve.demands import unmet_declarations
from envsolve.solve.needs import edits_for
from envsolve.solve.search import Outcome, Request, Search
from envsolve.solve.sources import CondaIndex, PackageIndex
from envsolve.solve.versions import version_of


def solve(
    request: Request,
    index: PackageIndex,
    conda: CondaIndex,
    notify: Callable[[str], None] = lambda message: None,
) -> Lock:
    """Raises NoEnvironment when nothing fits, and lets the indexes' IndexUnreachable through."""
    search = Search(request, index, conda, notify)
    outcome = search.run()
    view, chosen = outcome.attempt.view, outcome.resolution.chosen
    build = chosen["torch"].build if "torch" in chosen else None

    packages = [_locked(search, outcome, candidate, build) for candidate in chosen.values()]
    toolchain = _toolchain(search, outcome, packages, build)
    needs = [
        need
        for each in packages
        for need in system.system_needs(each.name, each.version, request.target.platform)
    ]
    runtime = _runtime_specs(request, outcome.attempt.stack.python, needs, conda)
    has_headers = any(name.startswith("nvidia-cusparse") for name in chosen)
    compilers = search.compilers.conda_specs(toolchain, has_library_headers=has_headers) if toolchain else []
    layer = _conda_layer(request, runtime, compilers, conda)

    python = next(each.version for each in layer if each.name == "python")
    min_driver = _min_driver(request, build, toolchain)
    providers = outcome.attempt.wanted.providers
    present = {
        module for module, name in providers.items() if search.lessons.stand_ins.get(name, name) in chosen
    }
    unresolved = {each.module for each in outcome.attempt.wanted.unresolved} | (providers.keys() - present)
    return Lock(
        project=request.profile.project,
        target=request.target,
        options=request.options,
        python=python,
        torch=Torch(build.version, build.variant, build.source, build.cuda, build.sass) if build else None,
        min_driver=min_driver,
        toolchain=toolchain,
        packages=tuple(packages),
        conda=tuple(layer),
        edits=edits_for(view.profile, outcome.rules),
        extensions=tuple(view.extensions),
        package_roots=request.profile.package_roots,
        imports=tuple(sorted(present)),
        unresolved=tuple(sorted(unresolved)),
        relaxed=tuple(unmet_declarations(request.profile, request.target, python, packages)),
        reasons=tuple(reasons.reasons(search, outcome, toolchain, min_driver)),
        warnings=tuple(
            dict.fromkeys(
                [*reasons.warnings(search, outcome), *(need.why for need in needs if not need.conda)]
            )
        ),
        notes=request.profile.notes,
    )


def _locked(search: Search, outcome: Outcome, candidate: Candidate, build: TorchBuild | None) -> Package:
    asked = [
        each
        for requirements in outcome.resolution.requirements.values()
        for each in requirements
        if each.parent and each.parent.name == candidate.name != each.name
    ]
    requires = tuple(sorted({each.name for each in asked if not each.to_build}))
    to_build = tuple(sorted({each.name for each in asked if each.to_build}))
    if candidate.git:
        source, release = candidate.git
        pinned = replace(source, ref=release.commit)
        return Package(
            candidate.name, candidate.version, "git", git=pinned, requires=requires, build_requires=to_build
        )
    offer = candidate.offer
    assert offer
    if build and "torch" in to_build:
        offer = (
            search.family.prebuilt(candidate.name, candidate.version, build, outcome.attempt.choices.python)
            or offer
        )
    digest = search.shelf.index.sha256(offer.file)
    to_build = () if offer.file.is_wheel else to_build
    return Package(
        candidate.name, offer.version, offer.source, offer.file.filename, digest, None, requires, to_build
    )


def _toolchain(
    search: Search, outcome: Outcome, packages: Sequence[Package], build: TorchBuild | None
) -> Toolchain | None:
    view, choices = outcome.attempt.view, outcome.attempt.choices
    can_compile = (
        search.request.target.gpus
        and build
        and view.optional_kernels
        and search.compilers.can_build_for(build)
    )
    extensions = view.extensions + (view.optional_kernels if can_compile else [])
    # For each thing to compile: whether it has CUDA code, and whether it links torch.
    compiled = [(each.kind in ("cuda", "ffi"), each.uses_torch) for each in extensions]
    for package in packages:
        if not package.is_wheel and (
            languages := choices.metadata(outcome.resolution.chosen[package.name]).languages
        ):
            compiled.append(("cuda" in languages, "torch" in package.build_requires))
    if not compiled:
        return None
    return search.compilers.choose(
        build,
        with_cuda=any(has_cuda for has_cuda, _ in compiled),
        against_torch=(True, True) in compiled,
        at_run_time=any(each.jit for each in extensions),
    )


def _min_driver(request: Request, build: TorchBuild | None, toolchain: Toolchain | None) -> str | None:
    floors = [oldest_driver(build, request.target) if build else None]
    floors.append(
        cuda.min_driver(toolchain.nvcc, request.target.platform) if toolchain and toolchain.nvcc else None
    )
    return max(filter(None, floors), key=cuda.driver_key, default=None)


def _runtime_specs(
    request: Request, python: str, needs: Iterable[system.SystemNeed], conda: CondaIndex | None
) -> list[str]:
    # Where conda-forge has no uv, the install script falls back on pip.
    installer = ["uv"] if not conda or conda.versions("uv") else []
    interpreter = (
        f"python {request.options.python or python}.* *_cp*"
        if version_of(python).minor >= 13
        else f"python {request.options.python or python}.*"
    )
    return sorted({interpreter, *installer, *(spec for need in needs for spec in need.conda)})


def _kept_builds(request: Request, specs: Sequence[str]) -> Iterator[str]:
    """The earlier lock's builds, if it was solved for the same Python and holds all that is asked for now."""
    earlier = {each.name: each for each in request.previous.conda} if request.previous else {}
    if all(spec.split()[0] in earlier for spec in specs) and not request.upgrade & earlier.keys():
        for each in _closure(earlier, specs):
            yield f"{each.name} =={each.version} {each.build}"


def _closure(packages: Mapping[str, CondaPackage], specs: Iterable[str]) -> list[CondaPackage]:
    reached: dict[str, CondaPackage] = {}
    waiting = list(specs)
    for spec in waiting:
        name = re.split(r"[\s\[=<>!]", spec, maxsplit=1)[0]
        if name in packages and name not in reached:
            reached[name] = packages[name]
            waiting += packages[name].depends
    return list(reached.values())


def _conda_layer(
    request: Request, runtime: list[str], compilers: list[str], conda: CondaIndex
) -> list[CondaPackage]:
    specs = [*runtime, *compilers]
    for pins in dict.fromkeys([tuple(_kept_builds(request, specs)), ()]):
        try:
            layer = conda.solve([*specs, *pins])
            break
        except CondaConflict as conflict:
            causes = str(conflict).splitlines()[:12]
    else:
        verdict = f"conda-forge has no {request.target.platform} packages that meet {', '.join(specs)}."
        raise NoEnvironment(verdict, causes, ["Try another --python, or --refresh if the listing is old."])
    needed = {each.name for each in _closure({each.name: each for each in layer}, runtime)}
    return [replace(each, build_only=each.name not in needed) for each in layer]
