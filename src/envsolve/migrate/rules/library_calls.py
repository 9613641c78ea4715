"""Calls into other libraries, and Python itself, whose rules changed."""

import re
from typing import Iterator, List, Optional, Tuple

from ..python_source import PythonSource
from ..rule import Change, Rule, replace
from ..source import Replacement, Span, insert

_RENAMED_KEYWORDS = {
    r"torchvision\.utils\.(?:make_grid|save_image)": {"range": "value_range"},
    r"torchvision\.transforms\.(?:transforms\.|functional\.)?(?:RandomAffine|RandomRotation|affine|rotate)": {
        "fillcolor": "fill",
        "resample": "interpolation",
    },
}
# The parameters that came by position before librosa 0.10; "_" still may.
_LIBROSA = {
    r"filters\.mel": "sr n_fft n_mels fmin fmax htk norm",
    r"util\.(?:utils\.)?(?:pad_center|fix_length)": "_ size axis",
    r"(?:core\.)?resample": "_ orig_sr target_sr res_type",
    r"(?:core\.)?load": "_ sr mono offset duration",
    r"(?:core\.)?stft": "_ n_fft hop_length win_length window center",
    r"(?:core\.)?istft": "_ hop_length win_length",
    r"feature\.(?:melspectrogram|mfcc)": "y sr S",
    r"effects\.(?:trim|split)": "_ top_db ref frame_length hop_length",
}


def _yaml_loader(source: PythonSource) -> Iterator[Change]:
    for call in source.calls(r"yaml\.load(?:_all)?"):
        if not call.unpacks and not call.argument(1, "Loader"):
            prefix = source.code[call.start : call.opening].rpartition(".")[0]
            yaml, imports = (prefix, []) if prefix else source.naming("yaml")
            yield Change(call.start, [source.add_argument(call, f"Loader={yaml}.FullLoader"), *imports])


def _literal_items(source: PythonSource, span: Span) -> Optional[List[Span]]:
    if (
        source.code[span.start : span.start + 1] not in ("(", "[")
        or source.closing(span.start) != span.end - 1
    ):
        return None
    items = source.arguments(span.start)
    grouping = (
        source.code[span.start] == "(" and len(items) == 1 and "," not in source.code[items[0].end : span.end]
    )
    return None if grouping or source.search(r"\bfor\b|[\[(,]\s*\*", span) else items


def _lengths(source: PythonSource, span: Span) -> Optional[int]:
    """A literal's length, -1 for a constant, None if it can't be told."""
    items = _literal_items(source, span)
    if items is not None:
        return len(items)
    return -1 if re.fullmatch(r'None|True|False|-?[\d.]+|" *"', source.code_of(span)) else None


def _is_ragged(source: PythonSource, span: Span) -> bool:
    if re.fullmatch(r"[\w.]+", source.code_of(span)):
        name = source.code_of(span)
        values = source.values(name) or source.values(re.sub(r"^(?:self|cls)\.", "", name))
        if len(values) != 1 or source.search(re.escape(source.code_of(span)) + r"\[[^\n]*\]\s*=(?!=)"):
            return False
        span = values[0]
    level = _literal_items(source, span) or []
    while level:
        if len({_lengths(source, item) for item in level} - {None}) > 1:
            return True
        level = [inner for item in level for inner in _literal_items(source, item) or []]
    return False


def _ragged_arrays(source: PythonSource) -> Iterator[Change]:
    for call in source.calls(r"numpy\.(?:as(?:any)?)?array"):
        if (
            len(call.positional) == 1
            and "dtype" not in call.keywords
            and _is_ragged(source, call.positional[0])
        ):
            yield Change(call.start, [source.add_argument(call, "dtype=object")])
    for call in source.calls(r"numpy\.random\.(?:choice|permutation)"):
        options = call.argument(0, "a")
        if not options or not _is_ragged(source, options):
            continue
        name = source.code_of(options)
        picks_one = source.code[: call.opening].endswith("choice") and not call.argument(1, "size")
        if picks_one and re.fullmatch(r"[\w.]+", name):
            # Drawing the index takes the same numbers from the generator.
            index = [
                insert(call.start, name + "["),
                Replacement(*options, f"len({name})"),
                insert(call.end, "]"),
            ]
            yield Change(call.start, index)
        else:
            numpy, imports = source.naming("numpy")
            wrap = [insert(options.start, numpy + ".array("), insert(options.end, ", dtype=object)")]
            yield Change(call.start, [*wrap, *imports])


def _cython_integers(source: PythonSource) -> Iterator[Change]:
    for use in source.uses(r"numpy\.u?int_t"):
        yield replace(use.end() - len("_t"), use.end(), "p_t")


