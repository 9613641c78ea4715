"""Search a log however it was coloured, quoted or wrapped."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate, islice

from msgspec import Struct

_COLOUR = (
    r"(?:\x1b|\\x1b|\\033|\\u001b|\^\[|←|␛)\[[0-9;?]{0,30}[A-Za-z]|\[[0-9;]{1,12}m|\x1b\][^\x07\n]{0,200}\x07"
)
# Markdown quotes, rich's and pip's frames, pytest's E, and the prefixes of torchrun, docker build and CI.
_MARGIN = r"(?m)^(?:[ \t>│|]|E {3}|\[rank\d+\]:|#\d+ \d+\.\d+ |\d{4}-\d\d-\d\dT[\d:.]+Z ){1,400}|[ ]{0,300}│$"
# No message has a word or a gap this long, and patterns would take quadratic time over one.
_LONG_RUN = r"(?<!\S)(\S{300})\S+(\S{200})|(?<!\s)(\s{100})\s+(\s)"
_SPELLINGS = {"\\_": "_", "**": "", "&gt;": ">", "&lt;": "<", "&quot;": "'", "&#39;": "'", "\xa0": " "}
_WARNING = r"Warning\b|WARNING|\bwarn(?:ing|ings)?\b ?[:(.]|\bW tensorflow|dso_loader|\[W\d* "
_ERROR = r"^[\w.]*(?:Error|Exception)\b|\b(?:fatal )?error\b ?\w*:|^Traceback"
_TOKEN = re.compile(
    r"\[(?:\\.|[^\]\\])+\]|\\.|\((?:\?P<\w+>|\?-?i?:|\?<?[=!])?|\)[?*]?|\||(?P<word>[A-Za-z_]{2,}(?![?*]))"
)
_MOST_MATCHES = 40  # of one pattern
_QUOTED_LENGTH = 300


class Hit(Struct, frozen=True):
    groups: dict[str, str]
    line: int  # where the match ends, which is where the message is
    quote: str
    in_warning: bool


class Log:
    def __init__(self, text: str) -> None:
        text = re.sub(_COLOUR, "", text)
        text = re.sub(r"\r\n?|<br ?/?>", "\n", text)
        text = re.sub(_LONG_RUN, r"\1\2\3\4", _unwrapped(text))
        self._shown = re.sub(_MARGIN, "", text).split("\n")
        text = "\n".join(self._shown)
        # `\_` is Markdown's escape, except in a Windows path such as torch\_C.
        text = re.sub(r"\\(?=_)(?<=[a-z]\\)(?=_(?:C|ext|_init)\b|__init)", "/", text)
        for spelling, plain in _SPELLINGS.items():
            text = text.replace(spelling, plain)
        self.text = re.sub(r"\\+", "/", re.sub('[`"‘’“”]', "'", text))  # noqa: RUF001
        self._lines = self.text.split("\n")
        self._letters = "".join(self.text.lower().split())

    def hits(self, pattern: str, rejoin: bool = True) -> Iterator[Hit]:
        """Matches in the text as it is, else with its lines joined, in case one was cut in mid-word."""
        if not _could_match(pattern, self._letters):
            return
        for text, starts in self._views:
            matches = list(islice(compiled(pattern).finditer(text), _MOST_MATCHES))
            for match in matches:
                line = bisect_right(starts, match.start() + len(match[0].rstrip()) - 1) - 1
                first = bisect_right(starts, match.start()) - 1
                groups = {name: value for name, value in match.groupdict().items() if value}
                yield Hit(groups, line, self._quote(first, line, match[0]), self._is_warning(line))
            if matches or not rejoin:
                return

    def first(self, *patterns: str) -> dict[str, str] | None:
        return next((hit.groups for pattern in patterns for hit in self.hits(pattern)), None)

    def has(self, pattern: str) -> bool:
        return re.search(pattern, self.text) is not None

    def before(self, line: int, count: int) -> str:
        return "\n".join(self._lines[max(line - count, 0) : line + 1])

    @cached_property
    def _views(self) -> list[tuple[str, list[int]]]:
        return [
            (glue.join(self._lines), [0, *accumulate(len(line) + len(glue) for line in self._lines)])
            for glue in ("\n", "")
        ]

    def _quote(self, first: int, last: int, matched: str) -> str:
        text = " ".join(" ".join(self._shown[first if last - first < 3 else last : last + 1]).split())
        start = 0 if len(text) <= _QUOTED_LENGTH else max(text.find(matched[:12]) - 80, 0)
        end = start + _QUOTED_LENGTH
        return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")

    def _is_warning(self, line: int) -> bool:
        """A warning can go on for a few lines, up to a blank one or an error."""
        for number in range(line, max(line - 3, -1), -1):
            text = self._lines[number][:2000]
            warning, error = re.search(_WARNING, text), re.search(_ERROR, text)
            if warning and not (error and error.start() < warning.start()):
                return number == line or self._continues(number)
            if error or not text.strip():
                return False
        return False

    def _continues(self, line: int) -> bool:
        text = self._lines[line].rstrip()
        return text.endswith((":", ",")) or (self._lines[line + 1][:1].islower() and text[-1:].isalpha())


def _unwrapped(text: str) -> str:
    """Join the lines that a terminal cut at its right edge: several of one length, and none longer."""
    lines = text.split("\n")
    lengths = Counter(map(len, lines))
    width = max(lengths)
    if width < 40 or (lengths[width] < 2 and width not in (80, 100, 120)):
        return text
    return "".join(
        line if len(line) == width and not re.match(_ERROR, following) else line + "\n"
        for line, following in zip(lines, [*lines[1:], ""], strict=True)
    )


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """In a signature, a space is any white space or none, and a quote is any quotes or none."""
    loose = re.sub(r"\[(?:\\.|[^\]\\])+\]|\\.|[ ']\??", _loosen, pattern)
    return re.compile(loose, re.IGNORECASE | re.DOTALL)


def _loosen(token: re.Match[str]) -> str:
    return {" ": r"\s{0,40}", "'": "'{0,3}"}.get(token[0][0], token[0])


def _could_match(pattern: str, letters: str) -> bool:
    """Whether the log has the words that a match needs, so that most patterns are never compiled."""
    enclosing: list[tuple[bool, bool, bool]] = []
    earlier, current = False, True  # whether an earlier alternative can match, and whether this one can
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if text[0] == "(":
            enclosing.append((earlier, current, text.endswith("!")))
            earlier, current = False, True
        elif text == "|":
            earlier, current = earlier or current, True
        elif text[0] == ")":
            possible = earlier or current or len(text) > 1
            earlier, current, is_negated = enclosing.pop()
            current = current and (possible or is_negated)
        elif token["word"]:
            current = current and text.lower() in letters
        if not current and not enclosing:
            return False
    return True
