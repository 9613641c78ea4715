"""The stage's entry point, and its loop: resolve, check, repeat."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from envsolve.errors import IndexUnreachable, NoEnvironment
from envsolve.lock import Lock
from envsolve.records.constraint import Constraint
from envsolve.solve import policy
from envsolve.solve.assembly import assemble
from envsolve.solve.checks import run_checks
from envsolve.solve.draft import draft_of
from envsolve.solve.hopeless import Hopeless
from envsolve.solve.indexes import CondaIndex, PackageIndex
from envsolve.solve.inputs.request import Request
from envsolve.solve.jobs import serving_the_most
from envsolve.solve.outcome import Outcome
from envsolve.solve.report import refusal
from envsolve.solve.report.refusal import Failure
from envsolve.solve.report.retries import Budget, as_retry, ways_out
from envsolve.solve.resolve import relax
from envsolve.solve.resolve.candidates import FAMILY
from envsolve.solve.resolve.conflicts import Conflict
from envsolve.solve.resolve.provider import Provider
from envsolve.solve.resolve.resolution import Resolution
from envsolve.solve.resolve.resolver import resolve
from envsolve.solve.stack.attempts import Attempt, Planner
from envsolve.solve.stack.conda_retry import with_conda_builds
from envsolve.solve.stack.glibc_retry import with_newer_glibc
from envsolve.solve.watcher import Draft

# What a Python and a set of edits, of some estimated cost, really cost when they were last resolved.
_Costs = dict[tuple[str, frozenset[str], policy.Cost], policy.Cost]


def solve(
    request: Request,
    index: PackageIndex,
    conda: CondaIndex,
    notify: Callable[[str], None] = lambda message: None,
    progress: Callable[[str], None] = lambda doing: None,
    *,
    on_resolved: Callable[[Draft], None] | None = None,
    on_refused: Callable[[NoEnvironment], None] = lambda refusal: None,
) -> Lock:
    """Raises NoEnvironment when nothing fits, and lets the indexes' IndexUnreachable through.

    `on_refused` gets the verdict at once, before other flags are tried for a way out.
    """

    hopeless = Hopeless()

    def quietly(other: Request, on_work: Callable[[str], None] = lambda doing: None) -> Lock | None:
        try:
            return _search(Planner(other, index, conda, lambda message: None), hopeless, on_work)
        except (NoEnvironment, IndexUnreachable):
            return None

    def quietly_in_full(other: Request) -> Lock | None:
        lock = quietly(other)
        return lock and with_conda_builds(other, lock, conda, quietly)

    planner = Planner(request, index, conda, notify)

    def for_these_jobs(asked: Request) -> Lock:
        own = planner if asked is request else Planner(asked, index, conda, notify)
        try:
            lock = with_conda_builds(asked, _search(own, hopeless, progress, on_resolved), conda, quietly)
        except NoEnvironment:
            if raised := with_newer_glibc(asked, None, own.releases.newer_glibcs, quietly_in_full):
                return raised
            raise
        return with_newer_glibc(asked, lock, own.releases.newer_glibcs, quietly_in_full) or lock

    try:
        return serving_the_most(request, for_these_jobs)
    except NoEnvironment as failure:
        on_refused(type(failure)(failure.verdict, failure.causes, []))
        progress("nothing fits, so other flags are being tried")
        found = ways_out(
            request,
            Budget(quietly),
            lacks_compiler=planner.compilers.was_lacking,
            glibcs=planner.releases.newer_glibcs,
        )
        if not found:
            raise
        advice = ", or ".join(text for text, _ in found)
        retries = [as_retry(each, request) for _, requests in found for each in requests]
        raise type(failure)(
            failure.verdict, failure.causes, [f"{advice[0].upper()}{advice[1:]}."], retries
        ) from None


def _search(
    planner: Planner,
    hopeless: Hopeless,
    progress: Callable[[str], None],
    on_resolved: Callable[[Draft], None] | None = None,
) -> Lock:
    """All that one round tells the next is in `learned`, `relaxed` and `costs`."""
    learned: list[Constraint] = []
    costs: _Costs = {}
    relaxed: relax.Relaxed = {}
    for _ in range(policy.ROUNDS.most):
        outcome = _best_that_resolves(planner, learned, relaxed, costs, hopeless, progress)
        if last_resorts := _last_resorts(planner, outcome, relaxed):
            relaxed |= last_resorts
            costs.clear()
            continue
        if isinstance(outcome, Failure):
            raise refusal.of(planner.judge, outcome)
        if on_resolved:
            on_resolved(draft_of(outcome))
        progress(f"reading the files of {len(outcome.resolution.chosen)} packages")
        results = run_checks(outcome, learned)
        if not (new := [each for each in results if isinstance(each, Constraint)]):
            return assemble(outcome, [each for each in results if not isinstance(each, Constraint)])
        learned += new
    raise refusal.unsettled(planner.judge, learned)


def _last_resorts(planner: Planner, outcome: Outcome | Failure, relaxed: relax.Relaxed) -> relax.Relaxed:
    """The hard constraints to relax next, where nothing fits or a package was left out for its own needs."""
    if isinstance(outcome, Failure) and (unrun := relax.unrun_uses(planner.unrun_uses())):
        return unrun
    needs = (
        outcome.needs_in_conflict() if isinstance(outcome, Failure) else outcome.left_out_for_their_needs()
    )
    bounds = relax.upper_bounds(needs, planner.request, planner.releases.index)
    return {bound: decision for bound, decision in bounds.items() if bound not in relaxed}


def _best_that_resolves(
    planner: Planner,
    learned: Sequence[Constraint],
    relaxed: relax.Relaxed,
    costs: _Costs,
    hopeless: Hopeless,
    progress: Callable[[str], None],
) -> Outcome | Failure:
    """The first attempt that resolves, unless a later one keeps what that one lost in a conflict."""
    failure = Failure()
    best: Outcome | None = None
    others_tried = 0
    for attempt in planner.attempts(learned, relaxed):
        if best and (attempt.cost >= _true_cost(best) or others_tried == policy.OTHER_PYTHONS_TRIED):
            break
        others_tried += bool(best)
        choice = (attempt.stack.python, attempt.stack.rules, attempt.cost)
        if best and choice in costs and costs[choice] >= _true_cost(best):
            continue  # it lost in an earlier round, and a round only adds constraints
        if attempt.unmet:
            failure.tried.append((attempt, None))
            continue
        if len(failure.tried) >= policy.ATTEMPTS.most:
            failure.limit = policy.ATTEMPTS
            break
        try:
            hopeless.check(planner.request, attempt)
            resolution, lost = relax.resolve_relaxing(
                attempt.constraints, attempt.ruled_out, partial(_resolve, planner, attempt, progress)
            )
        except Conflict as conflict:
            hopeless.add(planner.request, attempt, conflict)
            failure.tried.append((attempt, conflict))
            failure.limit = failure.limit or conflict.limit
            continue
        outcome = Outcome(planner, attempt, resolution, attempt.omitted | lost)
        costs[choice] = _true_cost(outcome)
        best = min(best or outcome, outcome, key=_true_cost)
        if _true_cost(best) == best.attempt.cost:
            break
    return best or failure


def _true_cost(outcome: Outcome) -> policy.Cost:
    """With the listed packages, and the authors' ranges on imported ones, that a conflict took."""
    attempt = outcome.attempt
    imported = set(attempt.wanted.providers.values())
    lost = [
        each
        for each in outcome.dropped
        if each in attempt.constraints and each.package not in (*FAMILY, *attempt.wanted.for_demos)
    ]
    of_authors = {
        each.package
        for each in lost
        if each.asked_by == "authors" and (each.installs or each.package in imported)
    }
    unfit = {each.package for each in lost if each.asked_by == "python"}
    return replace(
        attempt.cost,
        unfit_packages=attempt.cost.unfit_packages + len(unfit),
        other_pins=attempt.cost.other_pins + len(of_authors),
    )


def _resolve(
    planner: Planner, attempt: Attempt, progress: Callable[[str], None], constraints: Sequence[Constraint]
) -> Resolution:
    left_out = sorted({each.package for each in set(attempt.constraints).difference(constraints)})
    without = f", without a bound on {', '.join(left_out[:6])}" if left_out else ""
    progress(f"resolving for Python {attempt.stack.python}{without}")
    return resolve(Provider(attempt.finder, planner.compilers, constraints))
