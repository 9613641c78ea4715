"""One package in one range, and why. Scans, flags, facts, checks and `diagnose` all speak in these."""

from enum import IntEnum
from functools import cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from packaging.ranges import VersionRange

from envsolve.records.profile import Origin
from envsolve.versions import admits, admits_python, opposite, series, specifier_of, version_of


class Strength(IntEnum):
    """In a conflict, the lowest is relaxed first."""

    UNREACHED = 0  # a range needed by code that nothing reaches
    TOOLING = 1
    PIN = 2
    LISTED = 3  # a package that the authors list
    EDITABLE = 4  # a range that an edit would lift
    INFERRED = 5  # read from packages' files, or implied by a name that the code uses
    HARD = 6


# How each kind of cause reads. `{requirement}` is "numpy<2", and `{wanted}` the same in prose.
_WORDING = {
    # The user, and the authors
    "flag": "you asked for {requirement}",
    "without": "{package} is left out at your request",
    "unreachable": "{evidence} could not be read",
    "lists": "{origin} lists {package}",
    "pins": "{origin} pins {requirement}",
    "locks": "{origin} locks {requirement}",
    "overrides": "{origin} overrides every requirement with {requirement}",
    "prefers": "the authors had {requirement}",
    # The code
    "imports": "{origin} imports {evidence}",
    "uses": "{origin} uses {evidence}, which needs {wanted}",
    "passes": "{origin} passes {detail}= to {evidence}, which needs {wanted}",
    "includes": "{origin} includes {evidence}, which needs {wanted}",
    "code": "{origin} {evidence}, which needs {wanted}",
    "no-edit": "{origin} {evidence} (no safe edit: {detail}), which needs {wanted}",
    "implies": "{origin} uses {evidence}, which needs {requirement}",
    "may-import": "{origin} may come to import {evidence}",
    "runs": "{origin} runs {evidence}",
    "backend": "the authors had {package} ({origin}), which {by} can load",
    "builds": "{origin} builds with {package}",
    "edit": "the {evidence} edit needs {requirement}",
    "edit-of": "{origin} {evidence}, and the edit for that needs {wanted}",
    "tooling": "every environment has it, to install and build with",
    "tooling-range": "builds need {requirement}",
    # The machine, and the torch builds
    "machine": "{evidence}",
    "other-vendor": "{evidence}",
    "compiler": "{origin} compiles CUDA code, for which {evidence}",
    "no-companion": "{origin} imports {package}, and none belongs with {by}",
    "no-python": "{by} is built for Python {evidence} only",
    # Other packages
    "metadata": "{by} needs {requirement}",
    "to-build": "{by} needs {requirement} to build",
    "fact": "{by} needs {requirement}: {evidence}",
    "compiles": "{by} compiles CUDA code against {package}",
    "companion": "{by} belongs with {package} {evidence}",
    "cuda": "{by} is built for CUDA {evidence}",  # in locks of format 2
    "toolkit": "{by} is built for {evidence}",
    "gpu": "{evidence}",
    "gpu-extra": "{by} needs {package}[{evidence}] to use the card",
    "loads": "{by} loads {evidence}, which needs {requirement}",
    "follows": "{by} is of {evidence}, and works with the {package} of its time, {requirement}",
    "undeclared": "{by} imports {evidence} ({detail}) without declaring it",
    "package-uses": "{by} imports {evidence} ({detail}), which needs {wanted}",
    "asserts": "{by} insists on {wanted} as it is imported ({detail})",
    "hollow": "{by} imports {evidence} ({detail}), which no release of {package} holds",
    "extra": "{by} needs {requirement} to work with {evidence}",
    "left-behind": "{by} {evidence} ({detail}), which needs {wanted}",
    "python-lacks": "{by} imports {evidence}, and Python {detail} has none",
    "compiled-against": "{by} is compiled against {evidence}, which is much newer",
    "lacks": "{package} has no module {evidence}",
    "no-arm-wheel": "{package} has no wheel for ARM, and {instead} has",
    "rival": "{package} and {instead} overwrite each other's files",
    "unused-build": "it would have to be compiled, and no main code imports it",
    # A failure
    "log": "the log shows {evidence}, which needs {wanted}",
}


