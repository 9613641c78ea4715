"""The install scripts, and the copy of the code that they run."""

import shlex
from functools import cache
from pathlib import Path

from envsolve.lock import Lock
from envsolve.render.text import MARK, fill, title
from envsolve.runtime.activation import powershell_quote

SETUP = "envsolve_setup"

_UNAME = {"linux-64": "Linux x86_64", "linux-aarch64": "Linux aarch64", "osx-arm64": "Darwin arm64"}


def install_sh(lock: Lock, scanned: str) -> str:
    platform = lock.target.platform
    return fill(
        "install.sh",
        title=title(lock),
        scanned=shlex.quote(scanned),
        compiles="yes" if lock.toolchain else "no",
        platform=platform,
        uname=_UNAME[platform],
        python=lock.python,
        locale="en_US.UTF-8" if platform == "osx-arm64" else "C.UTF-8",
    )


def install_ps1(lock: Lock, scanned: str) -> str:
    text = fill("install.ps1", title=title(lock), scanned=powershell_quote(scanned), python=lock.python)
    # Windows PowerShell reads a script without a byte order mark in the machine's legacy code page.
    return text if text.isascii() else "\ufeff" + text


@cache
def _sources(package: str) -> dict[str, str]:
    root = Path(__file__).parent.parent
    files = {}
    for path in sorted((root / package).rglob("*")):
        if "__pycache__" not in path.parts and path.is_file():
            # Operators are copied on into checkouts, where they must match changes.patch to the byte.
            marked = path.suffix == ".py" and "operators" not in path.relative_to(root).parts
            text = path.read_text(encoding="utf-8")
            files[f"{SETUP}/{path.relative_to(root).as_posix()}"] = f"# {MARK}.\n{text}" if marked else text
    return files


def setup_sources() -> dict[str, str]:
    return _sources("runtime") | _sources("migrate")
