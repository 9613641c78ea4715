"""conda-forge, through py-rattler, on a thread of its own so that it works while PyPI is resolved."""

import threading
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from envsolve.errors import IndexUnreachable
from envsolve.index.cache import Cache, cache_root
from envsolve.index.records import CondaConflict
from envsolve.index.settings import conda_channel, without_credentials
from envsolve.index.workers import Once
from envsolve.lock import CondaPackage
from envsolve.target import Target

if TYPE_CHECKING:
    from rattler import Gateway, GenericVirtualPackage, RepoDataRecord

T = TypeVar("T")

_FRESH = 7 * 86400  # conda-forge never changes a file, so an older listing only lacks the newest builds
_TIMEOUT = 300


class CondaClient:
    def __init__(self, target: Target, *, offline: bool = False, refresh: bool = False) -> None:
        self._target = target
        self._offline = offline
        self._refresh = refresh
        self._channel = conda_channel() or "conda-forge"
        self._subdirs: list[Any] = [target.platform, "noarch"]
        self._once = Once()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # rattler's own threads crash the interpreter if they call into it while it shuts down.
        for thread in self._threads:
            thread.join()

    def ahead(self, specs: Sequence[str] = ()) -> None:
        def work() -> None:
            try:
                self.solve(specs) if specs else self._gateway()
            except Exception:  # whoever needs the result meets the same error
                return

        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()

    def _gateway(self) -> "Gateway":
        return self._once("gateway", self._open)

    def _open(self) -> "Gateway":
        cache, key = Cache(cache_root()), f"{self._channel} {self._target.platform}"
        fetched = cache.get("conda-listings", key, float) or 0
        if self._offline or (not self._refresh and time.time() - fetched < _FRESH):
            try:
                return self._load("force-cache-only")
            except IndexUnreachable:
                if self._offline:
                    raise IndexUnreachable(
                        f"--offline: conda-forge's listing for {self._target.platform} is not in the cache. "
                        "Run once without --offline."
                    ) from None
        gateway = self._load("no-cache")
        cache.put("conda-listings", key, time.time())
        return gateway

    def _load(self, action: Any) -> "Gateway":
        from rattler import Client, Gateway, SourceConfig
        from rattler.networking.middleware import AuthenticationMiddleware, RetryMiddleware

        client = Client([RetryMiddleware(2), AuthenticationMiddleware()], timeout=_TIMEOUT)
        gateway = Gateway(cache_root() / "conda", SourceConfig(cache_action=action), client=client)
        self._run(lambda: gateway.query([self._channel], self._subdirs, ["python"], recursive=False))
        return gateway

    def _run(self, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        import asyncio

        try:
            return asyncio.run(start())
        except Exception as error:
            if type(error).__name__ == "SolverError":
                raise CondaConflict(str(error)) from None
            # rattler's text quotes the address, credentials and all.
            shown = without_credentials(self._channel)
            causes = [line.strip() for line in str(error).splitlines() if line.strip() and "://" not in line]
            raise IndexUnreachable(
                f"Can't fetch {shown}: {causes[-1] if causes else 'no usable answer'}."
            ) from None

    def versions(self, name: str) -> list[str]:
        """Oldest first."""

        def query() -> list[str]:
            gateway = self._gateway()
            found = self._run(lambda: gateway.query([self._channel], self._subdirs, [name], recursive=False))
            return [
                str(version) for version in sorted({record.version for subdir in found for record in subdir})
            ]

        return self._once(("versions", name), query)

    def solve(self, specs: Sequence[str]) -> list[CondaPackage]:
        def run() -> list[CondaPackage]:
            gateway = self._gateway()
            from rattler import solve

            system = self._virtual_packages()
            records = self._run(
                lambda: solve([self._channel], sorted(specs), gateway, self._subdirs, virtual_packages=system)
            )
            return sorted(map(_locked, records), key=lambda package: package.name)

        return self._once(("solve", *sorted(specs)), run)

    def _virtual_packages(self) -> list["GenericVirtualPackage"]:
        """The target as conda sees it. Without __cuda, so that the lock installs where no GPU is visible."""
        from rattler import BuildString, GenericVirtualPackage, PackageName, Version

        system = {
            "linux": {"__unix": "0", "__linux": "4.18", "__glibc": self._target.glibc},
            "osx": {"__unix": "0", "__osx": "14.0"},
            "win": {"__win": "10"},
        }[self._target.platform.partition("-")[0]]
        return [
            GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
            for name, version in system.items()
        ]


def _locked(record: "RepoDataRecord") -> CondaPackage:
    if not record.sha256:
        raise IndexUnreachable(f"The conda-forge mirror lists no sha256 for {record.file_name}.")
    return CondaPackage(
        name=record.name.normalized,
        version=str(record.version),
        build=str(record.build),
        subdir=record.subdir,
        filename=record.file_name,
        sha256=record.sha256.hex(),
        md5=record.md5.hex() if record.md5 else "",
        depends=tuple(record.depends),
    )
