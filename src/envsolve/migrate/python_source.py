"""Python and Cython text, read without a parser: it may be too old or too new for the running Python."""

import bisect
import re
from typing import Dict, Iterator, List, Match, NamedTuple, Optional, Set, Tuple

from .source import Replacement, Source, Span, insert

_SKIPPED = re.compile(
    r"""(?P<comment>\#[^\n]*|\\\n)
    | (?P<prefix>\b(?:[fF][rR]?|[rR][fF]))?
      (?P<string>'''(?:\\.|[^\\])*?''' | \"\"\"(?:\\.|[^\\])*?\"\"\"
        | '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*")""",
    re.VERBOSE | re.DOTALL,
)
_FIELD = re.compile(r"\{\{|\{([^{}#\\\n]*)\}")
_IMPORT = (
    r"(?:^|[;:])[ \t]*(?P<statement>"
    r"(?:from[ \t]+(?P<module>[\w.]+)[ \t]+)?c?import\b[ \t]*\(?(?P<names>[^;\n()]*)\)?)"
)
_IMPORTED = r"([\w.]+|\*)(?:\s+as\s+(\w+))?"
_DOTTED = r"(?<![\w.])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
# What these names mean in a file that gets them from `from utils import *`.
_CUSTOMARY = {"np": "numpy", "numpy": "numpy", "torch": "torch", "yaml": "yaml", "collections": "collections"}


class Imported(NamedTuple):
    """One name of an import statement."""

    path: str  # "torch._six.inf"
    bound: str  # the name that the code goes on to use
    module: str  # what follows `from`; empty in a plain import
    item: Span
    statement: Span

    @property
    def is_plain(self) -> bool:
        """`import a.b`, with no `from` and no `as`."""
        return not self.module and self.item.end - self.item.start == len(self.path)


class Block(NamedTuple):
    """A def or a class."""

    kind: str
    name: str
    start: int  # of its line
    indent: str
    parameters: List[Span]  # of a class: its bases
    body: Span


class Call(NamedTuple):
    start: int
    opening: int
    end: int  # just past the closing bracket
    positional: List[Span]
    keywords: Dict[str, Span]  # the values
    unpacks: bool  # *args or **kwargs

    def argument(self, position: int, keyword: str) -> Optional[Span]:
        return self.positional[position] if position < len(self.positional) else self.keywords.get(keyword)


def _blank(found: Match[str]) -> str:
    if found.group("comment"):
        return " " * len(found.group())
    inside = found.group("string")[1:-1]
    blanked = " " * len(inside)
    if found.group("prefix"):
        for field in _FIELD.finditer(inside):
            if field.group(1):
                expression = "(" + _SKIPPED.sub(_blank, field.group(1)) + ")"
                blanked = blanked[: field.start()] + expression + blanked[field.end() :]
    return " " * len(found.group("prefix") or "") + '"' + blanked + '"'


