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
_CONDITIONAL = re.compile(r"[ \t]*#[ \t]*(if\w*|el\w+|endif)")
_VERSION_TEST = re.compile(r"TORCH\w*_(?:VERSION|MAJOR|MINOR)|VERSION_GE_|__has_include|\bif\s+0\s*$")


def _blank(found: Match[str]) -> str:
    if found.group("include"):
        return found.group()
    if found.group("comment") or found.group("continuation"):
        return " " * len(found.group())
    return '"' + " " * (len(found.group()) - 2) + '"'


class CppSource(Source):
    _connectors = ("->", "::")

    def _mask(self, text: str) -> str:
        # Code that tests torch's version already copes with it, and `#if 0` is never compiled.
        lines, depth, skipped_at, has_live_else = [], 0, 0, False
        for line in _SKIPPED.sub(_blank, text).split("\n"):
            directive = _CONDITIONAL.match(line)
            word = directive.group(1) if directive else ""
            if word.startswith("if"):
                depth += 1
                if not skipped_at and _VERSION_TEST.search(line):
                    skipped_at, has_live_else = depth, line.split()[-1] == "0"
            lines.append(" " * len(line) if skipped_at else line)
            if depth == skipped_at > 0 and (word == "endif" or (word.startswith("el") and has_live_else)):
                skipped_at = 0
            depth -= word == "endif"
        return "\n".join(lines)

    def includes(self, header: str = r"[^>\"\n]+") -> Iterator[Match[str]]:
        """Each #include of a header that fits the pattern; group 1 is the directive, group 2 the header."""
        return self.matches(r'^[ \t]*(#[ \t]*include[ \t]*[<"](' + header + r')[>"])')
