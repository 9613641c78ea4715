"""Bringing a repo's targets to the same versions, where their machines allow, and to the same edits."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from itertools import combinations, permutations, zip_longest
from typing import TYPE_CHECKING

from msgspec.structs import replace

from envsolve.errors import IndexUnreachable, NoEnvironment
from envsolve.lock import Lock
from envsolve.preferences import Preferences
from envsolve.solve.inputs.request import Shared
from envsolve.workspace import locking, sharing
from envsolve.workspace.choices import name_of
from envsolve.workspace.locking import Job, Listener, Plan
from envsolve.workspace.place import Place
from envsolve.workspace.target_settings import without_machine
from envsolve.workspace.targets import label, stated_targets

if TYPE_CHECKING:
    from envsolve.workspace.workspace import Workspace

_EDIT_ROUNDS = 4  # an edit may move a version, for which another edit is needed


class Member:
    """One target, with its lock as it now stands. Nothing is written."""

    def __init__(self, job: Job, plan: Callable[[], Plan], lock: Lock | None, listener: Listener) -> None:
        self.job, self.lock, self._listener = job, lock, listener
        self.plan = functools.cache(plan)

    @property
    def current(self) -> Lock:
        assert self.lock
        return self.lock

    def solve(self, others: Sequence["Member"]) -> None:
        """As its job asks, with only the edits that it needs itself."""
        planned, locks = self.plan(), [other.lock for other in others if other.lock and other is not self]
        versions = {} if self.job.fresh else sharing.shared_versions(planned.pins, locks, self.job.upgrade)
        self.lock = locking.solve(planned._replace(shared=Shared(versions)), self.job, self._listener)

    def solved_again(self, shared: Shared) -> Lock:
        planned = self.plan()._replace(pins=self.lock, shared=shared)
        return locking.solve(planned, replace(self.job, upgrade=frozenset(), refresh=False), self._listener)


def member_of(workspace: "Workspace", settings: Preferences | None = None, job: Job | None = None) -> Member:
    job = job or workspace.job
    plan = functools.partial(workspace.plan, settings or workspace.settings, job)
    return Member(job, plan, workspace.lock, workspace.listener)


def other_workspaces(
    place: Place, job: Job, repos: Sequence[sharing.Repo], listener: Listener, *, same_job: bool
) -> list["Workspace"]:
    """Of the repo's other targets. With `same_job`, also those of the settings that have no lock."""
    names = list(sharing.other_locks(place.out, job.target, repos))
    outputs, checkout = sharing.outputs_of(place.out, job.target), repos[0][1]
    if same_job and not (repos[1:] or job.no_settings):
        names += [name for name in stated_targets(checkout) if name not in (*names, job.target)]
    job = (
        replace(job, flags=without_machine(job.flags), containers=(), keeps_all=True)
        if same_job
        else Job(out=outputs, offline=job.offline)
    )
    if not names:
        return []
    from envsolve.workspace.workspace import Workspace  # late, since it loads the installer

    return [
        Workspace(
            Place(place.root, outputs / name), replace(job, out=outputs / name, target=name), None, listener
        )
        for name in names
    ]


def _to_follow(leader: Lock, follower: Lock) -> dict[str, str]:
    """What the user chose for one target alone is meant to differ."""
    theirs, own = leader.options, follower.options
    if any(
        getattr(theirs, field) not in (None, getattr(own, field)) for field in ("python", "torch", "as_of")
    ):
        return {}
    chosen = set(map(name_of, set(theirs.extra) - set(own.extra)))
    if "torch" in chosen:
        return {}
    return {name: version for name, version in sharing.pins(leader).items() if name not in chosen}


def _disagreements(locks: Sequence[Lock]) -> int:
    pairs = combinations(map(sharing.pins, locks), 2)
    return sum(one[name] != other[name] for one, other in pairs for name in one.keys() & other.keys())


def _costs_nothing(before: Lock, after: Lock) -> bool:
    """A card's lock gives the results, so it leaves none of the authors' versions for another's sake."""

    def losses(lock: Lock) -> set[object]:
        moves = (decision.subject for decision in lock.decisions if decision.is_move)
        of_authors = (*lock.relaxed, *moves) if lock.target.gpus else ()
        compiled = (
            (package.name,) for package in lock.packages if package.build_requires and package.name in wheels
        )
        return {*((gap.subject, gap.kind) for gap in lock.gaps), *lock.unserved, *of_authors, *compiled}

    wheels = {package.name for package in before.packages if package.is_wheel}
    return losses(after) <= losses(before)


def share_versions(members: Sequence[Member], *, first_leads: bool = False) -> None:
    """Each tries the versions of each other one, those with cards leading."""
    ordered = members if first_leads else sorted(members, key=lambda member: not member.current.target.gpus)
    for leader, follower in permutations(ordered, 2):
        wanted = _to_follow(leader.current, follower.current)
        if all(
            wanted.get(name, version) == version for name, version in sharing.pins(follower.current).items()
        ):
            continue
        with contextlib.suppress(
            NoEnvironment, IndexUnreachable
        ):  # then it stays, and the difference is listed
            lock = follower.solved_again(Shared(wanted))
            others = [member.current for member in members if member is not follower]
            is_nearer = _disagreements([lock, *others]) < _disagreements([follower.current, *others])
            if is_nearer and _costs_nothing(follower.current, lock):
                follower.lock = lock


def share_edits(members: Sequence[Member]) -> None:
    """The checkout is one, so each target gets every edit, and the versions on which those run."""
    for _ in range(_EDIT_ROUNDS):
        wanted = sharing.rules(member.current for member in members)
        lacking = [member for member in members if sharing.rules([member.current]) != wanted]
        for member in lacking:
            others = [other.current for other in members if other is not member]
            missing = wanted - sharing.rules([member.current])
            if not member.current.options.edits:
                raise _cannot_share(member, missing, ["It is locked with --no-edits."])
            try:
                member.lock = member.solved_again(
                    Shared(sharing.shared_versions(member.lock, others, ()), wanted)
                )
            except NoEnvironment as refusal:
                raise _cannot_share(member, missing, refusal.causes) from None
        if sharing.rules(member.current for member in members) == wanted:
            return


def _cannot_share(member: Member, rules: frozenset[str], causes: Sequence[str]) -> NoEnvironment:
    return NoEnvironment(
        f"The target {label(member.job.target)} can't run the edits that another needs: "
        f"{', '.join(sorted(rules))}.",
        list(causes),
        ["Give one of the two a clone of its own."],
    )


def announce_target(workspace: "Workspace") -> None:
    workspace.listener.warn(f"The target {label(workspace.job.target)}:")


def write_changed(
    workspaces: Sequence["Workspace"], members: Sequence[Member], settings: Sequence[Preferences] = ()
) -> None:
    """`settings` are their new ones, if any."""
    for workspace, member, own in zip_longest(workspaces, members, settings):
        if member.current != workspace.lock:
            announce_target(workspace)
            workspace.listener.locked(workspace.lock, member.current)
            workspace.write(member.current, own or workspace.settings)


def pass_on_edits(workspace: "Workspace") -> None:
    """After a command that locked one target, and that moves the others only as far as its edits demand."""
    others = other_workspaces(
        workspace.place, workspace.job, workspace.repos, workspace.listener, same_job=False
    )
    members = list(map(member_of, others))
    try:
        share_edits([member_of(workspace), *members])
    except (NoEnvironment, IndexUnreachable) as error:
        workspace.listener.warn(f"{error}\nSo the targets' edits differ, and `envsolve check` fails.")
    else:
        write_changed(others, members)
