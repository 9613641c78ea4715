"""`add`, `remove` and `upgrade`. Each is solved and installed before any file changes."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from envsolve import host
from envsolve.errors import EnvsolveError, InputError, NoEnvironment
from envsolve.facts.options import checked
from envsolve.facts.system import pythons
from envsolve.lock import Lock, Options
from envsolve.preferences import Preferences, read_preferences
from envsolve.versions import admits_python, parse_requirement, series, version_of
from envsolve.workspace import agreement
from envsolve.workspace.agreement import Member
from envsolve.workspace.choices import name_of
from envsolve.workspace.locking import Job
from envsolve.workspace.settings_file import file_of
from envsolve.workspace.targets import label
from envsolve.workspace.workspace import InstallFailed, Workspace


def _unless_named(lines: Iterable[str], names: Collection[str]) -> tuple[str, ...]:
    return tuple(line for line in lines if name_of(line) not in names)


def _python_for(requirement: str, lock: Lock | None) -> str:
    """The one in the range that is nearest to the lock's."""
    parsed = parse_requirement(requirement)
    specifier = str(parsed.specifier) if parsed else ""
    fitting = [each for each in pythons() if specifier and admits_python(specifier, each)]
    if not fitting:
        raise InputError(f"{requirement} is not a range with one of {', '.join(pythons())}.")
    minor = version_of(series(lock.python) if lock else fitting[-1]).minor
    return min(fitting, key=lambda each: abs(version_of(each).minor - minor))


def with_added(
    settings: Preferences, lock: Lock | None, requirements: Sequence[str], conda: Sequence[str] = ()
) -> Preferences:
    """Each takes the place of what the settings say of its package."""
    checked(Options(extra=tuple(requirements), conda=tuple(conda)))
    names = set(map(name_of, requirements))
    python = next((_python_for(each, lock) for each in requirements if name_of(each) == "python"), None)
    return replace(
        settings,
        python=python or settings.python,
        extra=tuple(
            dict.fromkeys([*_unless_named(settings.extra, names), *_unless_named(requirements, ["python"])])
        ),
        with_conda=(*_unless_named(settings.with_conda, set(map(name_of, conda))), *conda),
        without=_unless_named(settings.without, names),
    )


class _Change(NamedTuple):
    """What one target is to be solved with."""

    workspace: Workspace
    settings: Preferences
    job: Job


def _others(workspace: Workspace, *, same_job: bool) -> list[Workspace]:
    return agreement.other_workspaces(
        workspace.place, workspace.job, workspace.repos, workspace.listener, same_job=same_job
    )


def _concerned(workspace: Workspace) -> list[Workspace]:
    """Every target, unless the user names one."""
    return [workspace, *([] if workspace.job.only_this_target else _others(workspace, same_job=True))]


def _solve(changes: Sequence[_Change]) -> tuple[list[Workspace], list[Member]]:
    """The changed targets come first. The others follow only as far as the edits demand."""
    workspaces, members = (
        [change.workspace for change in changes],
        [agreement.member_of(*change) for change in changes],
    )
    first = workspaces[0]
    unchanged = _others(first, same_job=False) if first.job.only_this_target else []
    everyone = [*members, *map(agreement.member_of, unchanged)]
    for member in members:
        try:
            member.solve(everyone)
        except NoEnvironment as refusal:
            if members[1:]:
                failed = label(member.job.target)
                advice = (
                    f"That is the target {failed}, so no lock has changed. --target NAME changes one alone."
                )
                raise type(refusal)(refusal.verdict, refusal.causes, [*refusal.remedies, advice]) from None
            raise
    agreement.share_versions(members)
    agreement.share_edits(everyone)
    return [*workspaces, *unchanged], everyone


def _carry_out(changes: Sequence[_Change], *, install: bool) -> Lock:
    """Only the first target is installed. The others are at their next `run` or `install`."""
    (workspace, *others), (member, *members) = _solve(changes)
    earlier, lock, settings = workspace.lock, member.current, changes[0].settings
    if workspace.checkout and (settings != workspace.settings or workspace.job.target):
        file_of(workspace.checkout)  # it may be refused, and then nothing must have changed
    if others:
        agreement.announce_target(workspace)
    workspace.listener.locked(earlier, lock)
    if install and lock.target.platform != host.platform():
        workspace.listener.warn(f"The lock is for {lock.target.platform}, so it isn't installed here.")
        install = False
    status = 0
    if install and not workspace.is_installed(lock):
        was_sound = earlier and workspace.is_installed(earlier)
        status = workspace.install(lock, allow_gaps=bool(lock.gaps))
        if status and (was_sound or not workspace.holds(lock)):
            if earlier and was_sound and not workspace.is_installed(earlier):
                workspace.install(earlier, allow_gaps=True)
            raise InstallFailed("The install failed, so the lock and the settings are as they were.", status)
    workspace.write(lock, settings)
    agreement.write_changed(others, members, [change.settings for change in changes[1:]])
    if install:
        workspace.record()
    if status:
        raise InstallFailed("The change is made, and the environment fails some of its checks.", status)
    return lock


