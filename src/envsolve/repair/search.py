"""Where no cause is known, let the job judge: try other releases of the suspects, and find the true bound."""

import heapq
import os
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property

from msgspec.structs import replace

from envsolve import api
from envsolve.audit.diagnose.missing import gap_of
from envsolve.lock import Lock
from envsolve.rehearsal import events
from envsolve.repair import changes, progress
from envsolve.repair.attempts import Attempts, Result
from envsolve.repair.changes import Change
from envsolve.repair.release_order import pivot, probes
from envsolve.repair.releases import PYTHON, Releases, locked_version
from envsolve.repair.suspects import suspects, swallowed_imports
from envsolve.versions import series, version_of

_MOST_SUSPECTS = 6
_MOST_TRIED_ALONE = 8  # of the packages that a change has moved
_YEAR = timedelta(365)

Lead = Iterator[Result | None]  # each item costs a trial, and is what that has proved


def _between(releases: Sequence[str], *ends: str) -> list[str]:
    low, high = sorted(map(version_of, ends))
    return [release for release in releases if low < version_of(release) < high]


class Search:
    def __init__(self, attempts: Attempts) -> None:
        self._attempts, self._failed, self._lock = attempts, attempts.failed, attempts.failed.lock
        self._workspace, self._settings = attempts.workspace, attempts.workspace.settings
        self._releases = Releases(self._lock, self._workspace.listener, offline=self._workspace.job.offline)
        self._failing: dict[str, list[str]] = {}  # by package: the releases that gave the same failure

    @cached_property
    def _all_suspects(self) -> list[str]:
        return suspects(self._failed, self._workspace.prefix, self._releases)

    @property
    def _suspects(self) -> list[str]:
        return self._all_suspects[:_MOST_SUSPECTS]

    def run(self) -> Result | None:
        """A likelier suspect gets more of the trials, and no suspect gets them all."""
        missing = progress.missing_module(self._failed)
        gap = gap_of(self._lock, missing) if missing and "." not in missing else None
        if gap and gap.kind == "package":
            return None  # no release of another package brings it
        has_clues = self._suspects or swallowed_imports(self._failed)
        if not (has_clues and self._attempts.has_time and self._passes):
            return None
        leads = [*map(self._other_releases, self._suspects), self._other_dates()]
        waiting = [(2 * rank, rank, lead) for rank, lead in enumerate(leads)]
        heapq.heappush(waiting, (1, -1, self._swallowed_imports()))
        while waiting and self._attempts.has_time:
            cost, rank, lead = heapq.heappop(waiting)
            for proved in lead:
                if proved:
                    return proved
                heapq.heappush(waiting, (cost + 1, rank, lead))
                break
        return None

    @cached_property
    def _passes(self) -> int:
        """How often a trial has to pass the failing line. 0 if no trial could be judged."""
        failed, trials, listener = self._failed, self._attempts.trials, self._workspace.listener
        if not failed.unbuilt:
            if not (failed.rehearsal and failed.rehearsal.sent(events.Started)):
                return 0
            # Once more as it is: a failure that comes and goes would make any trial look like a fix.
            setup = replace(trials.setup, watched_line=progress.failing_line(failed, None))
            failed = trials.current(setup, is_quiet=True)
            if not (failed.has_failed and failed.rehearsal):
                listener.warn("It didn't fail a second time, so no version is to blame.")
                return 0
        listener.step(f"No cause is known. Suspects: {', '.join(self._suspects)}")
        return progress.passes_before_failing(failed) + 1

    def _other_releases(self, name: str) -> Lead:
        installed, releases = locked_version(self._lock, name), self._releases.to_try(name)
        if installed:
            for release in probes(releases, installed):
                proved = self._try_release(name, release)
                likelier = self._suspects[: self._suspects.index(name)]
                yield proved and (
                    self._one_of_the_moves(proved, likelier)
                    or self._narrowed(name, releases, release, proved)
                )
        elif releases:  # a build tool, which has come from the machine until now
            for release in (releases[-1], *probes(releases, releases[-1])):
                yield self._try_release(name, release)

    def _swallowed_imports(self) -> Lead:
        for module in swallowed_imports(self._failed):
            if change := changes.providing(self._workspace, self._lock, [module]):
                yield self._proved(change)

    def _other_dates(self) -> Lead:
        checkout = self._workspace.checkout
        day = (checkout and api.scan(checkout).code_date) or date.today()
        for other in () if self._lock.options.as_of else (day - _YEAR, date.today(), day - 3 * _YEAR):
            evidence = {"as-of": f"--fix: the lock's own date gives {self._evidence()}"}
            proved = self._proved(
                Change(f"the versions of {other}", replace(self._settings, as_of=other), evidence)
            )
            yield proved and (self._one_of_the_moves(proved) or proved)

    def _one_of_the_moves(self, proved: Result, among: Collection[str] | None = None) -> Result | None:
        """A change may work only through a package that it has moved, and that is the smaller change."""
        moves = [move for move in self._moved_in(proved.trial.lock) if among is None or move[0] in among]
        for name, release in moves[:_MOST_TRIED_ALONE]:
            if (alone := self._try_release(name, release)) and alone.reach >= proved.reach:
                return self._narrowed(name, self._releases.to_try(name), release, alone)
        return None

    def _moved_in(self, lock: Lock) -> list[tuple[str, str]]:
        """Packages with their other releases: the suspects, then those that cross a major release."""
        moves = []
        for name in (package.name for package in lock.distributions):
            ours, other = locked_version(self._lock, name), locked_version(lock, name)
            if ours and other and ours != other:
                is_same_major = version_of(ours).major == version_of(other).major
                rank = (name not in self._all_suspects, is_same_major, series(ours) == series(other))
                moves.append((rank, name, other))
        return [(name, release) for _, name, release in sorted(moves)]

    def _proved(self, change: Change) -> Result | None:
        result = self._attempts.attempt(change, self._passes)
        return result if result and result.is_further else None

    def _try_release(self, name: str, release: str) -> Result | None:
        if name == PYTHON:
            line, settings = PYTHON, replace(self._settings, python=release)
        else:
            line = f"{name}=={release}"
            settings = changes.with_bounds(self._settings, self._lock, [line])
        comments = {line: self._comment(locked_version(self._lock, name) or "the machine's", release)}
        change = Change(f"{name} {release}", settings, comments, frozenset([name]))
        result = self._attempts.attempt(change, self._passes)
        if result and (together := self._with_its_dependencies(name, result)):
            result = self._attempts.attempt(together, self._passes) or result
        if result and result.is_same_failure:
            self._failing.setdefault(name, []).append(release)
        return result if result and result.is_further else None

    def _with_its_dependencies(self, name: str, result: Result) -> Change | None:
        """Where an old release has a failure of its own: beside the dependencies of its day."""
        trial = result.trial
        if result.is_further or result.is_same_failure or not trial.verdict.failure:
            return None
        bounds = self._releases.newer_dependencies(trial.lock, name)
        touched = suspects(trial, self._workspace.prefix, self._releases)[:_MOST_SUSPECTS] if bounds else []
        if not (chosen := [dependency for dependency in touched if dependency in bounds][:2]):
            return None
        evidence = f"--fix: of the day of {name} {locked_version(trial.lock, name)}, which fails otherwise"
        comments = {bounds[dependency]: evidence for dependency in chosen}
        settings = changes.with_bounds(result.change.settings, self._lock, list(comments))
        return result.change.then(Change(", ".join(comments), settings, comments, frozenset(chosen)))

    def _narrowed(self, name: str, releases: Sequence[str], good: str, proved: Result) -> Result:
        """The working release that is nearest to the lock's, under the bound that the trials show."""
        installed, untried = locked_version(self._lock, name) or good, list(releases)
        is_older = version_of(good) < version_of(installed)
        while True:
            failing = _between(self._failing.get(name, ()), good, installed)
            bad = (min if is_older else max)([installed, *failing], key=version_of)
            if not (between := _between(untried, good, bad)) or not self._attempts.has_time:
                break
            release = pivot(between, (good, bad))
            nearer = self._try_release(name, release)
            if nearer and nearer.reach >= proved.reach:
                good, proved = release, nearer
            elif release not in self._failing.get(name, ()):  # it is of no use, nor likely its series
                spared = (series(good), series(bad))
                untried.remove(release)
                untried = [
                    each for each in untried if series(each) != series(release) or series(each) in spared
                ]
        if name == PYTHON:
            comments = proved.change.comments | {PYTHON: self._comment(bad, good)}
            return proved._replace(change=proved.change._replace(comments=comments))
        above = next((each for each in releases if version_of(each) > version_of(good)), bad)
        bound = f"{name}<{above}" if is_older else f"{name}>={good}"
        return self._loosened(proved, f"{name}=={good}", bound, self._comment(bad, good))

    def _loosened(self, proved: Result, pin: str, bound: str, comment: str) -> Result:
        """With the bound in place of the trial's pin, if that gives the same lock."""
        change, settings = proved.change, proved.change.settings
        settings = replace(settings, extra=tuple(bound if line == pin else line for line in settings.extra))
        loose = Change(bound, settings, change.comments | {bound: comment})
        lock = self._attempts.solve(loose, proved.trial.lock)
        if lock is None or lock.packages != proved.trial.lock.packages:
            return proved._replace(change=change._replace(comments=change.comments | {pin: comment}))
        return proved._replace(change=loose, trial=replace(proved.trial, lock=lock))

    def _comment(self, bad: str, good: str) -> str:
        return f"--fix: {bad} gives {self._evidence()}; {good} doesn't"

    def _evidence(self) -> str:
        failure = self._failed.verdict.failure
        if not failure:
            return f"a failed build of {self._failed.unbuilt}" if self._failed.unbuilt else "a failure"
        own = [
            frame
            for frame in failure.frames
            if progress.module_of(frame) is None and os.path.isfile(frame.file)
        ]
        return f"{failure.type} at {self._attempts.trials.describe(*own[-1][:2])}" if own else failure.type
