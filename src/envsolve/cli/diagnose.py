"""envsolve diagnose: the cause of a failure, from its log."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from envsolve.cli.console import print_json, say
from envsolve.errors import InputError

if TYPE_CHECKING:
    from envsolve.audit.diagnose.diagnosis import Diagnosis


def command(
    log: Annotated[
        str,
        typer.Argument(metavar="LOG", help="A traceback, build log or pasted issue; - for standard input."),
    ],
    gpu: Annotated[str | None, typer.Option(help="The card, such as 3090 or sm_86.")] = None,
    driver: Annotated[str | None, typer.Option(help="The NVIDIA driver, such as 535.")] = None,
    torch: Annotated[str | None, typer.Option(help="The torch version, such as 1.6+cu101.")] = None,
    cuda: Annotated[str | None, typer.Option(help="The CUDA version, such as 11.3.")] = None,
    python: Annotated[str | None, typer.Option(help="The Python version, such as 3.8.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Explain a failure from its log: the likeliest cause, the evidence and the fix."""
    import msgspec

    from envsolve.audit.diagnose.diagnosis import diagnose
    from envsolve.audit.diagnose.stack import Flags

    diagnosis = diagnose(_read(log), Flags(gpu=gpu, driver=driver, torch=torch, cuda=cuda, python=python))
    if as_json:
        print_json(msgspec.to_builtins(diagnosis))
    else:
        _show(diagnosis)


def _read(log: str) -> str:
    from envsolve.audit.diagnose.condense import condense

    if log == "-":
        return condense(sys.stdin.buffer)
    try:
        with open(log, "rb") as stream:
            return condense(stream)
    except OSError as error:
        hint = "Give the path of a log, or - and pipe the text in."
        raise InputError(f"Can't read {log[:200]}: {error.strerror}. {hint}") from None


def _show(diagnosis: "Diagnosis") -> None:
    for number, finding in enumerate(diagnosis.findings):
        heading = "Also" if number else "Likeliest cause" if finding.rank > 1 else "A guess"
        say(f"{heading}: {finding.cause}", "bold")
        say(f"  {finding.why}\n  Evidence: {finding.evidence}\n  Fix: {finding.fix}\n")
    if diagnosis.needs:
        say("Nothing in this log points to a known cause. This would help:", "bold")
        say("".join(f"  {need}\n" for need in diagnosis.needs))
    for note in diagnosis.notes:
        say(f"Note: {note}")
    stack = diagnosis.stack
    torch = stack.torch and "+".join(filter(None, (stack.torch, stack.variant)))
    known = {"GPU": stack.gpu, "driver": stack.driver, "torch": torch, "CUDA": stack.cuda}
    known |= {"nvcc": stack.nvcc if stack.nvcc != stack.cuda else None, "Python": stack.python}
    if any(known.values()):
        say("Based on " + ", ".join(f"{name} {value}" for name, value in known.items() if value) + ".", "dim")
