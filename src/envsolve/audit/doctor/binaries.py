"""Find compiled modules, and learn what they need without running them."""

import mmap
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from msgspec import Struct

_MAX_DEPTH = 8
_SEARCHED_BYTES = 64 << 20  # a module's own strings come before its kernels and its debugging data
_NOT_INSTALLED_CODE = {"__pycache__", "build", "include", "node_modules", "site-packages", "tests"}
_OF_TORCH = re.compile(rb"\0(libc10|libtorch|libcaffe2|_ZNK?(2at|3c10|5torch))")


class Binary(Struct, frozen=True):
    path: Path
    root: Path  # the folder of sys.path, or the checkout, that it was found under
    uses_torch: bool
    is_module: bool  # Python can import it
    damage: str = ""

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).as_posix()

    @property
    def stem(self) -> str:
        return self.path.name.partition(".")[0]

    @property
    def package(self) -> str:
        return self.name.split("/")[0].partition(".")[0]

    def holds(self, *texts: bytes) -> bool:
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            return any(image.find(text, 0, _SEARCHED_BYTES) >= 0 for text in texts)


class Linkage(Struct, frozen=True):
    missing_libraries: tuple[str, ...] = ()
    missing_versions: tuple[str, ...] = ()  # "GLIBCXX_3.4.30 in /lib/libstdc++.so.6"
    undefined: tuple[str, ...] = ()  # mangled
    loaded: tuple[Path, ...] = ()  # the libraries that were found for them


def find_binaries(root: Path, importable_only: bool, skip: Sequence[str] = ()) -> Iterator[Binary]:
    """Shared objects under `root`. Build folders and nested environments hold copies that nothing loads."""
    for parent, folders, files in os.walk(root):
        depth = len(Path(parent).relative_to(root).parts)
        if depth == _MAX_DEPTH or (depth and ("pyvenv.cfg" in files or "conda-meta" in folders)):
            folders.clear()
            continue
        folders[:] = sorted(
            name
            for name in folders
            if (name.isidentifier() if importable_only else not name.startswith("."))
            and name not in _NOT_INSTALLED_CODE
            and (depth or name not in skip)
        )
        for path in (Path(parent, name) for name in sorted(files) if name.endswith(".so")):
            if os.path.isfile(path):
                yield _read(path, root)


def _read(path: Path, root: Path) -> Binary:
    try:
        with path.open("rb") as file:
            section = ELFFile(file).get_section_by_name(".dynstr")
            names = section.data() if section else b""
    except (ELFError, OSError, ValueError, OverflowError) as error:
        return Binary(path, root, False, False, str(error) or type(error).__name__)
    return Binary(path, root, bool(_OF_TORCH.search(names)), b"PyInit_" in names or b"Py_InitModule" in names)


def trace(python: str, libraries: Sequence[Path], symbols: bool) -> Linkage:
    """What glibc's loader would lack if `python` loaded the libraries in order; symbols are the last one's.

    This is the mode that ldd uses, in which no code runs. Tracing Python itself brings in its own symbols
    and its RPATH, through which a conda environment's libraries are found.
    """
    with ExitStack() as opened:
        # LD_PRELOAD can't spell a space or a colon, so each folder goes by its descriptor.
        folders = {parent: os.open(parent, os.O_RDONLY) for parent in {path.parent for path in libraries}}
        for descriptor in folders.values():
            opened.callback(os.close, descriptor)
        names = [f"/proc/self/fd/{folders[library.parent]}/{library.name}" for library in libraries]
        settings = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": " ".join(names), "LC_ALL": "C"}
        settings |= {"LD_WARN": "1", "LD_BIND_NOW": "1"} if symbols else {}
        done = subprocess.run(
            [python, "-V"],
            env=os.environ | settings,
            pass_fds=[*folders.values()],
            capture_output=True,
            errors="replace",
        )
    text, last = done.stdout + done.stderr, re.escape(names[-1])
    spelt = {f"/proc/self/fd/{descriptor}/": f"{folder}/" for folder, descriptor in folders.items()}
    loaded = re.findall(r" => (/proc/self/fd/\d+/)?(.+) \(0x", text)
    versions = re.findall(r"(\S+): version `(\S+)' not found", text)
    return Linkage(
        tuple(dict.fromkeys(re.findall(r"(\S+) => not found", text))),
        tuple(dict.fromkeys(f"{version} in {os.path.basename(file)}" for file, version in versions)),
        tuple(dict.fromkeys(re.findall(rf"undefined symbol: ([^\s,]+).*\({last}\)", text))),
        tuple(Path(spelt.get(folder, folder) + rest) for folder, rest in loaded),
    )
