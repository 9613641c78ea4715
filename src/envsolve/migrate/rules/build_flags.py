"""Compiler flags that a build script fixes, where the locked stack should choose."""

import re
from typing import Iterator, List, Optional

from ..python_source import PythonSource
from ..rule import Change, Rule, snippet
from ..source import Replacement, Span

_NUMBER = r"(?:\d+|(?:%[ds]|\{[^{}]*\}){1,2})"  # or the place that the script fills with one
_TARGET = r"(?:sm|compute)_" + _NUMBER
_CODE = (
    "arch=compute_"
    + _NUMBER
    + r""",\s*\\?["']?code=[\\"'\[]*"""
    + _TARGET
    + "(?:,"
    + _TARGET
    + r""")*[\\"'\]]*"""
)
_GENCODE = r"(?:-gencode|--generate-code)"
_ARCH = r"(?:--?arch|--gpu-architecture|-code|--gpu-code)"
_ARCH_FLAG = f"{_GENCODE}[= ]{_CODE}|{_ARCH}[= ]{_TARGET}(?:,{_TARGET})*"
_FINDS_THE_CARDS = r"TORCH_CUDA_ARCH_LIST|get_device_(?:capability|properties)|get_arch_list"


def _builds_with_torch(source: PythonSource) -> bool:
    return bool(source.search(r"\bcpp_extension\b"))


def _content(source: PythonSource, literal: Span) -> str:
    return source.text[literal.start + 1 : literal.end - 1]


def _with_formatting(source: PythonSource, literal: Span) -> Span:
    """The literal with the `% values` or `.format(...)` that fills it."""
    filled = source.match(r"\s*%\s*\(|\.format\(|\s*%\s*[\w.]+", literal.end)
    if not filled:
        return literal
    return Span(
        literal.start, source.closing(filled.end() - 1) + 1 if "(" in filled.group() else filled.end()
    )


def _prefixed(source: PythonSource, start: int) -> int:
    """Where a literal begins with its `f`, which `code` has blanked."""
    return start - 1 if source.text[start - 1] in "fF" else start


def _is_item(source: PythonSource, literal: Span) -> bool:
    """Whether the literal is a whole item of a list or a tuple."""
    opening = source.enclosing(literal.start)
    if opening < 0 or literal not in source.arguments(opening) or source.operand_start(opening) < opening:
        return False
    is_tuple = source.code[opening] == "(" and "," in source.code[opening : source.closing(opening)]
    return source.code[opening] == "[" or is_tuple


def _without_items(source: PythonSource, start: int, end: int) -> Replacement:
    comma = source.match(r"\s*,", end)
    return source.deletion(_prefixed(source, start), comma.end() if comma else end)


def _removal(source: PythonSource, literal: Span) -> Optional[Replacement]:
    """Take a flag out of its list, or drop the statement that appends it."""
    flag = _with_formatting(source, literal)
    if _is_item(source, flag):
        return _without_items(source, *flag)
    opening = source.enclosing(flag.start)
    if source.code[opening : flag.start].strip() == "[" and source.match(r"\s+for\b", flag.end):
        return Replacement(opening + 1, source.closing(opening), "")
    appended = source.match(r'[ \t]*([\w.\[\]" ]+\.append\(\s*)', source.line_start(flag.start))
    closed = source.match(r"(\s*\))[ \t]*$", flag.end)
    if appended and closed and appended.end() == flag.start:
        return Replacement(appended.start(1), closed.end(1), "pass")
    return None


def _cut(source: PythonSource, literal: Span, flag: str) -> List[Replacement]:
    """Take flags out of a string of several that the script goes on to split."""
    if not re.match(r"""\.split\((?:(["']) \1)?\)""", source.text[literal.end : literal.end + 11]):
        return []
    found = re.compile(r"(?:" + flag + r")(?!\w) ?").finditer(source.text, literal.start + 1, literal.end - 1)
    cuts = [Replacement(*one.span(), "") for one in found]
    separator = source.match(r'\.split\((" ")\)', literal.end)  # would leave an empty argument behind
    return [*cuts, Replacement(*separator.span(1), "")] if cuts and separator else cuts


