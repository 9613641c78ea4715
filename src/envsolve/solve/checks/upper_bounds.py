"""An upper bound that the lock is above is named, since whoever set it never tried that."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from envsolve.facts.frameworks import frameworks
from envsolve.lock import Gap
from envsolve.output import counted
from envsolve.records.constraint import Constraint
from envsolve.records.decision import Caution
from envsolve.solve.outcome import CheckResult, Outcome
from envsolve.solve.policy import SERIES_PAST_A_BOUND
from envsolve.solve.report.words import cards, why_dropped
from envsolve.solve.resolve.candidates import FAMILY, Candidate
from envsolve.versions import admits, parse_requirement, series, version_of, without_local


def check(outcome: Outcome) -> Iterator[CheckResult]:
    yield from _of_authors(outcome)
    yield from _on_torch(outcome)


def _of_authors(outcome: Outcome) -> Iterator[CheckResult]:
    """The frameworks and the measured packages have tables and edits, which say what a move breaks."""
    bridged = {name for each in frameworks().values() for name in (*each.members, each.release)}
    imported = {candidate.name: candidate for _, candidate in outcome.imported()}
    for bound, decision in outcome.dropped.items():
        locked = imported.get(bound.package)
        if (
            not locked
            or locked.name in bridged
            or bound.asked_by != "authors"
            or bound.admits(locked.version)
        ):
            continue
        passed = _series_passed(outcome, bound, locked)
        distance = counted(passed, "minor version")
        why = f"{bound}, and the lock has {locked}, {distance} later: {why_dropped(decision)}."
        if passed >= SERIES_PAST_A_BOUND:
            remedy = f"Once the job has run on a version, name it with --with '{locked.name}==VERSION'."
            yield Gap(locked.name, "api", str(bound.origin), why, remedy)
        elif passed and "<" in bound.specifier:
            yield Caution(locked.name, why, origin=str(bound.origin))


def _series_passed(outcome: Outcome, bound: Constraint, locked: Candidate) -> int:
    versions = [each.version for each in outcome.releases.of(locked.name)]
    last = max(map(version_of, filter(bound.admits, versions)), default=None)
    if not last or locked.name in outcome.finder.preferences.named:
        return 0
    between = (each for each in versions if last < version_of(each) <= version_of(locked.version))
    return len({series(each) for each in between} - {series(str(last))})


def _on_torch(outcome: Outcome) -> Iterator[CheckResult]:
    chosen, finder = outcome.resolution.chosen, outcome.finder
    for name in sorted(finder.preferences.unbounded & chosen.keys()):
        for needed in filter(None, map(parse_requirement, finder.metadata(chosen[name]).requires)):
            other, wanted = chosen.get(canonicalize_name(needed.name)), without_local(str(needed.specifier))
            applies = other and other.name in FAMILY and finder.python.applies(needed.marker)
            if applies and other and not admits(wanted, other.version.partition("+")[0]):
                yield Caution(
                    name,
                    f"{chosen[name]} asks for {other.name}{wanted}, and none of those runs on "
                    f"{cards(outcome.target)}. It is pure Python, so it is locked "
                    f"with {other}, which its makers never tried. `pip check` will report that.",
                )
