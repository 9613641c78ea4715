"""An environment's folder: what is installed in it, and the installer's own records under .envsolve/."""

import csv
import hashlib
import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from packaging.utils import canonicalize_name

from envsolve.files import write_bytes

T = TypeVar("T")

OWN = ".envsolve"
WINDOWS = os.name == "nt"

LARGE_FILE = 2**21  # people patch source files, and the libraries are gigabytes


class CondaRecord(msgspec.Struct, frozen=True):
    name: str
    version: str
    build: str
    files: tuple[str, ...] = ()


class Installed(NamedTuple):
    """A conda package or a Python distribution."""

    version: str
    manifest: Path  # its file in conda-meta, or its .dist-info or .egg-info
    files: list[Path]
    build: str = ""


def write_text(path: Path, text: str, mode: int = 0o666) -> None:
    write_bytes(path, text.encode("utf-8", "surrogateescape"), mode)


def read_record(path: Path, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError):
        return None


def write_record(path: Path, record: object) -> None:
    write_text(path, msgspec.json.encode(record).decode())


def site_packages(prefix: Path, python: str) -> Path:
    return prefix / ("Lib" if WINDOWS else "lib/python{}.{}".format(*python.split("."))) / "site-packages"


def sites(prefix: Path) -> set[Path]:
    """Of whichever Pythons are there."""
    patterns = ("lib/python*/site-packages", "Lib/site-packages")
    return {site.resolve() for pattern in patterns for site in prefix.glob(pattern)}


@lru_cache(maxsize=1024)
def _paths(prefix: Path, files: tuple[str, ...]) -> list[Path]:
    return [prefix / file for file in files]


def conda_packages(prefix: Path) -> dict[str, Installed]:
    records = {path: read_record(path, CondaRecord) for path in (prefix / "conda-meta").glob("*.json")}
    return {
        record.name: Installed(record.version, path, _paths(prefix, record.files), record.build)
        for path, record in records.items()
        if record
    }


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def _record(metadata: Path) -> list[tuple[Path, str]]:
    """Each file of a distribution, with its sha256 as RECORD spells it, if it has one."""
    by_an_old_pip = _text(metadata / "installed-files.txt")
    return _parsed_record(metadata, _text(metadata / "RECORD"), by_an_old_pip)


@lru_cache(maxsize=1024)  # an install asks a dozen times, and torch alone lists over 10,000 files
def _parsed_record(metadata: Path, record: str, by_an_old_pip: str) -> list[tuple[Path, str]]:
    rows = [row for row in csv.reader(record.splitlines()) if row]
    rows += [[f"{metadata.name}/{line}"] for line in by_an_old_pip.splitlines()]
    site, files = str(metadata.parent), []
    for name, *rest in rows:
        algorithm, _, digest = "".join(rest[:1]).partition("=")
        file = Path(os.path.normpath(os.path.join(site, name)))
        files.append((file, digest.rstrip("=") if algorithm == "sha256" else ""))
    return files


def distributions(site: Path) -> dict[str, Installed]:
    """One that a kill left without its METADATA goes by its folder's name, with no version."""
    found = {}
    for entry in sorted(site.glob("*.egg-info")) + sorted(site.glob("*.dist-info")):
        file = next(filter(Path.is_file, (entry / "METADATA", entry / "PKG-INFO", entry)), None)
        text = file.read_text(encoding="utf-8", errors="replace") if file else ""
        fields = dict(reversed(re.findall(r"^(Name|Version): *(\S+)", text, re.MULTILINE)))
        name = canonicalize_name(fields.get("Name") or entry.stem.partition("-")[0])
        found[str(name)] = Installed(fields.get("Version", ""), entry, [file for file, _ in _record(entry)])
    return found


def alteration_test(installed: Iterable[Installed]) -> Callable[[Path], bool]:
    """Whether a file isn't as any package's RECORD has it.

    A large one is read only if it is a hard link, and was written after its wheel had been unpacked.
    """
    recorded: dict[Path, set[str]] = {}
    manifests: dict[Path, Path] = {}
    for package in installed:
        for file, digest in _record(package.manifest):
            recorded.setdefault(file, set()).add(digest)
            manifests[file] = package.manifest

    def is_worth_reading(file: Path, status: os.stat_result) -> bool:
        return status.st_size <= LARGE_FILE or (
            status.st_nlink > 1 and status.st_mtime_ns > (manifests[file] / "METADATA").stat().st_mtime_ns
        )

    def is_altered(file: Path) -> bool:
        digests = recorded.get(file, {""})
        if "" in digests:
            return False
        try:
            with open(file, "rb", buffering=0) as stream:
                status = os.fstat(stream.fileno())
                if not is_worth_reading(file, status):
                    return False
                hashed = hashlib.sha256()
                while block := stream.read(min(status.st_size, LARGE_FILE)):  # file_digest is slow to start
                    hashed.update(block)
        except OSError:
            return False
        return urlsafe_b64encode(hashed.digest()).decode().rstrip("=") not in digests

    return is_altered


def altered_packages(installed: dict[str, Installed], names: Collection[str]) -> list[str]:
    is_altered = alteration_test(installed.values())
    return [name for name in names if name in installed and any(map(is_altered, installed[name].files))]
