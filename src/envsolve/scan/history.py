"""What git knows of a checkout, read without letting the checkout's own settings run anything."""

import os
import re
import subprocess
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from envsolve.profile import Project
from envsolve.scan.files import Checkout

_TIME_LIMIT_SECONDS = 20
_COMMITS_READ = 60
_CODE = ("*.py", "*.pyx", "*.cu", "*.cpp", "*.cc", "*.c", "*.h", "*.cuh")
# A change of fewer lines is a passing fix, unless it follows real work closely.
_REAL_WORK_LINES = 6
_SAME_EFFORT = timedelta(days=180)
_ABOUT_PROSE = re.compile(
    r"readme|typo|licen[cs]e|\blinks?\b|citation|bibtex|\.md\b|\bdocs?\b", re.IGNORECASE
)
_ARXIV = re.compile(r"arxiv(?:\.org/(?:abs|pdf)/|[: ]+)([12]\d)(0[1-9]|1[0-2])\.\d{4,5}", re.IGNORECASE)
_DAY = re.compile(r"\b(20[12]\d)[-/.](0?[1-9]|1[0-2])[-/.][0-3]?\d\b")
_YEAR = re.compile(r"(?:\byear\s*=\s*[{\"]?|copyright\W+(?:c\W+)?(?:20\d\d\W+)?)(20[12]\d)\b", re.IGNORECASE)


def _git(root: Path, *arguments: str) -> str:
    """Empty when git is absent or fails. No subcommand used here reads the index or the working tree."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # A partial clone would otherwise fetch, through whatever command its settings name.
    environment |= {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    settings = (
        "core.fsmonitor=false",
        f"core.hooksPath={os.devnull}",
        "log.showSignature=false",
        "safe.directory=*",
    )
    options = [word for setting in settings for word in ("-c", setting)]
    try:
        return subprocess.run(
            ["git", "--no-pager", "--no-optional-locks", *options, "-C", str(root), *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIME_LIMIT_SECONDS,
            check=True,
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def public_url(remote: str) -> str:
    """A remote's address without credentials; empty for a folder on this machine."""
    if short := re.fullmatch(r"([\w.-]+@[\w.-]+):(?!//)/?(.*)", remote):
        remote = f"ssh://{short[1]}/{short[2]}"
    try:
        parts = urlsplit(remote)
        host = parts.netloc.rpartition("@")[2] if parts.hostname else ""
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https", "ssh", "git") or not host or not remote.isprintable():
        return ""
    if parts.hostname == "github.com":
        return f"https://github.com{parts.path.rstrip('/').removesuffix('.git')}"
    return f"{parts.scheme}://{'git@' if parts.scheme == 'ssh' else ''}{host}{parts.path.rstrip('/')}"


def identify(root: Path) -> Project:
    if not (root / ".git").exists():
        return Project(root.name)
    commit = _git(root, "rev-parse", "--verify", "HEAD")
    lines = _git(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$").splitlines()
    remotes = sorted(lines, key=lambda line: not line.startswith("remote.origin."))
    url = next(filter(None, (public_url(line.partition(" ")[2]) for line in remotes)), "")
    return Project(url.rpartition("/")[2].removesuffix(".git") or root.name, url, commit)


def _log(root: Path, *options: str) -> str:
    return _git(root, "log", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color", *options)


def code_date(checkout: Checkout) -> date | None:
    root = checkout.root
    query = (f"-n{_COMMITS_READ}", "--no-merges", "--format=%x00%as %p", "--", *_CODE)
    # A clone without file contents can't count lines.
    log = _log(root, "--numstat", *query) or _log(root, *query) or _log(root, *query[:4], "*.ipynb")
    commits = []
    for entry in log.split("\0")[1:]:
        if header := re.match(r"(\d{4}-\d\d-\d\d) ?(\w*)", entry):
            counts = re.findall(r"^(\d+)\t(\d+)\t", entry, re.MULTILINE)
            lines = (
                sum(max(int(added), int(removed)) for added, removed in counts)
                if counts
                else _REAL_WORK_LINES
            )
            commits.append((date.fromisoformat(header[1]), lines, bool(header[2])))
    if not commits:
        return written_date(checkout)
    commits.sort()
    latest = max((day for day, lines, _ in commits if lines >= _REAL_WORK_LINES), default=commits[-1][0])
    for day, _, _ in commits:
        if latest < day <= latest + _SAME_EFFORT:
            latest = day
    # The oldest commit of a shallow clone seems to add every file, whatever it really changed.
    if (
        len(commits) == 1
        and not commits[0][2]
        and _git(root, "rev-parse", "--is-shallow-repository") == "true"
    ):
        about_prose = _ABOUT_PROSE.search(_log(root, "-n1", "--format=%s", "--", *_CODE))
        if about_prose and (written := written_date(checkout)):
            return min(latest, written + _SAME_EFFORT)
    return latest


def written_date(checkout: Checkout) -> date | None:
    """The latest date that the README, the licence or the head of a source file gives."""
    months = set()
    for path in checkout.files:
        prose = "/" not in path and path.lower().startswith(("readme", "license", "citation"))
        if prose or path.endswith(".py"):
            text = (checkout.read_text(path) or "")[: 200_000 if prose else 600]
            months |= {(2000 + int(year), int(month)) for year, month in _ARXIV.findall(text)}
            months |= {(int(year), int(month)) for year, month in _DAY.findall(text)}
            months |= {(int(year), 7) for year in _YEAR.findall(text)}
    return max((date(year, month, 28) for year, month in months if year <= date.today().year), default=None)
