"""Recompute a lock's edits from the checkout, show them, make them and undo them."""

import subprocess
from pathlib import Path
from typing import Dict, Iterable, List, NamedTuple, Optional, Set, Tuple

from . import patch, store
from .rule import language_of
from .rules import RULES
from .source import Overlap, Replacement, digest
from .store import Entry, MigrationError

__all__ = ["MigrationError", "Plan", "original", "plan", "rewrite", "undo"]

Sites = Set[Tuple[int, str]]  # (line, rule)


class FilePlan(NamedTuple):
    file: str
    original: bytes
    current: bytes
    wanted: bytes


class Plan:
    """The files that a lock edits, and those that an earlier lock edited and this one restores."""

    def __init__(self, root: Path, files: List[FilePlan], kept: List[str]) -> None:
        self.root = root
        self.files = files
        self.kept = kept  # hold our edits and, on top of them, the user's own: left as they are

    @property
    def pending(self) -> List[str]:
        """The files that apply() would write."""
        return [one.file for one in self._to_write()]

    def _to_write(self) -> List[FilePlan]:
        return [one for one in self.files if one.file not in self.kept and one.current != one.wanted]

    def diff(self) -> str:
        """The lock's edits against the unedited checkout, whether or not they have been made."""
        return "".join(patch.unified(one.file, one.original, one.wanted) for one in self.files)

    def apply(self) -> List[str]:
        """Write every pending file or none, and return their names."""
        changes = self._to_write()
        if not changes:
            return []
        for one in changes:
            if store.read(self.root, one.file) != one.current:
                raise MigrationError(
                    f"{one.file} changed while its edits were being shown. Nothing was edited."
                )
        journal = store.read_journal(self.root)
        written: List[FilePlan] = []
        try:
            # The record goes first and admits both states, so that undo works after a crash at any point.
            during = dict(journal)
            for one in changes:
                saved = store.save_original(self.root, one.original)
                during[one.file] = Entry(saved, [digest(one.current), digest(one.wanted)])
            store.write_journal(self.root, during)
            for one in changes:
                store.write(self.root, one.file, one.wanted)
                written.append(one)
                during[one.file] = during[one.file]._replace(edited=[digest(one.wanted)])
                if one.wanted == one.original:
                    del during[one.file]
            store.write_journal(self.root, during)
        except BaseException as error:
            for one in written:
                store.write(self.root, one.file, one.current)
            if store.read_journal(self.root) != journal:
                store.write_journal(self.root, journal)
            store.tidy(self.root)
            if isinstance(error, OSError):
                raise MigrationError(f"Can't write in {self.root}: {error}. Nothing was edited.") from None
            raise
        store.tidy(self.root)
        return [one.file for one in changes]


def rewrite(file: str, content: bytes, sites: Sites) -> bytes:
    """The file with exactly these sites rewritten."""
    language = language_of(file)
    source = language(file, content) if language else None
    replacements: List[Replacement] = []
    missing = set(sites)
    for name in sorted({rule for _, rule in sites}):
        rule = RULES.get(name)
        if source is None or rule is None or rule.language is not language:
            continue
        for change in rule.changes(source):
            site = (source.line_of(change.offset), name)
            if site in sites and change.obstacle:
                raise MigrationError(f"{file}:{site[0]} can't be rewritten safely: {change.obstacle}.")
            if site in sites:
                replacements += change.replacements
                missing.discard(site)
    if missing or source is None:
        line, name = min(missing)
        raise MigrationError(
            f"This envsolve has no edit {name!r} for {file}:{line}. Renew the lock with `envsolve for`."
        )
    whole = [one for one in replacements if (one.start, one.end) == (0, len(source.text))]
    try:
        return source.rewritten(whole or replacements)
    except Overlap as place:
        raise MigrationError(
            f"Two edits overlap at {place}. Mend that line by hand, and lock again."
        ) from None


