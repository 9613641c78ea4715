"""Bring the environment's Python packages to exactly those of the lock."""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Dict, List, Mapping, Optional, Sequence

from .checkout import clone
from .environment import Environment, Record, is_wheel, same_version
from .indexes import index_is_off, uv_attempts
from .process import Ran, failure, run, say, step
from .requirements import build_order, requirement_lines
from .source_edits import migrate_source

_NOT_AT_THIS_SOURCE = re.compile("Hash mismatch|No solution found|Failed to fetch")
_TOO_OLD_FOR_UV = re.compile(r"metadata|wheel is invalid|invalid package format", re.IGNORECASE)

# uv runs setup.py through PEP 517, where __builtins__ is a dict.
_RUNS_ONLY_AS_A_SCRIPT = re.compile(r"'dict' object has no attribute '__\w+__'")


def _verdict(ran: Ran) -> str:
    """uv's own words, unless it only passes on a build's failure."""
    return "" if "build backend returned an error" in ran.output else ran.output


class Installer:
    def __init__(self, environment: Environment, addresses: Record, scratch: Path) -> None:
        self.environment = environment
        self.torch_index = os.environ.get("ENVSOLVE_TORCH_INDEX") or addresses["torch_index"]
        self.pages = addresses["pages"]
        # uv reads settings from its working folder and those above it, which must not be the checkout.
        self.scratch = scratch
        folders = (str(environment.prefix / folder) for folder in ("bin", "Library/bin", "Scripts"))
        self.uv = shutil.which("uv", path=os.pathsep.join(folders))
        self.installed = environment.recall("packages")

    def identity(self, package: Record) -> str:
        """What was installed. A build is also told apart by what it was built with."""
        if is_wheel(package):
            return str(package["sha256"])
        locked = self.environment.packages
        against = sorted({"torch", "numpy", *package.get("build_requires", ())}.intersection(locked))
        inputs = [(each.get("sha256"), each.get("git")) for each in [package] + [locked[n] for n in against]]
        return json.dumps([inputs, self.environment.toolchain], sort_keys=True)

    def missing(self) -> List[str]:
        found = self.environment.distributions()
        return [
            name
            for name, package in self.environment.packages.items()
            if name not in found
            or self.installed.get(name) != self.identity(package)
            or not ("git" in package or same_version(package["version"], found[name].version))
            or not all(os.path.lexists(str(file)) for file in found[name].files())
        ]

    def _pip(self, verb: str, uv: Optional[str]) -> List[object]:
        if uv:
            return [uv, "pip", verb, "--python", sys.executable]
        return [sys.executable, "-s", "-m", "pip", verb, "--disable-pip-version-check"]

    def _install(self, arguments: Sequence[object], attempts: Sequence[Dict[str, str]], echo: bool) -> Ran:
        """Try each source that could have the file. If none does, the first failure is the telling one."""
        options = ["--no-deps", *(["--no-index"] if index_is_off(os.environ) else [])]
        options += [] if self.uv else ["--force-reinstall"]
        command = [*self._pip("install", self.uv), *options, *arguments]
        outcomes = []
        for env in attempts if self.uv else attempts[:1]:
            outcomes.append(run(command, env, self.scratch, echo))
            if outcomes[-1].ok or not _NOT_AT_THIS_SOURCE.search(_verdict(outcomes[-1])):
                return outcomes[-1]
        return outcomes[0]

    def _install_one(
        self, arguments: Sequence[object], attempts: Sequence[Dict[str, str]], echo: bool
    ) -> Ran:
        ran = self._install(arguments, attempts, echo)
        too_old = _TOO_OLD_FOR_UV.search(_verdict(ran)) or _RUNS_ONLY_AS_A_SCRIPT.search(ran.output)
        if ran.ok or not (self.uv and too_old):
            return ran
        # The locked pip is of the package's own time, and checks the same hash.
        command = [*self._pip("install", None), "--no-deps", "--force-reinstall", *arguments]
        retried = run(command, attempts[0], self.scratch, echo)
        return Ran(retried.ok, ran.output + retried.output)

    def _remove(self, packages: Sequence[Record], env: Dict[str, str]) -> None:
        """uv's own way to reinstall would also fetch and unpack every file again: gigabytes for torch."""
        present = self.environment.distributions()
        names = [package["name"] for package in packages if package["name"] in present]
        if names and self.uv:
            ran = run([*self._pip("uninstall", self.uv), *names], env, self.scratch)
            if not ran.ok:
                raise self._fail("The earlier versions could not be removed.", ran)
            # uv leaves the bytecode of one-file modules, which a same-sized successor could pick up.
            shutil.rmtree(str(self.environment.site_packages / "__pycache__"), ignore_errors=True)

    def _hashed(self, packages: Sequence[Record]) -> List[object]:
        file = self.scratch / "requirements.txt"
        file.write_text(
            "\n".join(requirement_lines(packages, self.torch_index, self.pages)), encoding="utf-8"
        )
        return ["--require-hashes", "-r", file]

    def _record(self, packages: Sequence[Record], done: bool) -> None:
        self.installed.update({package["name"]: done and self.identity(package) for package in packages})
        self.environment.remember("packages", self.installed)

    def _fail(self, what: str, ran: Ran) -> Exception:
        return failure(what, ran.output, self.environment.own / "failure.log")

    def install_wheels(self, env: Mapping[str, str]) -> None:
        attempts = uv_attempts(env)
        if not self.uv and "pip" not in self.environment.distributions():
            ran = run([sys.executable, "-s", "-m", "ensurepip"], attempts[0], self.scratch)
            if not ran.ok:
                raise self._fail("The conda layer has no uv, and ensurepip failed.", ran)
        strangers = self.environment.strangers()
        if strangers:
            step("Removing what the lock doesn't list: " + ", ".join(strangers))
            command = [*self._pip("uninstall", self.uv), *strangers, *([] if self.uv else ["--yes"])]
            ran = run(command, attempts[0], self.scratch)
            if not ran.ok:
                raise self._fail("They could not be removed.", ran)

        wheels = [self.environment.packages[name] for name in self.missing()]
        wheels = sorted(filter(is_wheel, wheels), key=lambda package: package["name"] != "pip")
        if wheels:
            step(f"Installing {len(wheels)} wheels")
            self._record(wheels, done=False)
            self._remove(wheels, attempts[0])
            self._install_wheels(wheels, attempts)

    def _install_wheels(self, wheels: Sequence[Record], attempts: Sequence[Dict[str, str]]) -> None:
        arguments = ["--only-binary", ":all:", *self._hashed(wheels)]
        if len(wheels) == 1:
            ran = self._install_one(arguments, attempts, echo=True)
        else:
            ran = self._install(arguments, attempts[:2], echo=True)
        if ran.ok:
            self._record(wheels, done=True)
            return
        scattered = len(attempts) > 1 and _NOT_AT_THIS_SOURCE.search(_verdict(ran))
        if len(wheels) == 1 or not (self.uv and (scattered or _TOO_OLD_FOR_UV.search(_verdict(ran)))):
            raise self._fail("The locked wheels could not be installed.", ran)
        # Single out those that need another source, or pip.
        self._install_wheels(wheels[: len(wheels) // 2], attempts)
        self._install_wheels(wheels[len(wheels) // 2 :], attempts)

    def to_build(self) -> List[Record]:
        missing = self.missing()
        return [package for package in build_order(self.environment.packages) if package["name"] in missing]

    def build(self, package: Record, env: Mapping[str, str]) -> None:
        step("Building {name} {version}".format(**package))
        self._record([package], done=False)
        attempts = uv_attempts(env)
        self._remove([package], attempts[0])
        source = self._clone(package) if "git" in package else None
        ran = self._build([source] if source else self._hashed([package]), attempts)
        rules = self.environment.lock.get("build_rules")
        if not ran.ok and rules and "torch" in package.get("build_requires", ()):
            source = self._clone(package) if source else self._unpack(package, attempts[0])
            edits = migrate_source(source, rules) if source else []
            if edits:
                step("It doesn't compile against this torch. Building it again with these edits")
                for line in edits:
                    say("    " + line)
                ran = self._build([source], attempts)
        if not ran.ok:
            raise self._fail("{name} {version} could not be built.".format(**package), ran)
        self._record([package], done=True)

    def _build(self, wanted: Sequence[object], attempts: Sequence[Dict[str, str]]) -> Ran:
        # A cached wheel may have been built against another torch.
        return self._install_one(["--no-build-isolation", "--no-cache-dir", *wanted], attempts, False)

    def _clone(self, package: Record) -> Path:
        git, source = package["git"], Path(tempfile.mkdtemp(dir=str(self.scratch)), package["name"])
        clone(git["url"], git["ref"], source)
        return Path(source, git.get("subdirectory", ""))

    def _unpack(self, package: Record, env: Mapping[str, str]) -> Optional[Path]:
        """Its sdist, checked against the hash. uv has no command that fetches one."""
        folder = Path(tempfile.mkdtemp(dir=str(self.scratch)))
        options = ["--no-deps", "--no-build-isolation", "--dest", folder, *self._hashed([package])]
        if not run([*self._pip("download", None), *options], env, self.scratch).ok:
            return None
        shutil.unpack_archive(str(folder / package["filename"]), str(folder))
        return next(filter(Path.is_dir, folder.iterdir()), None)
