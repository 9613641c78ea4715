"""A checkout's files and the record of our edits, under CHECKOUT/.envsolve/."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

FOLDER = ".envsolve"
_JOURNAL = FOLDER + "/edits.json"
_ORIGINALS = FOLDER + "/originals"
_IGNORE = FOLDER + "/.gitignore"


class MigrationError(Exception):
    """The edits can't be made or undone; nothing was lost."""


class Entry(NamedTuple):
    original: str  # the name of the saved original: the hash of its bytes
    edited: List[str]  # digests of what we wrote; two while one lock's edits give way to another's


def locate(root: Path, file: str) -> Path:
    """The path of a file of the checkout, reached through no link."""
    parts = file.split("/")
    special = any(part.lower() in ("", ".", "..", ".git") for part in parts)
    if special or "\0" in file or (os.name == "nt" and re.search(r"[\\:]", file)):
        raise MigrationError(f"{file!r} is not a path inside the checkout.")
    path = Path(os.path.realpath(str(root))).joinpath(*parts)
    if os.path.normcase(os.path.realpath(str(path))) != os.path.normcase(str(path)):
        raise MigrationError(f"{file} is reached through a link that envsolve won't follow.")
    return path


def real_name(root: Path, file: str) -> str:
    """The name of the file that a link within the checkout points to; any other name as it is."""
    top = os.path.realpath(str(root))
    if "\0" in file or file.startswith("/") or ".." in file.split("/"):
        return file
    target = os.path.realpath(os.path.join(top, file))
    return target[len(top) + 1 :].replace(os.sep, "/") if target.startswith(top + os.sep) else file


def read(root: Path, file: str) -> Optional[bytes]:
    path = locate(root, file)
    return path.read_bytes() if path.is_file() else None


def write(root: Path, file: str, content: bytes) -> None:
    """Replace a file in one step, keeping its mode."""
    path = locate(root, file)
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=str(path.parent), prefix=".envsolve-")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(content)
        if path.exists():
            shutil.copymode(str(path), temporary)
        else:
            os.chmod(temporary, path.parent.stat().st_mode & 0o666)
        os.replace(temporary, str(path))
    except BaseException:
        os.unlink(temporary)
        raise


def read_journal(root: Path) -> Dict[str, Entry]:
    content = read(root, _JOURNAL)
    if content is None:
        return {}
    try:
        entries = {file: Entry(**entry) for file, entry in json.loads(content.decode()).items()}
        if all(re.fullmatch("[0-9a-f]{64}", e.original) and e.edited[-1:] for e in entries.values()):
            return entries
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        pass
    raise MigrationError(
        f"{root / _JOURNAL} is damaged. Restore the edited files with git, then delete {root / FOLDER}."
    )


def write_journal(root: Path, entries: Dict[str, Entry]) -> None:
    if entries:
        document = {file: entry._asdict() for file, entry in entries.items()}
        write(root, _JOURNAL, json.dumps(document, indent=1, sort_keys=True).encode() + b"\n")
    elif read(root, _JOURNAL) is not None:
        locate(root, _JOURNAL).unlink()


def save_original(root: Path, content: bytes) -> str:
    # Named by hash, so that no build or test run takes a saved file for source.
    name = hashlib.sha256(content).hexdigest()
    if read(root, _IGNORE) is None:
        write(root, _IGNORE, b"*\n")
    write(root, _ORIGINALS + "/" + name, content)
    return name


def saved_original(root: Path, entry: Entry) -> Optional[bytes]:
    content = read(root, _ORIGINALS + "/" + entry.original)
    return content if content is not None and hashlib.sha256(content).hexdigest() == entry.original else None


def tidy(root: Path) -> None:
    """Drop the originals that no edit needs, and the folder once nothing else is in it."""
    needed = {entry.original for entry in read_journal(root).values()}
    originals, folder = locate(root, _ORIGINALS), locate(root, FOLDER)
    if not originals.is_dir():
        return
    for saved in originals.iterdir():
        if saved.name not in needed and re.fullmatch("[0-9a-f]{64}", saved.name):
            saved.unlink()
    if not any(originals.iterdir()):
        originals.rmdir()
    if [path.name for path in folder.iterdir()] == [".gitignore"]:
        shutil.rmtree(str(folder))