def plan(root: Path, edits: Iterable[Tuple[str, int, str, str]]) -> Plan:
    """Work out a lock's edits, given as (file, line, rule, sha256). Writes nothing."""
    root = Path(root)
    if not root.is_dir():
        raise MigrationError(f"{root} is not a folder.")
    by_file: Dict[Tuple[str, str], Sites] = {}
    for file, line, rule, sha256 in edits:
        by_file.setdefault((store.real_name(root, file), sha256), set()).add((line, rule))
    journal = store.read_journal(root)
    files, kept = [], []
    for (file, sha256), sites in by_file.items():
        current = store.read(root, file)
        if current is None:
            raise MigrationError(f"{file} is not in {root}. Is this the checkout that the lock was made for?")
        entry = journal.get(file)
        scanned = _scanned(root, file, sha256, current, entry)
        wanted = rewrite(file, scanned, sites)
        if digest(current) == digest(wanted):
            wanted = current
        elif digest(current) != sha256 and not (entry and digest(current) in entry.edited):
            if not entry or digest(wanted) not in entry.edited or _has_sites(file, current, sites):
                raise _changed(file)
            kept.append(file)
        files.append(FilePlan(file, scanned, current, wanted))
    for file in set(journal) - {one.file for one in files}:
        before, current = original(root, file), store.read(root, file)
        if before is not None and current is not None:
            files.append(FilePlan(file, before, current, before))
    return Plan(root, sorted(files), sorted(kept))


def _changed(file: str) -> MigrationError:
    return MigrationError(
        f"{file} has changed since it was scanned, so nothing was edited. "
        "Run `envsolve for` on this checkout again, or restore the file."
    )


def _scanned(root: Path, file: str, sha256: str, current: bytes, entry: Optional[Entry]) -> bytes:
    """The file as the scan saw it: as it stands, as we saved it, or (after `git apply`) as committed."""
    if digest(current) == sha256:
        return current
    saved = store.saved_original(root, entry) if entry else None
    if saved is not None and digest(saved) == sha256:
        return saved
    try:
        command = ["git", "-c", "protocol.allow=never", "cat-file", "blob", "HEAD:./" + file]
        committed = subprocess.check_output(command, cwd=str(root), stderr=subprocess.DEVNULL, timeout=20)
    except (OSError, subprocess.SubprocessError):
        raise _changed(file) from None
    if digest(committed) != sha256:
        raise _changed(file)
    return committed


def _has_sites(file: str, content: bytes, sites: Sites) -> bool:
    rules = [RULES[name] for name in {name for _, name in sites}]
    return any(change.replacements for rule in rules for change in rule.changes(rule.language(file, content)))


def original(root: Path, file: str) -> Optional[bytes]:
    """The file before our edits; None if we didn't edit it, or if it has been changed since."""
    try:
        journal = store.read_journal(Path(root))
        file = store.real_name(Path(root), file) if journal else file
        entry = journal.get(file)
        current = store.read(Path(root), file) if entry else None
        if entry and current is not None and digest(current) in entry.edited:
            return store.saved_original(Path(root), entry)
    except MigrationError:
        pass  # a scan takes the files as they stand; plan() and undo() report the damage
    return None


def undo(root: Path) -> List[str]:
    """Restore every edited file or none, and return their names."""
    root = Path(root)
    if not root.is_dir():
        raise MigrationError(f"{root} is not a folder.")
    files = []
    for file, entry in sorted(store.read_journal(root).items()):
        current, saved = store.read(root, file), store.saved_original(root, entry)
        if current is None:
            continue
        if saved is None:
            raise MigrationError(f"The saved original of {file} is missing or damaged. Nothing was undone.")
        if digest(current) in entry.edited:
            files.append(FilePlan(file, saved, current, saved))
        elif digest(current) != digest(saved):
            raise MigrationError(
                f"{file} has changed since it was edited, so nothing was undone. "
                f"Its original is {root / store.FOLDER / 'originals' / entry.original}."
            )
    restored = Plan(root, files, []).apply()
    store.write_journal(root, {})
    store.tidy(root)
    return restored
