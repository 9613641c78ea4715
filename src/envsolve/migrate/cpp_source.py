"""C, C++ and CUDA text."""

import re
from typing import Iterator, Match

from .source import Source

_SKIPPED = re.compile(
    r"""(?P<include>^[ \t]*\#[ \t]*include[ \t]*"[^"\n]*")
    | (?P<comment>//(?:\\\n|[^\n])* | /\*.*?(?:\*/|\Z))
    | \bR"(?P<fence>[^()\s]{0,16})\(.*?\)(?P=fence)"
    | "(?:\\.|[^"\\\n])*" | (?<![0-9])'(?:\\.|[^'\\\n])*'
    | (?P<continuation>\\\n)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def _blank(found: Match[str]) -> str:
    if found.group("include"):
        return found.group()
    if found.group("comment") or found.group("continuation"):
        return " " * len(found.group())
    return '"' + " " * (len(found.group()) - 2) + '"'


class CppSource(Source):
    _connectors = ("->", "::")

    def _mask(self, text: str) -> str:
        return _SKIPPED.sub(_blank, text)

    def includes(self, header: str = r"[^>\"\n]+") -> Iterator[Match[str]]:
        """Each #include of a header that fits the pattern; group 1 is the directive, group 2 the header."""
        return self.matches(r'^[ \t]*(#[ \t]*include[ \t]*[<"](' + header + r')[>"])')
