"""What a match means, and the wording of it."""

import re
from collections.abc import Callable

from msgspec import Struct

from envsolve.audit.diagnose import remedies
from envsolve.audit.diagnose.log import Hit, Log
from envsolve.audit.diagnose.stack import Stack
from envsolve.audit.symbols import classify
from envsolve.facts.signatures import Cause, Signature
from envsolve.facts.torch_builds import COMPANIONS


class Finding(Struct, frozen=True):
    cause: Cause | None  # None: advice that fits no cause
    why: str
    fix: str
    rank: int
    evidence: str
    signature: str
    source: str


class Clue(Struct, frozen=True):
    """One signature's match in one log."""

    signature: Signature
    hit: Hit
    log: Log
    stack: Stack

    @property
    def rank(self) -> int:
        return self.signature.as_warning if self.hit.in_warning else self.signature.rank

    def finding(self, cause: Cause | None, why: str, fix: str, rank: int | None = None) -> Finding:
        rank = self.rank if rank is None else rank
        return Finding(
            cause, why, fix.strip(), rank, self.hit.quote, self.signature.id, self.signature.source
        )

    def as_written(self, rank: int | None = None) -> Finding:
        signature = self.signature
        return self.finding(signature.cause, self.fill(signature.why), self.fill(signature.fix), rank)

    def requirement(self) -> tuple[str, str]:
        """The package and the range of the signature's `needs`."""
        needs = self.fill(self.signature.needs)
        package = re.split("[<>=!]", needs)[0]
        return package, needs.removeprefix(package)

    def fill(self, template: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda field: self._field(field[1]), template)

    def _field(self, name: str) -> str:
        return FIELDS[name](self) if name in FIELDS else self.hit.groups[name]


def _companion(clue: Clue) -> str:
    named = re.findall("|".join(COMPANIONS), clue.log.before(clue.hit.line, 4))
    return named[-1] if named else "torchvision"


def _toolkit(stack: Stack) -> str | None:
    versions = {build.cuda for build in remedies.installed_builds(stack)}
    return stack.cuda or (versions.pop() if len(versions) == 1 else None)


def _cuda_pair(stack: Stack) -> str:
    differ = stack.nvcc and stack.cuda and stack.nvcc != stack.cuda
    return f" (nvcc is {stack.nvcc}, and torch has {stack.cuda})" if differ else ""


def _torch(stack: Stack) -> str:
    return (
        f"torch {stack.torch}{'+' + stack.variant if stack.variant else ''}" if stack.torch else "this torch"
    )


def _edit_or_pin(clue: Clue) -> str:
    advice = remedies.pin(clue.stack, *clue.requirement())
    return advice if advice.startswith("No ") else f"Or leave the code alone. {advice}"


FIELDS: dict[str, Callable[[Clue], str]] = {
    "arch_list": lambda clue: f"TORCH_CUDA_ARCH_LIST={clue.stack.gpu.cc if clue.stack.gpu else 'X.Y'}",
    "cuda_pair": lambda clue: _cuda_pair(clue.stack),
    "edit_or_pin": _edit_or_pin,
    "gpu": lambda clue: f"the {clue.stack.gpu}" if clue.stack.gpu else "this card",
    "install_companions": lambda clue: remedies.install_companions(clue.stack, _companion(clue)),
    "install_gcc": lambda clue: remedies.install_gcc(clue.stack),
    "install_nvcc": lambda clue: remedies.install_nvcc(_toolkit(clue.stack)),
    "install_torch": lambda clue: remedies.install_torch(clue.stack),
    "libtorch": lambda _: "`envsolve libtorch --gpu CARD --model FILE` names the download.",
    "lock": lambda clue: remedies.lock(clue.stack),
    "newer_torch": lambda clue: remedies.newer_torch(clue.stack),
    "pin": lambda clue: remedies.pin(clue.stack, *clue.requirement()),
    "python": lambda clue: f"Python {clue.stack.python}" if clue.stack.python else "this Python",
    "symbol": lambda clue: classify(clue.hit.groups["symbol"]).readable,
    "torch": lambda clue: _torch(clue.stack),
    "torch_for_nvcc": lambda clue: remedies.torch_for_nvcc(clue.stack),
    "update_driver": lambda clue: remedies.update_driver(
        clue.stack, clue.hit.groups.get("cuda") or _toolkit(clue.stack)
    ),
}
