"""Run the probe that the install scripts end with, on another environment's Python."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from envsolve import runtime
from envsolve.errors import EnvsolveError, InputError
from envsolve.lock import Lock
from envsolve.lockfile import LOCK_NAME, dumps
from envsolve.runtime.verify import Check


def find_python(given: Path | None, outputs: Path) -> Path:
    """The Python of the given environment, else of the one beside the lock, else of the active one."""
    if given and given.is_file():
        return given.absolute()
    active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    for prefix in [given] if given else [outputs / "env", *active]:
        for name in ("bin/python", "python.exe", "Scripts/python.exe"):
            if (prefix / name).is_file():
                return (prefix / name).absolute()
    raise InputError(
        f"{given or outputs / 'env'} holds no Python. "
        "Run the install script, or name the environment with --prefix."
    )


def verify(lock: Lock, python: Path, checkout: Path | None = None) -> list[Check]:
    if checkout and not checkout.is_dir():
        raise InputError(f"The checkout {checkout} is not a folder.")
    with tempfile.TemporaryDirectory(prefix="envsolve-") as scratch:
        lock_file, answer = Path(scratch, LOCK_NAME), Path(scratch, "checks.json")
        lock_file.write_text(dumps(lock), encoding="utf-8")
        launch = Path(runtime.__file__).with_name("launch.py")
        command: list[str | Path] = [python, "-I", "-B", launch, "verify", lock_file, "--json", answer]
        command += ["--checkout", checkout.resolve()] if checkout else []
        ran = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if not answer.exists():
            last = ran.stderr.strip().rpartition("\n")[2] or f"exit status {ran.returncode}"
            raise EnvsolveError(f"{python} could not run the checks, which need Python 3.6 or later: {last}")
        return [Check(**check) for check in json.loads(answer.read_bytes())]
