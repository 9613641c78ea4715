"""Find or clone the repo, and make the lock's edits in it."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from ..migrate.apply import MigrationError, Plan, plan
from .environment import Record
from .process import SetupError, run, say, step


def clone(url: str, commit: str, destination: Path) -> None:
    """Nothing reaches the destination, which may be an empty folder, until the clone is whole."""
    if not shutil.which("git"):
        raise SetupError(f"git is needed to fetch {url}, and is not on PATH.")
    if not re.fullmatch(r"[0-9a-f]{7,64}", commit):
        raise SetupError(f"The lock names no commit of {url}.")
    env = dict(os.environ, GIT_TERMINAL_PROMPT="0", GIT_ALLOW_PROTOCOL="file:git:http:https:ssh")
    draft = Path(
        tempfile.mkdtemp(
            prefix=".clone-", dir=str(destination if destination.is_dir() else destination.parent)
        )
    )
    work = draft / "work"
    try:
        ran = run(["git", "clone", "--quiet", "--no-checkout", "--", url, work], env)
        if ran.ok:
            # A commit that no branch reaches has to be asked for by name.
            if not run(["git", "cat-file", "-e", commit], env, work).ok:
                run(["git", "fetch", "--quiet", "origin", commit], env, work)
            ran = run(["git", "checkout", "--quiet", "--detach", commit], env, work)
        if not ran.ok:
            raise SetupError(f"Could not fetch {url} at {commit}:\n{ran.output.strip()}")
        env["GIT_ALLOW_PROTOCOL"] = "git:http:https:ssh"
        ran = run(["git", "submodule", "--quiet", "update", "--init", "--recursive"], env, work)
        if not ran.ok:
            say("Warning: its submodules could not be fetched:\n" + ran.output.strip())
        destination.mkdir(exist_ok=True)
        for entry in list(work.iterdir()):
            entry.rename(destination / entry.name)
    finally:
        shutil.rmtree(str(draft), ignore_errors=True)


def could_be_the_repo(lock: Record, folder: Path) -> bool:
    """Outputs that were copied elsewhere still have a "..", which is then some other folder."""
    files = [edit["file"] for edit in lock.get("edits", ())]
    files += [extension["origin"][0] for extension in lock.get("extensions", ())]
    for reason in lock.get("reasons", ()):
        files += re.findall(r"^(.+):\d+$", reason.get("origin", ""))
    return not files or any((folder / file).is_file() for file in files)


def obtain(lock: Record, given: Optional[Path], outputs: Path) -> Optional[Path]:
    """The given folder, else a clone beside the lock. An empty folder is cloned into."""
    project = lock["project"]
    url, commit = project.get("url"), project.get("commit", "")
    if given and not given.is_dir():
        raise SetupError(f"The checkout {given} is not a folder.")
    name = re.sub(r"[^\w.-]", "_", project["name"]).strip(".-")[:60] or "checkout"
    root = given or outputs / f"{name}-{commit[:7]}"
    if (given or url) and root.is_dir() and any(root.iterdir()):
        if commit and (root / ".git").exists() and shutil.which("git"):
            head = run(["git", "rev-parse", "HEAD"], cwd=root)
            if head.ok and head.output.strip() != commit:
                say(f"Note: {root} is at {head.output[:7]}, and the lock was made at {commit[:7]}.")
        return root
    if url and commit:
        step(f"Cloning {url} at {commit[:7]}")
        clone(url, commit, root)
        return root
    if given or lock.get("edits") or lock.get("extensions") or lock.get("package_roots"):
        raise SetupError(
            "The lock names no URL to clone, so give the repo's folder with --checkout "
            "(to docker build: --build-context checkout=DIR)."
        )
    return None


def plan_edits(lock: Record, root: Path) -> Plan:
    return plan(root, [(e["file"], e["line"], e["rule"], e["sha256"]) for e in lock.get("edits", ())])


def apply_edits(lock: Record, root: Path) -> None:
    """Make the lock's edits, and take back those of an earlier lock that this one doesn't need."""
    try:
        planned = plan_edits(lock, root)
        if planned.pending:
            step(f"Editing {root} (`envsolve edits` shows the edits and undoes them)")
        for file in planned.pending:
            rules = ["{rule} at line {line}".format(**e) for e in lock.get("edits", ()) if e["file"] == file]
            say(f"    {file}: {', '.join(rules) or 'restored'}")
        planned.apply()
    except MigrationError as error:
        raise SetupError(str(error)) from None