def _text_size(source: PythonSource) -> Iterator[Change]:
    if not any(one.path.startswith("PIL") for one in source.imports):
        return
    for call in source.method_calls("textsize|getsize"):
        receiver = source.code[source.operand_start(call.start) : call.start]
        if len(call.positional) > 2 or set(call.keywords) - {"font", "text"}:
            continue
        if source.code.startswith(".textsize", call.start):
            opening = Replacement(call.start, call.opening + 1, ".textbbox((0, 0), ")
        elif re.search(r"(?i)font\w*$", receiver):
            opening = Replacement(call.start, call.opening + 1, ".getbbox(")
        else:
            continue
        yield Change(call.start, [opening, insert(call.end, "[2:]")])


def _renamed_keywords(source: PythonSource) -> Iterator[Change]:
    for path, renames in _RENAMED_KEYWORDS.items():
        for call in source.calls(path):
            for argument in source.arguments(call.opening):
                keyword = source.match(r"(\w+)\s*=(?!=)", argument.start)
                if keyword and keyword.group(1) in renames and renames[keyword.group(1)] not in call.keywords:
                    yield Change(call.start, [Replacement(*keyword.span(1), renames[keyword.group(1)])])


def _version_as_float(source: PythonSource) -> Iterator[Change]:
    for found in source.matches(r"\bfloat\((\w+)\.__version__\[:3\]\)\s*([<>]=?)\s*(\d)\.(\d)\b"):
        module, comparison, major, minor = found.groups()
        if source.resolve(module) == "torchvision":
            parts = f"tuple(map(int, {module}.__version__.split('.')[:2]))"
            yield replace(found.start(), found.end(), f"{parts} {comparison} ({major}, {minor})")


def _librosa_keywords(source: PythonSource) -> Iterator[Change]:
    for path, parameters in _LIBROSA.items():
        names = parameters.split()
        for call in source.calls(r"librosa\." + path):
            pairs: List[Tuple[str, Span]] = list(zip(names, call.positional))
            named = [insert(argument.start, name + "=") for name, argument in pairs if name != "_"]
            if len(call.positional) > len(names):
                yield Change(
                    call.start, obstacle="it passes more arguments by position than envsolve can name"
                )
            elif named and not source.search(r"[(,]\s*\*[^*]", Span(call.opening, call.end)):
                yield Change(call.start, named)


def _mutable_defaults(source: PythonSource) -> Iterator[Change]:
    classes = [block for block in source.blocks() if block.kind == "class"]
    decorated = [(block, source.code_of(source.decorators(block))) for block in classes]
    records = [
        (block, decorators) for block, decorators in decorated if re.search(r"\bdataclass\b", decorators)
    ]
    hashable = r"frozen\s*=\s*True|unsafe_hash\s*=\s*True|eq\s*=\s*False"
    unhashable = {
        block.name
        for block, decorators in records
        if not re.search(hashable, decorators) and "__hash__" not in source.methods(block)
    }
    for owner, _ in records:
        for field in source.matches(
            r"^[ \t]+(\w+)[ \t]*:(?![^=\n]*ClassVar)[^=\n]+=[ \t]*([\w.]+)\(", owner.body
        ):
            maker = field.group(2)
            is_array = re.fullmatch(r"numpy\.(?:array|zeros|ones|eye|arange|linspace)", source.resolve(maker))
            is_whole = source.match(r"\)[ \t]*$", source.closing(field.end() - 1))
            if (maker in unhashable or is_array) and is_whole and source.block_at(field.start(1)) == owner:
                yield Change(
                    field.start(1), obstacle="a default_factory would end the sharing of that object"
                )


RULES = [
    Rule("yaml-load", PythonSource, r"yaml", _yaml_loader),
    Rule("numpy-ragged", PythonSource, r"\.(?:a\w*rray|choice|permutation)\(|from numpy", _ragged_arrays),
    Rule("numpy-cython-int", PythonSource, r"\.u?int_t\b", _cython_integers),
    Rule("pillow-text-size", PythonSource, r"\.(?:text|get)size\(", _text_size),
    Rule(
        "torchvision-keywords", PythonSource, r"torchvision && range ?=|fillcolor|resample", _renamed_keywords
    ),
    Rule("torchvision-version-test", PythonSource, r"__version__\[:3\]", _version_as_float),
    Rule("librosa-keywords", PythonSource, r"librosa", _librosa_keywords),
    Rule("dataclass-default", PythonSource, r"dataclass", _mutable_defaults),
]