def add(workspace: Workspace, requirements: Sequence[str], conda: Sequence[str], *, install: bool) -> None:
    def change_of(target: Workspace) -> _Change:
        # As flags too, so that they overrule what an earlier flag said of the same packages.
        flags = with_added(target.job.flags, workspace.lock, requirements, conda)
        settings = with_added(target.settings, workspace.lock, requirements, conda)
        return _Change(target, settings, replace(target.job, flags=flags))

    _carry_out(list(map(change_of, _concerned(workspace))), install=install)


def _names_in(lock: Lock) -> set[str]:
    known = {each.name for each in lock.packages} | {canonicalize_name(each.name) for each in lock.conda}
    return known | {gap.subject for gap in lock.gaps} | set(map(name_of, lock.options.extra))


def _locked_names(locks: Iterable[Lock], names: Iterable[str]) -> frozenset[str]:
    wanted = frozenset(map(canonicalize_name, names))
    if unknown := sorted(wanted.difference(*map(_names_in, locks))):
        raise InputError(
            f"The lock has no {' or '.join(unknown)}. `envsolve why NAME` finds a module's package."
        )
    return wanted


def _taken_back(settings: Preferences, names: Collection[str]) -> Preferences:
    return replace(
        settings,
        extra=_unless_named(settings.extra, names),
        with_conda=_unless_named(settings.with_conda, names),
    )


def _to_overrule(workspace: Workspace, names: frozenset[str]) -> set[str]:
    """Those that the repo still asks for, once what the user added is taken back."""
    before = workspace.settings
    options = workspace.lock.options if workspace.lock else before.options
    own = names & set(map(name_of, (*options.extra, *options.conda, *before.extra, *before.with_conda)))
    lock = workspace.solve(_taken_back(before, names), replace(workspace.job, forgotten=names))
    dependents = {name: [each.name for each in lock.packages if name in each.requires] for name in names}
    held = {name for name in names if set(dependents[name]) - names}
    if refused := sorted(held - own):
        needing = ", ".join(sorted(set(dependents[refused[0]]) - names))
        raise EnvsolveError(f"{refused[0]} stays, because it is needed by {needing}. Remove that as well.")
    present = {each.name for each in lock.packages} | {gap.subject for gap in lock.gaps}
    if brought := sorted((names - own - present) & {canonicalize_name(each.name) for each in lock.conda}):
        raise EnvsolveError(f"{brought[0]} stays: `envsolve why {brought[0]}` says what needs it.")
    for name in sorted(held):
        workspace.listener.warn(f"{name} stays, because it is needed by {', '.join(dependents[name])}.")
    return set(names & present) - held


def _added_for_all(workspace: Workspace) -> Preferences:
    """What `remove` can't take back for one target alone."""
    is_apart = workspace.job.only_this_target and workspace.job.target
    return read_preferences(workspace.checkout) if is_apart and workspace.checkout else Preferences()


def remove(workspace: Workspace, written: Sequence[str], *, install: bool) -> None:
    """What the user added is taken back. What the repo asks for is overruled."""
    targets, for_all = _concerned(workspace), _added_for_all(workspace)
    names = _locked_names((target.lock or target.solve(target.settings) for target in targets), written)
    if programs := sorted(names & set(map(name_of, for_all.with_conda))):
        raise InputError(f"The settings add {programs[0]} for every target. Remove it without --target.")
    overruled = names & set(map(name_of, for_all.extra))
    without = tuple(sorted(overruled.union(*(_to_overrule(target, names) for target in targets))))

    def change_of(target: Workspace) -> _Change:
        settings = _taken_back(target.settings, names)
        settings = replace(settings, without=tuple(dict.fromkeys([*settings.without, *without])))
        flags = replace(target.job.flags, without=(*target.job.flags.without, *without))
        return _Change(target, settings, replace(target.job, forgotten=names, flags=flags))

    _carry_out(list(map(change_of, targets)), install=install)


def upgrade(workspace: Workspace, written: Sequence[str], *, install: bool) -> None:
    """To today's releases, as far as the authors' pins, the code and the card allow."""
    targets = _concerned(workspace)
    locks = [target.lock or target.solve(target.settings) for target in targets]
    names = _locked_names(locks, written) or frozenset(each.name for lock in locks for each in lock.packages)
    jobs = (replace(target.job, upgrade=names, refresh=not target.job.offline) for target in targets)
    lock = _carry_out(
        [_Change(target, target.settings, job) for target, job in zip(targets, jobs, strict=True)],
        install=install,
    )
    unmoved = {(each.name, each.version) for each in locks[0].packages}
    for package in lock.packages:
        if written and package.name in names and (package.name, package.version) in unmoved:
            why = "; ".join(each.why for each in lock.reasons if each.subject == package.name)
            workspace.listener.warn(f"{package.name} stays at {package.version}: {why}")
