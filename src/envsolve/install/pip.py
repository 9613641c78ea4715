"""Hand locked files to uv, or to the locked pip where uv is missing or too strict."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from envsolve.install.environment import Environment
from envsolve.install.indexes import index_is_off, uv_attempts
from envsolve.install.process import Ran, run
from envsolve.install.requirements import requirement_lines
from envsolve.install.sources import Sources
from envsolve.lock import Package

_BUILD_SCRIPTS = ("setup.py", "pyproject.toml")


class Pip:
    def __init__(
        self, environment: Environment, sources: Sources, env: Mapping[str, str], scratch: Path
    ) -> None:
        self._environment, self._python = environment, environment.python
        self._sources = sources
        self._attempts = uv_attempts(env)
        self._reinstall: list[str] = []
        # uv reads settings from its working folder and those above it, which must not be the checkout.
        self._scratch = scratch
        folders = (str(environment.prefix / folder) for folder in ("bin", "Library/bin", "Scripts"))
        self.uv = shutil.which("uv", path=os.pathsep.join(folders))

    def link_from_cache(self) -> None:
        self._attempts = [env | {"UV_LINK_MODE": "hardlink"} for env in self._attempts]

    def bypass_cache(self) -> None:
        """From now on, every package is fetched and installed again."""
        self._attempts = [env | {"UV_NO_CACHE": "1"} for env in self._attempts]
        self._reinstall = ["--reinstall"]

    def locked_pip(self, *arguments: object, scratch: Path | None = None) -> Ran:
        command = [self._python, "-s", "-m", "pip", "--disable-pip-version-check", *arguments]
        env = self._attempts[0] | ({"TMPDIR": str(scratch)} if scratch else {})
        return run(command, env, self._scratch)

    def hashed(self, packages: Sequence[Package]) -> list[object]:
        at_hand = {each.name: file.as_uri() for each in packages if (file := self._sources.file_of(each))}
        listing = self._scratch / "requirements.txt"
        listing.write_text("\n".join(requirement_lines(packages, self._sources.addresses, at_hand)), "utf-8")
        return ["--require-hashes", "-r", listing]

    def _options(self) -> list[str]:
        return ["--no-deps", *(["--no-index"] if self._sources.bundle or index_is_off(os.environ) else [])]

    def _with_uv(self, arguments: Sequence[object], env: Mapping[str, str], echo: bool = False) -> Ran:
        command = [self.uv, "pip", "install", "--python", self._python, *self._options(), *self._reinstall]
        return run([*command, *arguments], env, self._scratch, echo)

    def _from_any_source(
        self, arguments: Sequence[object], was_found: Callable[[], bool] = lambda: False, echo: bool = False
    ) -> Ran:
        """Try each source that could have the files. If none does, the first failure is the telling one."""
        failures: list[Ran] = []
        for env in self._attempts if self.uv else ():
            ran = self._with_uv(arguments, env, echo and not failures)
            if ran.ok or was_found():
                return ran
            failures.append(ran)
        return failures[0] if failures else Ran(False, "")

    def _has_pip(self) -> bool:
        return "pip" in self._environment.distributions()

    def _or_with_pip(self, ran: Ran, command: str, *arguments: object) -> Ran:
        """uv is stricter about metadata and build scripts than the pip of a package's own time."""
        if ran.ok or (self.uv and not self._has_pip()):
            return ran
        retried = self.locked_pip(command, *self._options(), *arguments)
        return Ran(retried.ok, ran.output + retried.output)

    def install_file(self, wheel: Path) -> Ran:
        ran = self._from_any_source([wheel], was_found=wheel.is_file)
        return self._or_with_pip(ran, "install", "--force-reinstall", wheel)

    def build(self, package: Package, source: Path | None, cache: Path) -> Ran:
        """Install it from `source`, or else from its sdist. `cache` is empty, and gets the wheel."""

        def was_found() -> bool:
            return bool(source) or any(file.name in _BUILD_SCRIPTS for file in cache.rglob("*"))

        arguments = [
            "--no-build-isolation",
            "--cache-dir",
            cache,
            *([source] if source else self.hashed([package])),
        ]
        ran = self._from_any_source(arguments, was_found)
        # pip would take as long to fail at compiling against torch.
        if self.uv and "torch" in package.build_requires and was_found() and not any(cache.rglob("*.whl")):
            return ran
        return self._or_with_pip(ran, "install", "--force-reinstall", *arguments)

    def install_folder(self, package: Package, folder: Path) -> Ran:
        """Built where it lies, as uv does. One that the lock gives no tools for is built in isolation."""
        assert package.direct
        arguments = [
            *(["--no-build-isolation"] if package.build_requires else []),
            *(["--editable"] if package.direct.editable else []),
            folder,
        ]
        ran = self._from_any_source(["--reinstall-package", package.name, *arguments], lambda: True)
        return self._or_with_pip(ran, "install", "--force-reinstall", *arguments)

    def _hashed_wheels(self, wheels: Sequence[Package]) -> list[object]:
        return ["--only-binary", ":all:", *self.hashed(wheels)]

    def install_wheels(self, wheels: Sequence[Package]) -> None:
        """All at once, or failing that one by one: some may need another source than the rest, or pip."""
        ran = self._from_any_source(self._hashed_wheels(wheels), echo=True)
        groups = [[wheel] for wheel in wheels] if self.uv else [list(wheels)]
        for group in () if ran.ok else groups:
            arguments = self._hashed_wheels(group)
            alone = self._from_any_source(arguments) if len(wheels) > 1 else ran
            alone = self._or_with_pip(alone, "install", "--force-reinstall", *arguments)
            alone.check("The locked wheels could not be installed.")

    def fetch_wheels(self, wheels: Sequence[Package], unpacked: Path) -> None:
        """Into the caches, checking their hashes. uv has no command for that, so links go to `unpacked`."""
        aside = ["--target", unpacked, "--link-mode", "symlink"]
        ran = self._from_any_source([*aside, *self._hashed_wheels(wheels)], echo=True)
        # Whether one that uv refuses suits a pip that is yet to come, only the install can tell.
        if ran.ok or ("pip" in self._environment.packages and not self._has_pip()):
            return
        for wheel in wheels:
            arguments = self._hashed_wheels([wheel])
            alone = self._from_any_source([*aside, *arguments]) if len(wheels) > 1 else ran
            alone = self._or_with_pip(alone, "download", "--dest", unpacked, *arguments)
            alone.check("The locked wheels could not be fetched.")
