"""Code from before torch merged Variable into Tensor."""

import re
from typing import Iterator, List, Optional

from ..python_source import Block, PythonSource
from ..rule import Change, Rule, Tree, replace, snippet
from ..source import Replacement, Span, insert

_FUNCTION = r"torch\.autograd\.(?:function\.)?(?:Inplace)?Function"
_CONTEXT = r"\.(?:save_for_backward|saved_tensors|saved_variables|needs_input_grad|mark_\w+)\b"
_SCALAR_NAME = (
    r"(?i)loss(?!es)|cost(?!s)|^err(?:or)?(?![a-z]{2})|^(?:acc|prec|kld?|nll|mse|bce)(?:_|\d|$)|penalty"
)
_REDUCTION = r"\.(?:sum|mean|norm|max|min|std|var)\(\s*\)$"
_LOSS_FUNCTION = r"(?i)(?:loss|crit|entropy)\w*$"
_FIRST_ITEM = r"\.data(?:\.(?:cpu|numpy)\(\))*\[ *0 *\]"
_PER_SAMPLE = r"reduce\s*=\s*False|reduction\s*=\s*.none"


def _function_base(source: PythonSource, owner: Block) -> Optional[Span]:
    starred = [one.module for one in source.imports if one.bound == "*"]
    for base in owner.parameters:
        name = source.code_of(base)
        meanings = (
            [source.resolve(name)]
            if source.binds(re.escape(name))
            else [source.resolve(name), *(f"{module}.{name}" for module in starred)]
        )
        if any(re.fullmatch(_FUNCTION, meaning) for meaning in meanings):
            return base
    return None


def _family(source: PythonSource, root: Block) -> List[Block]:
    """The class, and those of this file that descend from it."""
    family = [root]
    for block in source.blocks():
        parents = set(map(source.code_of, block.parameters)) if block.kind == "class" else set()
        if block.start > root.start and any(member.name in parents for member in family):
            family.append(block)
    return family


def _legacy_functions(source: PythonSource) -> Iterator[Change]:
    for owner in source.blocks():
        base = _function_base(source, owner) if owner.kind == "class" else None
        family = _family(source, owner) if base else []
        methods = [method for member in family for method in source.methods(member).values()]
        names = {method.name for method in methods}
        forwards = [method for method in methods if method.name == "forward"]
        old = [
            one for one in forwards if not source.search(r"(?:static|class)method", source.decorators(one))
        ]
        if not base or not old or "__call__" in names:
            continue
        torch, imports = source.naming("torch")
        explicit = source.search(re.escape(source.code_of(base)) + r"\.__init__", owner.body)
        internal = any(source.search(r"\.(?:_do_forward|_backend)\b", member.body) for member in family)
        if explicit or internal or source.code_of(base).endswith("InplaceFunction"):
            yield Change(base.start, obstacle="it relies on the internals of the old Function class")
        elif old != forwards:
            yield Change(base.start, obstacle="Functions of the new style share its base class")
        elif family[1:] or "backward" in names or source.search(_CONTEXT, owner.body):
            bridge = source.add_definition(snippet("legacy_function", "_LegacyFunction"))
            imports = [] if _opens_with_torch(source, bridge.start) else [source.add_import("import torch")]
            yield Change(base.start, [Replacement(*base, "_LegacyFunction"), *imports, bridge])
        else:
            indent = old[0].indent
            step = indent[len(owner.indent) :]
            call = (
                f"{indent}def __call__(self, *inputs):\n{indent}{step}with {torch}.no_grad():\n"
                f"{indent}{step * 2}return self.forward(*inputs)\n\n"
            )
            before = source.decorators(old[0]).start
            yield Change(base.start, [Replacement(*base, "object"), insert(before, call), *imports])


def _opens_with_torch(source: PythonSource, offset: int) -> bool:
    return any(one.bound == "torch" and one.statement.end <= offset for one in source.imports)


def _if_instantiated(source: PythonSource, change: Change, tree: Tree) -> Optional[Change]:
    """Without @staticmethod a Function still runs through .apply; only calling an instance fails."""
    owner = next(block for block in source.blocks() if block.start == source.line_start(change.offset))
    name = "(?:" + "|".join(member.name for member in _family(source, owner)) + ")"
    for user in tree.mentioning(name, [path for path in tree.paths if path.endswith(".py")]):
        aliases = [name] + [alias.group(1) for alias in user.matches(name + r"\s+as\s+(\w+)")]
        for call in user.matches(r"(?<!class )(?<!def )\b(?:" + "|".join(aliases) + r")\s*\("):
            if not user.match(r"\)\.apply\b", user.closing(call.end() - 1)):
                return change
    return None


def _is_scalar(source: PythonSource, operand: Span, depth: int = 2) -> bool:
    code = re.sub(r"(?:\.(?:cpu|detach|float|exp|sqrt|log|abs)\(\))+$", "", source.code_of(operand))
    if code.endswith(")"):
        opening = source.enclosing(operand.start + len(code) - 1)
        if opening == operand.start:
            return any(re.search(_SCALAR_NAME, word) for word in re.findall(r"\w+", code))
        callee = source.code[source.operand_start(opening) : opening]
        is_whole = source.operand_start(opening) == operand.start
        return is_whole and bool(re.search(_REDUCTION, code) or re.search(_LOSS_FUNCTION, callee))
    named = re.search(r"(\w+)(?:\[[^\[\]]*\])?$", code)
    value = source.last_value(code, operand.start)
    if value and re.search(_PER_SAMPLE, source.text_of(value)):
        return False
    if named and re.search(_SCALAR_NAME, named.group(1)):
        return True
    return bool(value and depth and _is_scalar(source, value, depth - 1))


def _scalar_indexing(source: PythonSource) -> Iterator[Change]:
    unknown, proven = [], False
    for found in source.matches(_FIRST_ITEM + r"(?![.\[]|[ \t]*[-+*/]?=(?!=))"):
        operand = Span(source.operand_start(found.start()), found.start())
        name = source.code_of(operand)
        if re.search(r"== \(\) else $", source.code[max(operand.start - 12, 0) : operand.start]):
            continue
        if _is_scalar(source, operand):
            proven = True
            yield replace(found.start(), found.end(), ".item()")
        elif (
            name.isidentifier() and name not in ("self", "cls") and not source.in_format_string(found.start())
        ):
            unknown.append((operand, name, found.end()))
    # A file that reads one loss this way reads other scalars so too; which ones, only the run can tell.
    for operand, name, end in unknown if proven else ():
        test = f"({name}.item() if getattr({name}, 'shape', None) == () else "
        yield Change(operand.end, [insert(operand.start, test), insert(end, ")")])


RULES = [
    Rule("legacy-function", PythonSource, r"Function\s*[,)]", _legacy_functions, _if_instantiated),
    Rule("data-0", PythonSource, _FIRST_ITEM, _scalar_indexing),
]
