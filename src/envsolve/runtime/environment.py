"""The environment that this Python belongs to, the lock that it should match, and what was done to it."""

import csv
import json
import os
import re
import sys
import sysconfig
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Set

Record = Dict[str, Any]  # a JSON object of envsolve.lock, in which fields at their default are left out

WINDOWS = os.name == "nt"


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def is_wheel(package: Record) -> bool:
    return bool(package.get("filename", "").endswith(".whl"))


class Distribution(NamedTuple):
    version: str
    metadata: Path  # its .dist-info or .egg-info

    def files(self) -> List[Path]:
        record = self.metadata / "RECORD"
        if not record.is_file():
            return []
        rows = csv.reader(record.read_text(encoding="utf-8").splitlines())
        return [self.metadata.parent / row[0] for row in rows if row and not row[0].endswith(".pyc")]


class Environment:
    def __init__(self, lock: Record, prefix: Path, site_packages: Path) -> None:
        self.lock = lock
        self.prefix = prefix
        self.site_packages = site_packages
        self.own = prefix / ".envsolve"
        self.packages: Dict[str, Record] = {package["name"]: package for package in lock.get("packages", ())}
        self.toolchain: Record = lock.get("toolchain") or {}
        self.capabilities: List[str] = [gpu["cc"] for gpu in lock["target"]["gpus"]]

    @classmethod
    def current(cls, lock_file: Path) -> "Environment":
        return cls(read_json(lock_file), Path(sys.prefix), Path(sysconfig.get_paths()["purelib"]))

    def recall(self, name: str) -> Record:
        try:
            return dict(read_json(self.own / (name + ".json")))
        except (OSError, ValueError):
            return {}

    def remember(self, name: str, state: Record) -> None:
        draft = self.own / (name + ".draft")
        draft.write_text(json.dumps(state, indent=1, sort_keys=True), encoding="utf-8")
        draft.replace(self.own / (name + ".json"))

    def distributions(self) -> Dict[str, Distribution]:
        found = {}
        for entry in sorted(self.site_packages.glob("*.egg-info")) + sorted(
            self.site_packages.glob("*.dist-info")
        ):
            for file in (entry / "METADATA", entry / "PKG-INFO", entry):
                if file.is_file():
                    text = file.read_text(encoding="utf-8", errors="replace")
                    name = re.search(r"^Name: *(\S+)", text, re.MULTILINE)
                    version = re.search(r"^Version: *(\S+)", text, re.MULTILINE)
                    if name and version:
                        found[normalize(name.group(1))] = Distribution(version.group(1), entry)
                    break
        return found

    def conda_records(self) -> Dict[str, Record]:
        records = (read_json(path) for path in (self.prefix / "conda-meta").glob("*.json"))
        return {record["name"]: record for record in records}

    def strangers(self) -> List[str]:
        """Installed distributions that neither the lock nor its conda layer asks for."""
        from_conda: Set[str] = set()
        for record in self.conda_records().values():
            for file in record.get("files", ()):
                from_conda.update(re.findall(r"site-packages/([^/]+-info)", file))
        return [
            name
            for name, found in self.distributions().items()
            if name not in self.packages and found.metadata.name not in from_conda
        ]


def same_version(locked: str, installed: str) -> bool:
    """A wheel's metadata may spell its version otherwise than its file name, or omit the local tag."""

    def parts(version: str) -> List[object]:
        release, rest = re.findall(r"^v?([\d.]*)(.*)", version.lower().partition("+")[0])[0]
        numbers = re.sub(r"(\.0+)*\.?$", "", release)
        rest = re.sub(r"^-(?=\d)", "post", rest).replace("alpha", "a").replace("beta", "b")
        tags = [(tag, int(number or 0)) for tag, number in re.findall(r"([a-z]+)[-_.]?(\d*)", rest)]
        return [[int(number) for number in numbers.split(".") if number], tags]

    tags = {version.lower().partition("+")[2] for version in (locked, installed)} - {""}
    return parts(locked) == parts(installed) and len(tags) < 2
