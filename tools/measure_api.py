"""Measure which names each minor series of a package has, and write constraints/api/.

    python tools/measure_api.py [DISTRIBUTION ...]

The newest patch release of each series is installed from PyPI and imported. Snapshots are kept, so a
second run measures only new releases. Needs Linux x86_64, uv, gcc, nm, and Pythons from 3.6 on, on PATH or
under pyenv.
"""

import argparse
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from email import message_from_bytes
from functools import cache
from pathlib import Path

import platformdirs
from msgspec import Struct
from packaging.version import Version
from pypi_simple import DistributionPackage, PyPISimple

from envsolve.facts.api import measured_packages
from envsolve.facts.data import CONSTRAINTS

OLDEST = {
    "numpy": "1.12",
    "pillow": "4.0",
    "scipy": "0.18",
    "scikit-learn": "0.18",
    "torch": "1.0",
    "torchvision": "0.1",
}
IMPORT_NAMES = {distribution: name for name, distribution in measured_packages().items()}
# Undeclared, but some modules don't import without them.
EXTRAS = {
    "scipy": ["numpy", "pillow"],
    "scikit-learn": ["numpy", "scipy"],
    "torch": ["numpy", "pillow", "six", "requests"],
}
GPU_REQUIREMENT = re.compile(r"nvidia|cuda|triton|nccl")
GPU_LIBRARY = re.compile(
    r"torch/lib/lib(torch_cuda|torch_nvshmem|cudnn|cublas|cusparse|nvrtc-builtins)|torch/test/"
)
UNREAD_HEADER = re.compile(r"/include/(?!TH)")  # early releases parse TH's headers on import


class Release(Struct, frozen=True):
    distribution: str
    version: Version
    uploaded: datetime
    wheels: dict[int, DistributionPackage]  # by the minor version of a Python that is installed here


@cache
def interpreters() -> dict[int, str]:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = {}
    for minor in range(6, 30):
        built = sorted(pyenv.glob(f"versions/3.{minor}.*/bin/python"))
        if python := str(built[-1]) if built else shutil.which(f"python3.{minor}"):
            found[minor] = python
    return found


@cache
def releases(distribution: str) -> list[Release]:
    """The newest release of each series, oldest series first."""
    found: dict[Version, Release] = {}
    for file in PyPISimple().get_project_page(distribution).packages:
        if not re.search(r"(manylinux.*x86_64|any)\.whl$", file.filename):
            continue
        version = Version(file.version)
        if version.is_prerelease or version < Version(OLDEST[distribution]):
            continue
        python, abi = file.filename.split("-")[-3:-1]
        for minor in interpreters():
            if "py3" in python or (python == f"cp3{minor}" and not abi.endswith("t")):
                release = found.setdefault(version, Release(distribution, version, file.upload_time, {}))
                release.wheels[minor] = file
    return list({version.release[:2]: found[version] for version in sorted(found)}.values())


def torch_for(vision: Release) -> Release:
    torches = releases("torch")
    return [torches[0], *(t for t in torches if t.uploaded <= vision.uploaded + timedelta(days=3))][-1]


def unpack(wheel: DistributionPackage, site: Path) -> tuple[list[str], list[str]]:
    """Unpack all but the CUDA kernels. Returns the names of its files, and its requirements."""
    archive = site.parent / wheel.filename
    PyPISimple().download_package(wheel, archive, verify=False)  # the zip's own checksums are verified
    with zipfile.ZipFile(archive) as files:
        names = files.namelist()
        needed = [name for name in names if not GPU_LIBRARY.match(name) and not UNREAD_HEADER.search(name)]
        # From the release that has this package on, importing torch looks its CUDA kernels up.
        needed += ["torch/lib/libtorch_cuda.so"] * ("torch/_native/__init__.py" in names)
        files.extractall(site, needed)
        metadata = files.read(next(name for name in names if name.endswith(".dist-info/METADATA")))
    archive.unlink()
    return names, message_from_bytes(metadata).get_all("Requires-Dist", [])


