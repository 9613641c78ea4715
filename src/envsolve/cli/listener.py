"""What the workspace does, on stderr, and opening it for a command."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from envsolve import output
from envsolve.cli import advice, summary
from envsolve.cli.console import SIGN_OF_LIFE_SECONDS, detail, notice
from envsolve.errors import EnvsolveError, NoEnvironment
from envsolve.lock import Lock

if TYPE_CHECKING:
    from envsolve.audit.diagnose.diagnosis import Diagnosis
    from envsolve.cli.flags import LockFlags
    from envsolve.workspace.workspace import Workspace


_STACK = ("python", "torch", "tensorflow", "jax", "nvcc")
_DOWNLOAD_WORTH_A_LINE = 50e6  # bytes, where an environment is there already


class Printer:
    def __init__(self) -> None:
        self._described: Lock | None = None
        self._steps: set[str] = set()

    def step(self, text: str) -> None:
        notice(text)

    def warn(self, text: str) -> None:
        advice.tell(text, "yellow")

    @contextlib.contextmanager
    def busy(self, text: str) -> Iterator[Callable[[str], None]]:
        (detail if text in self._steps else notice)(text)
        self._steps.add(text)
        with output.activity(text, SIGN_OF_LIFE_SECONDS, sys.stderr) as activity:
            yield lambda note: setattr(activity, "note", note)

    def refused(self, refusal: NoEnvironment) -> None:
        advice.tell_early(str(refusal))

    def _describe(self, lock: Lock, verb: str) -> None:
        versions, edits = summary.versions(lock), len(summary.all_edits(lock))
        stack = ", ".join(f"{name} {versions[name]}" for name in _STACK if name in versions)
        edited = f", with {output.counted(edits, 'edit')}" if edits else ""
        text = f"{verb} {stack} and {output.counted(len(lock.packages), 'package')}{edited}"
        notice(f"{text}; `envsolve why NAME` explains each.", None)
        for reason in lock.reasons:
            detail(f"    {reason.subject} {versions.get(reason.subject, '')}".rstrip() + f": {reason.why}")

    def locked(self, earlier: Lock | None, lock: Lock) -> None:
        self._described = lock
        if earlier is None:
            self._describe(lock, "Locked")
            return
        changes = summary.changes(earlier, lock) or ["No pin changed."]
        room = output.room(reserved=12, at_least=3)
        if len(changes) > room:  # what was chosen first, since the rest follows from it
            changes.sort(key=lambda line: line.split()[1] not in _STACK)
            self._describe(lock, "Locked")
            room -= 2
        notice("\n".join(changes[:room]), None)
        if changes[room:]:
            detail("\n".join(changes[room:]))
            notice(f"and {len(changes) - room} more changes: {output.where_the_rest_is()}", None)

    def installing(self, lock: Lock, installed: Lock | None, *, offline: bool) -> None:
        from msgspec.structs import replace

        from envsolve.index.locked_files import sizes

        if not (installed or self._described):
            self._describe(lock, "The lock has")
        if installed:
            present = {package.sha256 for package in installed.packages}
            coming = tuple(package for package in lock.packages if package.sha256 not in present)
            lock = replace(lock, packages=coming, conda=())
        with contextlib.suppress(EnvsolveError):  # the install will say more of that
            size = sizes(lock, offline=offline)
            if size.download > (_DOWNLOAD_WORTH_A_LINE if installed else 0):
                unknown = f", and {output.counted(len(size.unknown), 'package')} of unknown size"
                amounts = output.amount(size.download), output.amount(size.disk)
                notice(
                    "{} to download, less what is cached, and about {} on disk".format(*amounts)
                    + f"{unknown if size.unknown else ''}.",
                    None,
                )

    def diagnosed(self, diagnosis: "Diagnosis") -> None:
        from msgspec.structs import replace

        from envsolve.cli.diagnose import show

        if diagnosis.findings or diagnosis.notes or diagnosis.suspects:
            notice("\nenvsolve diagnose:", "bold")
            show(replace(diagnosis, needs=[]), notice)


@contextlib.contextmanager
def opened(
    flags: "LockFlags",
    out: Path | None,
    prefix: Path | None,
    lock: Lock | None = None,
    command: Sequence[str] = (),
    *,
    changes_all: bool = False,
) -> Iterator["Workspace"]:
    """No other envsolve changes it meanwhile. With `changes_all`, any target will do to begin with."""
    from msgspec.structs import replace

    from envsolve.cli.targets import choose
    from envsolve.workspace.own_packages import from_root
    from envsolve.workspace.state import LOG, find_place
    from envsolve.workspace.workspace import Workspace, exclusively

    place = find_place(out, command)
    with exclusively(place, Printer()):
        name = flags.target if lock else choose(place, flags, any_will_do=changes_all)
        place = place.of_target(name)
        output.log_to(place.out / LOG)
        job = flags._replace(target=name).job(place.out)
        job = replace(job, only_this_target=changes_all and flags.target is not None)
        workspace = Workspace(place, job, prefix, Printer(), lock)
        workspace.job = replace(workspace.job, flags=from_root(job.flags, workspace.checkouts))
        yield workspace