def _flags(source: PythonSource, pattern: str) -> Iterator[List[Span]]:
    """The one or two literals of each flag."""
    literals = source.strings()
    for number, literal in enumerate(literals):
        content = _content(source, literal)
        # In `flags["nvcc"].append(...)` a key stands between the flag and its value.
        values = [one for one in literals[number + 1 : number + 3] if _content(source, one) != "nvcc"]
        if re.fullmatch(pattern, content):
            yield [literal]
        elif values and re.fullmatch(pattern, content + " " + _content(source, values[0])):
            yield [literal, values[0]]


def _flag_removal(source: PythonSource, literals: List[Span]) -> List[Replacement]:
    """All of a flag's literals, or none."""
    removals = list(filter(None, (_removal(source, literal) for literal in literals)))
    if len(removals) < len(literals):
        return []
    if source.code[literals[0].end : literals[-1].start].strip() == ",":
        return [_without_items(source, literals[0].start, _with_formatting(source, literals[-1]).end)]
    return removals


def _is_computed(source: PythonSource, literals: List[Span]) -> bool:
    return bool(re.search("[%{]", _content(source, literals[-1])))


def _architectures(source: PythonSource) -> Iterator[Change]:
    # Kernels that use one architecture's own instructions (sm_90a) build for no other.
    if re.search(r"""(?:sm|compute)_\d+[af]\b|["'][\d.]{2,4}a["']""", source.text):
        return
    if not _builds_with_torch(source):
        yield from _architectures_for_bare_nvcc(source)
        return
    for literals in _flags(source, _ARCH_FLAG):
        removals = _flag_removal(source, literals)
        adapts = _is_computed(source, literals) and re.search(_FINDS_THE_CARDS, source.text)
        if removals and not adapts:
            yield Change(literals[0].start, removals)
    for literal in source.strings():
        cuts = _cut(source, literal, _ARCH_FLAG)
        if cuts:
            yield Change(literal.start, cuts)
    for found in source.matches(r'\benviron(\[(" +")\][ \t]*=[ \t]*)(" +")[ \t]*$'):
        key, value = Span(*found.span(2)), Span(*found.span(3))
        if _content(source, key) == "TORCH_CUDA_ARCH_LIST":
            default = f".setdefault({source.text_of(key)}, {source.text_of(value)})"
            yield Change(found.start(), [Replacement(found.start(1), value.end, default)])


def _architectures_for_bare_nvcc(source: PythonSource) -> Iterator[Change]:
    """torch isn't there to add the flags, so the first of each list gives way to a helper that does."""
    if not source.search(r"\bExtension\("):
        return
    fixed = [flag for flag in _flags(source, _ARCH_FLAG) if not _is_computed(source, flag)]
    flags = [flag for flag in fixed if all(_is_item(source, one) for one in flag)]
    for opening in sorted({source.enclosing(flag[0].start) for flag in flags}):
        first, *rest = (one for flag in flags for one in flag if source.enclosing(one.start) == opening)
        edits = [
            Replacement(*first, "*_gencode_flags()"),
            source.add_definition(snippet("shims", "_gencode_flags")),
        ]
        yield Change(first.start, [*edits, *filter(None, (_removal(source, one) for one in rest))])


def _standard(name: str, standards: str) -> Rule:
    flag = r"(?:--?std[= ]|/std:)(?:c|gnu)\+\+(?:" + standards + ")"

    def changes(source: PythonSource) -> Iterator[Change]:
        if not _builds_with_torch(source):
            return
        for pair in _flags(source, flag):
            if pair[1:] and _flag_removal(source, pair):
                yield Change(pair[0].start, _flag_removal(source, pair))
        for literal in source.strings():
            if re.fullmatch(flag, _content(source, literal)):
                # Where the flag can't be taken out, one that does nothing holds its place.
                idle = Replacement(literal.start + 1, literal.end - 1, "-DSTANDARD_LEFT_TO_TORCH")
                yield Change(literal.start, [_removal(source, literal) or idle])
            elif _cut(source, literal, flag):
                yield Change(literal.start, _cut(source, literal, flag))

    return Rule(name, PythonSource, rf"std && \+\+(?:{standards})", changes)


RULES = [
    Rule("arch-flags", PythonSource, r"(?:sm|compute)_[\d%{]|TORCH_CUDA_ARCH_LIST", _architectures),
    _standard("std-cxx11", "11|0x"),
    _standard("std-cxx14", "14|1y"),
    _standard("std-cxx17", "17|1z"),
]