def stand_in_for_cuda(site: Path) -> dict[str, str]:
    """Let torch import without gigabytes of CUDA: empty libraries, and functions that do nothing."""
    folder = site.parent / "stand-ins"
    folder.mkdir(exist_ok=True)
    loader = {"LD_LIBRARY_PATH": f"{site}/torch/lib:{folder}"}
    binaries = [
        *site.glob("torch/_C*.so"),
        *site.glob("torch/lib/*global_deps.so"),
        *site.glob("torchvision/*.so"),
    ]

    def ldd(*options: str) -> str:
        done = subprocess.run(
            ["ldd", *options, *binaries], env=os.environ | loader, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    def build(name: str, source: str) -> None:
        command = ["gcc", "-shared", "-x", "assembler", "-", "-Wl,-z,noexecstack", "-o", folder / name]
        subprocess.run(command, input=source, text=True, check=True)

    for library in set(re.findall(r"(\S+) => not found", ldd())):
        build(library, "")
    symbols = set(re.findall(r"undefined symbol: (\w+)", ldd("-r")))
    # Early torchvisions don't link to torch, and count on its being loaded.
    defined = ["nm", "--dynamic", "--defined-only", "--no-sort", *site.glob("torch/lib/*.so*")]
    symbols -= set(
        re.findall(r" (\w+)(?:@|$)", subprocess.run(defined, capture_output=True, text=True).stdout, re.M)
    )
    source = ".data\n.balign 256\nblank: .zero 4096\n"
    for name in sorted(symbols):
        if name.startswith("_ZTI"):  # a C++ type_info, whose name pybind11 reads
            source += f'.data\n.globl {name}\n{name}: .quad 0, 1f\n1: .string "{name[4:]}"\n'
        elif not re.match("_?Py", name):
            # C++ functions give a reference to blank memory; CUDA's give cudaErrorNoDevice, or success.
            status = 100 if name == "cudaGetDeviceCount" else 0
            result = "lea blank(%rip), %rax" if name.startswith("_Z") else f"mov ${status}, %eax"
            source += f".text\n.globl {name}\n{name}: {result}\nret\n"
    build("nothing.so", source)
    return loader | {"LD_PRELOAD": str(folder / "nothing.so")}


@contextmanager
def installed(release: Release, minor: int, scratch: Path) -> Iterator[tuple[Path, list[str]]]:
    """The release, with its dependencies as of its day."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        site = Path(folder, "site")
        names, requirements = unpack(release.wheels[minor], site)
        wanted = [line for line in requirements if not GPU_REQUIREMENT.match(line) and "extra ==" not in line]
        wanted = [line for line in wanted if line not in ("future", "olefile")]  # sdists, and little used
        wanted += ["setuptools", *EXTRAS.get(release.distribution, [])]
        cutoff = max(release.uploaded + timedelta(days=30), datetime.fromisoformat("2018-02-01T00:00Z"))
        options = ["--python", interpreters()[minor], "--target", site, "--cache-dir", scratch / "uv"]
        options += ["--only-binary", ":all:", "--exclude-newer", cutoff.isoformat()]
        subprocess.run(["uv", "pip", "install", "--quiet", *options, *wanted], check=True)
        yield site, names


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, release: Release) -> Path:
        return self.folder / f"{release.distribution}-{release.version}.json.gz"

    def lacks(self, release: Release) -> bool:
        return not self.path(release).exists()

    def read(self, release: Release) -> bytes:
        return gzip.decompress(self.path(release).read_bytes())

    def take(self, release: Release, site: Path, minor: int, files: list[str]) -> None:
        started = time.monotonic()
        earlier = [
            r for r in releases(release.distribution) if r.version < release.version and not self.lacks(r)
        ]
        modules = json.loads(self.read(earlier[-1]))["modules"] if earlier else {}
        known = {name: [*module["members"], *module["possible"]] for name, module in modules.items()}
        request, answer = site.parent / "request.json", site.parent / "answer.json"
        package = IMPORT_NAMES[release.distribution]
        request.write_text(json.dumps({"package": package, "root": str(site), "known": known}))
        variables = {
            "PATH": os.defpath,
            "PYTHONPATH": str(site),
            "HOME": str(site.parent),
            "OMP_NUM_THREADS": "1",
        }
        if (site / "torch").is_dir():
            variables |= stand_in_for_cuda(site)
        probe = [
            interpreters()[minor],
            "-S",
            "-Xfaulthandler",
            Path(__file__).resolve().with_name("measure_api_probe.py"),
        ]
        done = subprocess.run(
            [*probe, request, answer], env=variables, cwd=site.parent, input=b"", capture_output=True
        )
        if done.returncode:
            reason = done.stderr.decode(errors="replace")[-800:]
            print(f"{package} {release.version} failed ({done.returncode}): {reason}", file=sys.stderr)
            return
        snapshot = json.loads(answer.read_bytes())
        snapshot |= {
            "version": str(release.version),
            "headers": [name for name in files if "/include/" in name],
        }
        self.path(release).write_bytes(gzip.compress(json.dumps(snapshot).encode(), 1))
        counts = f"{len(snapshot['modules'])} modules listed, {len(snapshot['failed'])} not importable"
        print(f"{package} {release.version}: {counts}, {time.monotonic() - started:.0f} s", flush=True)


def measure(distribution: str, snapshots: Snapshots, scratch: Path) -> None:
    """torch and torchvision are measured together, since one needs the other installed."""
    for release in releases("torch" if distribution == "torchvision" else distribution):
        visions = releases("torchvision") if release.distribution == "torch" else []
        visions = [vision for vision in visions if torch_for(vision) is release and snapshots.lacks(vision)]
        if not visions and not snapshots.lacks(release):
            continue
        # The oldest Python: newer ones lose modules, such as numpy.distutils.
        minor = min(set(release.wheels).intersection(*(vision.wheels for vision in visions)))
        with installed(release, minor, scratch) as (site, files):
            if snapshots.lacks(release):
                snapshots.take(release, site, minor, files)
            for vision in visions:
                shutil.rmtree(site / "torchvision", ignore_errors=True)
                unpack(vision.wheels[minor], site)
                snapshots.take(vision, site, minor, [])


def main() -> None:
    from measure_api_table import tabulate

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("distributions", nargs="*", metavar="DISTRIBUTION", help=", ".join(OLDEST))
    parser.add_argument("--snapshots", type=Path, default=platformdirs.user_cache_path("envsolve-api"))
    options = parser.parse_args()
    if unknown := set(options.distributions) - set(OLDEST):
        parser.error(f"not a measured package: {', '.join(sorted(unknown))}")
    options.snapshots.mkdir(parents=True, exist_ok=True)
    snapshots = Snapshots(options.snapshots)
    for distribution in options.distributions or OLDEST:
        with tempfile.TemporaryDirectory() as scratch:
            measure(distribution, snapshots, Path(scratch))
        if any(map(snapshots.lacks, releases(distribution))):
            sys.exit(f"Not every release of {distribution} could be measured; its table is unchanged.")
        table = tabulate(distribution, [snapshots.read(release) for release in releases(distribution)])
        (CONSTRAINTS / "api" / f"{distribution}.json").write_text(table)


if __name__ == "__main__":
    main()
