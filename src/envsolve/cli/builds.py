"""envsolve builds: the torch builds that run on a card."""

from typing import Annotated

import typer

from envsolve.cli.console import notice, print_json, say, table


def _span(values: tuple[str, ...]) -> str:
    return f"{values[0]}-{values[-1]}" if len(values) > 1 else "".join(values)


def command(
    gpu: Annotated[
        str | None, typer.Option(help="A name such as 2080ti, or sm_86, 8.6 or cpu. Default: this machine's.")
    ] = None,
    driver: Annotated[str | None, typer.Option(help="Leave out builds that this driver can't run.")] = None,
    platform: Annotated[
        str | None, typer.Option(help="linux-64, linux-aarch64, win-64 or osx-arm64.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """List the torch builds whose kernels run on a GPU."""
    from envsolve.errors import InputError
    from envsolve.facts.gpus import architecture
    from envsolve.facts.hazards import driver_obstacles, hazards, obstacles, oldest_driver
    from envsolve.facts.torch_builds import builds
    from envsolve.host import make_target

    target = make_target([] if gpu is None else [gpu], driver, platform)
    if len({card.cc for card in target.gpus}) > 1:
        raise InputError(f"This machine has {' and '.join(map(str, target.gpus))}. Choose one with --gpu.")
    card = target.gpus[0] if target.gpus else None
    running = {
        build: hazards(build, card) if card else []
        for build in builds(target.platform)
        if all(obstacle.kind == "hazard" for obstacle in obstacles(build, target))
    }
    for obstacle in driver_obstacles(target):
        notice(obstacle.why, "yellow")
    if as_json:
        rows = [
            {
                "version": build.version,
                "variant": build.variant,
                "source": build.source,
                "cuda": build.cuda,
                "hazards": [{"id": each.id, "why": each.why, "source": each.source} for each in known],
                "min_driver": oldest_driver(build, target),
                "pythons": build.pythons,
                "sass": build.sass,
                "cxx11_abi": build.cxx11_abi,
                "status": build.status,
                "confirmed": build.confirmed,
            }
            for build, known in running.items()
        ]
        about = {"name": card.name, "cc": card.cc} if card else {"name": "cpu", "cc": None}
        print_json({"gpu": about, "driver": target.driver, "platform": target.platform, "builds": rows})
        return
    where = f"{card}, {architecture(card.cc)}" if card else "CPU"
    where += f", {target.platform}" + (f", driver {target.driver}" if target.driver else "")
    say(f"{where}: {len(running) or 'no'} torch builds run", "bold")
    if running:
        table(
            ["torch", "from", "python", "min driver", "status", "hazards"],
            [
                [
                    build.label,
                    build.source,
                    _span(build.pythons),
                    oldest_driver(build, target) or "-",
                    build.status if build.confirmed else "expected",
                    ", ".join(hazard.id for hazard in known),
                ]
                for build, known in running.items()
            ],
        )
    for hazard in dict.fromkeys(hazard for known in running.values() for hazard in known):
        say(f"\n{hazard.id}: {hazard.why} ({hazard.source}).")
