"""`envsolve why`: how a package and its version got into a lock."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from envsolve.cli.console import print_json, say
from envsolve.cli.flags import TargetName
from envsolve.cli.targets import find_lock

if TYPE_CHECKING:
    from envsolve.lock import Gap, Lock
    from envsolve.records.decision import Caution

_ADDED = "--with"  # the origin of a package that the user added, by that flag, by `add` or in the settings


def command(
    name: Annotated[
        str, Argument(help="A package, an import name, python, driver, nvcc, gcc or an edit's rule.")
    ],
    lock: Annotated[
        Path | None,
        Option("--lock", "--out", help="The lock or its folder. Default: here, else envsolve-out."),
    ] = None,
    target: TargetName = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Tell how a package and its version got into the lock."""
    import msgspec
    from packaging.utils import canonicalize_name

    from envsolve.cli.summary import all_edits, versions
    from envsolve.errors import InputError
    from envsolve.facts.packages import providers
    from envsolve.lock.file import read_lock

    locked = read_lock(find_lock(lock, target))
    known = {each.name: each.version for each in locked.conda} | versions(locked)
    known |= {edit.rule: "" for edit in all_edits(locked)}
    known |= {each.change: "" for each in locked.kept_behaviour if each.projects}
    subject = next(
        (each for each in (name, canonicalize_name(name), *providers(name)) if each in known), None
    )
    if not subject:
        raise InputError(f"{name} is not in the lock. {_why_absent(locked, name, known)}".strip())
    reasons = [each for each in locked.reasons if each.subject == subject]
    chains = _chains(locked, subject)
    if as_json:
        listed = [{"why": each.why, "origin": each.origin} for each in reasons]
        decisions = msgspec.to_builtins([each for each in locked.decisions if each.subject == subject])
        found = {"name": subject, "version": known[subject], "reasons": listed, "chains": chains}
        print_json(found | {"decisions": decisions})
        return
    say(f"{subject} {known[subject]}".strip(), "bold")
    for reason in reasons:
        is_said = reason.origin in reason.why or reason.origin == _ADDED
        say(f"  {reason.why}" if is_said else f"  {reason.why} ({reason.origin})")
    shortfalls: list[Gap | Caution] = [*locked.gaps, *locked.cautions]
    for shortfall in shortfalls:
        if shortfall.subject == subject:
            say(f"  {shortfall}", "yellow")
    if not reasons:
        users = [
            each.name for each in locked.conda if any(spec.split()[0] == subject for spec in each.depends)
        ]
        purpose = (
            "to compile with"
            if any(each.build_only for each in locked.conda if each.name == subject)
            else "as a system library or installer"
        )
        say(f"  from conda-forge, {purpose}" + (f"; needed by {', '.join(users)}" if users else ""))
    for origin, *path in chains:
        say("  " + " -> ".join(["your request" if origin == _ADDED else origin, *path]))
    for edit in all_edits(locked):
        if edit.rule == subject:
            say(f"  {edit.file}:{edit.line}")


def _why_absent(lock: "Lock", name: str, known: Iterable[str]) -> str:
    import difflib

    from envsolve.facts.packages import possible_names
    from envsolve.solve.report.words import why_dropped

    names = {name, *possible_names(name)}
    if gap := next((each for each in lock.gaps if each.subject in names), None):
        return str(gap)
    for each in lock.decisions:
        if each.action == "dropped" and each.subject in names:
            return f"{each.about}, but {why_dropped(each)}."
    close = difflib.get_close_matches(name, list(known), 3)
    return f"Did you mean {' or '.join(close)}?" if close else ""


def _chains(lock: "Lock", name: str) -> list[list[str]]:
    """The shortest way to the package from each thing that the repo or the user asks for."""
    origins = {reason.subject: reason.origin for reason in lock.reasons}
    paths = {name: [name]}
    waiting = [name]
    for child in waiting:
        for package in lock.packages:
            if child in (*package.requires, *package.build_requires) and package.name not in paths:
                paths[package.name] = [package.name, *paths[child]]
                waiting.append(package.name)
    return [[origins[root], *path] for root, path in paths.items() if origins.get(root) and root != name]
