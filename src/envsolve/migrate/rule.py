"""What a rule is. Its version range and its wording are data, in constraints/migrations.yaml."""

import os
import re
from typing import Any, Callable, Collection, Iterable, List, NamedTuple, Optional, Sequence, Tuple, Type

from .cpp_source import CppSource
from .python_source import PythonSource
from .source import Replacement, Source


class Change(NamedTuple):
    """One site: its replacements against the original text, or why there can be none."""

    offset: int
    replacements: Sequence[Replacement] = ()
    obstacle: str = ""
    retires: Tuple[str, ...] = ()


class Tree(NamedTuple):
    """The rest of the checkout, as the scan sees it."""

    paths: Sequence[str]
    read: Callable[[str], Optional[bytes]]
    main: Collection[str]  # the files that count: not demos, tests or tools

    def under(self, folder: str) -> List[str]:
        return [path for path in self.paths if not folder or path.startswith(folder + "/")]

    def mentioning(self, pattern: str, paths: Iterable[str]) -> Iterable[Source]:
        for path in paths:
            language = language_of(path)
            content = self.read(path) if language else None
            if language and content and re.search(pattern.encode(), content):
                yield language(path, content)


class Rule(NamedTuple):
    id: str
    language: Type[Source]
    hint: str  # cheap patterns, joined by " && ", that the raw file must hold for the rule to be tried
    # Sees one file only: it is all that the lock's hash vouches for when the edits are made.
    changes: Callable[[Any], Iterable[Change]]
    # Judges a site by the rest of the checkout, at scan time: may drop it, obstruct it or retire files.
    survey: Optional[Callable[[Any, Change, Tree], Optional[Change]]] = None


def language_of(path: str) -> Optional[Type[Source]]:
    suffix = os.path.splitext(path)[1]
    if suffix in (".py", ".pyx", ".pxd", ".pxi"):
        return PythonSource
    if suffix in (".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl"):
        return CppSource
    return None


def replace(start: int, end: int, text: str) -> Change:
    return Change(start, [Replacement(start, end, text)])


def operator_text(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "operators", name + ".py"), encoding="ascii") as file:
        return file.read()


def snippet(module: str, name: str) -> str:
    """One self-contained definition from operators/, without the annotations that need an import."""
    source = PythonSource(module, operator_text(module).encode())
    block = next(block for block in source.blocks() if block.name == name and not block.indent)
    text = re.sub(r"(?m)^( +\w+): Any = (?!.*,$)", r"\1 = ", source.text[block.start : block.body.end])
    return re.sub(r": Any\b| -> (?:Any|None)\b", "", text.replace(": Any = ", "="))
