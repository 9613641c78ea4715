"""Relaxing constraints. Each relaxation is a Decision that is made here, and says what forced it.

In the order in which they are tried: an omission cancels the constraint, no release meets it, it is the
weakest in a conflict, or it is a hard one that gives way as a last resort.
"""

from collections.abc import Callable, Iterable, Sequence

from envsolve.facts.source_builds import named_builds, project_of
from envsolve.facts.torch_choice import runnable
from envsolve.lock import Options
from envsolve.records.constraint import Constraint, Strength
from envsolve.records.decision import Decision
from envsolve.solve import policy
from envsolve.solve.indexes import PackageIndex
from envsolve.solve.inputs.request import Request
from envsolve.solve.resolve.candidates import FAMILY, Candidate, Requirement
from envsolve.solve.resolve.conflicts import Conflict
from envsolve.solve.resolve.finder import Finder
from envsolve.solve.resolve.resolution import Resolution
from envsolve.solve.stack.ranking import is_met
from envsolve.versions import has_upper_bound

Relaxed = dict[Constraint, Decision]
UNRUN, UPPER_BOUND = "unreached", "upper-bound"  # the grounds of the last resorts


def _relaxed(constraint: Constraint, ground: str, *forced_by: Constraint, detail: str = "") -> Decision:
    return Decision(constraint.package, "dropped", ground, constraint, forced_by, detail=detail)


def apply_omissions(constraints: Sequence[Constraint]) -> tuple[list[Constraint], Relaxed]:
    omissions = {
        each.package: each for each in sorted(constraints, key=lambda c: c.strength) if each.effect == "omit"
    }
    relaxed = {
        each: _relaxed(each, "omitted", omission)
        for each in constraints
        if each.installs and (omission := omissions.get(each.package)) and each.strength <= omission.strength
    }
    return [each for each in constraints if each.effect != "omit" and each not in relaxed], relaxed


def rule_out(constraints: Sequence[Constraint], finder: Finder) -> tuple[list[Constraint], Relaxed]:
    """Relax what a package's list of releases alone rules out. A HARD one among them is a failure."""
    # The card's and Python's demands are on a package that a resolution had, and may call for another Python.
    certain = (
        each
        for each in constraints
        if (each.installs or each.asked_by in ("gpu", "python")) and not each.when
    )
    asked_for = {project_of(each.package) for each in certain}
    asked_for -= finder.git.keys()
    source_trees = (name for name, direct in finder.direct.items() if not direct.filename.endswith(".whl"))
    asked_for -= {name for name in source_trees if finder.versions(name)}  # these meet every range
    kept: list[Constraint] = []
    relaxed: Relaxed = {}
    left: dict[str, list[str]] = {}
    for each in constraints:
        if each.specifier and each.package in asked_for and each.package not in (*FAMILY, *finder.direct):
            finder.releases.published(each.package, each.admits)  # refreshes a page that predates the pin
    for each in sorted(constraints, key=lambda each: -each.strength):
        name, project = each.package, project_of(each.package)
        if each.when or each.instead or project not in asked_for:
            kept.append(each)
            continue
        # The authors built what they pin, so a source package will do for that.
        spares_a_build = each.strength < Strength.HARD and not each.installs and each.strength != Strength.PIN
        easy = set(finder.versions(name, wheels_only=spares_a_build))
        fitting = list(filter(each.admits, left[project] if project in left else finder.versions(name)))
        if easy.intersection(fitting):
            left[project] = fitting
            kept.append(each)
        else:
            relaxed[each] = _ruled_out(each, kept, finder, easy)
    return kept, relaxed


def _ruled_out(
    constraint: Constraint, kept: Sequence[Constraint], finder: Finder, easy: set[str]
) -> Decision:
    name = constraint.package
    if admitted := list(filter(constraint.admits, easy)):
        firmer = [
            each
            for each in kept
            if project_of(each.package) == project_of(name) and each.specifier and not each.when
        ]
        at_odds = [each for each in firmer if not any(map(each.admits, admitted))]
        return _relaxed(constraint, "clash", *(at_odds[:1] or firmer))
    return why_unavailable(constraint, finder)


