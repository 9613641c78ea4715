"""Calls into torch whose meaning changed."""

import posixpath
import re
from typing import Iterator, List, Optional

from ..python_source import Call, PythonSource
from ..rule import Change, Rule, Tree, replace, snippet
from ..source import Replacement, Span, insert

_LOADER = r"torch\.utils\.data\.(?:dataloader\.)?DataLoader"
_SPLIT = r"torch\.utils\.data\.(?:dataset\.)?random_split"
_SAMPLER = r"torch\.utils\.data\.(?:sampler\.)?RandomSampler"
_SHUFFLES = r"DataLoader|random_split|RandomSampler"
_SETS_DEFAULT = r"set_default_(?:tensor_type|device)"


def _async_keyword(source: PythonSource) -> Iterator[Change]:
    own = {block.name for block in source.blocks() if "async" in source.parameter_names(block)}
    for word in source.matches(r"\basync\b(?![ \t]+(?:def|for|with)\b)"):
        opening = source.enclosing(word.start(), "(")
        callee = source.code[source.operand_start(opening) : opening].split(".")[-1] if opening > 0 else ""
        if source.match(r"\s*=(?!=)", word.end()) and callee:
            is_ours = callee in {"cuda", "to", "copy_", "type"} | own
        else:
            is_ours = bool(own) and source.code[word.start() - 1] != "."
        if is_ours:
            yield replace(word.start(), word.end(), "non_blocking")
        else:
            yield Change(
                word.start(), obstacle="this `async` is not torch's argument, so its new name is unknown"
            )


def _mask_before_reshape(source: PythonSource) -> Iterator[Change]:
    """`x[mask] = c` then `x = x.view(...)`, where x is a column made of the tensor that gave the mask."""
    for found in source.matches(
        r"^[ \t]*(\w+)\[(\w+)\][ \t]*=[ \t]*-?[\d.]+"
        r"(?=(?:\s*^[ \t]*\1\[.*)*\s*^[ \t]*\1[ \t]*=[ \t]*\1\.(?:view|reshape)\()"
    ):
        column, mask = (source.last_value(name, found.start(1)) for name in found.groups())
        compared = (
            source.match(r"\(?(\w+)(?:\s*[<>=!]|\.(?:gt|ge|lt|le|eq|ne)\()", mask.start) if mask else None
        )
        if column and compared and source.search(r"\b" + compared.group(1) + r"\.view\(-1,\s*1\)", column):
            yield Change(found.start(1), [insert(found.end(2), f".view_as({found.group(1)})")])


def _cuda_default(source: PythonSource) -> Optional[int]:
    for call in source.calls(r"torch\." + _SETS_DEFAULT):
        value = source.text[call.opening : call.end]
        named = source.values(value.strip("() "))
        if "cuda" in value + "".join(map(source.text_of, named)):
            return call.start
    return None


def _shuffles(source: PythonSource) -> List[Call]:
    calls = [*source.calls(_SPLIT), *source.calls(_SAMPLER)]
    for call in source.calls(_LOADER):
        shuffle = call.argument(2, "shuffle")
        if shuffle and source.code_of(shuffle) not in ("False", "None", "0"):
            calls.append(call)
    return [call for call in calls if "generator" not in call.keywords and not call.unpacks]


def _sampler_generator(source: PythonSource) -> Iterator[Change]:
    default = _cuda_default(source)
    for call in _shuffles(source):
        if default is not None and call.start < default and source.scope(call.start) == source.scope(default):
            if source.code[call.start : call.opening].endswith(("Loader", "Sampler")):
                yield Change(call.start, obstacle="the loader is made before the default tensor type is set")
            continue
        torch, imports = source.naming("torch")
        # Seeded from torch's own stream, as the sampler would seed itself.
        generator = f"{torch}.Generator({torch}.empty(0).device).manual_seed(int({torch}.randint(2**62, ())))"
        yield Change(call.start, [source.add_argument(call, "generator=" + generator), *imports])


