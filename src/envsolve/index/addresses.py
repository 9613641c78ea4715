"""From the sources that a lock names to this user's addresses for them."""

import os
from functools import cache

from envsolve.errors import IndexUnreachable, InputError
from envsolve.facts.source_builds import publishers
from envsolve.index.settings import conda_channel, without_credentials
from envsolve.lock import CondaPackage, Package
from envsolve.target import Platform

_PLATFORM_OF_TAG: dict[str, Platform] = {
    "win_amd64": "win-64",
    "aarch64": "linux-aarch64",
    "macosx": "osx-arm64",
}


def _torch_index() -> str:
    return (os.environ.get("ENVSOLVE_TORCH_INDEX") or "https://download.pytorch.org/whl").rstrip("/")


def torch_index() -> str:
    return without_credentials(_torch_index())


def page_url(source: str, name: str) -> str:
    """The page that lists a package, for a source other than PyPI. It may carry credentials."""
    publisher, _, page = source.partition("/")
    if publisher == "pytorch":
        return f"{_torch_index()}/{page}/{name}/"
    if publisher not in publishers():
        raise InputError(f"The lock names a source that this envsolve doesn't know: {source}.")
    known = publishers()[publisher]
    base = os.environ.get(f"ENVSOLVE_{publisher.upper()}_INDEX") or known.url
    return f"{base.rstrip('/')}/{page}{known.suffix}"


def landmarks(source: str) -> list[str]:
    """Pages that the source's host serves whatever builds it has."""
    publisher = source.partition("/")[0]
    front = page_url(f"{publisher}/@", "").rpartition("@")[0]
    return [front, page_url("pytorch/cpu", "torch")] if publisher == "pytorch" else [front]


def find_links(source: str) -> str:
    return without_credentials(page_url(source, ""))


def package_url(package: Package) -> str:
    from datetime import date

    from envsolve.index.client import IndexClient

    tag = package.filename.rpartition("-")[2]
    platform: Platform = next((name for word, name in _PLATFORM_OF_TAG.items() if word in tag), "linux-64")
    with IndexClient(platform) as index:
        for as_of in (date.min, date.max):  # the cached page first
            for release in index.releases(package.name, as_of, package.source):
                for file in release.files:
                    if file.filename == package.filename:
                        return without_credentials(file.url)
    raise IndexUnreachable(f"{package.source} no longer lists {package.filename}.")


@cache
def _default_channel() -> str:
    from rattler import Channel

    return Channel("conda-forge").base_url.rstrip("/")


def conda_url(package: CondaPackage) -> str:
    return f"{without_credentials(conda_channel() or _default_channel())}/{package.subdir}/{package.filename}"
