"""Hold an installed environment against its lock and its checkout."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from ..migrate.apply import MigrationError
from .checkout import plan_edits
from .environment import WINDOWS, Environment, is_wheel, same_version
from .extensions import ahead_of_time
from .fatbin import architectures
from .probe import OPERATIONS
from .process import run, say
from .toolchain import base_settings

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"
PROBE_SECONDS = 900

Task = Tuple[str, List[object]]  # the check's name, and a call of a function in probe.py


class Check(NamedTuple):
    name: str
    status: str
    detail: str = ""


def _verdict(name: str, faults: Sequence[str], otherwise: str) -> Check:
    return Check(name, FAILED, "; ".join(faults)) if faults else Check(name, PASSED, otherwise)


def probe(tasks: Sequence[Task], env: Mapping[str, str]) -> List[Check]:
    """Run the tasks in one process. One that kills it fails, and the rest get another."""
    checks: List[Check] = []
    while len(checks) < len(tasks):
        pending = tasks[len(checks) :]
        with tempfile.TemporaryDirectory(prefix="envsolve-") as scratch:
            asked, answered = Path(scratch, "asked"), Path(scratch, "answered")
            asked.write_text(json.dumps([call for _, call in pending]), encoding="utf-8")
            answered.touch()
            launch = Path(__file__).with_name("launch.py")
            command = [sys.executable, "-I", "-B", str(launch), "probe", str(asked), str(answered)]
            with Path(scratch, "output").open("w+", encoding="utf-8", errors="replace") as output:
                try:
                    status = subprocess.call(
                        command,
                        env=env,
                        cwd=scratch,
                        stdin=subprocess.DEVNULL,
                        stdout=output,
                        stderr=output,
                        timeout=PROBE_SECONDS,
                    )
                    output.seek(0)
                    end = f"Python died with status {status}: {output.read().strip()[-300:]}"
                except subprocess.TimeoutExpired:
                    end = f"no answer in {PROBE_SECONDS} s"
            answers = [json.loads(line) for line in answered.read_text(encoding="utf-8").splitlines()]
        checks += [Check(name, *answer) for (name, _), answer in zip(pending, [*answers, [FAILED, end]])]
    return checks


def check_versions(environment: Environment) -> Iterator[Check]:
    python, wanted = platform.python_version(), environment.lock["python"]
    yield _verdict("python", [f"{python} is installed, {wanted} is locked"] * (python != wanted), python)

    found = environment.distributions()
    faults = []
    for name, package in environment.packages.items():
        if name not in found:
            faults.append(f"{name} is missing")
        elif "git" not in package and not same_version(package["version"], found[name].version):
            faults.append(f"{name} {found[name].version} is installed, {package['version']} is locked")
    extra = environment.strangers()
    also = "; also installed: " + ", ".join(extra) if extra else ""
    yield _verdict("packages", faults, f"{len(environment.packages)} at their locked versions{also}")

    records = environment.conda_records()
    if not records:
        yield Check("conda layer", NOT_RUN, "this is not a conda environment")
        return
    pruned = environment.recall("pruned").get("names", ())
    locked = [package for package in environment.lock.get("conda", ()) if package["name"] not in pruned]
    faults = [
        "{name} {version} {build} is not installed".format(**package)
        for package in locked
        if any(records.get(package["name"], {}).get(key) != package[key] for key in ("version", "build"))
    ]
    yield _verdict("conda layer", faults, f"{len(locked)} at their locked builds")


def runs_on(code: str, cc: str) -> bool:
    """Machine code runs on later minors of its major; PTX on anything later; an "a" build on itself alone."""
    match = re.fullmatch(r"(sm|compute)_(\d+)(\d)([af]?)", code)
    if not match:
        return False
    kind, major, minor, suffix = match.groups()
    built, card = (int(major), int(minor)), tuple(map(int, cc.split(".")))
    if suffix == "a":
        return built == card
    return built <= card and (built[0] == card[0] or (kind == "compute" and not suffix))


def check_kernels(name: str, codes: Sequence[str], capabilities: Sequence[str]) -> Check:
    lacking = ["sm_" + cc.replace(".", "") for cc in capabilities if not any(runs_on(c, cc) for c in codes)]
    held = " ".join(codes) or "no CUDA code"
    return _verdict(name, [f"nothing runs on {', '.join(lacking)}: it holds {held}"] * bool(lacking), held)


def _check_libraries(
    environment: Environment, owner: str, files: Sequence[Path], cuda_expected: bool
) -> Iterator[Check]:
    if not environment.capabilities:
        return
    if WINDOWS:
        yield Check("kernels of " + owner, NOT_RUN, "only ELF files are read")
        return
    codes = {file: architectures(file) for file in files}
    for file in files:
        if codes[file]:
            yield check_kernels(
                "kernels of " + file.name.split(".")[0], codes[file], environment.capabilities
            )
    if cuda_expected and not any(codes.values()):
        yield Check("kernels of " + owner, FAILED, "it was built without its CUDA sources")


def check_extensions(
    environment: Environment, checkout: Optional[Path], env: Mapping[str, str]
) -> Iterator[Check]:
    recorded = environment.recall("project").get("built", {})
    for script, extensions in ahead_of_time(environment.lock).items():
        if not checkout:
            yield Check("extensions of " + script, NOT_RUN, "no checkout was given")
            continue
        folder = checkout / extensions[0].get("directory", ".")
        modules = {name.rpartition(".")[2]: name for each in extensions for name in each.get("modules", ())}
        files = [checkout / file for file in recorded.get(script, ())] or [
            file  # built by hand
            for stem in modules
            for suffix in EXTENSION_SUFFIXES
            for file in folder.rglob(stem + suffix)
            if "build" not in file.relative_to(folder).parts
        ]
        if not files or not all(file.is_file() for file in files):
            yield Check("extensions of " + script, FAILED, "they are not built; run the install script")
            continue
        for file in files:
            stem = file.name.split(".")[0]
            name = modules.get(stem, stem)
            call: List[object] = ["load_library", str(file), name, [str(folder), str(checkout)]]
            yield from probe([("load " + name, call)], env)
        cuda = any(each["kind"] == "cuda" for each in extensions)
        yield from _check_libraries(environment, script, files, cuda)
    for extension in environment.lock.get("extensions", ()):
        if extension.get("jit"):
            yield Check("extension of " + extension["origin"][0], NOT_RUN, "it is compiled on first use")


def check_built_packages(environment: Environment, env: Mapping[str, str]) -> Iterator[Check]:
    """Dependencies that were compiled against torch often import well and fail on first use."""
    found = environment.distributions()
    for name, package in environment.packages.items():
        if name in found and not is_wheel(package) and "torch" in package.get("build_requires", ()):
            files = [file for file in found[name].files() if file.suffix == ".so" and file.is_file()]
            for file in files:
                task: Task = (f"load {name}'s {file.name.split('.')[0]}", ["load_library", str(file), "", []])
                yield from probe([task], env)
            yield from _check_libraries(environment, name, files, cuda_expected=False)


def check_edits(environment: Environment, checkout: Optional[Path]) -> Iterator[Check]:
    edits = environment.lock.get("edits", ())
    if edits and not checkout:
        yield Check("edits", NOT_RUN, "no checkout was given")
    elif edits and checkout:
        try:
            pending = plan_edits(environment.lock, checkout).pending
        except MigrationError as error:
            yield Check("edits", FAILED, str(error))
        else:
            yield _verdict("edits", [file + " is not edited" for file in pending], f"{len(edits)} applied")


def _cards_seen() -> bool:
    if "CUDA_VISIBLE_DEVICES" in os.environ or not shutil.which("nvidia-smi"):
        return False
    return run(["nvidia-smi", "-L"]).output.startswith("GPU ")


def import_tasks(environment: Environment) -> List[Task]:
    modules = sorted(environment.lock.get("imports", ()), key=lambda name: name != "torch")
    return [("import " + name, ["import_module", name]) for name in modules]


def run_checks(environment: Environment, checkout: Optional[Path], env: Mapping[str, str]) -> List[Check]:
    tasks = import_tasks(environment)
    if {"torch", "numpy"} <= environment.packages.keys():
        tasks.append(("torch with numpy", ["numpy_bridge"]))
    if "torch" in environment.packages and environment.capabilities:
        tasks.append(("kernels of torch", ["torch_architectures"]))
        seen = _cards_seen()
        wanted = [
            name for name in OPERATIONS if "torchvision" in environment.packages or "vision" not in name
        ]
        tasks += [("GPU " + name, ["compute", name, seen]) for name in wanted]

    checks = list(check_versions(environment))
    for check in probe(tasks, env):
        if check[:2] == ("kernels of torch", PASSED):
            # Its PTX doesn't cover the cuBLAS and cuDNN beside it.
            codes = [code for code in check.detail.split() if code.startswith("sm_")]
            check = check_kernels(check.name, codes, environment.capabilities)
        checks.append(check)
    checks += check_edits(environment, checkout)
    checks += check_built_packages(environment, env)
    checks += check_extensions(environment, checkout, env)
    return checks


def tally(checks: Sequence[Check]) -> str:
    statuses = [check.status for check in checks]
    return ", ".join(f"{statuses.count(status)} {status}" for status in (PASSED, FAILED, NOT_RUN)) + "."


def report(checks: Sequence[Check]) -> bool:
    for check in checks:
        status = check.status.upper() if check.status == FAILED else check.status
        say(f"    {status:8} {check.name}" + (": " + check.detail if check.detail else ""))
    say(tally(checks))
    return all(check.status != FAILED for check in checks)


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser(prog="verify")
    parser.add_argument("lock", type=Path)
    parser.add_argument("--checkout")
    parser.add_argument("--json", type=Path, help="write the checks to this file instead")
    options = parser.parse_args(arguments)
    environment = Environment.current(options.lock)
    checkout = options.checkout or environment.recall("project").get("checkout")
    env = base_settings(environment).applied_to(dict(os.environ))
    checks = run_checks(environment, Path(checkout) if checkout else None, env)
    if options.json:
        options.json.write_text(json.dumps([check._asdict() for check in checks]), encoding="utf-8")
        return 0
    return 0 if report(checks) else 1
