"""What `envsolve for` prints about a lock."""

import shlex
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from envsolve.cli.console import say, table
from envsolve.facts.packages import possible_names
from envsolve.index.settings import without_credentials
from envsolve.lock import Edit, Lock
from envsolve.profile import Profile

_MOST_LISTED = 8


def shown(target: str) -> str:
    return without_credentials(target) if "://" in target else target


def versions(lock: Lock) -> dict[str, str]:
    """Of everything that a reason can be about."""
    found = {each.name: each.git.ref[:12] if each.git else each.version for each in lock.packages}
    found["python"] = lock.python
    if lock.torch:
        found["torch"] = f"{lock.torch.version}+{lock.torch.variant}"
    if lock.min_driver:
        found["driver"] = f">={lock.min_driver}"
    if lock.toolchain:
        found |= {
            name: each for name, each in (("nvcc", lock.toolchain.nvcc), ("gcc", lock.toolchain.gcc)) if each
        }
    return found


def all_edits(lock: Lock) -> list[Edit]:
    return [*lock.edits, *(replace(each, file=f"site-packages/{each.file}") for each in lock.package_edits)]


def changes(before: Lock, after: Lock) -> list[str]:
    def entries(lock: Lock) -> dict[str, str]:
        conda = {
            f"{each.name} (conda)": f"{each.version} {each.build}"
            for each in lock.conda
            if each.name != "python"
        }
        edits = Counter(f"{edit.rule} (edits)" for edit in all_edits(lock))
        return versions(lock) | conda | {rule: str(count) for rule, count in edits.items()}

    old, new = entries(before), entries(after)
    lines = []
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            lines.append(f"+ {name} {new[name]}")
        elif name not in new:
            lines.append(f"- {name} {old[name]}")
        elif old[name] != new[name]:
            lines.append(f"~ {name} {old[name]} -> {new[name]}")
    return lines


def as_json(lock: Lock, previous: Lock | None, out: Path) -> dict[str, object]:
    torch, toolchain = lock.torch, lock.toolchain
    return {
        "python": lock.python,
        "torch": torch and {"version": torch.version, "variant": torch.variant, "source": torch.source},
        "min_driver": lock.min_driver,
        "packages": {each.name: each.version for each in lock.packages},
        "conda": {each.name: each.version for each in lock.conda},
        "toolchain": toolchain and {"nvcc": toolchain.nvcc, "gcc": toolchain.gcc},
        "edits": [{"rule": each.rule, "file": each.file, "line": each.line} for each in all_edits(lock)],
        "unresolved": list(lock.unresolved),
        "reasons": [
            {"subject": each.subject, "why": each.why, "origin": each.origin} for each in lock.reasons
        ],
        "warnings": list(lock.warnings),
        "notes": list(lock.notes),
        "changes": changes(previous, lock) if previous else [],
        "out": str(out),
    }


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + f" and {len(names) - _MOST_LISTED} more" * (
        len(names) > _MOST_LISTED
    )


def show(lock: Lock, profile: Profile, previous: Lock | None, out: Path, *, has_patch: bool) -> None:
    found = versions(lock)
    stack = ("python", "torch", "torchvision", "torchaudio", "driver", "nvcc", "gcc", "numpy")
    rows = [each for name in stack for each in lock.reasons if each.subject == name]
    rows += [
        each
        for each in lock.reasons
        if each.subject not in stack and (", relaxed: " in each.why or each.origin == "--with")
    ]
    say()
    table(("", "version", "why"), [(each.subject, found[each.subject], each.why) for each in rows])
    say(
        f"\n{len(lock.packages)} Python packages and {len(lock.conda)} from conda-forge; "
        "`envsolve why NAME` explains each."
    )

    if edits := all_edits(lock):
        review = (
            f"read them in {out / 'changes.patch'}" if has_patch and lock.edits else "it shows them first"
        )
        say(f"\nThe install script makes these edits ({review}; --no-edits refuses them):", "bold")
    for reason in lock.reasons:
        if places := [f"{edit.file}:{edit.line}" for edit in edits if edit.rule == reason.subject]:
            say(f"  {reason.subject}: {reason.why}")
            if len(places) > 1:
                say(f"    at {_some(places)}", "dim")

    installed = {each.name for each in lock.packages}
    main = {each.module for each in profile.imports if each.role == "main"}
    others = {each.module for each in profile.imports} - main
    left_out = sorted(module for module in others if installed.isdisjoint(possible_names(module)))
    if left_out:
        say(f"\nLeft out, as only optional code, demos, tools or tests import them: {_some(left_out)}.")
        say("`envsolve scan` says where; --with PACKAGE adds one.")
    if previous:
        lines = changes(previous, lock)
        say(
            "\nChanged since the last lock:" if lines else "\nNothing changed since the last lock.",
            "bold" if lines else None,
        )
        for line in lines:
            say(f"  {line}")
    script = (
        f"powershell -File {out / 'install.ps1'}"
        if lock.target.platform == "win-64"
        else f"bash {shlex.quote(str(out / 'install.sh'))}"
    )
    say(f"\nWrote {out}. Install it with: {script}", "bold")
