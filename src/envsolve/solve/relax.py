"""Giving way: drop the fewest and weakest demands that let the rest hold."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from envsolve.solve.choices import FAMILY, Choices
from envsolve.solve.conflicts import Conflict
from envsolve.solve.demands import Demand, Firmness
from envsolve.solve.provider import Provider, Resolution

MOST_RESOLUTIONS = 60  # for one Python
_TRIALS = 4  # suspects tried, for one conflict


class Dropped(Struct, frozen=True):
    demand: Demand
    because: str


def first_cut(demands: Sequence[Demand], choices: Choices) -> tuple[list[Demand], list[Dropped]]:
    """Drop what a package's list of releases alone rules out. A HARD one among the dropped is a failure."""
    asked_for = {demand.name for demand in demands if demand.installs and not demand.beside}
    kept: list[Demand] = []
    dropped: list[Dropped] = []
    left: dict[str, list[str]] = {}
    for demand in demands:
        if demand.specifier and demand.name in asked_for - {*FAMILY, *choices.git}:
            choices.shelf.published(demand.name, demand.admits)  # refreshes a page that predates the pin
    for demand in sorted(demands, key=lambda each: -each.firmness):
        name = demand.name
        if demand.beside or name not in asked_for or name in choices.git:
            kept.append(demand)
            continue
        easy = set(
            choices.versions(name, wheels_only=demand.firmness < Firmness.HARD and not demand.installs)
        )
        fitting = [each for each in left.setdefault(name, choices.versions(name)) if demand.admits(each)]
        if easy.intersection(fitting):
            left[name] = fitting
            kept.append(demand)
        else:
            dropped.append(Dropped(demand, _why_not(demand, kept, choices, easy)))
    return kept, dropped


def _why_not(demand: Demand, kept: Sequence[Demand], choices: Choices, easy: set[str]) -> str:
    if any(map(demand.admits, easy)):
        firmer = [
            each
            for each in kept
            if each.name == demand.name and not each.beside and (each.specifier or each.need)
        ]
        at_odds = [each for each in firmer if not any(each.admits(v) and demand.admits(v) for v in easy)]
        return "; ".join(each.why for each in at_odds[:1] or firmer)
    if demand.name in FAMILY:
        return "no torch build that fits the code and the card has it"
    published = choices.shelf.published(demand.name, demand.admits)
    if not published:
        return f"the index has no such {'release' if choices.shelf.releases(demand.name) else 'package'}"
    if not any(choices.shelf.in_time(file) for release in published for file in release.files or ()):
        return (
            "--as-of is earlier than any such release"
            if choices.shelf.cutoff
            else "it has no file for this platform"
        )
    return f"it has no wheel for Python {choices.python.python}"


def _describe(conflict: Conflict, demand: Demand) -> str:
    causes = [str(cause) for cause in conflict.causes if cause.parent and (cause.specifier or cause.why)]
    about = [text for text in causes if demand.name in text.split()[0] or f" {demand.name}" in text]
    return "; ".join(list(dict.fromkeys(about or causes))[:2]) or "it conflicts with the other requirements"


class _Search:
    def __init__(self, provider: Callable[[Sequence[Demand]], Provider]) -> None:
        self._provider = provider
        self._tried: dict[frozenset[Demand], Resolution | Conflict] = {}

    @property
    def spent(self) -> bool:
        return len(self._tried) >= MOST_RESOLUTIONS

    def __call__(self, demands: Sequence[Demand]) -> Resolution | Conflict:
        key = frozenset(demands)
        if key not in self._tried:
            try:
                self._tried[key] = self._provider(demands).resolve()
            except Conflict as conflict:
                self._tried[key] = conflict
        return self._tried[key]


def _without(demands: Sequence[Demand], demand: Demand) -> list[Demand]:
    return [each for each in demands if each is not demand]


def _culprit(active: Sequence[Demand], conflict: Conflict, search: _Search) -> Demand | None:
    suspects = [each for each in active if each.firmness < Firmness.HARD and each.name in conflict.involved]
    weakest = min((each.firmness for each in suspects), default=None)
    suspects = [each for each in suspects if each.firmness == weakest]
    # The authors' torch is what their results depend on, so it goes last.
    # Unless no compiler can be had for it, which no version of the other package would mend.
    blame_torch = any(cause.compiles for cause in conflict.causes)
    suspects.sort(
        key=lambda each: (
            (each.name in FAMILY) != blame_torch,
            -conflict.involved[each.name],
            each.name,
            each.why,
        )
    )
    elsewhere = None
    for suspect in suspects[:_TRIALS]:
        outcome = search(_without(active, suspect))
        if isinstance(outcome, Resolution):
            return suspect
        if not {each.name for each in outcome.causes} & {each.name for each in conflict.causes}:
            elsewhere = elsewhere or suspect
    return elsewhere or next(iter(suspects), None)


def resolve_giving_way(
    demands: Sequence[Demand], provider: Callable[[Sequence[Demand]], Provider]
) -> tuple[Resolution, list[Demand], list[Dropped]]:
    """The resolution, the demands that it meets, and the others. Raises Conflict if the HARD ones clash."""
    search, active, dropped = _Search(provider), list(demands), []
    while isinstance(outcome := search(active), Conflict):
        culprit = None if search.spent else _culprit(active, outcome, search)
        if not culprit:
            outcome.too_deep |= search.spent
            raise outcome
        dropped.append(Dropped(culprit, _describe(outcome, culprit)))
        active = _without(active, culprit)
    # An early guess may have been innocent. The last one dropped is known not to be.
    for entry in sorted(dropped[:-1], key=lambda each: -each.demand.firmness):
        if not search.spent and isinstance(again := search([*active, entry.demand]), Resolution):
            outcome, active = again, [*active, entry.demand]
            dropped.remove(entry)
    return outcome, active, dropped
