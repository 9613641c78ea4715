"""Read a log of any size in bounded memory, keeping the lines that could matter."""

import codecs
import json
from collections.abc import Iterator
from typing import BinaryIO

_BLOCK = 1 << 18
_MIDDLE_BUDGET = 1 << 20  # characters
_MANY_NEW_LINES = 50
_ERRORS = ("Error:", "error:", "ERROR:", "Exception:", "undefined ")
_ALARMS = ("rror", "RROR", "fail", "Fail", "FAIL", "arning", "not ", "undefined", "xception", "support")


def condense(stream: BinaryIO) -> str:
    """Both ends whole, and from the middle the lines that say something new, with their neighbours."""
    blocks = _blocks(stream)
    head = next(blocks, "")
    tail: list[str] = []
    middle = _Middle()
    for block in blocks:
        tail.append(block)
        if len(tail) > 2:
            middle.add(tail.pop(0))
    return "".join([head, *middle.kept, *tail])


def _blocks(stream: BinaryIO) -> Iterator[str]:
    """Text in pieces that end at a line's end, unless a line is longer than a piece."""
    data = stream.read(_BLOCK)
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))(errors="replace")
    unfinished = ""
    while data:
        text = unfinished + decoder.decode(data)
        cut = max(text.rfind("\n"), text.rfind("\r")) + 1 or len(text)
        yield text[:cut]
        unfinished = text[cut:]
        data = stream.read(_BLOCK)
    yield unfinished


class _Middle:
    def __init__(self) -> None:
        self.kept: list[str] = []
        self._shapes: set[int] = set()  # of lines without their numbers, since progress lines repeat
        self._room = _MIDDLE_BUDGET

    def add(self, block: str) -> None:
        # The less room is left, the more a line must look like an error to get it.
        words = _ALARMS if self._room > _MIDDLE_BUDGET / 2 else _ERRORS
        alarms = [word.encode() for word in words if word in block]
        is_tight = self._room < _MIDDLE_BUDGET * 3 / 4
        if self._room <= 0 or (is_tight and not alarms):
            return
        shapes = block.encode(errors="replace").translate(None, b"0123456789").splitlines()
        new = set(map(hash, shapes)) - self._shapes
        if not new:
            return
        choosy = is_tight or len(new) > _MANY_NEW_LINES
        if choosy and not alarms:
            return
        lines = block.encode(errors="replace").splitlines()
        wanted: set[int] = set()
        for number, shape in enumerate(shapes[: len(lines)]):
            if hash(shape) not in self._shapes and (not choosy or any(map(shape.__contains__, alarms))):
                self._shapes.add(hash(shape))
                wanted.update(range(max(number - 2, 0), min(number + 3, len(lines))))
        ends = (lines[number][:2000] + lines[number][2000:][-2000:] + b"\n" for number in sorted(wanted))
        text = b"".join(ends).decode(errors="replace")
        self.kept.append(text)
        self._room -= len(text)