class PythonSource(Source):
    """In `code`, each logical line is one line: newlines inside strings and brackets are blanked too."""

    def __init__(self, path: str, content: bytes) -> None:
        super().__init__(path, content)
        self.imports = list(self._read_imports())
        self._blocks: Optional[List[Block]] = None
        self._block_starts: List[int] = []
        self._binds: Dict[str, bool] = {}
        self._aliases: Dict[str, Set[str]] = {}
        for imported in self.imports:
            meaning = imported.bound if imported.is_plain else imported.path
            self._aliases.setdefault(imported.bound, set()).add(meaning)
        if "*" in self._aliases:
            for name, module in _CUSTOMARY.items():
                if not self.binds(name):
                    self._aliases[name] = {module}

    def _mask(self, text: str) -> str:
        lines, depth = [], 0
        for line in _SKIPPED.sub(_blank, text).split("\n"):
            depth = max(0, depth + sum(map(line.count, "([{")) - sum(map(line.count, ")]}")))
            lines.append(line + (" " if depth else "\n"))
        return "".join(lines)[:-1]

    def _read_imports(self) -> Iterator[Imported]:
        for statement in self.matches(_IMPORT):
            module = statement.group("module") or ""
            whole = self.trimmed(*statement.span("statement"))
            for item in self.matches(_IMPORTED, Span(*statement.span("names"))):
                name = item.group(1)
                path = module + name if module.endswith(".") or not module else module + "." + name
                yield Imported(path, item.group(2) or name.split(".")[0], module, Span(*item.span()), whole)

    def resolve(self, dotted: str) -> str:
        """A dotted name with its import alias spelled out; empty unless exactly one import binds it."""
        head, dot, rest = dotted.partition(".")
        paths = self._aliases.get(head, set())
        return min(paths) + dot + rest if len(paths) == 1 else ""

    def spelling(self, module: str) -> str:
        """How the whole file can name this module; empty if it isn't imported at the top level."""
        for imported in self.imports:
            if module in (self.resolve(imported.bound), imported.path) and self.at_top_level(
                imported.statement.start
            ):
                return imported.bound if self.resolve(imported.bound) == module else module
        return ""

    def at_top_level(self, offset: int) -> bool:
        return self.line_start(offset) == offset

    def begins_line(self, offset: int) -> bool:
        return not self.code[self.line_start(offset) : offset].strip()

    def uses(self, path: str) -> Iterator[Match[str]]:
        """Each use outside import statements of an imported name whose full path fits the pattern."""
        wanted = re.compile("(?:" + path + r")(?![\w])")
        package = re.match(r"(\w+)\\\.", path)  # where the pattern opens with one, other imports are skipped
        for head, paths in sorted(self._aliases.items()):
            if len(paths) != 1 or head == "*" or (package and min(paths).split(".")[0] != package.group(1)):
                continue
            for use in self.matches(r"(?<![\w.])" + head + r"\b(?:\.\w+)*"):
                full = self.resolve(use.group())
                fit = wanted.match(full)
                if not fit or self._in_import(use.start()) or self._shadowed(head, use.start()):
                    continue
                length = len(use.group()) - (len(full) - fit.end())
                found = re.compile(_DOTTED).match(self.code, use.start(), use.start() + length)
                if found and length >= len(head):
                    yield found

    def _in_import(self, offset: int) -> bool:
        return any(one.statement.start <= offset < one.statement.end for one in self.imports)

    def _shadowed(self, name: str, offset: int) -> bool:
        function = self.block_at(offset, "def")
        if function is None:
            return False
        assigned = self.search(r"^[ \t]*(?:" + name + r"[ \t]*=(?!=)|for " + name + " in )", function.body)
        return bool(assigned) or name in self.parameter_names(function)

    def binds(self, name: str) -> bool:
        """Whether the file gives this name a meaning of its own, anywhere."""
        if name not in self._binds:
            self._binds[name] = self._is_defined(name)
        return name in self._aliases or self._binds[name]

    def _is_defined(self, name: str) -> bool:
        assigned = r"^[ \t]*(?:(?:def|class|for)[ \t]+{0}\b|{0}[ \t]*=(?!=))".format(name)
        functions = (block for block in self.blocks() if block.kind == "def")
        return bool(self.search(assigned)) or any(
            name in self.parameter_names(function) for function in functions
        )

    def call(self, start: int, end: int) -> Optional[Call]:
        """The call whose function is named between these offsets."""
        bracket = self.match(r"[ \t]*\(", end)
        if not bracket:
            return None
        opening = bracket.end() - 1
        positional, keywords, unpacks = [], {}, False
        for argument in self.arguments(opening):
            keyword = self.match(r"(\w+)\s*=(?!=)\s*", argument.start)
            if keyword:
                keywords[keyword.group(1)] = Span(keyword.end(), argument.end)
            elif self.code[argument.start] == "*":
                unpacks = True
            else:
                positional.append(argument)
        return Call(start, opening, self.closing(opening) + 1, positional, keywords, unpacks)

    def calls(self, path: str) -> Iterator[Call]:
        """Each call of an imported name whose full path fits the pattern."""
        return filter(None, (self.call(*use.span()) for use in self.uses(path)))

    def method_calls(self, name: str) -> Iterator[Call]:
        """Each call of a method of this name; `start` is at the dot."""
        return filter(None, (self.call(*use.span()) for use in self.matches(r"\.(?:" + name + r")\b")))

    def add_argument(self, call: Call, text: str) -> Replacement:
        arguments = self.arguments(call.opening)
        return insert(arguments[-1].end, ", " + text) if arguments else insert(call.opening + 1, text)

    def indent_at(self, offset: int) -> str:
        line = self.code[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def suite(self, offset: int) -> Span:
        """The lines indented under the logical line at this offset."""
        start = end = self.line_end(offset)
        depth = len(self.indent_at(offset).expandtabs())
        for line in self.matches(r"^([ \t]*)\S.*", Span(start, len(self.code))):
            if len(line.group(1).expandtabs()) <= depth:
                break
            end = line.end()
        return Span(start, end)

    def blocks(self) -> List[Block]:
        if self._blocks is None:
            self._blocks = []
            for header in self.matches(r"^([ \t]*)(?:async[ \t]+)?(def|class)[ \t]+(\w+)[ \t]*(\()?"):
                indent, kind, name, bracket = header.groups()
                parameters = self.arguments(header.end() - 1) if bracket else []
                colon = self.code.find(":", self.closing(header.end() - 1) if bracket else header.end())
                body = Span(colon + 1, self.suite(header.start()).end)
                self._blocks.append(Block(kind, name, header.start(), indent, parameters, body))
                self._block_starts.append(header.start())
        return self._blocks

    def block_at(self, offset: int, kind: str = "") -> Optional[Block]:
        """The innermost def or class whose body holds this offset."""
        blocks = self.blocks()
        for number in reversed(range(bisect.bisect_right(self._block_starts, offset))):
            block = blocks[number]
            if block.body.start <= offset < block.body.end and kind in ("", block.kind):
                return block
            if not block.indent:
                break
        return None

    def methods(self, owner: Block) -> Dict[str, Block]:
        inside = (b for b in self.blocks() if b.kind == "def" and owner.start < b.start < owner.body.end)
        return {block.name: block for block in inside if self.block_at(block.start) == owner}

    def parameter_names(self, function: Block) -> List[str]:
        # In Cython a type may come first: `np.ndarray[int, ndim=2] boxes`.
        plain = (re.sub(r"\[.*\]", " ", self.code_of(parameter)) for parameter in function.parameters)
        names = (re.search(r"(\w+)\s*(?:[:=]|$)", parameter) for parameter in plain)
        return [name.group(1) for name in names if name]

    def decorators(self, block: Block) -> Span:
        start = block.start
        for line in reversed(self.code[: block.start].split("\n")[:-1]):
            if line.strip() and not line.lstrip().startswith("@"):
                break
            start -= len(line) + 1
        first = self.search(r"^[ \t]*@", Span(start, block.start))
        return Span(first.start() if first else block.start, block.start)

    def add_import(self, statement: str) -> Replacement:
        """A line before the file's first statement, after its docstring and __future__ imports."""
        first = self.search(r'^(?![rRuU]?"[ ]*"[ \t]*$|from[ \t]+__future__\b)\S')
        return insert(first.start() if first else len(self.code), statement + "\n")

    def naming(self, module: str) -> Tuple[str, List[Replacement]]:
        """A name for this module, and the import to add if the file has none."""
        name = self.spelling(module)
        return (name, []) if name else (module, [self.add_import("import " + module)])

    def add_definition(self, text: str) -> Replacement:
        """A def or class after the imports that open the file."""
        first = self.search(r'^(?![rRuU]?"[ ]*"[ \t]*$|(?:from|c?import)\b[^;\n]*$)\S')
        leading = [
            one.statement.end for one in self.imports if not first or one.statement.end < first.start()
        ]
        if not leading:
            return self.add_import(text + "\n\n")
        return insert(self.line_end(leading[-1]), "\n\n\n" + text + "\n")

    def scope(self, offset: int) -> Span:
        function = self.block_at(offset, "def")
        return function.body if function else Span(0, len(self.code))

    def values(self, name: str, within: Optional[Span] = None) -> List[Span]:
        """What plain assignments give to this name or attribute."""
        assignments = self.matches(r"^[ \t]*" + re.escape(name) + r"[ \t]*=(?!=)([^;\n]*)", within)
        return [self.trimmed(*assignment.span(1)) for assignment in assignments]

    def last_value(self, name: str, offset: int) -> Optional[Span]:
        values = self.values(name, Span(self.scope(offset).start, self.line_start(offset)))
        return values[-1] if values else None

    def strings(self) -> List[Span]:
        """Each string literal, with its quotes."""
        return [Span(*found.span()) for found in self.matches(r'"[^"\n]*"')]

    def in_format_string(self, offset: int) -> bool:
        return self.code.count('"', self.line_start(offset), offset) % 2 == 1
