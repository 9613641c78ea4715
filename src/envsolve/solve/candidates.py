"""The two things that resolvelib handles: requirements, and candidates that may meet them."""

from datetime import date

from msgspec import Struct

from envsolve.facts.torch_builds import TorchBuild
from envsolve.index.records import GitRelease
from envsolve.profile import GitSource
from envsolve.solve.shelf import Offer

PYTHON = "<python>"  # a requirement on it stands for a Requires-Python that isn't met


class Candidate(Struct, frozen=True, eq=False):
    """Made once for each file and set of extras, so that identity is equality."""

    name: str
    version: str
    released: date
    offer: Offer | None = None
    git: tuple[GitSource, GitRelease] | None = None
    build: TorchBuild | None = None  # for torch and its companions
    extras: frozenset[str] = frozenset()

    @property
    def is_wheel(self) -> bool:
        return bool(self.offer and self.offer.file.is_wheel)

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


class Requirement(Struct, frozen=True):
    name: str
    specifier: str = ""
    extras: frozenset[str] = frozenset()
    parent: Candidate | None = None  # None: the repo or the user
    why: str = ""  # where the parent's metadata isn't the reason
    to_build: bool = False
    same_as: Candidate | None = None  # met only by this candidate
    build: TorchBuild | None = None  # on torch: met only by this build
    compiles: bool = False  # on torch: the parent has CUDA code to compile against it

    def __str__(self) -> str:
        if self.why or not self.parent:
            return self.why
        name = "Python " if self.name == PYTHON else self.name
        return f"{self.parent} needs {name}{self.specifier}{' to build' * self.to_build}"
