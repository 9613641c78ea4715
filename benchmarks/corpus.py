"""Lock, install and import each repo of a manifest, beside a plain `uv pip install`.

The manifest has one JSON object a line: `repo` (OWNER/NAME), `modules` to import, and the `cwd` to import
them from. CHECKOUTS holds each repo as OWNER+NAME, OWNER/NAME or NAME. This runs the repos' own code.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

TIMEOUT = 3600


def run(command: list[str | Path], log: Path, cwd: Path | None = None) -> bool:
    environment = os.environ | {"MPLBACKEND": "Agg", "WANDB_MODE": "disabled", "HF_HUB_OFFLINE": "1"}
    with log.open("ab") as output:
        try:
            done = subprocess.run(
                command,
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            return False
    return done.returncode == 0


def imports(prefix: Path, checkout: Path, entry: dict[str, Any], log: Path) -> bool:
    code = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"
    activated = 'source "$1" && shift && exec python -c "$@"'
    script = next(path for path in (prefix / "activate", prefix / "bin" / "activate") if path.exists())
    return run(
        ["bash", "-c", activated, "-", script, code, *entry["modules"]], log, checkout / entry.get("cwd", ".")
    )


def with_envsolve(
    checkout: Path, work: Path, entry: dict[str, Any], log: Path, arguments: argparse.Namespace
) -> str:
    flags = ["--gpu", arguments.gpu, "--torch-from", arguments.torch_from, "--out", work / "out"]
    if not run([sys.executable, "-m", "envsolve", "for", checkout, *flags], log):
        return "no lock"
    if arguments.lock_only:
        return "ok"
    if not run(["bash", work / "out" / "install.sh", checkout, "--prefix", work / "env"], log):
        return "install failed"
    return "ok" if imports(work / "env", checkout, entry, log) else "import failed"


def with_uv(
    checkout: Path, work: Path, entry: dict[str, Any], log: Path, arguments: argparse.Namespace
) -> str:
    """What a newcomer types: the repo's requirements or the repo itself, and torch, on this Python."""
    wanted: list[str | Path] = ["torch", "torchvision"]
    if (checkout / "requirements.txt").exists():
        wanted += ["-r", "requirements.txt"]
    elif (checkout / "setup.py").exists():
        wanted += ["-e", "."]
    run(["uv", "venv", "--quiet", "--python", sys.executable, work / "env"], log)
    if not run(["uv", "pip", "install", "--python", work / "env" / "bin" / "python", *wanted], log, checkout):
        return "install failed"
    return "ok" if imports(work / "env", checkout, entry, log) else "import failed"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--gpu", default="3090")
    parser.add_argument("--torch-from", default="auto")
    parser.add_argument("--only", action="append", help="repos whose name contains this")
    parser.add_argument("--tool", action="append", choices=("envsolve", "uv"), help="default: both")
    parser.add_argument("--lock-only", action="store_true", help="stop once envsolve has written the lock")
    parser.add_argument("--keep", action="store_true", help="keep each environment, beside its log")
    parser.add_argument("--logs", type=Path, default=Path(tempfile.gettempdir(), "envsolve-corpus"))
    arguments = parser.parse_args()
    tools = {"envsolve": with_envsolve, "uv": with_uv}
    chosen = ["envsolve"] if arguments.lock_only else arguments.tool or list(tools)
    entries = [json.loads(line) for line in arguments.manifest.read_text().splitlines() if line.strip()]
    entries = [each for each in entries if any(part in each["repo"] for part in arguments.only or [""])]
    passed = dict.fromkeys(chosen, 0)
    for entry in entries:
        name = entry["repo"].replace("/", "+")
        places = (
            arguments.checkouts / each for each in (name, entry["repo"], entry["repo"].partition("/")[2])
        )
        source = next(filter(Path.is_dir, places), None)
        for tool in chosen:
            work, log = arguments.logs.resolve() / f"{name}.{tool}", arguments.logs / f"{name}.{tool}.log"
            shutil.rmtree(work, ignore_errors=True)
            log.unlink(missing_ok=True)
            started, outcome = time.monotonic(), "no checkout"
            if source:
                shutil.copytree(source, work / "repo", symlinks=True)
                outcome = tools[tool](work / "repo", work, entry, log, arguments)
            if not arguments.keep:
                shutil.rmtree(work, ignore_errors=True)
            passed[tool] += outcome == "ok"
            print(f"{entry['repo']:48}{tool:10}{outcome:16}{time.monotonic() - started:6.0f} s", flush=True)
    for tool, count in passed.items():
        print(f"{tool}: {count} of {len(entries)}; logs are in {arguments.logs}")


if __name__ == "__main__":
    main()
