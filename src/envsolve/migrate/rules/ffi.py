"""torch.utils.ffi operators of the Faster R-CNN ports give way to operators/detection.py."""

import posixpath
import re
from typing import Iterator, List, NamedTuple, Optional, Tuple

from ..python_source import Block, Imported, PythonSource
from ..rule import Change, Rule, Tree, snippet
from ..source import Replacement, Span


class Operator(NamedTuple):
    rule: str
    entry: str  # the C functions that the wrapper calls
    parameters: Optional[int]  # of the Function's constructor; None where the wrapper is a plain function
    stand_in: Tuple[str, ...]  # definitions of operators/detection.py; the last takes over
    # Arithmetic that the kernel must hold, spaces removed, for the stand-in to give the same numbers.
    kernel: Tuple[str, ...]


_ALIGN = r"roi_align_(?:for|back)ward\w*"
_OPERATORS = (
    Operator("ffi-nms", r"nms_cuda|[cg]pu_nms", None, ("_Nms",), (r"right-left\+1|xx2-xx1\+1",)),
    Operator(
        "ffi-roi-pool",
        r"roi_pooling_(?:for|back)ward\w*",
        3,
        ("_roi_pool",),
        (r"roi_start_w=round", r"roi_end_w-roi_start_w\+1,1\)", r"ceil\(\(float\)\(pw\+1\)\*bin_size_w"),
    ),
    Operator(
        "ffi-roi-align",
        _ALIGN,
        4,
        ("_roi_align",),
        (r"\[1\]\*spatial_scale;", r"roi_end_w-roi_start_w,(?:\(\w+\))?1\b", r"ix\+0?\.5f?\)\*bin_size_w"),
    ),
    Operator(
        "ffi-roi-align",
        _ALIGN,
        3,
        ("_sample", "_RoIAlignOnCorners"),
        (r"roi_end_w-roi_start_w\+1\.?,0", r"roi_width/\(aligned_width-1", r"floor\(w\),width-2"),
    ),
    Operator(
        "ffi-crop-and-resize",
        r"crop_and_resize_\w*(?:for|back)ward",
        3,
        ("_sample", "_CropAndResize"),
        (r"y1\*\(image_height-1\)\+y\*height_scale", r"y1=\w+\[\w+\*4\]|y1=box\[0\]"),
    ),
    Operator(
        "ffi-roi-crop",
        r"BilinearSamplerBHWD_update\w+",
        0,
        ("_RoICrop",),
        (r"\(x\+1\)\*\(width-1\)/2", r"b/roiPerImage", r"xf=grids_data\[[^\]]*\+1\]"),
    ),
)
_NMS_ARITY = {"nms_cuda": 4, "gpu_nms": 4, "cpu_nms": 6}


def _bindings(source: PythonSource) -> List[Imported]:
    return [one for one in source.imports if one.module.split(".")[-1] == "_ext"]


def _constructor_size(source: PythonSource, owner: Block) -> int:
    constructor = source.methods(owner).get("__init__")
    return len(constructor.parameters) - 1 if constructor else 0


def _recognise(source: PythonSource) -> Optional[Tuple[Operator, Imported, Optional[Block]]]:
    bindings = _bindings(source)
    if len(bindings) != 1 or not source.at_top_level(bindings[0].statement.start):
        return None
    uses = list(source.matches(r"(?<![\w.])" + re.escape(bindings[0].bound) + r"\.(\w+)"))
    owners = {getattr(source.block_at(use.start(), "class"), "start", None) for use in uses}
    for operator in _OPERATORS:
        if not uses or not all(re.fullmatch(operator.entry, use.group(1)) for use in uses):
            continue
        if operator.parameters is None:
            calls = [(use.group(1), source.call(*use.span())) for use in uses]
            if all(call and len(call.positional) == _NMS_ARITY[name] for name, call in calls):
                return operator, bindings[0], None
            continue
        owner = source.block_at(uses[0].start(), "class")
        if len(owners) == 1 and owner and not owner.indent:
            is_static = source.search("@staticmethod", owner.body)
            if not is_static and _constructor_size(source, owner) == operator.parameters:
                return operator, bindings[0], owner
    return None


def _home(source: PythonSource, tree: Tree) -> Optional[str]:
    """The nearest folder above the wrapper that has an ffi build script."""
    folder = source.path
    while folder:
        folder = posixpath.dirname(folder)
        if _build_scripts(folder, tree):
            return folder
    return None


def _build_scripts(folder: str, tree: Tree) -> List[str]:
    beside = [path for path in tree.under(folder) if posixpath.dirname(path) == folder]
    return [script.path for script in tree.mentioning(r"create_extension", beside)]


def _survey(source: PythonSource, change: Change, tree: Tree) -> Optional[Change]:
    home, recognised = _home(source, tree), _recognise(source)
    if home is None or recognised is None:
        return None
    files = tree.under(home)
    native = [path for path in files if path.endswith((".c", ".cu", ".cpp", ".h"))]
    kernels = "".join(re.sub(r"\s", "", kernel.code) for kernel in tree.mentioning("", native))
    if not all(re.search(pattern, kernels) for pattern in recognised[0].kernel):
        return change._replace(
            obstacle="its kernel is not one whose numbers envsolve's stand-in is known to match"
        )
    for other in tree.mentioning(r"_ext\s+import", files):
        stays = isinstance(other, PythonSource) and _bindings(other) and not _recognise(other)
        if stays and isinstance(other, PythonSource) and _home(other, tree) == home:
            return change._replace(obstacle=other.path + " needs the same extension, and has no stand-in")
    built = posixpath.join(home, "_ext")
    scripts = _build_scripts(home, tree)
    own = [path for path in native if not _belongs_deeper(path, home, tree)]
    return change._replace(retires=tuple(sorted([source.path, built, *scripts, *own])))


def _belongs_deeper(path: str, home: str, tree: Tree) -> bool:
    folder = posixpath.dirname(path)
    return folder != home and (bool(_build_scripts(folder, tree)) or _belongs_deeper(folder, home, tree))


def _rule(name: str) -> Rule:
    def changes(source: PythonSource) -> Iterator[Change]:
        recognised = _recognise(source)
        if recognised is None or recognised[0].rule != name:
            return
        operator, binding, owner = recognised
        text = "\n\n\n".join(snippet("detection", definition) for definition in operator.stand_in)
        text += f"\n\n\n{owner.name if owner else binding.bound} = {operator.stand_in[-1]}"
        statement = binding.statement
        if owner:
            definition = Span(owner.start, owner.body.end)
            yield Change(statement.start, [source.deletion(*statement), Replacement(*definition, text)])
        else:
            yield Change(statement.start, [Replacement(*statement, "\n\n" + text + "\n")])

    return Rule(name, PythonSource, r"_ext\s+import", changes, _survey)


RULES = [_rule(name) for name in sorted({operator.rule for operator in _OPERATORS})]
