"""Take each repo of a corpus from a lock to a rehearsed job, beside plain uv.

A corpus has one JSON object a line. Lines with the same `repo` are merged, across files too:
  repo      OWNER/NAME. CHECKOUTS holds it as OWNER+NAME, OWNER/NAME or NAME
  job       the README's command, as words that a shell would split. Without one, the repo is only installed
  cwd       the folder to run it in
  prepare   a shell command that puts made-up data into the checkout
  cards     how many the job needs, if more than one
  gpu       the card, if not that of --gpu
  unseen    true for a repo that was never used in development

Each result is added to results.jsonl in --logs, and the tables cover all that are there.
This runs the repos' own code.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from envsolve import api
from envsolve.binaries.fatbin import fatbins
from envsolve.facts.cuda import runs_on
from envsolve.facts.packages import providers
from envsolve.install.activation import WATCHER_HOOK
from envsolve.rehearsal import runner
from envsolve.rehearsal.verdict import judge
from envsolve.workspace import child

STAGES = ("locks", "installs", "fits the card", "first try", "after --fix")
_STEPS = 2
# These keep most of their kernels outside fat binaries: cuFFT shows only sm_52.
_NVIDIAS_OWN = re.compile(r"lib(cu(blas|dnn|fft|rand|solver|sparse|pti|file)|nv|nccl|npp)")
_OWN_FATBINS = 8  # a library's own kernels are linked first, and NVIDIA's static ones after


class Repo(msgspec.Struct):
    repo: str
    job: str = ""
    cwd: str = "."
    prepare: str = ""
    cards: int = 1
    gpu: str = ""
    unseen: bool = False


class Result(msgspec.Struct):
    repo: str
    tool: str
    gpu: str
    unseen: bool
    stages: dict[str, bool]  # one that wasn't tried is absent
    refused: bool = False  # envsolve said that no environment exists
    gaps: list[str] = []  # the subjects of those that were given for the job
    outcome: str = ""  # of the first rehearsal
    seconds: int = 0

    @property
    def failed(self) -> str | None:
        return next((stage for stage, passed in self.stages.items() if not passed), None)


def read_corpus(files: Sequence[Path]) -> list[Repo]:
    merged: dict[str, dict[str, object]] = {}
    for line in (line for file in files for line in file.read_text().splitlines() if line.strip()):
        entry = json.loads(line)
        merged.setdefault(entry["repo"], {}).update(entry)
    return msgspec.convert(list(merged.values()), list[Repo])


def misfits(folders: Sequence[Path], cc: str) -> list[Path]:
    """Libraries with GPU code, none of which runs on the card. Read from the files, and not from the lock."""
    fits: dict[Path, bool] = {}
    for path in (path for folder in folders for path in folder.rglob("*.so*")):
        if path.is_symlink() or not path.is_file() or _NVIDIAS_OWN.match(path.name):
            continue
        if found := fatbins(path):
            codes = max(found[:_OWN_FATBINS], key=len)
            fits[path] = not codes or any(runs_on(code, cc) for code in codes)

    def family(path: Path) -> Path:
        """A package may hold one library for each CUDA or card, and load one of them."""
        return path.with_name(re.sub(r"\d+", "", path.name))

    served = {family(path) for path, fit in fits.items() if fit}
    return sorted(path for path in fits if family(path) not in served)


class Trial:
    """One tool on a copy of one repo."""

    def __init__(self, repo: Repo, result: Result, work: Path, arguments: argparse.Namespace) -> None:
        self.repo, self.result, self.arguments = repo, result, arguments
        self.work, self.checkout, self.prefix = work, work / repo.repo.rpartition("/")[2], work / "env"
        self.log = work.with_name(f"{work.name}.log")
        self.cards = api.target([result.gpu]).gpus

    def run(self, command: Sequence[str | Path], cwd: str = ".") -> int:
        with self.log.open("a") as output:
            print("$", *command, file=output, flush=True)
            process = subprocess.Popen(
                command,
                cwd=self.checkout / cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                process.wait(self.arguments.timeout)
            except subprocess.TimeoutExpired:
                print("Stopped: it ran out of time.", file=output)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # its compilers and data loaders too
            return process.wait()

    def fits(self) -> bool:
        unfit = [path for gpu in self.cards for path in misfits([self.work], gpu.cc)]
        with self.log.open("a") as output:
            output.writelines(f"No code for the card: {path}\n" for path in unfit)
        return not unfit

    def envsolve(self) -> Iterator[tuple[str, bool]]:
        envsolve = [sys.executable, "-m", "envsolve"]
        target = ["--gpu", self.result.gpu, "--torch-from", self.arguments.torch_from]
        status = self.run([*envsolve, "for", ".", *target])
        self.result.refused = status == 1
        yield "locks", not status
        gaps = api.read_lock(self.checkout / "envsolve-out").gaps
        self.result.gaps = [gap.subject for gap in gaps]
        if self.arguments.lock_only:
            return
        yield "installs", not self.run([*envsolve, "install", "--allow-gaps"])
        # A rehearsal runs TensorFlow and JAX on the CPU, so it would pass with one that can't use the card.
        yield "fits the card", self.fits() and all(gap.kind != "gpu" for gap in gaps)
        if not self.repo.job:
            return
        file, job = self.work / "report.json", ["--", *shlex.split(self.repo.job)]
        rehearse = [*envsolve, "rehearse", f"--steps={_STEPS}", f"--report={file}"]
        rehearse += [f"--cards={self.repo.cards}"] if self.cards else []
        has_passed = not self.run([*rehearse, *job], self.repo.cwd)
        if file.exists():
            report = json.loads(file.read_text())
            self.result.gaps = [gap["subject"] for gap in report["gaps"]]
            self.result.outcome = report["findings"][0]["text"]
        yield "first try", has_passed
        yield "after --fix", has_passed or not self.run([*rehearse, "--fix", *job], self.repo.cwd)

    def uv(self) -> Iterator[tuple[str, bool]]:
        """What a newcomer types: `uv sync` beside a uv.lock, or else an install on this Python."""
        os.environ["UV_PROJECT_ENVIRONMENT"] = str(self.prefix)
        install: list[str | Path] = ["uv", "sync"]
        if not (self.checkout / "uv.lock").exists():
            self.run(["uv", "venv", "--quiet", "--python", sys.executable, self.prefix])
            install = ["uv", "pip", "install", "--python", self.prefix, *self._asked_of_uv()]
        yield "locks", not self.run([*install, "--dry-run"])
        if self.arguments.lock_only:
            return
        yield "installs", not self.run(install)
        yield "fits the card", self.fits()
        if self.repo.job:
            yield "first try", self._passes_in_a_venv()

    def _asked_of_uv(self) -> list[str]:
        """With the packages that the job imports and the repo doesn't list, as a person would add them."""
        words = shlex.split(self.repo.job)
        scripts = [os.path.normpath(Path(self.repo.cwd, word)) for word in words if word.endswith(".py")]
        profile = api.scan(self.checkout, command=scripts and ["python", scripts[0]])
        listed = (self.checkout / "requirements.txt").exists()
        declared = {entry.name for entry in profile.declared if entry.origin.file == "requirements.txt"}
        choices = (providers(entry.module) for entry in profile.imports if entry.role == "main")
        wanted = sorted({names[0] for names in choices if names and declared.isdisjoint(names)}) or ["pip"]
        is_a_project = any((self.checkout / name).exists() for name in ("setup.py", "pyproject.toml"))
        return [*wanted, *["-r", "requirements.txt"] * listed, *["-e", "."] * is_a_project]

    def _passes_in_a_venv(self) -> bool:
        """The same rehearsal as envsolve's environment gets."""
        (next(self.prefix.glob("lib/python*/site-packages")) / "watcher.pth").write_text(WATCHER_HOOK)
        environ = os.environ | {"PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        setup = runner.Setup(runner.Limits(_STEPS), self.cards[:1] * self.repo.cards)

        def start(supervisor: Sequence[str]) -> child.Outcome:
            return child.Outcome(self.run(supervisor, self.repo.cwd), "")

        verdict = judge(runner.rehearse(shlex.split(self.repo.job), environ, [self.checkout], setup, start))
        self.result.outcome = verdict.why
        return verdict.word == "passed"


def measure(repo: Repo, source: Path, tool: str, arguments: argparse.Namespace) -> Result:
    result = Result(repo.repo, tool, repo.gpu or arguments.gpu, repo.unseen, {})
    work = arguments.logs / f"{repo.repo.replace('/', '+')}.{result.gpu}.{tool}"
    trial = Trial(repo, result, work, arguments)
    shutil.rmtree(work, ignore_errors=True)
    trial.log.unlink(missing_ok=True)
    shutil.copytree(source, trial.checkout, symlinks=True)
    if repo.prepare and not arguments.lock_only and trial.run(["bash", "-ec", repo.prepare]):
        raise SystemExit(f"{repo.repo}: its data wasn't made. See {trial.log}.")
    started = time.monotonic()
    for stage, passed in trial.envsolve() if tool == "envsolve" else trial.uv():
        result.stages[stage] = passed
        if not passed and stage != "first try":
            break
    result.seconds = round(time.monotonic() - started)
    if not arguments.keep:
        shutil.rmtree(work, ignore_errors=True)
    return result


def _share(verdicts: Sequence[bool]) -> str:
    return f"{sum(verdicts)} of {len(verdicts)}" if verdicts else ""


def _rate(results: Sequence[Result], stage: str) -> str:
    """A repo that failed earlier fails here too. One that passed so far and went no further isn't counted."""
    if not any(stage in result.stages for result in results):
        return ""
    return _share([run.stages.get(stage, False) for run in results if stage in run.stages or run.failed])


def _warnings(results: Sequence[Result]) -> tuple[str, str]:
    """The gaps whose job did fail, and the failures that had a gap or a refusal."""
    judged = [result for result in results if result.failed or "first try" in result.stages]
    true_gaps = [bool(result.failed) for result in judged for _ in result.gaps]
    return _share(true_gaps), _share([bool(run.gaps) or run.refused for run in judged if run.failed])


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def tables(results: Sequence[Result]) -> str:
    """For a repo in development its last result counts, and for an unseen one its first."""
    counted: dict[tuple[str, str, str], Result] = {}
    for result in results:
        key = (result.gpu, result.repo, result.tool)
        earlier = counted.get(key)
        # A run that went further than --lock-only did is still the first try.
        if not (earlier and earlier.unseen and (earlier.failed or "installs" in earlier.stages)):
            counted[key] = result
    rule = _row(*["---"] * (len(STAGES) + 5))
    lines = [_row("Card", "Repo", "Tool", *STAGES, "gaps", "seconds"), rule]
    groups: dict[tuple[str, str, str], list[Result]] = {}
    for key, result in sorted(counted.items()):
        marks = [{True: "yes", False: "NO", None: ""}[result.stages.get(stage)] for stage in STAGES]
        lines.append(_row(*key, *marks, ", ".join(result.gaps), result.seconds))
        kind = "unseen" if result.unseen else "used in development"
        groups.setdefault((result.gpu, kind, result.tool), []).append(result)
    lines += ["", _row("Card", "Repos", "Tool", *STAGES, "gaps true", "failures announced"), rule]
    for key, group in sorted(groups.items()):
        warnings = _warnings(group) if key[2] == "envsolve" else ("", "")
        lines.append(_row(*key, *(_rate(group, stage) for stage in STAGES), *warnings))
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--gpu", default="4090")
    parser.add_argument("--torch-from", default="auto")
    parser.add_argument("--only", action="append", help="repos whose name contains this")
    parser.add_argument("--tool", action="append", choices=("envsolve", "uv"), help="default: both")
    parser.add_argument("--lock-only", action="store_true", help="install nothing")
    parser.add_argument("--report", action="store_true", help="run nothing, and print the tables")
    parser.add_argument("--keep", action="store_true", help="keep each environment, beside its log")
    parser.add_argument("--timeout", type=int, default=3600, help="seconds for any one stage")
    parser.add_argument("--logs", type=Path, default=Path(tempfile.gettempdir(), "envsolve-corpus"))
    arguments = parser.parse_args()
    arguments.logs = arguments.logs.resolve()
    arguments.logs.mkdir(parents=True, exist_ok=True)
    record = arguments.logs / "results.jsonl"
    record.touch()
    for repo in [] if arguments.report else read_corpus(arguments.corpus):
        if arguments.only and not any(part in repo.repo for part in arguments.only):
            continue
        names = (repo.repo.replace("/", "+"), repo.repo, repo.repo.partition("/")[2] or repo.repo)
        source = next(filter(Path.is_dir, (arguments.checkouts / name for name in names)), None)
        if not source:
            print(f"{repo.repo}: no checkout, so it isn't counted", file=sys.stderr)
            continue
        for tool in arguments.tool or ("envsolve", "uv"):
            result = measure(repo, source, tool, arguments)
            outcome = f"fails at '{result.failed}'" if result.failed else "passes"
            print(f"{repo.repo} with {tool}: {outcome}", file=sys.stderr)
            with record.open("ab") as results:
                results.write(msgspec.json.encode(result) + b"\n")
    print(tables(msgspec.json.Decoder(Result).decode_lines(record.read_bytes())))


if __name__ == "__main__":
    main()