def _randperm_on_cuda(source: PythonSource) -> Iterator[Change]:
    for call in _shuffles(source):
        yield Change(call.start, obstacle="the call to randperm is in torch's own sampler")


def _if_cuda_is_default(source: PythonSource, change: Change, tree: Tree) -> Optional[Change]:
    """The default is set in this file, or in one that imports it."""
    if _cuda_default(source) is not None:
        return change
    module = posixpath.basename(re.sub(r"(?:/__init__)?\.py$", "", source.path))
    for setter in tree.mentioning(_SETS_DEFAULT, [path for path in tree.paths if path.endswith(".py")]):
        imports = (
            setter.imports if isinstance(setter, PythonSource) and _cuda_default(setter) is not None else []
        )
        if any(module in one.path.split(".") and not one.path.startswith("torch.") for one in imports):
            return change
    return None


def _weights_only(source: PythonSource) -> Iterator[Change]:
    for call in source.calls(r"torch\.(?:serialization\.)?load"):
        if call.argument(2, "pickle_module") or "weights_only" in call.keywords:
            continue
        options = [one for one in source.arguments(call.opening) if source.code.startswith("**", one.start)]
        if not call.unpacks:
            yield Change(call.start, [source.add_argument(call, "weights_only=False")])
        elif len(options) == 1 and "weights_only" not in source.text_of(options[0]):
            # A default, which the caller's own choice overrides.
            default = insert(options[0].start, "**dict(dict(weights_only=False), ")
            yield Change(call.start, [default, insert(options[0].end, ")")])


def _real_spectra(source: PythonSource) -> Iterator[Change]:
    calls = [call for call in source.calls(r"torch\.stft") if not call.unpacks]
    old = [call for call in calls if not call.argument(9, "return_complex")]
    # Code that knows of complex tensors may be passing them, and then needs no edit.
    knows_complex = source.search(r"\bcomplex|_complex\(|\.polar\(|\dj\b|\.c(?:float|double)\b")
    if not old or (knows_complex and len(old) < len(calls)):
        return
    torch, imports = source.naming("torch")
    # First, so that in istft(stft(x)) its wrapper is the outer one.
    for call in () if knows_complex else source.calls(r"torch\.istft"):
        pairs = call.argument(0, "input")
        if pairs:
            wrap = [insert(pairs.start, torch + ".view_as_complex(("), insert(pairs.end, ").contiguous())")]
            yield Change(call.start, [*wrap, *imports])
    for call in old:
        wrap = [
            insert(call.start, torch + ".view_as_real("),
            source.add_argument(call, "return_complex=True"),
        ]
        yield Change(call.start, [*wrap, insert(call.end, ")"), *imports])


def _fft_calls(source: PythonSource) -> Iterator[Change]:
    """torch.fft is now a module, so only a call shows that the old function is meant."""
    for name in ("fft", "ifft"):
        for call in source.calls(r"torch\." + name):
            if source.code[call.start : call.opening].count(".") == 1:
                shim = source.add_definition(snippet("shims", "_" + name))
                yield Change(call.start, [Replacement(call.start, call.opening, "_" + name), shim])
            else:
                yield Change(call.start, obstacle="the function is imported by its name")


def _topk_view(source: PythonSource) -> Iterator[Change]:
    for found in source.matches(r"\b(\w+)\[:\s*\w+\]\.(view)\(-1\)"):
        value = source.last_value(found.group(1), found.start())
        before = Span(source.scope(found.start()).start, found.start())
        if value and source.search(r"\.eq\(|==", value) and source.search(r"\.topk\([\s\S]*\.t\(\)", before):
            yield replace(found.start(2), found.end(2), "reshape")


def _iterator_next(source: PythonSource) -> Iterator[Change]:
    for found in source.matches(r"(?<![\w.])([\w.]+)\.next\(\s*\)"):
        values = [source.code_of(value) for value in source.values(found.group(1))]
        if any(re.match(r"(?i)iter\(.*(?:load|data)", value) for value in values):
            yield replace(found.start(), found.end(), found.group(1) + ".__next__()")