class Cause(Struct, frozen=True, omit_defaults=True):
    kind: str  # a key of _WORDING, which is all that reads it
    origin: Origin = Origin("")  # a line of the repo, or a flag
    evidence: str = ""  # the name that is used, or a fact's own words
    detail: str = ""
    by: str = ""  # the package that asks, with its version
    conditional: bool = False  # in a branch of a function, which may be one that never runs
    named: str = ""  # the package that was asked for, where another stands in for it

    def __post_init__(self) -> None:
        if self.kind not in _WORDING:
            raise ValueError(f"{self.kind!r} is not a kind of cause")


class Condition(Struct, frozen=True, array_like=True):
    package: str  # "python", or a normalized PyPI name
    specifier: str = ""

    def holds(self, version: str) -> bool:
        return _admits(self.package, self.specifier, version)


# Who asks for a constraint, where that changes how the solver treats it. The cause is only for wording.
Asker = Literal[
    "",
    "user",  # a flag or a setting
    "authors",  # a dependency file
    "code",  # the main code, or an edit to it
    "metadata",  # a package's own requirements
    "files",  # a package's code
    "build",  # a source package, to be built
    "compile",  # GPU code, to be compiled against it
    "gpu",  # the cards or the driver
    "python",  # the locked Python, on which some releases can't be imported
]


class Constraint(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    package: str  # "python", or a normalized PyPI name
    specifier: str
    strength: Strength
    cause: Cause
    # "bound" limits the package should anything ask for it, and "install" asks for it too.
    # "omit" cancels the weaker requests for it, and "replace" takes `instead` wherever it is asked for.
    effect: Literal["bound", "install", "omit", "replace"] = "bound"
    excludes: bool = False  # the specifier is the range that breaks
    when: tuple[Condition, ...] = ()  # it holds only beside all of these
    lifted_by: str | None = None  # the migration that would lift it
    extras: frozenset[str] = frozenset()
    instead: str = ""
    asked_by: Asker = ""
    parent: str = ""  # the package whose metadata states it
    symbol: str = ""  # the module, dotted name or program that it is there for

    @property
    def installs(self) -> bool:
        return self.effect == "install"

    @property
    def reached(self) -> bool:
        return self.strength > Strength.UNREACHED

    @property
    def origin(self) -> Origin:
        return self.cause.origin

    @property
    def versions(self) -> VersionRange:
        stated = specifier_of(self.specifier).to_range()
        return stated.complement() if self.excludes else stated

    @property
    def spelt(self) -> str | None:
        """The range that it admits as a specifier, where it has one."""
        return opposite(self.specifier) if self.excludes else self.specifier

    def admits(self, version: str) -> bool:
        if self.excludes and (parsed := version_of(version)).is_prerelease:
            version = parsed.base_version  # what 2.16 has lost, its release candidates have lost too
        return _admits(self.package, self.specifier, version) != self.excludes

    def on(self, stand_in: str) -> "Constraint":
        return replace(
            self, package=stand_in, cause=replace(self.cause, named=self.cause.named or self.package)
        )

    def __str__(self) -> str:
        cause, name = self.cause, "Python" if self.package == "python" else self.cause.named or self.package
        wanted = f"{name} outside {self.specifier}" if self.spelt is None else f"{name} {self.spelt}"
        return _WORDING[cause.kind].format(
            origin=cause.origin,
            evidence=cause.evidence,
            detail=cause.detail,
            by=cause.by,
            package=name,
            instead=self.instead,
            requirement=wanted if name == "Python" or self.spelt is None else f"{name}{self.spelt}",
            wanted="an edit, whatever the versions" if self.spelt == "<0" else wanted,
        )


@cache
def _admits(package: str, specifier: str, version: str) -> bool:
    if package == "python":
        return admits_python(specifier, series(version))
    return admits(specifier, version if "+" in specifier else version.partition("+")[0])
