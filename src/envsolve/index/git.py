"""Git hosts: a repo to lock, and dependencies that live only in git. None of their code runs."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from datetime import date
from pathlib import Path

from envsolve.errors import IndexUnreachable, InputError
from envsolve.index.cache import cache_root
from envsolve.index.metadata import is_build_file, read_source_tree
from envsolve.index.records import GitRelease
from envsolve.index.settings import without_credentials
from envsolve.profile import GitSource

_LONGEST_CLONE = 600
_RECENT = 600
_SAFE = ("-c", "protocol.ext.allow=never", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


class _GitFailed(Exception):
    pass


def _git(*arguments: str | Path, timeout: float = _LONGEST_CLONE) -> str:
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}
    environment = {"GIT_SSH_COMMAND": "ssh -o BatchMode=yes"} | os.environ | quiet
    try:
        done = subprocess.run(
            ["git", *_SAFE, *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=environment,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise _GitFailed("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise _GitFailed("it timed out") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or ["git failed"]
        first = next((line for line in lines if line.startswith("fatal:")), lines[0])
        raise _GitFailed(re.sub(r"://[^/@\s]*@", "://", first).removeprefix("fatal: "))
    return done.stdout.decode(errors="replace")


def _clone(url: str, *, offline: bool, refresh: bool) -> Path:
    """The repo's history, in the cache. File contents arrive only when they are read."""
    shown = without_credentials(url)
    folder = cache_root() / "git" / hashlib.sha256(shown.encode()).hexdigest()[:24]
    try:
        _git("--git-dir", folder, "rev-parse", "--verify", "HEAD^{tree}")
        cached = True
    except _GitFailed:
        cached = False
    if cached and (offline or (not refresh and time.time() - folder.stat().st_mtime < _RECENT)):
        return folder
    if offline:
        raise IndexUnreachable(f"--offline: {shown} is not in the cache. Run once without --offline.")
    try:
        _git("ls-remote", "--", url, "HEAD", timeout=10)  # fails fast where a clone would hang
        if cached:
            _git(
                "--git-dir",
                folder,
                "fetch",
                "--quiet",
                "--tags",
                "--force",
                "origin",
                "+refs/heads/*:refs/heads/*",
            )
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _git("clone", "--quiet", "--bare", "--filter=blob:none", "--", url, Path(scratch, "git"))
                shutil.rmtree(folder, ignore_errors=True)
                Path(scratch, "git").rename(folder)
    except _GitFailed as error:
        raise IndexUnreachable(f"Can't reach {shown}: {str(error).rstrip('.')}.") from None
    folder.touch()
    return folder


def read_release(source: GitSource, as_of: date, *, offline: bool, refresh: bool) -> GitRelease:
    """The commit that the ref names; for a branch, or no ref, its last commit by `as_of`."""
    store = ("--git-dir", _clone(source.url, offline=offline, refresh=refresh))
    try:
        commit = _git(
            *store, "rev-parse", "--verify", "--end-of-options", f"{source.ref or 'HEAD'}^{{commit}}"
        ).strip()
        if not source.ref or source.ref in _git(*store, "branch", "--format=%(refname:lstrip=2)").split():
            before = f"--before={as_of}T23:59:59Z"
            commit = _git(*store, "rev-list", "-1", "--first-parent", before, commit).strip() or commit
        tree = f"{commit}:{source.subdirectory.strip('/')}"
        paths = _git(*store, "ls-tree", "-r", "-z", "--name-only", tree).split("\0")
        folder = f"{tree}/" if source.subdirectory else tree
        texts = {
            path: _git(*store, "cat-file", "blob", folder + path) for path in filter(is_build_file, paths)
        }
        committed = date.fromisoformat(_git(*store, "log", "-1", "--format=%cs", commit).strip())
    except _GitFailed as error:
        where = f"{without_credentials(source.url)} at {source.ref or 'its default branch'}"
        raise IndexUnreachable(f"Can't read {where}: {str(error).rstrip('.')}.") from None
    return GitRelease(commit, committed, *read_source_tree(paths, texts))


def is_git_url(text: str) -> bool:
    return bool(re.match(r"(git\+)?(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", text))


def check_out(address: str, into: Path, *, offline: bool, refresh: bool) -> str:
    """Put URL or URL@REF into an empty folder, and return the URL without credentials."""
    url, ref = address.removeprefix("git+"), "HEAD"
    if named := re.fullmatch(r"(.*://[^/]*/[^@]+|[^@/]+@[^@:]+:[^@]+)@(.+)", url):
        url, ref = named.groups()
    store = _clone(url, offline=offline, refresh=refresh)
    try:
        commit = _git(
            "--git-dir", store, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        ).strip()
    except _GitFailed:
        raise InputError(f"{without_credentials(url)} has no branch, tag or commit {ref}.") from None
    try:
        _git("--git-dir", store, "worktree", "prune")
        _git("--git-dir", store, "worktree", "add", "--quiet", "--detach", into, commit)
    except _GitFailed as error:
        raise IndexUnreachable(f"Can't check out {without_credentials(url)}: {error}.") from None
    return url if url.startswith("ssh://") else without_credentials(url)
