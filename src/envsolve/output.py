"""What reaches the terminal, and what only the log. The installer prints through it too.

Neither a credential nor a control character gets through. It imports little, since every `run` loads it.
"""

import contextlib
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from envsolve.credentials import redacted

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}
_ERASE_LINE = "\r\x1b[K"
_REDRAW_SECONDS = 0.2
_BAR_WIDTH = 20
_BRIEF_LINES = 20
_SILENCES = (10, 60, 600)  # seconds before each sign of life that a brief command gives off a terminal


class Activity:
    """Work that is going on."""

    def __init__(self, text: str) -> None:
        self.text, self.note = text, ""
        self.fraction: float | None = None
        self.thread, self.started = threading.get_ident(), time.monotonic()

    @property
    def elapsed(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"

    def line(self) -> str:
        if self.fraction is None:  # a block that moves
            place = int((time.monotonic() - self.started) / _REDRAW_SECONDS) % (_BAR_WIDTH - 2)
            bar = " " * place + "==="
        else:
            bar = "=" * round(_BAR_WIDTH * min(self.fraction, 1))
        return f"[{bar:{_BAR_WIDTH}}] {self.elapsed}  {self.text}  {self.note}"


class _Output:
    def __init__(self, *, is_brief: bool) -> None:
        self.is_brief = is_brief
        self.activities: list[Activity] = []
        self.has_a_bar = False
        self.last_shown, self.lines_shown = time.monotonic(), 0
        self.silences = list(_SILENCES)
        self.log_file: Path | None = None
        self.log: TextIO | None = None
        self.unlogged: list[str] = []


_output = _Output(is_brief=False)
_lock = threading.RLock()


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


@contextlib.contextmanager
def command(*, is_brief: bool) -> Iterator[None]:
    """One command's output. A brief one keeps its details for the log."""
    global _output
    earlier, _output = _output, _Output(is_brief=is_brief)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            if _output.log:
                _output.log.close()
        _output = earlier


def is_brief() -> bool:
    return _output.is_brief


def log_to(file: Path) -> None:
    """It is begun with the first detail, once the folder above its own exists."""
    _output.log_file = _output.log_file or file


def _open_log(file: Path) -> TextIO | None:
    from envsolve.files import write_bytes

    if not file.parent.parent.is_dir() or file.parent.is_symlink():
        return None
    write_bytes(file.with_name(".gitignore"), b"*\n")
    file.unlink(missing_ok=True)  # a repo may have brought a link of that name
    return file.open("x", encoding="utf-8", buffering=1)


def _log(text: str, *, begins: bool) -> None:
    if not _output.log_file:
        return
    _output.unlogged.append(text + "\n")
    with contextlib.suppress(OSError):  # on a read-only share, or a full disk
        _output.log = _output.log or (_open_log(_output.log_file) if begins else None)
        if _output.log:
            lines, _output.unlogged = _output.unlogged, []
            _output.log.writelines(lines)


def _erase_the_bar() -> None:
    if _output.has_a_bar:
        _output.has_a_bar = False
        with contextlib.suppress(OSError):
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


def _print(text: str, stream: TextIO) -> None:
    _erase_the_bar()
    _output.last_shown = time.monotonic()
    _output.lines_shown += text.count("\n") + 1
    print(text, file=stream, flush=True)


def show(text: str, stream: TextIO, style: str | None = None, *, verbatim: bool = False) -> None:
    text = plain(text if verbatim else redacted(text))
    with _lock:
        _log(text, begins=False)
        is_styled = style and stream.isatty() and not os.environ.get("NO_COLOR")
        _print(f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and is_styled else text, stream)


def detail(text: str, stream: TextIO) -> None:
    """Shown unless the command is brief."""
    with _lock:
        _log(plain(redacted(text)), begins=True)
        if not _output.is_brief:
            _print(plain(redacted(text)), stream)


def room(*, reserved: int, at_least: int, at_most: int = _BRIEF_LINES) -> int:
    """How many lines of a list to show, leaving `reserved` for what is to come. The rest are details."""
    left = _BRIEF_LINES - _output.lines_shown - reserved
    return min(max(left, at_least), at_most) if _output.is_brief else sys.maxsize


def where_the_rest_is() -> str:
    return f"see {_output.log_file}" if _output.log else "-v shows them"


def draws_bars() -> bool:
    """Not from the background, where a bar would overwrite the prompt."""
    if not sys.stderr.isatty() or os.environ.get("TERM", "dumb") == "dumb":
        return False
    with contextlib.suppress(OSError, AttributeError):
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    return True


def _sign_of_life(text: str, stream: TextIO) -> None:
    """A bar says as much. Without one, a brief command gives a few, ever further apart."""
    with _lock:
        silences = _output.silences
        is_due = silences and time.monotonic() - _output.last_shown >= silences[0]
        if _output.is_brief and is_due and not draws_bars():
            del silences[0]
            show(text, stream, "dim")
        elif _output.is_brief or not draws_bars():
            detail(text, stream)


def _draw(own: Activity, done: threading.Event) -> None:
    while not done.wait(_REDRAW_SECONDS):
        with _lock, contextlib.suppress(OSError):
            measured = [one for one in _output.activities if one.fraction is not None]
            if [own] == (measured or _output.activities)[-1:] and draws_bars():
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                line = plain(redacted(own.line())).replace("\n", " ")[: width - 1]
                print(_ERASE_LINE + line, end="", file=sys.stderr, flush=True)
                _output.has_a_bar = True


def _tick(own: Activity, done: threading.Event, every: float, stream: TextIO) -> None:
    while not done.wait(every):
        with contextlib.suppress(OSError):
            if own in _output.activities[-1:]:
                _sign_of_life(f"    {own.elapsed} so far{own.note and ': '}{own.note}", stream)


@contextlib.contextmanager
def activity(text: str, every: float, stream: TextIO) -> Iterator[Activity]:
    """On a terminal, a bar stands for it until it ends. Elsewhere, a line does `every` so many seconds."""
    own, done, activities = Activity(text), threading.Event(), _output.activities
    with _lock:
        activities.append(own)
    threading.Thread(target=_tick, args=(own, done, every, stream), daemon=True).start()
    if draws_bars():
        threading.Thread(target=_draw, args=(own, done), daemon=True).start()
    try:
        yield own
    finally:
        done.set()
        with _lock:
            activities.remove(own)
            _erase_the_bar()


def current_activity() -> Activity | None:
    """This thread's innermost."""
    with _lock:
        return next((one for one in _output.activities[::-1] if one.thread == threading.get_ident()), None)


def advance(done: float, total: float, note: str) -> None:
    """Tell this thread's activity how far it has come."""
    if total and (own := current_activity()):
        own.fraction, own.note = done / total, note


def amount(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{-int(-size // 1e6)} MB"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
