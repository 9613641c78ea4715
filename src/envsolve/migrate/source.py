"""A file as rules see it: its text, and the same text with strings and comments blanked."""

import bisect
import hashlib
import re
from typing import Iterator, List, Match, NamedTuple, Optional, Sequence

_BOM = b"\xef\xbb\xbf"
_BRACKET = re.compile(r"[()\[\]{}]")
_BRACKET_OR_COMMA = re.compile(r"[()\[\]{},]")
_NOT_ASCII = re.compile("[\x80-\xff]")


class Span(NamedTuple):
    start: int
    end: int


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Overlap(ValueError):
    """Two replacements claim the same text."""


def insert(offset: int, text: str) -> Replacement:
    return Replacement(offset, offset, text)


def digest(content: bytes) -> str:
    """The hash that locks hold: the same whether or not git converted the line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


class Source:
    """Offsets are shared by `text` and `code`. Latin-1 keeps every byte, whatever the real encoding."""

    _connectors: Sequence[str] = ()  # besides the dot

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self._bom = _BOM if content.startswith(_BOM) else b""
        self._raw = content[len(self._bom) :].decode("latin-1")
        self.text = self._raw.replace("\r\n", "\n")
        self.code = _NOT_ASCII.sub("_", self._mask(self.text))

    def _mask(self, text: str) -> str:
        return text

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def line_start(self, offset: int) -> int:
        return self.code.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.code.find("\n", offset)
        return len(self.code) if end < 0 else end

    def matches(self, pattern: str, within: Optional[Span] = None) -> Iterator[Match[str]]:
        start, end = within or (0, len(self.code))
        return re.compile(pattern, re.MULTILINE).finditer(self.code, start, end)

    def search(self, pattern: str, within: Optional[Span] = None) -> Optional[Match[str]]:
        return next(self.matches(pattern, within), None)

    def match(self, pattern: str, offset: int) -> Optional[Match[str]]:
        return re.compile(pattern, re.MULTILINE).match(self.code, offset)

    def text_of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def code_of(self, span: Span) -> str:
        return self.code[span.start : span.end]

    def trimmed(self, start: int, end: int) -> Span:
        piece = self.code[start:end]
        start += len(piece) - len(piece.lstrip())
        return Span(start, start + len(piece.strip()))

    def closing(self, opening: int) -> int:
        """The offset of the bracket that closes this one; the end of the file if none does."""
        depth = 0
        for bracket in _BRACKET.finditer(self.code, opening):
            depth += 1 if bracket.group() in "([{" else -1
            if depth == 0:
                return bracket.start()
        return len(self.code)

    def enclosing(self, offset: int, brackets: str = "([{") -> int:
        """The offset of the innermost of these brackets that is open here, or -1."""
        depth = 0
        for position in range(offset - 1, -1, -1):
            character = self.code[position]
            if character in ")]}":
                depth += 1
            elif character in "([{":
                if depth:
                    depth -= 1
                elif character in brackets:
                    return position
        return -1

    def arguments(self, opening: int) -> List[Span]:
        """The comma-separated items in the bracket that opens here."""
        end = self.closing(opening)
        cuts, depth = [opening], 0
        for mark in _BRACKET_OR_COMMA.finditer(self.code, opening + 1, end):
            if mark.group() != ",":
                depth += 1 if mark.group() in "([{" else -1
            elif depth == 0:
                cuts.append(mark.start())
        items = [self.trimmed(left + 1, right) for left, right in zip(cuts, [*cuts[1:], end])]
        return [item for item in items if item.end > item.start]

    def operand_start(self, end: int) -> int:
        """Where the chain of names, calls and subscripts that ends here begins."""
        position = end
        while position > 0:
            character = self.code[position - 1]
            if character in ")]":
                position = max(self.enclosing(position - 1), 0)
            elif character.isalnum() or character in "_.":
                position -= 1
            elif self.code[max(position - 2, 0) : position] in self._connectors:
                position -= 2
            else:
                break
        return position

    def deletion(self, start: int, end: int) -> Replacement:
        """Remove this text, and its line too if nothing else is on it."""
        line = self.text.rfind("\n", 0, start) + 1
        rest = re.compile(r"[ \t]*(\n?)").match(self.text, end)
        assert rest
        if rest.group(1) and not self.text[line:start].strip():
            return Replacement(line, rest.end(), "")
        return Replacement(start, rest.start(1), "")

    def rewritten(self, replacements: Sequence[Replacement]) -> bytes:
        """The file with these replacements made. Untouched lines keep their own endings."""
        returns = [found.start() - count for count, found in enumerate(re.finditer("\r\n", self._raw))]
        newline = "\r\n" if 2 * len(returns) > self.text.count("\n") else "\n"
        pieces, done = [], 0
        # Sites that need the same import or helper each ask for it, and it is written once.
        unique = sorted(dict.fromkeys(replacements), key=lambda one: (one.start, one.end))
        for replacement in unique:
            start, end = (offset + bisect.bisect_left(returns, offset) for offset in replacement[:2])
            if start < done:
                raise Overlap(f"{self.path}:{self.line_of(replacement.start)}")
            pieces += [self._raw[done:start], replacement.text.replace("\n", newline)]
            done = end
        return self._bom + "".join([*pieces, self._raw[done:]]).encode("latin-1")
