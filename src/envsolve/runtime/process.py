"""Printing and running other programs. Neither credentials nor control characters reach the terminal."""

import collections
import re
import subprocess
import sys
from pathlib import Path
from typing import Deque, Mapping, NamedTuple, Optional, Sequence

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@|(?<=/)t/[^/\s]{16,}/")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class SetupError(Exception):
    """A failure whose text is fit to show as it is."""


class Ran(NamedTuple):
    ok: bool
    output: str


def say(text: str = "") -> None:
    text = _CONTROL.sub(lambda match: ascii(match.group())[1:-1], _CREDENTIALS.sub("", text))
    encoding = sys.stdout.encoding
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def step(text: str) -> None:
    say("==> " + text)


def run(
    command: Sequence[object],
    env: Optional[Mapping[str, str]] = None,
    cwd: Optional[Path] = None,
    echo: bool = False,
) -> Ran:
    lines: Deque[str] = collections.deque(maxlen=20000)
    with subprocess.Popen(
        [str(word) for word in command],
        env=env,
        cwd=str(cwd) if cwd else None,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        for line in child.stdout or ():
            lines.append(line)
            if echo:
                say("    " + line.rstrip())
    return Ran(child.returncode == 0, _CREDENTIALS.sub("", "".join(lines)))


def failure(what: str, output: str, log: Path) -> SetupError:
    """Keep the whole output in `log`, and show its first errors and its end."""
    log.write_text(output, encoding="utf-8")
    lines = [line[:300] for line in output.splitlines() if line.strip()]
    errors = [line for line in lines[:-20] if re.search(r"\berror\b ?:", line)][:8]
    shown = "".join("    " + line + "\n" for line in errors + lines[-20:])
    return SetupError(f"{what}\n{shown}The whole output is in {log}; `envsolve diagnose` can read it.")