def _weight_drop(source: PythonSource) -> Iterator[Change]:
    """Out of training, dropout returns the Parameter itself, and setattr then registers it for good."""
    for call in source.calls(r"torch\.nn\.functional\.dropout"):
        line = source.line_start(call.start)
        target = source.match(r"[ \t]*(\w+)[ \t]*=[ \t]*", line)
        weight, training = call.argument(0, "input"), call.argument(2, "training")
        if not (target and weight and training and target.end() == call.start):
            continue
        origin = source.last_value(source.code_of(weight), call.start)
        after = Span(call.end, source.scope(call.start).end)
        if (
            origin
            and source.code_of(origin).startswith("getattr(")
            and source.code_of(training) != "True"
            and source.match(r"[ \t]*$", call.end)
            and source.search(r"\bsetattr\(.*,\s*" + target.group(1) + r"\s*\)", after)
        ):
            yield Change(call.start, [insert(call.end, ".clone()")])


def _scheduler_verbose(source: PythonSource) -> Iterator[Change]:
    for call in source.calls(r"torch\.optim\.lr_scheduler\.\w+"):
        arguments = source.arguments(call.opening)
        for previous, argument in zip(arguments, arguments[1:]):
            if source.match(r"verbose\s*=(?!=)", argument.start):
                yield Change(call.start, [Replacement(previous.end, argument.end, "")])


def _local_rank(source: PythonSource) -> Iterator[Change]:
    if re.search("--local-rank|LOCAL_RANK", source.text):
        return
    for call in source.method_calls("add_argument"):
        if call.positional and source.text_of(call.positional[0])[1:-1] == "--local_rank":
            flag = call.positional[0]
            yield Change(call.start, [insert(flag.end, ", " + source.text_of(flag).replace("_", "-"))])


def _if_launched(source: PythonSource, change: Change, tree: Tree) -> Optional[Change]:
    """Only torch.distributed.launch passes the flag, and not with --use_env."""
    instructions = (tree.read(path) or b"" for path in tree.paths if path.endswith((".sh", ".md")))
    passes = (b"torch.distributed.launch" in text and b"--use_env" not in text for text in instructions)
    return change if any(passes) else None


def _non_blocking(source: PythonSource) -> Iterator[Change]:
    for call in source.method_calls("to"):
        if "non_blocking" in call.keywords:
            yield Change(call.start, obstacle="Tensor.to had no such argument")


RULES = [
    Rule("async-keyword", PythonSource, r"async\b(?! +(?:def|for|with)\b)", _async_keyword),
    Rule("mask-before-reshape", PythonSource, r"\.view\(-1,\s*1\)", _mask_before_reshape),
    Rule("shuffle-generator", PythonSource, _SHUFFLES, _sampler_generator, _if_cuda_is_default),
    Rule("shuffle-randperm", PythonSource, _SHUFFLES, _randperm_on_cuda, _if_cuda_is_default),
    Rule(
        "torch-load",
        PythonSource,
        r"torch(?:\.serialization)?(?:\.load| as | import(?:[^\n]*load| *\())",
        _weights_only,
    ),
    Rule("stft-complex", PythonSource, r"stft", _real_spectra),
    Rule("torch-fft", PythonSource, r"torch && \bi?fft\(", _fft_calls),
    Rule("topk-view", PythonSource, r"\]\.view\(-1\)", _topk_view),
    Rule("loader-next", PythonSource, r"\.next\(", _iterator_next),
    Rule("weight-drop", PythonSource, r"setattr\( && dropout\(", _weight_drop),
    Rule("scheduler-verbose", PythonSource, r"lr_scheduler && verbose", _scheduler_verbose),
    Rule("local-rank", PythonSource, r"--local_rank", _local_rank, _if_launched),
    Rule("to-non-blocking", PythonSource, r"non_blocking", _non_blocking),
]
