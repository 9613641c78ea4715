"""Match every signature, reason about the matches, and put the root cause first."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace
from packaging.specifiers import SpecifierSet

from envsolve.audit.diagnose import hardware, releases
from envsolve.audit.diagnose.finding import Clue, Finding
from envsolve.audit.diagnose.log import Log
from envsolve.audit.diagnose.stack import Flags, Stack, read_stack
from envsolve.audit.symbols import classify
from envsolve.facts.signatures import Signature, last_resorts, signatures

REASONS: dict[str, Callable[[Clue], list[Finding]]] = {
    "architecture": hardware.architecture,
    "build-failure": hardware.build_failure,
    "call": releases.call,
    "cpu-torch": hardware.cpu_torch,
    "cuda-failure": hardware.cuda_failure,
    "cuda-unavailable": hardware.cuda_unavailable,
    "header": releases.header,
    "instance": releases.instance,
    "kernels": hardware.kernels,
    "keyword": releases.keyword,
    "library-failure": hardware.library_failure,
    "name": releases.name,
    "wheel": releases.wheel,
}
_CXX_PROGRAM = (
    r"libtorch[\w-]*/|CMakeFiles/|symbol lookup error|terminate called|(?<!cl)(?<!nvcc)(?<!link)\.exe\b"
)
_PYTHON_PROGRAM = r"(?i)Traceback|python|ImportError|OSError|-packages/|\.pyd?\b|build_ext"
_MOST_CLUES = 8  # for one signature
_MOST_FINDINGS = 5


class Diagnosis(Struct, frozen=True):
    findings: list[Finding]  # likeliest first
    notes: list[str]
    needs: list[str]  # what it would take to say more, when there is at most a guess
    stack: Stack


class _Ranked(Struct, frozen=True):
    finding: Finding
    line: int
    in_warning: bool

    @property
    def is_mere_warning(self) -> bool:
        return self.in_warning and self.finding.rank <= 2

    def order(self) -> tuple[bool, int, bool, int]:
        # Of two equally sure errors the earlier one is the cause, in chained exceptions and in builds alike.
        return self.is_mere_warning, -self.finding.rank, self.in_warning, self.line


def diagnose(text: str, flags: Flags) -> Diagnosis:
    log = Log(text)
    stack, notes = read_stack(log, flags)
    ranked = [each for signature in signatures() for each in _readings(signature, log, stack)]
    if all(each.in_warning and each.finding.rank == 1 for each in ranked):
        guesses = (_readings(signature, log, stack) for signature in last_resorts())
        ranked += next(filter(None, guesses), [])
    best = _without_repeats(sorted(ranked, key=_Ranked.order))
    notes += [f"{each.why} {each.fix}".strip() for each in best if each.cause is None]
    findings = [each for each in best if each.cause is not None][:_MOST_FINDINGS]
    is_answered = any(each.rank > 1 for each in best)
    return Diagnosis(findings, notes, [] if is_answered else _needs(log, stack), stack)


def _readings(signature: Signature, log: Log, stack: Stack) -> list[_Ranked]:
    return [
        _Ranked(_for_cxx_program(finding, clue), clue.hit.line, clue.hit.in_warning)
        for clue in _clues(signature, log, stack)
        for finding in _explain(clue)
    ]


def _for_cxx_program(finding: Finding, clue: Clue) -> Finding:
    """With no Python in sight, the torch that doesn't fit is a libtorch, and pip is no help."""
    is_about_torch = finding.cause in ("torch-too-new", "torch-too-old", "extension-abi")
    if not (is_about_torch and clue.log.has(_CXX_PROGRAM)) or clue.log.has(_PYTHON_PROGRAM):
        return finding
    why = "The program, or its model, was made for another version or variant of libtorch than this one."
    return replace(finding, cause="libtorch-mismatch", why=why, fix=clue.fill("{libtorch}"))


def _clues(signature: Signature, log: Log, stack: Stack) -> Iterator[Clue]:
    if signature.cards and not (stack.gpu and stack.gpu.cc in SpecifierSet(signature.cards)):
        return
    seen: set[tuple[object, ...]] = set()
    for pattern in signature.patterns:
        # A guess is wide enough to match across the lines of any log, were they joined.
        for hit in log.hits(pattern, rejoin=signature.rank > 1):
            clue = Clue(signature, hit, log, stack)
            key = (hit.in_warning, *sorted(hit.groups.items()))
            if key in seen or clue.rank == 0:
                continue
            if signature.owner and classify(hit.groups["symbol"]).owner != signature.owner:
                continue
            if len(seen) == _MOST_CLUES or (signature.unless and log.has(signature.unless)):
                return
            seen.add(key)
            yield clue


def _explain(clue: Clue) -> list[Finding]:
    if clue.signature.reason:
        return REASONS[clue.signature.reason](clue)
    written = clue.as_written()
    package, specifier = clue.requirement()
    installed = {"torch": clue.stack.torch, "python": clue.stack.python}.get(package)
    if installed and installed in SpecifierSet(specifier):
        doubt = f"{package} {installed} shouldn't do this, so check that it is the one that runs."
        return [clue.finding(written.cause, f"{written.why} But {doubt}", written.fix, 1)]
    return [written]


def _without_repeats(ranked: list[_Ranked]) -> list[Finding]:
    """One reading of each line and of each signature, and no guess or idle warning beside an answer."""
    readings: dict[int, str] = {}
    kept: dict[tuple[str, str | None], Finding] = {}
    for each in ranked:
        finding, best = each.finding, ranked[0]
        is_guess = finding.rank == 1 and finding.cause is not None and best.finding.rank > 2
        is_idle = each.is_mere_warning and best.finding.rank > 1 and not best.is_mere_warning
        is_repeat = any((old.cause, old.fix) == (finding.cause, finding.fix) for old in kept.values())
        is_read = readings.setdefault(each.line, finding.signature) != finding.signature
        if not (is_guess or is_idle or is_repeat or is_read):
            kept.setdefault((finding.signature, finding.cause), finding)
    return list(kept.values())


def _needs(log: Log, stack: Stack) -> list[str]:
    needs = [
        "The whole output, with the error's own message. In a build, that is the first line with `error`."
    ]
    if log.has(r"Segmentation fault|Aborted|core dumped|SIGSEGV"):
        needs = ["A traceback of the crash: run it again with `python -X faulthandler`."]
    missing = [f"--{name}" for name in ("gpu", "driver", "torch", "python") if not getattr(stack, name)]
    if missing:
        needs.append(
            f"The output of `python -m torch.utils.collect_env` in the log, or {', '.join(missing)}."
        )
    return [*needs, "`envsolve doctor` examines the environment itself, and needs no log."]
