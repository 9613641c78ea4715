"""Hard links into uv's cache, kept only where a change in one environment can't reach another.

Large libraries are nine tenths of an environment with CUDA, and take a minute to copy.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from envsolve.binaries import elf
from envsolve.install.prefix import LARGE_FILE, Installed

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL


def _may_stay_linked(file: Path, status: os.stat_result) -> bool:
    if status.st_size <= LARGE_FILE or not elf.is_shared_library(file):
        return False
    if status.st_nlink == 2:  # only the cache has it too, and the next install notices a change there
        return True
    with contextlib.suppress(OSError):
        file.chmod(status.st_mode & ~_WRITABLE)
    return not os.access(file, os.W_OK)  # root writes to any file


def _copy_shared(files: Iterable[Path]) -> None:
    for file in files:
        with contextlib.suppress(FileNotFoundError):  # RECORD may list bytecode that uv doesn't write
            status = file.lstat()
            if status.st_nlink > 1 and not _may_stay_linked(file, status):
                # With no draft, which doubles the time: a package that a kill leaves unfinished comes again.
                with open(file, "rb", buffering=0) as cached:
                    os.unlink(file)
                    with open(os.open(file, _NEW, status.st_mode | stat.S_IWUSR), "wb") as own:
                        shutil.copyfileobj(cached, own)


def copy_shared_files(packages: Iterable[Installed]) -> None:
    files = list(dict.fromkeys(file for package in packages for file in package.files))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_copy_shared, (files[start : start + 200] for start in range(0, len(files), 200))))
