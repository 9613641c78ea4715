"""Build the repo's own extensions in place."""

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Dict, Iterable, List, Mapping, Tuple

from .elf import repair
from .environment import Environment, Record
from .process import SetupError, failure, run, step

_NO_FOLDER = re.compile(r"could not create '([^']+)': No such file or directory")


def ahead_of_time(lock: Record) -> Dict[str, List[Record]]:
    """The extensions that aren't compiled at run time, by their build script."""
    scripts: Dict[str, List[Record]] = {}
    for extension in lock.get("extensions", ()):
        if not extension.get("jit"):
            scripts.setdefault(extension["origin"][0], []).append(extension)
    return scripts


def _inside(root: Path, path: Path) -> Path:
    resolved = path.resolve()
    if root.resolve() not in (resolved, *resolved.parents):
        raise SetupError(f"{path} leads out of the checkout, and is left alone.")
    return resolved


def _modules_under(folder: Path) -> Dict[Path, Tuple[int, int]]:
    found = {}
    for parent, folders, names in os.walk(str(folder)):
        if "conda-meta" in folders or "pyvenv.cfg" in names:
            folders.clear()
        folders[:] = [name for name in folders if name != ".git" and not name.startswith(("temp.", "lib."))]
        for name in names:
            if name.endswith((".so", ".pyd")):
                status = os.lstat(os.path.join(parent, name))
                found[Path(parent, name)] = (status.st_ino, status.st_ctime_ns)
    return found


def _clear_stale(root: Path, candidates: Iterable[Path]) -> None:
    """Delete earlier build products, unless git tracks them."""
    stale = [path for path in candidates if path.is_file()]
    if stale and (root / ".git").exists():
        try:
            listing = run(["git", "ls-files", "-z"], cwd=root)
        except OSError:
            return
        tracked = {root / name for name in listing.output.split("\0")}
        stale = [path for path in stale if listing.ok and path not in tracked]
    for path in stale:
        _inside(root, path.parent)
        path.unlink()


def _build(
    root: Path, script: str, extensions: List[Record], env: Mapping[str, str], log: Path
) -> List[Path]:
    folder = _inside(root, root / extensions[0].get("directory", "."))
    if not _inside(root, root / script).is_file():
        raise SetupError(f"{root} has no {script}. Is it the repo that the lock was made for?")
    _clear_stale(root, folder.glob("build/temp.*/**/*.o"))
    for source in (root / source for each in extensions for source in each.get("sources", ())):
        # C that another Cython generated is regenerated only if its source looks newer.
        if source.suffix == ".pyx" and source.is_file():
            _inside(root, source).touch()

    before = _modules_under(root)
    with tempfile.TemporaryDirectory(prefix="envsolve-") as scratch:
        command = [sys.executable, "-s", os.path.relpath(str(root / script), str(folder))]
        if command[-1].startswith("-"):
            command[-1] = os.path.join(".", command[-1])
        if extensions[0]["kind"] != "ffi":
            # Objects go to a new folder, so that none from an earlier build can be linked in.
            objects = os.path.join(scratch, "objects", *["up"] * len(folder.relative_to(root).parts))
            command += ["build_ext", "--inplace", "--build-temp", objects, "--build-lib", scratch + "/lib"]
        ran = run(command + ([] if extensions[0]["kind"] == "ffi" else ["--force"]), env, folder)
        missing = _NO_FOLDER.search(ran.output)
        while not ran.ok and missing and not (folder / missing.group(1)).parent.exists():
            _inside(root, (folder / missing.group(1)).parent).mkdir(parents=True)
            ran = run(command, env, folder)
            missing = _NO_FOLDER.search(ran.output)
    if not ran.ok:
        raise failure(f"{script} could not build its extensions.", ran.output, log)
    built = [path for path, stamp in _modules_under(root).items() if before.get(path) != stamp]
    if not built:
        raise failure(f"{script} ran, and built no extension.", ran.output, log)
    return sorted(built)


def build_extensions(environment: Environment, root: Path, env: Mapping[str, str]) -> None:
    earlier = environment.recall("project")
    built: Dict[str, List[str]] = {}
    state = {"checkout": str(root), "built": built}
    if earlier.get("checkout") == str(root):
        _clear_stale(root, [root / file for files in earlier["built"].values() for file in files])
    environment.remember("project", state)
    for script, extensions in ahead_of_time(environment.lock).items():
        step(f"Building the extensions of {script} ({env['MAX_JOBS']} jobs at a time)")
        files = _build(root, script, extensions, env, environment.own / "failure.log")
        for file in files:
            repair(file)
        built[script] = [file.relative_to(root).as_posix() for file in files]
        environment.remember("project", state)
