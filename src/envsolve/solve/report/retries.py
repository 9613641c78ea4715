"""What would unblock a refusal. Each is solved before it is offered."""

import time
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from envsolve.errors import Retry
from envsolve.facts import vendors
from envsolve.facts.torch_choice import runnable
from envsolve.host import as_flags
from envsolve.lock import Lock, Options
from envsolve.output import counted
from envsolve.records.target import Target
from envsolve.solve.inputs.request import Request

REMEDY_SECONDS = 3.0  # of CPU time, for all the solves that look for a way out

Solve = Callable[[Request], Lock | None]
_FLAGS = {
    "extra": "--with",
    "conda": "--with-conda",
    "entries": "--entry",
    "extensions": "--with-extension",
    "edits": "--no-edits",
}


class _Spent(Exception):
    pass


class Budget:
    """A `Solve` that finds nothing once its time is up. Waiting for an index costs nothing."""

    def __init__(self, solve: Callable[[Request, Callable[[str], None]], Lock | None]) -> None:
        self._solve, self._deadline = solve, time.thread_time() + REMEDY_SECONDS

    def _check(self, doing: str = "") -> None:
        if time.thread_time() > self._deadline:
            raise _Spent

    def __call__(self, request: Request) -> Lock | None:
        try:
            self._check()
            return self._solve(request, self._check)
        except _Spent:
            return None


def _flag(field: str) -> str:
    return _FLAGS.get(field) or f"--{field.replace('_', '-')}"


def _target_flags(target: Target) -> list[str]:
    flags = [word for card in as_flags(target) for word in ("--gpu", card)]
    if target.driver and not any(gpu.driver for gpu in target.gpus):
        flags += ["--driver", target.driver]
    if target.platform != "linux-64" or not target.gpus:  # which is otherwise this machine's
        flags += ["--platform", target.platform]
    if not target.glibc_may_rise:
        flags += ["--glibc", target.glibc]
    return flags


def as_retry(request: Request, original: Request) -> Retry:
    flags = _target_flags(request.target)
    for field in Options.__struct_fields__:
        value = getattr(request.options, field)
        if isinstance(value, bool):
            flags += [] if value else [_flag(field)]
        elif value != getattr(Options(), field) and field != "recipes":  # those have no flag
            flags += [
                word
                for each in (value if isinstance(value, tuple) else [value])
                for word in (_flag(field), str(each))
            ]
    positions = (
        n for n, each in enumerate(original.profiles) if any(each is kept for kept in request.profiles)
    )
    return Retry(tuple(positions), tuple(flags))


def ways_out(
    request: Request, solve: Solve, *, lacks_compiler: bool, glibcs: Collection[str]
) -> list[tuple[str, list[Request]]]:
    """Advice, each with the requests that carry it out."""
    found = [*_fewer_flags(request, solve), *_other_machines(request, solve, lacks_compiler)]
    for glibc in sorted(glibcs):
        if solve(other := replace(request, target=replace(request.target, glibc=glibc))):
            found.insert(0, (f"pass --glibc {glibc} if `ldd --version` shows that or later", [other]))
            break
    alone = [replace(request, profile=each, other_profiles=(), previous=None) for each in request.profiles]
    if len(alone) > 1 and all(map(solve, alone)):
        found.append(("lock each repo on its own", alone))
    if not found:
        options = Options(
            torch_from=request.options.torch_from,
            entries=request.options.entries,
            recipes=request.options.recipes,
        )
        cards = tuple(replace(gpu, driver=None) for gpu in request.target.gpus)
        plain = replace(request, options=options, target=replace(request.target, gpus=cards, driver=None))
        if plain != request and solve(plain):
            found.append(("name the cards alone, with no driver and no versions", [plain]))
    return found


def _with_options(request: Request, **changes: Any) -> Request:
    return replace(request, options=replace(request.options, **changes))


def _fewer_flags(request: Request, solve: Solve) -> Iterator[tuple[str, list[Request]]]:
    options, changed = request.options, partial(_with_options, request)
    if not options.edits and (lock := solve(other := changed(edits=True))):
        edits = sum(len(each.edits) for each in lock.projects)
        yield f"leave out --no-edits to migrate it ({counted(edits, 'edit')})", [other]
    for field in ("torch", "python", "as_of", "nvcc", "torch_from", "conda", "extensions"):
        default = getattr(Options(), field)
        if getattr(options, field) != default and solve(other := changed(**{field: default})):
            yield f"leave out {_flag(field)}", [other]
    fewer = [changed(extra=tuple(each for each in options.extra if each != line)) for line in options.extra]
    working = [each for each in fewer if solve(each)]
    if not working and len(fewer) > 1 and solve(other := changed(extra=())):
        working = [other]
    if working:
        yield "loosen or leave out --with", working


def _other_machines(
    request: Request, solve: Solve, lacks_compiler: bool
) -> Iterator[tuple[str, list[Request]]]:
    target, vendor = request.target, vendors.named(request.target.vendor)

    def on(**changes: Any) -> Request:
        return replace(request, target=replace(target, **changes))

    any_driver = tuple(replace(gpu, driver=None) for gpu in target.gpus)
    if (
        target.driver
        and (lock := solve(on(gpus=any_driver, driver=None)))
        and solve(other := on(gpus=any_driver, driver=lock.min_driver))
    ):
        yield f"use driver {lock.min_driver} or a later one that supports the card", [other]
    if lacks_compiler and vendor.cuda_sources != "unusable" and not request.options.nvcc:
        toolkits = reversed(
            dict.fromkeys(each.toolkit for each in runnable(target, request.options) if each.toolkit)
        )
        for toolkit in toolkits:
            if solve(other := _with_options(request, nvcc=toolkit)):
                yield (
                    f"install the {vendor.label} {toolkit} toolkit and pass --{vendor.compiler} {toolkit}",
                    [other],
                )
                break
    alone = [on(gpus=(replace(gpu, driver=None),), driver=target.driver_of(gpu)) for gpu in target.gpus]
    if len(alone) > 1 and all(map(solve, alone)):
        yield "lock each card on its own", alone
    elif len(alone) == 1:
        for generation, card in vendor.older_cards(target.gpus[0]):
            if solve(other := on(gpus=(card,))):
                yield f"use a card of the {generation} generation ({card.architecture})", [other]
                break
