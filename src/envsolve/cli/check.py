"""`envsolve check`: for CI and pre-commit."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from envsolve.cli.console import print_json, say


def command(
    repo: Annotated[
        str, Argument(help="The checkout or a catalog name; or a lock, for the checkout here.")
    ] = ".",
    lock: Annotated[
        Path | None, Option(help="The lock or its folder. Default: in the checkout, else in envsolve-out.")
    ] = None,
    gpu: Annotated[
        list[str] | None, Option(help="Also require that it runs on this card. Repeatable.")
    ] = None,
    driver: Annotated[str | None, Option(help="Also require that it runs with this driver.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Fail if a repo has outgrown its lock, or the lock doesn't run on a card."""
    from msgspec.structs import replace

    from envsolve import api, host
    from envsolve.audit import check
    from envsolve.lockfile import find_lock, read_lock
    from envsolve.preferences import Preferences, read_preferences

    if Path(repo).is_file():
        lock, repo = Path(repo), "."
    checkout = api.local_checkout(repo)
    locked = read_lock(lock or find_lock(checkout or Path()))
    kept = read_preferences(checkout) if checkout else Preferences()
    cards, driver = gpu or kept.gpus, driver or kept.driver
    if cards:
        machine = host.make_target(cards, driver, locked.target.platform)
    else:
        machine = replace(locked.target, driver=driver or locked.target.driver)
    problems = list(
        dict.fromkeys(
            [
                *check.outgrown(locked, api.scan(repo, offline=True)),
                *check.against_preferences(locked, kept),
                *check.unfit_for(locked, machine),
            ]
        )
    )
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    elif problems:
        say("\n".join(problems))
        say("Run `envsolve for` again to bring the lock up to date.", "bold")
    else:
        say(f"The lock serves {locked.project.name} on {', '.join(map(str, machine.gpus)) or 'the CPU'}.")
    raise typer.Exit(1 if problems else 0)