def why_unavailable(constraint: Constraint, finder: Finder) -> Decision:
    """For a range in which the package has nothing to offer."""
    if direct := finder.direct.get(constraint.package):
        versions = finder.versions(constraint.package)
        fault = (
            f"has version {versions[0]}" if versions else f"doesn't install on Python {finder.python.python}"
        )
        platform = "" if versions else f" under {finder.publishers.target.platform}"
        return _relaxed(constraint, "direct", detail=f"{direct.location} {fault}{platform}")
    name = constraint.package
    if name in FAMILY:
        return _relaxed(constraint, "no-torch")
    if named_builds(name, finder.publishers.target.vendor) and name not in finder.pypi.distributions(name):
        return _relaxed(constraint, "no-cuda-build")
    published = finder.releases.published(name, constraint.admits)
    if not published:
        return _relaxed(constraint, "no-release" if finder.releases.of(name) else "no-package")
    if not any(finder.releases.in_time(file) for release in published for file in release.files):
        return _relaxed(constraint, "as-of" if finder.releases.cutoff else "no-file")
    files = (file for release in published for file in release.files)
    if glibc := min(filter(None, map(finder.python.glibc_for, files)), default=None):
        return _relaxed(constraint, "glibc", detail=glibc)
    return _relaxed(constraint, "no-wheel", detail=finder.python.python)


class _Trials:
    def __init__(self, resolve: Callable[[Sequence[Constraint]], Resolution]) -> None:
        self._resolve = resolve
        self._tried: dict[frozenset[Constraint], Resolution | Conflict] = {}

    @property
    def spent(self) -> bool:
        return len(self._tried) >= policy.RESOLUTIONS.most

    def __call__(self, constraints: Sequence[Constraint]) -> Resolution | Conflict:
        key = frozenset(constraints)
        if key not in self._tried:
            try:
                self._tried[key] = self._resolve(constraints)
            except Conflict as conflict:
                self._tried[key] = conflict
        return self._tried[key]


def _clashing(conflict: Conflict) -> set[str]:
    return {each.name for each in conflict.causes}


def _rivals(conflict: Conflict) -> set[str]:
    """Those whose needs clash. What they clash over changes from one of their versions to the next."""
    return {each.parent.name for each in conflict.causes if each.parent}


def _strength_to_relax(
    involved: Sequence[Constraint], active: Sequence[Constraint], conflict: Conflict, trial: _Trials
) -> Strength:
    """The lowest. Where trials are slow, one that is proved innocent by relaxing it whole is passed over."""
    if conflict.limit != policy.BACKTRACKS:
        return min(each.strength for each in involved)
    *lower, highest = sorted({each.strength for each in involved})
    for strength in lower:
        outcome = trial([each for each in active if each.strength > strength or each not in involved])
        if isinstance(outcome, Resolution) or not _clashing(outcome) & _clashing(conflict):
            return strength
    return highest


def _weakest(active: Sequence[Constraint], conflict: Conflict, trial: _Trials) -> Constraint:
    """Raises the conflict of the HARD constraints, if they have one."""
    soft = [each for each in active if each.strength < Strength.HARD]
    weights = {project_of(name): weight for name, weight in conflict.involved.items()}
    involved = [each for each in soft if project_of(each.package) in weights]
    if not involved:
        # `involved` is an estimate. Only the HARD constraints on their own can prove that nothing fits.
        if isinstance(proof := trial([each for each in active if each.strength == Strength.HARD]), Conflict):
            raise proof
        involved = soft
    weakest = _strength_to_relax(involved, active, conflict, trial)
    # The authors' torch is what their results depend on, so it goes last.
    # Unless no compiler can be had for it, which no version of the other package would mend.
    lacks_compiler = any(cause.compiles for cause in conflict.causes)
    involved = sorted(
        (each for each in involved if each.strength == weakest),
        key=lambda each: (
            (each.package in FAMILY) != lacks_compiler,
            -weights.get(project_of(each.package), 0),
            each.package,
            each.origin,
            each.specifier,
        ),
    )
    elsewhere = None
    for constraint in involved[: policy.RELAXATIONS_TRIED]:
        outcome = trial([each for each in active if each != constraint])
        if isinstance(outcome, Resolution):
            return constraint
        if not _clashing(outcome) & _clashing(conflict):
            elsewhere = elsewhere or constraint
    return elsewhere or involved[0]


