"""The files that `envsolve for` leaves, and writing them without losing anything."""

import os
from collections.abc import Sequence
from pathlib import Path

from envsolve import lockfile
from envsolve.errors import InputError
from envsolve.lock import Lock
from envsolve.render import containers as container_files
from envsolve.render import pins, scripts
from envsolve.render.containers import Layout
from envsolve.render.scripts import SETUP
from envsolve.render.text import MARK, check_tokens, header

PATCH = "changes.patch"
# Written for some locks only. One that is left from an earlier lock would mislead.
_OCCASIONAL = (PATCH, pins.GIT_REQUIREMENTS, "install.sh", "install.ps1", *container_files.NAMES)
_NO_CHECKOUT = Layout()


def render(lock: Lock, layout: Layout = _NO_CHECKOUT, containers: Sequence[str] = ()) -> dict[str, str]:
    """Text by relative path."""
    check_tokens(lock)
    files = {
        "requirements.txt": pins.requirements_txt(lock),
        "environment.yml": pins.environment_yml(lock),
    }
    if any(package.git for package in lock.packages):
        files[pins.GIT_REQUIREMENTS] = pins.git_requirements_txt(lock)
    if lock.target.platform == "win-64":
        files["install.ps1"] = scripts.install_ps1(lock, layout.checkout)
    else:
        files["install.sh"] = scripts.install_sh(lock, layout.checkout)
    files |= container_files.render(lock, layout, containers)
    files[f"{SETUP}/conda.txt"] = pins.conda_txt(lock)
    files[f"{SETUP}/addresses.json"] = pins.addresses_json(lock)
    return {lockfile.LOCK_NAME: lockfile.dumps(lock), **files, **scripts.setup_sources()}


def _patch(lock: Lock, checkout: Path) -> str:
    from envsolve.migrate.apply import MigrationError, plan

    try:
        return plan(checkout, [(edit.file, edit.line, edit.rule, edit.sha256) for edit in lock.edits]).diff()
    except MigrationError as error:
        raise InputError(str(error)) from None


def _layout(out: Path, checkout: Path) -> Layout:
    """Relative, so that the two can move together, unless they share nothing but the root."""
    shared = [parent for parent in (out, *out.parents) if checkout.is_relative_to(parent)]
    inside = out.relative_to(checkout).as_posix() if out.is_relative_to(checkout) else ""
    return Layout(Path(os.path.relpath(checkout, out) if shared[1:] else checkout).as_posix(), inside)


def _is_marked(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return any(MARK.encode() in file.readline(1000) for _ in range(3))


def _is_ours(out: Path, name: str) -> bool:
    path = out / name
    if name == lockfile.LOCK_NAME or (name.startswith(SETUP) and _is_marked(out / SETUP / "conda.txt")):
        return path.is_file() and not path.is_symlink()
    return _is_marked(path)


def replace_files(out: Path, files: dict[str, str]) -> None:
    """Draft all before any takes its place, so that a full disk or a kill leaves the old files whole."""
    drafts = {}
    try:
        for name, text in files.items():
            path, content = out / name, text.encode("utf-8", "surrogateescape")
            if path.is_file() and not path.is_symlink() and path.read_bytes() == content:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
            mode = 0o777 if name.endswith(".sh") else 0o666
            draft.unlink(missing_ok=True)
            with open(draft, "xb", opener=lambda file, flags, mode=mode: os.open(file, flags, mode)) as file:  # type: ignore[misc]
                file.write(content)
        for path in reversed(drafts):  # the lock last
            drafts[path].replace(path)
    except OSError as error:
        raise InputError(f"Can't write to {out}: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def check_room(out: Path, names: Sequence[str], force: bool) -> None:
    for folder in {out / parent for name in names for parent in Path(name).parents[:-1]}:
        if folder.is_symlink() or folder.is_file():
            raise InputError(
                f"{folder} is a link or a file, where envsolve needs a folder. Choose another --out."
            )
    taken = [name for name in names if os.path.lexists(out / name) and not _is_ours(out, name)]
    if folders := [name for name in taken if (out / name).is_dir() and not (out / name).is_symlink()]:
        raise InputError(f"{out / folders[0]} is a folder. Choose another --out.")
    if taken and not force:
        raise InputError(
            f"{out} has {', '.join(taken)}, which envsolve didn't write. "
            "Nothing was written. Choose another --out, or overwrite with --force."
        )


def write_file(file: Path, text: str, *, force: bool) -> None:
    """One output that the user named with -o."""
    if file.name == lockfile.LOCK_NAME:
        raise InputError("That is the lock's own name. Choose another with -o.")
    if os.path.isdir(file):
        raise InputError(f"{file} is a folder. Give -o the name of a file.")
    if os.path.lexists(file) and not _is_marked(file) and not force:
        raise InputError(
            f"envsolve didn't write {file}. Choose another with -o, or overwrite it with --force."
        )
    replace_files(file.parent, {file.name: text})


def _check_out(out: Path, checkout: Path | None) -> None:
    if os.path.lexists(out) and not os.path.isdir(out):
        raise InputError(f"{out} is not a folder. Choose another --out.")
    if not checkout:
        return
    root, real = checkout.resolve(), Path(os.path.realpath(out))
    spelled = Path(os.path.abspath(out))
    is_inside = spelled.is_relative_to(root) or spelled.is_relative_to(os.path.abspath(checkout))
    if is_inside and not real.is_relative_to(root):
        raise InputError(f"{out} leads out of the checkout through a link. If you mean it, give --out {real}")


def write_outputs(
    lock: Lock,
    out: Path,
    *,
    force: bool,
    checkout: Path | None,
    containers: Sequence[str] = (),
) -> list[Path]:
    """Write the outputs, and return those that a user would open.

    `containers` may hold "devcontainer" and "apptainer".
    """
    _check_out(out, checkout)
    layout = _layout(Path(os.path.realpath(out)), checkout.resolve()) if checkout else _NO_CHECKOUT
    # One that was asked for earlier is kept up to date.
    if lock.target.platform.startswith("linux"):
        earlier_kinds = [kind for kind, name in container_files.ON_REQUEST.items() if _is_marked(out / name)]
        containers = [*containers, *earlier_kinds]
    files = render(lock, layout, containers)
    if checkout and lock.edits:
        files[PATCH] = header(lock) + _patch(lock, checkout)
    if (
        layout.checkout == "."
        and os.path.lexists(out / ".dockerignore")
        and not _is_ours(out, ".dockerignore")
    ):
        files.pop(".dockerignore", None)  # the repo's own; Dockerfile.dockerignore serves instead
    check_room(out, list(files), force)

    earlier = [path.relative_to(out).as_posix() for path in (out / SETUP).rglob("*")]
    stale = [name for name in (*_OCCASIONAL, *earlier) if name not in files]
    stale = [name for name in stale if _is_marked(out / name) and not (out / name).parent.is_symlink()]
    replace_files(out, files)
    for name in stale:
        (out / name).unlink(missing_ok=True)
    return [out / name for name in files if not name.startswith(SETUP)]
