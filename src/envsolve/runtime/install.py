"""Everything that install.sh and install.ps1 do once the conda layer is in place."""

import argparse
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import List, Optional

from . import activation, elf, package_edits, toolchain, verify
from .checkout import apply_edits, could_be_the_repo, obtain
from .environment import WINDOWS, Environment, read_json
from .extensions import build_extensions
from .own_version import record_version
from .packages import Installer
from .process import SetupError, say, step

_RUN_TIME_LIBRARY = re.compile(r"(targets/[^/]+/)?lib/lib[^/]+\.so\.[\d.]+")


def _repair_libraries(environment: Environment) -> None:
    provided = {path.name for path in environment.prefix.glob("lib/lib*.so*")}
    for library in elf.shared_libraries(environment.site_packages):
        if elf.repair(library, provided):
            say(f"    repaired the ELF header of {library.relative_to(environment.site_packages)}")


def install_packages(environment: Environment, outputs: Path) -> toolchain.Settings:
    if environment.toolchain.get("system_nvcc"):
        toolchain.system_toolkit(environment.toolchain["nvcc"])  # fail before gigabytes are fetched
    with tempfile.TemporaryDirectory(prefix="envsolve-") as scratch:
        installer = Installer(
            environment, read_json(outputs / "envsolve_setup/addresses.json"), Path(scratch)
        )
        if installer.missing():
            shutil.rmtree(str(environment.own / "jit"), ignore_errors=True)
        package_edits.restore(environment)
        installer.install_wheels(toolchain.base_settings(environment).applied_to(dict(os.environ)))
        _repair_libraries(environment)  # before the builds, which import torch
        settings = toolchain.arrange(environment)
        activation.write_site_hook(environment, None)  # the repo's modules must not shadow a build's own
        pending = installer.to_build()
        for package in pending:
            installer.build(package, toolchain.build_environ(environment, settings))
        if pending:
            _repair_libraries(environment)
    package_edits.make(environment)
    activation.write_scripts(environment, settings, compilers=bool(environment.toolchain))
    return settings


def prune(environment: Environment) -> None:
    """Take the compilers out, for an image. Shared libraries stay, since what was built may load them."""
    step("Removing the compilers")
    names = {package["name"] for package in environment.lock["conda"] if package.get("build_only")}
    records = environment.conda_records()
    kept = {file for name in records.keys() - names for file in records[name]["files"]}
    environment.remember("pruned", {"names": sorted(names)})
    for name in names.intersection(records):
        for file in records[name]["files"]:
            path = environment.prefix / file
            if file not in kept and not _RUN_TIME_LIBRARY.fullmatch(file) and os.path.lexists(str(path)):
                path.unlink()
        (environment.prefix / "conda-meta/{name}-{version}-{build}.json".format(**records[name])).unlink()
    shutil.rmtree(str(environment.own / "toolchain/bin"), ignore_errors=True)
    (environment.own / "conda.txt").unlink()  # so that a later install restores the whole layer
    activation.write_scripts(environment, toolchain.base_settings(environment), compilers=False)


def _farewell(environment: Environment, checkout: Optional[Path]) -> None:
    say("\nThe environment is ready. To use it:")
    if WINDOWS:
        quote, enter = activation.powershell_quote, environment.prefix / "activate.ps1"
    else:
        quote, enter = shlex.quote, environment.prefix / "activate"  # type: ignore[assignment]
    say("    {} {}".format("." if WINDOWS else "source", quote(str(enter))))
    if checkout:
        say("    cd " + quote(str(checkout)))


def install(environment: Environment, outputs: Path, checkout: Optional[Path], stage: str) -> bool:
    lock = environment.lock
    if stage == "prune":
        prune(environment)
        return True
    if stage != "packages":
        checkout = obtain(lock, checkout, outputs)
    if stage != "project":
        environment.remember("pruned", {})
        settings = install_packages(environment, outputs)
    else:
        settings = toolchain.arrange(environment)
    activation.write_site_hook(environment, checkout)
    if stage == "packages":
        # For the bytecode, which an image's user can't write. The next stage judges the imports.
        verify.probe(verify.import_tasks(environment), settings.applied_to(dict(os.environ)))
        return True
    if checkout:
        apply_edits(lock, checkout)
        building = toolchain.build_environ(environment, settings)
        build_extensions(environment, checkout, building)
        record_version(environment, checkout, building)

    step("Verifying")
    passed = verify.report(verify.run_checks(environment, checkout, settings.applied_to(dict(os.environ))))
    for label, texts in (("Warning", lock.get("warnings", ())), ("Note", lock.get("notes", ()))):
        for text in texts:
            say(f"{label}: {text}")
    if passed:
        _farewell(environment, checkout)
    else:
        say("`envsolve diagnose` reads these failures. To add or pin a package, lock again with --with.")
    return passed


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser(prog="install")
    parser.add_argument("--outputs", type=Path, required=True)
    parser.add_argument("--checkout", default="")
    parser.add_argument("--scanned", type=Path, help="where the repo was, if nothing has moved since")
    parser.add_argument("--stage", choices=("all", "packages", "project", "prune"), default="all")
    options = parser.parse_args(arguments)
    try:
        environment = Environment.current(options.outputs / "envsolve.lock")
        checkout = Path(options.checkout).resolve() if options.checkout else None
        if options.scanned and could_be_the_repo(environment.lock, options.scanned):
            checkout = options.scanned.resolve()
        return 0 if install(environment, options.outputs.resolve(), checkout, options.stage) else 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("ENVSOLVE_DEBUG") and not isinstance(error, SetupError):
            raise
        sys.stdout = sys.stderr
        say("Error: " + (str(error) if isinstance(error, (SetupError, OSError)) else repr(error)))
        say("Run this script again once that is mended: it goes on from where it stopped.")
        return 1
