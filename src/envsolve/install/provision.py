"""Install the lock's packages: fetch, take out what has to go, link, build."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from envsolve.binaries import elf
from envsolve.install import activation, conda_layer, package_edits, rocm, toolchain
from envsolve.install.builds import Builder
from envsolve.install.conda_layer import CondaChange
from envsolve.install.environment import Environment
from envsolve.install.hard_links import copy_shared_files
from envsolve.install.packages import PackageChange
from envsolve.install.pip import Pip
from envsolve.install.prefetch import Prefetch
from envsolve.install.prefix import WINDOWS, altered_packages
from envsolve.install.process import SetupError, detail, run, say, step, timed
from envsolve.install.rollback import Rollback
from envsolve.install.sources import Sources, download_name
from envsolve.lock import Package
from envsolve.output import counted


def _check_path(package: Package, path: Path) -> None:
    if not path.exists():
        raise SetupError(
            f"The lock takes {package.name} from {path}, which isn't there. "
            f"Put it there, or take it out with `envsolve remove {package.name}`."
        )
    if not package.is_folder:
        with path.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != package.sha256:
                raise SetupError(
                    f"{path} is not the file that was locked. `envsolve install` locks it again."
                )


class Provision:
    def __init__(self, environment: Environment, sources: Sources, scratch: Path) -> None:
        self._environment = environment
        self._sources = sources
        self._scratch = scratch
        self._conda = CondaChange(environment)
        self._python = PackageChange(environment, self._conda, sources)
        self._prefetch = sources.prefetch or Prefetch()
        self._builder = Builder(environment, sources, scratch)

    @property
    def is_needed(self) -> bool:
        conda, python = self._conda, self._python
        return bool(conda.coming or conda.going or python.wheels or python.builds or python.going)

    @property
    def only_adds(self) -> bool:
        return not (self._conda.going or self._python.going)

    def _pip(self, environment: Environment) -> Pip:
        env = toolchain.base_settings(environment).applied_to(os.environ)
        return Pip(environment, self._sources, env, self._scratch)

    def check_paths(self) -> None:
        """Before anything is taken out."""
        for package in (*self._python.wheels, *self._python.builds):
            if package.is_local and not self._sources.stored(download_name(package)):
                _check_path(package, self._sources.path_of(package))

    def fetch(self) -> None:
        """Fill the caches and check every hash, without touching the environment."""
        environment, wheels = self._environment, self._python.wheels
        for package in self._python.builds:
            self._builder.fetch(package)
        # Beside the prefix, where linking from the caches is as cheap as it will be there.
        staging = environment.own / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        try:
            if self._conda.coming:
                # The new Python and uv are the ones that know which wheels to take.
                runtime = [each for each in environment.lock.conda if not each.build_only]
                packages = conda_layer.in_link_order([*runtime, *self._conda.coming])
                with timed(f"Fetching {counted(len(self._conda.coming), 'conda package')}"):
                    conda_layer.link(self._sources.conda(), packages, staging, self._scratch)
                environment = Environment(environment.lock, staging)
            if wheels and (pip := self._pip(environment)).uv:
                with timed(f"Fetching {counted(len(wheels), 'wheel')}"):
                    pip.fetch_wheels(wheels, Path(tempfile.mkdtemp(dir=self._scratch)))
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _take_out(self, rollback: Rollback) -> None:
        conda, python = self._conda, self._python
        if conda.moved:
            step("The environment has been moved, so its packages are linked again")
        if python.dropped:
            step("Removing what the lock no longer lists: " + ", ".join(python.dropped))
        if by_hand := conda.by_hand + python.by_hand:
            step(
                f"Removing what was installed by hand (`envsolve add` locks a package): {', '.join(by_hand)}"
            )
        if python.staying_by_hand:
            step(
                "Keeping what was installed by hand, which the lock lacks: "
                + ", ".join(python.staying_by_hand)
            )
        package_edits.restore(conda.earlier_site)
        # The repo's modules must not shadow a build's own.
        rollback.set_aside(conda.earlier_site / name for name in activation.SITE_HOOKS)
        # What a conda package shares with one that goes stays, unless a wheel is to take its place.
        spared = {file for each in conda.staying for file in each.files}
        spared -= {file for each in python.going.values() for file in each.files}
        rollback.uninstall([*python.going.values(), *conda.going.values()], spared)
        conda.record(done=False)
        python.record(python.wheels + python.builds, done=False)
        shutil.rmtree(self._environment.own / "jit", ignore_errors=True)

    def _repair_libraries(self) -> None:
        site = self._environment.site_packages
        provided = {path.name for path in self._environment.prefix.glob("lib/lib*.so*")}
        for library in elf.shared_libraries(site):
            if elf.repair(library, provided):
                detail(f"    repaired the ELF header of {library.relative_to(site)}")

    def _install_wheels(self) -> None:
        environment, wheels = self._environment, self._python.wheels
        pip = self._pip(environment)
        if not pip.uv and "pip" not in environment.distributions():
            ran = run([environment.python, "-s", "-m", "ensurepip"], cwd=self._scratch)
            ran.check("The conda layer has no uv, and ensurepip failed.")
        names = [wheel.name for wheel in wheels]
        links_libraries = not WINDOWS and "UV_LINK_MODE" not in os.environ
        if links_libraries:
            pip.link_from_cache()
        with timed(f"Installing {counted(len(wheels), 'wheel')}"):
            self._prefetch.finish()
            pip.install_wheels(wheels)
            installed = environment.distributions()
            # uv trusts its cache, which any environment that is hard-linked to it can have changed.
            altered = altered_packages(installed, names) if pip.uv else []
            if links_libraries:
                copy_shared_files(installed[name] for name in names if name in installed)
        if altered:
            with timed(f"Fetching {', '.join(altered)} again, since uv's cached copy has been changed"):
                pip.bypass_cache()
                pip.install_wheels([environment.packages[name] for name in altered])
        self._python.record(wheels, done=True)

    def _build(self, package: Package, env: Mapping[str, str]) -> None:
        try:
            self._builder.install(package, env)
        except SetupError as error:
            if package.name in self._python.going or not self._environment.may_not_build(package):
                raise
            say(f"{error}\nA gap foretells that, so the install goes on without it.")
        else:
            self._python.record([package], done=True)

    def _install_conda_layer(self, *, has_fetched: bool) -> None:
        """Meanwhile, the wheels are downloaded."""
        lock, coming = self._environment.lock, self._conda.coming
        conda = self._sources.conda()
        with timed(f"Installing {counted(len(coming), 'conda package')}, for Python {lock.python}"):
            if not has_fetched:
                self._prefetch.start(self._sources, lock.conda, lock.python, self._python.wheels)
            self._prefetch.wait_for_micromamba()
            conda_layer.link(conda, coming, self._environment.prefix, self._scratch)

    def _build_all(self) -> None:
        environment, builds = self._environment, self._python.builds
        env = toolchain.build_environ(environment, toolchain.arrange(environment))
        activation.write_site_hook(environment, ())
        with timed(f"Installing from source: {', '.join(package.name for package in builds)}"):
            for package in builds:
                self._build(package, env)
                if package.name == rocm.SDK:
                    rocm.unpack_sdk(environment)

    def carry_out(self, rollback: Rollback) -> None:
        conda, python = self._conda, self._python
        self._take_out(rollback)
        try:
            if conda.coming:
                self._install_conda_layer(has_fetched=rollback.is_open)
            conda.record(done=True)
            if python.wheels:
                self._install_wheels()
        finally:
            self._prefetch.cancel()
        self._repair_libraries()  # before the builds, which import torch
        if python.builds:
            self._build_all()
            self._repair_libraries()