def _next_to_relax(active: Sequence[Constraint], conflict: Conflict, trial: _Trials) -> Constraint:
    if trial.spent:
        conflict.limit = policy.RESOLUTIONS
        raise conflict
    if conflict.limit == policy.BACKTRACKS:  # each further trial would take as long
        proof = trial([each for each in active if each.strength == Strength.HARD])
        if isinstance(proof, Conflict) and (not proof.limit or _rivals(proof) == _rivals(conflict)):
            raise proof
    return _weakest(active, conflict, trial)


def _lost_in(constraint: Constraint, conflict: Conflict) -> Decision:
    causes = [
        each for each in conflict.causes if each.parent and each.narrows and each.constraint != constraint
    ]
    own = [each for each in causes if constraint.package in (each.name, each.parent and each.parent.name)]
    forced_by = list(dict.fromkeys(each.constraint for each in own or causes))[:2]
    unproved = conflict.limit not in (None, policy.LOOK_BACK)
    return _relaxed(constraint, "clash", *forced_by, detail=str(conflict.limit) if unproved else "")


def resolve_relaxing(
    constraints: Sequence[Constraint],
    ruled_out: Relaxed,
    resolve: Callable[[Sequence[Constraint]], Resolution],
) -> tuple[Resolution, Relaxed]:
    """The resolution, and the constraints that it doesn't meet. Raises Conflict if the HARD ones clash."""
    trial, active = _Trials(resolve), list(constraints)
    relaxed: Relaxed = {}
    causes: list[Requirement] = []
    while isinstance(outcome := trial(active), Conflict):
        causes += outcome.causes
        try:
            weakest = _next_to_relax(active, outcome, trial)
        except Conflict as conflict:
            conflict.earlier_causes = causes
            raise
        relaxed[weakest] = _lost_in(weakest, outcome)
        active.remove(weakest)
    # Try to restore each relaxed constraint: a later one may have been the real cause. The last one was.
    # Try those too that were ruled out only by a constraint that has since been relaxed.
    to_restore = list(relaxed)[:-1]
    to_restore += [each for each, why in ruled_out.items() if not relaxed.keys().isdisjoint(why.forced_by)]
    relaxed = ruled_out | relaxed
    for each in sorted(to_restore, key=lambda each: -each.strength):
        if trial.spent:
            relaxed[each] = _relaxed(each, "clash", *relaxed[each].forced_by, detail=str(policy.RESOLUTIONS))
        elif isinstance(again := trial([*active, each]), Resolution):
            outcome, active = again, [*active, each]
            del relaxed[each]
    return outcome, relaxed


def unrun_uses(constraints: Iterable[Constraint]) -> Relaxed:
    """A last resort: ignore what the code needs on lines that its authors can't have run."""
    return {constraint: _relaxed(constraint, UNRUN) for constraint in constraints}


def _is_pure_python(package: Candidate, index: PackageIndex) -> bool:
    file = package.offer.file if package.offer else None
    return bool(
        file and (file.filename.endswith("-any.whl") if file.is_wheel else not index.metadata(file).languages)
    )


def upper_bounds(
    needs: Iterable[tuple[Candidate, Constraint]], request: Request, index: PackageIndex
) -> Relaxed:
    """A last resort: ignore a pure-Python package's upper bound on torch when none below it suits the GPU."""
    flags = Options(torch_from=request.options.torch_from)
    return {
        needed: _relaxed(needed, UPPER_BOUND)
        for package, needed in needs
        if needed.package in FAMILY and needed.asked_by == "metadata" and has_upper_bound(needed.specifier)
        if _is_pure_python(package, index)
        if not any(is_met(needed, build) for build in runnable(request.target, flags))
    }
