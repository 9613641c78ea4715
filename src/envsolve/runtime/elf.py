"""Two small repairs to installed shared libraries, each a change of a few header bytes."""

import os
import shutil
import struct
from pathlib import Path
from typing import BinaryIO, Collection, Dict, Iterator, List, Tuple

_LOAD, _DYNAMIC, _GNU_STACK = 1, 2, 0x6474E551
_NEEDED, _STRTAB, _RPATH, _RUNPATH = 1, 5, 15, 29
_EXECUTE = 1
_SEGMENT = struct.Struct("<IIQQQQ")  # type, flags, offset, address, physical address, size in the file
_ENTRY = struct.Struct("<qQ")
# Every system has these, and torch's largest libraries would be copied for their sake.
_EVERYWHERE = ("libstdc++.", "libgcc_s.", "libgomp.", "libz.", "libcu", "libnv")


def shared_libraries(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(str(folder)):
        for name in names:
            if (name.endswith(".so") or ".so." in name) and not os.path.islink(os.path.join(parent, name)):
                yield Path(parent, name)


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def _patches(file: BinaryIO, provided: Collection[str]) -> Dict[int, bytes]:
    header = file.read(64)
    if not header.startswith(b"\x7fELF\x02\x01"):  # 64-bit and little-endian, like every supported platform
        return {}
    table, size, count = struct.unpack_from("<Q14xHH", header, 32)
    patches = {}
    loads = []
    entries: List[Tuple[int, int, int]] = []
    for position in (table + size * number for number in range(count)):
        kind, flags, offset, address, _, length = _SEGMENT.unpack(_read(file, position, _SEGMENT.size))
        if kind == _GNU_STACK and flags & _EXECUTE:
            patches[position + 4] = struct.pack("<I", flags & ~_EXECUTE)
        elif kind == _LOAD:
            loads.append((address, length, offset))
        elif kind == _DYNAMIC:
            for number, (tag, value) in enumerate(
                _ENTRY.iter_unpack(_read(file, offset, min(length, 65536)))
            ):
                if not tag:
                    break
                entries.append((tag, value, offset + number * _ENTRY.size))

    strings = [
        value - address + offset
        for tag, value, _ in entries
        for address, length, offset in loads
        if tag == _STRTAB and address <= value < address + length
    ]
    needed = [
        _read(file, strings[0] + value, 256).partition(b"\0")[0].decode("latin-1")
        for tag, value, _ in entries
        if tag == _NEEDED and strings
    ]
    if any(name in provided and not name.startswith(_EVERYWHERE) for name in needed):
        patches.update({at: struct.pack("<q", _RPATH) for tag, _, at in entries if tag == _RUNPATH})
    return patches


def repair(library: Path, provided: Collection[str] = ()) -> bool:
    """Clear the executable-stack flag, and let the library find those in `provided`. True if it changed.

    glibc 2.41 refuses to load a library with that flag. And the conda layer's libraries are found
    through Python's own RPATH, which the loader ignores for a library that has a RUNPATH.
    """
    with library.open("rb") as file:
        try:
            patches = _patches(file, provided)
        except (struct.error, OverflowError, ValueError):
            return False
    if not patches:
        return False
    # The file may be a hard link into uv's cache, which other environments share.
    draft = library.with_name(library.name + ".envsolve")
    shutil.copyfile(str(library), str(draft))
    with draft.open("r+b") as copy:
        for offset, content in patches.items():
            copy.seek(offset)
            copy.write(content)
    shutil.copymode(str(library), str(draft))
    draft.replace(library)
    return True
