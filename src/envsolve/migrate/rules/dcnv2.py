"""A vendored DCNv2 gives way to operators/dcn_v2.py."""

import posixpath
import re
from typing import Iterator, List, Optional, Set

from ..python_source import Block, Imported, PythonSource
from ..rule import Change, Rule, Tree, operator_text
from ..source import Replacement, Span
from .vendored import first_outside_use, is_under, retired_with

_BACKEND = r"(?:^|\.)(?:_ext|_C|dcn_v2_func|dcn_v2_(?:cuda|cpu|ext)|_?dcn_?v2_ext|DCN)(?:\.|$)"
_CONVOLUTIONS = ("DCNv2", "DCN")
_POOLING = r"DCNv2Pooling|DCNPooling|DCNv2PoolingFunction|dcn_v2_pooling"
_REPLACED = r"_DCNv2|_DCNv2Pooling|DCNv2Function|dcn_v2_conv|" + _POOLING
_PARAMETERS = "self in_channels out_channels kernel_size stride padding dilation deformable_groups"
# A class with any other word in it is a fork's own, and is kept.
_STOCK_WORDS = _PARAMETERS + (
    " DCN DCNv2 DCNv2Function dcn_v2_conv nn Module Parameter Conv2d torch Tensor math sqrt _pair def"
    " __init__ super for in return assert True weight bias data uniform_ zero_ reset_parameters n k stdv"
    " forward input offset mask func shape conv_offset_mask init_offset channels_ out o1 o2 chunk cat dim"
    " sigmoid"
)


def _backends(source: PythonSource) -> List[Imported]:
    return [imported for imported in source.imports if re.search(_BACKEND, imported.path)]


def _words(source: PythonSource, span: Span) -> Set[str]:
    return {word.group() for word in source.matches(r"\b[A-Za-z_]\w*", span)}


def _own_statements(source: PythonSource, native: Set[str], forked: bool) -> Iterator[Span]:
    """The top-level statements that our module doesn't stand in for."""
    replaced = _REPLACED if forked else "|".join([_REPLACED, *_CONVOLUTIONS])
    start = None
    for line in source.matches(r"^(?!(?:else|elif|except|finally)\b)\S"):
        start = line.start() if start is None else start
        if line.group() == "@":
            continue
        end = source.suite(line.start()).end
        clause = source.match(r"\s*^(?=(?:else|elif|except|finally)\b)", end)
        while clause:
            end = source.suite(clause.end()).end
            clause = source.match(r"\s*^(?=(?:else|elif|except|finally)\b)", end)
        statement, start = Span(start, end), None
        imports = [one for one in source.imports if statement.start <= one.statement.start < end]
        defines = source.match(r"(?:class|def)\b", line.start())
        if not defines and any(one.bound in native or one.module == "__future__" for one in imports):
            continue
        if not source.match(r'"|(?:(?:class|def)[ \t]+)?(?:' + replaced + r")\b", line.start()):
            yield statement


def _replace_module(source: PythonSource) -> Iterator[Change]:
    classes = [b for b in source.blocks() if b.kind == "class" and not b.indent and b.name in _CONVOLUTIONS]
    backends = _backends(source)
    if not classes or not backends or not source.search(r"dcn_v2|DCNv2"):
        return
    offset = backends[0].statement.start
    native = {one.bound for one in backends if not re.fullmatch(_REPLACED, one.bound)}
    changed = [block for block in classes if _words(source, block.body) - set(_STOCK_WORDS.split())]
    calls_native = any(_words(source, block.body) & native for block in classes)
    if calls_native and not all(_takes_stock_arguments(source, block) for block in classes):
        yield Change(offset, obstacle="its DCN takes other arguments, and calls the compiled code directly")
        return
    own = list(_own_statements(source, {one.bound for one in backends}, bool(changed) and not calls_native))
    text = operator_text("dcn_v2")
    if any(not source.match(r"import\b|from\b", span.start) for span in own):
        for span in own:
            if _words(source, span) & native:
                line = source.line_of(span.start)
                yield Change(
                    offset, obstacle=f"line {line} calls compiled code that torchvision doesn't have"
                )
                return
        kept = (
            ("" if source.match(r"import\b|from\b", span.start) else "\n\n") + source.text_of(span)
            for span in own
        )
        text += "\n\n# The rest is this repo's own.\n" + "\n".join(kept) + "\n"
    yield Change(offset, [Replacement(0, len(source.text), text)])


def _takes_stock_arguments(source: PythonSource, owner: Block) -> bool:
    constructor = source.methods(owner).get("__init__")
    names = source.parameter_names(constructor) if constructor else []
    return names == _PARAMETERS.split()[: len(names)]


def _generation(source: PythonSource, tree: Tree, retired: List[str]) -> str:
    """Which torch API the extension is written against, and so where it stops building."""
    files = [path for path in tree.paths if is_under(path, retired)]
    if any(re.search(r"dcn_v2_func|_ext\.dcn_v2$", one.path) for one in _backends(source)):
        return "dcnv2-ffi"
    for pattern, rule in (
        (r"THCState_getCurrentStream", "dcnv2-thc-stream"),
        (r"THCudaBlas_", "dcnv2-thc-blas"),
        (r"THC/THC\.h", "dcnv2-thc"),
    ):
        if any(native.search(pattern) for native in tree.mentioning(pattern, files)):
            return rule
    return "dcnv2-aten"


def _rule(name: str) -> Rule:
    def survey(source: PythonSource, change: Change, tree: Tree) -> Optional[Change]:
        retired = retired_with(source.path, r"dcn_?v2|^dcn$", tree)
        if _generation(source, tree, retired) != name:
            return None
        place = first_outside_use(_POOLING, retired, tree)
        if place:
            return change._replace(obstacle=place + " uses deformable RoI pooling, which torchvision lacks")
        stem = posixpath.splitext(posixpath.basename(source.path))[0]
        place = first_outside_use("DCNv2Function", retired, tree, unless_from=stem)
        if place:
            return change._replace(obstacle=place + " uses the compiled function directly")
        return change if change.obstacle else change._replace(retires=tuple(retired))

    return Rule(name, PythonSource, r"class\s+DCN", _replace_module, survey)


RULES = [_rule("dcnv2-" + generation) for generation in ("ffi", "thc-stream", "thc-blas", "thc", "aten")]
