"""Names that a library moved or removed, and what stands for each."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from ..python_source import Imported, PythonSource
from ..rule import Change, Rule, snippet
from ..source import Replacement, Span, insert


class Successor(NamedTuple):
    rule: str
    path: str = ""  # an importable name, or
    value: str = ""  # an expression,
    shims: Tuple[str, ...] = ()  # which may need definitions from operators/shims.py
    if_shadowed: str = ""  # the path to use where the file has its own meaning for the builtin in `value`


def _moved(rule: str, old: str, new: str, names: str) -> Dict[str, Successor]:
    """`names` holds "same" or "old>new" words."""
    pairs = (word.split(">") for word in names.split())
    return {f"{old}.{pair[0]}": Successor(rule, f"{new}.{pair[-1]}".lstrip(".")) for pair in pairs}


def _shim(rule: str, *shims: str) -> Successor:
    return Successor(rule, value=shims[-1], shims=shims)


_ABCS = (
    "Awaitable Coroutine AsyncIterable AsyncIterator AsyncGenerator Hashable Iterable Iterator Generator "
    "Reversible Sized Container Callable Collection Set MutableSet Mapping MutableMapping MappingView "
    "KeysView ItemsView ValuesView Sequence MutableSequence ByteString"
)
_NUMPY_2 = (
    "float_>float64 complex_>complex128 cfloat>complex128 longfloat>longdouble unicode_>str_ string_>bytes_ "
    "Inf>inf Infinity>inf infty>inf PINF>inf NaN>nan NAN>nan product>prod cumproduct>cumprod alltrue>all "
    "sometrue>any round_>round mat>asmatrix"
)
_TRANSFORMS = "torchvision.transforms"
_SCALE = "Scale>Resize RandomSizedCrop>RandomResizedCrop"
_DOWNLOAD = "_download_url_to_file>download_url_to_file"

SUCCESSORS: Dict[str, Successor] = {
    **_moved("collections-abc", "collections", "collections.abc", _ABCS),
    **_moved("time-clock", "time", "time", "clock>perf_counter"),
    **_moved("fractions-gcd", "fractions", "math", "gcd"),
    "imp.reload": Successor("imp", "importlib.reload"),
    "imp.new_module": Successor("imp", "types.ModuleType"),
    **{"imp." + name: _shim("imp", "_" + name) for name in ("load_source", "find_module", "load_module")},
    "numpy.int": Successor("numpy-aliases", value="int", if_shadowed="numpy.int_"),
    "numpy.float": Successor("numpy-aliases", value="float", if_shadowed="numpy.float64"),
    "numpy.complex": Successor("numpy-aliases", value="complex", if_shadowed="numpy.complex128"),
    "numpy.object": Successor("numpy-aliases", value="object", if_shadowed="numpy.object_"),
    "numpy.str": Successor("numpy-aliases", value="str", if_shadowed="numpy.str_"),
    "numpy.unicode": Successor("numpy-aliases", value="str", if_shadowed="numpy.str_"),
    "numpy.bool": Successor("numpy-bool", value="bool", if_shadowed="numpy.bool_"),
    "numpy.long": Successor("numpy-bool", value="int", if_shadowed="numpy.int_"),
    "numpy.asscalar": Successor("numpy-asscalar", value="(lambda a: a.item())"),
    **_moved("numpy-2-names", "numpy", "numpy", _NUMPY_2),
    "numpy.NINF": Successor("numpy-2-names", value="(-1e999)"),
    "numpy.math": Successor("numpy-2-names", "math"),
    **_moved("pillow-constants", "PIL.Image", "PIL.Image", "ANTIALIAS>LANCZOS LINEAR>BILINEAR CUBIC>BICUBIC"),
    **_moved("pillow-version", "PIL", "PIL", "PILLOW_VERSION>__version__"),
    "torch._six.PY2": Successor("torch-six-py2", value="False"),
    "torch._six.PY3": Successor("torch-six-py3", value="True"),
    "torch._six.int_classes": Successor("torch-six-abcs", value="int"),
    "torch._six.container_abcs": Successor("torch-six-abcs", "collections.abc"),
    **_moved("torch-six-abcs", "torch._six", "", "queue builtins"),
    "torch._six.FileNotFoundError": Successor("torch-six-abcs", "builtins.FileNotFoundError"),
    "torch._six.PY37": Successor("torch-six-py37", value="True"),
    "torch._six.string_classes": Successor("torch-six", value="(str, bytes)"),
    **_moved("torch-six", "torch._six", "math", "inf nan"),
    **_moved("torch-hub-download", "torch.hub", "torch.hub", _DOWNLOAD),
    **_moved("torch-model-zoo", "torch.utils.model_zoo", "torch.hub", _DOWNLOAD + " HASH_REGEX"),
    "torch.utils.model_zoo.urlparse": Successor("torch-model-zoo", "urllib.parse.urlparse"),
    "torch.autograd.gradcheck.zero_gradients": _shim("zero-gradients", "_zero_gradients"),
    "torch.utils.serialization.load_lua": _shim("load-lua", "_load_lua"),
    **_moved("torch-accumulate", "torch._utils", "itertools", "_accumulate>accumulate"),
    "torch.rfft": _shim("torch-rfft", "_rfft"),
    "torch.irfft": _shim("torch-rfft", "_irfft"),
    "torch.solve": _shim("torch-solve", "_solve"),
    **{"torch." + name: _shim("torch-eig", "_" + name) for name in ("eig", "lstsq", "matrix_rank")},
    "torch.symeig": _shim("torch-symeig", "_symeig"),
    **{"torch." + name: _shim("torch-qr", "_" + name) for name in ("qr", "cholesky")},
    **_moved("torchvision-load-url", "torchvision.models.utils", "torch.hub", "load_state_dict_from_url"),
    **{
        f"torchvision.models.{family}.load_state_dict_from_url": Successor(
            "torchvision-family-url", "torch.hub.load_state_dict_from_url"
        )
        for family in ("alexnet", "densenet", "inception", "resnet", "squeezenet", "vgg")
    },
    **_moved(
        "torchvision-image-size",
        _TRANSFORMS + ".functional",
        _TRANSFORMS + ".functional",
        "_get_image_size>get_image_size _get_image_num_channels>get_image_num_channels",
    ),
    **_moved("torchvision-scale", _TRANSFORMS, _TRANSFORMS, _SCALE),
    **_moved("torchvision-scale", _TRANSFORMS + ".transforms", _TRANSFORMS + ".transforms", _SCALE),
    **{
        f"torchvision.models.{family}.model_urls": Successor(
            "torchvision-model-urls", value=f"_model_urls({family!r})", shims=("_model_urls",)
        )
        for family in ("alexnet", "densenet", "resnet", "squeezenet", "vgg")
    },
    **_moved(
        "torchvision-functional",
        _TRANSFORMS,
        _TRANSFORMS,
        "functional_tensor>_functional_tensor functional_pil>_functional_pil",
    ),
    "sklearn.utils.linear_assignment_.linear_assignment": _shim("linear-assignment", "_linear_assignment"),
    **_moved("sklearn-joblib", "sklearn.externals", "", "joblib"),
    "scipy.misc.imread": _shim("scipy-images", "_imread"),
    "scipy.misc.imsave": _shim("scipy-images", "_to_image", "_imsave"),
    "scipy.misc.imresize": _shim("scipy-images", "_to_image", "_imresize"),
    **_moved(
        "scipy-windows", "scipy.signal", "scipy.signal.windows", "hann hamming blackman kaiser gaussian tukey"
    ),
    **_moved("scipy-special", "scipy.misc", "scipy.special", "comb factorial logsumexp"),
}
# Modules that went altogether: their import goes too, and a member with no successor is an obstacle.
GONE = {
    "imp": "imp",
    "torch._six": "torch-six",
    "torchvision.models.utils": "torchvision-load-url",
    "sklearn.utils.linear_assignment_": "linear-assignment",
}
_CYTHON_TYPES = {"numpy.float": "double", "numpy.int": "long", "numpy.bool": "bint"}


def _old_name(path: str) -> str:
    """The prefix of this path that has a successor; empty if none has."""
    parts = path.split(".")
    return next(filter(SUCCESSORS.__contains__, (".".join(parts[:n]) for n in range(len(parts), 0, -1))), "")


def _successor(source: PythonSource, old: str) -> Successor:
    successor = SUCCESSORS[old]
    if successor.if_shadowed and source.binds(successor.value):
        return Successor(successor.rule, successor.if_shadowed)
    return successor


def _import_of(path: str, bound: str) -> str:
    module, _, name = path.rpartition(".")
    return (f"from {module} import {name}" if module else "import " + name) + (
        "" if name == bound else " as " + bound
    )


def _restated(source: PythonSource, imported: Imported) -> List[str]:
    """The statements that stand for one imported name."""
    old = _old_name(imported.path)
    renamed = not imported.is_plain
    if not old:
        return [] if renamed or "." not in imported.path else ["import " + imported.bound]
    successor = _successor(source, old)
    if successor.value:
        return [] if successor.value == imported.bound else [f"{imported.bound} = {successor.value}"]
    path = successor.path + imported.path[len(old) :]
    if imported.path.endswith("*"):
        return [f"from {path[:-2]} import *"]
    return [_import_of(path, imported.bound) if renamed else "import " + path]


def _rewrite_import(source: PythonSource, statement: Span) -> List[Replacement]:
    """The same whichever rule asks, so that rules which share a statement compose."""
    names = [one for one in source.imports if one.statement == statement]
    going = [one for one in names if _old_name(one.path) or one.path in GONE]
    staying = ", ".join(" ".join(source.code_of(one.item).split()) for one in names if one not in going)
    lines = [(f"from {names[0].module} " if names[0].module else "") + "import " + staying] if staying else []
    lines += [line for one in going for line in _restated(source, one)]
    shims = [name for one in going if _old_name(one.path) for name in SUCCESSORS[_old_name(one.path)].shims]
    definitions = [snippet("shims", name) for name in sorted(set(shims), key=shims.index)]
    alone = source.begins_line(statement.start)
    if not lines and source.at_top_level(statement.start) and source.match(r"[ \t]*$", statement.end):
        return [Replacement(*statement, "")]
    if not alone:
        return [Replacement(*statement, "; ".join(lines) or "pass"), *map(source.add_definition, definitions)]
    text = "\n\n".join([*definitions, "\n".join(lines) or "pass"])
    return [Replacement(*statement, re.sub(r"\n(?!\n)", "\n" + source.indent_at(statement.start), text))]


def _rewrite_use(source: PythonSource, use: Span) -> List[Replacement]:
    written = source.code_of(use)
    old = source.resolve(written)
    successor = _successor(source, old)
    if old in _CYTHON_TYPES and source.match(r"[ \t]+(?!(?:if|else|for|and|or|in|is|not)\b)\w", use.end):
        return [Replacement(*use, _CYTHON_TYPES[old])]  # `float` would be C's, with half the precision
    if successor.value:
        value = successor.value
        if source.in_format_string(use.start) and "'" in value:
            value = re.sub(r"'(\w+)'", lambda word: f"bytes({list(word.group(1).encode())}).decode()", value)
        definitions = [source.add_definition(snippet("shims", name)) for name in successor.shims]
        return [Replacement(*use, value), *definitions]
    module, _, name = successor.path.rpartition(".")
    if module == old.rpartition(".")[0] and not name.startswith("_functional"):
        return [Replacement(use.start + written.rindex(".") + 1, use.end, name)]
    is_module = successor.path in ("collections.abc", name) or name.startswith("_functional")
    spelled, imports = source.naming(successor.path if is_module else module)
    return [Replacement(*use, spelled if is_module else f"{spelled}.{name}"), *imports]


def _uses(source: PythonSource, names: List[str]) -> List[Span]:
    """Uses as an attribute. A name that an import binds directly is mended in that import."""
    found = source.uses("|".join(map(re.escape, names))) if names else ()
    return [
        Span(*use.span())
        for use in found
        if not _old_name(source.resolve(use.group().split(".")[0]))
        and not source.match(r"[ \t]*=(?!=)", use.end())  # the repo restores the name itself
    ]


def _starred(source: PythonSource, star: Imported, names: List[str]) -> List[Replacement]:
    """Name outright what the file took from `from module import *`, which no longer brings it."""
    lines = []
    for old in names:
        module, _, name = old.rpartition(".")
        # numpy's aliases of builtins never came with the star.
        if module != star.module or SUCCESSORS[old].if_shadowed or SUCCESSORS[old].shims:
            continue
        if source.search(rf"(?<![\w.]){name}\b") and not source.binds(name):
            lines += _restated(source, star._replace(path=old, bound=name))
    separator = (
        "\n" + source.indent_at(star.statement.start) if source.begins_line(star.statement.start) else "; "
    )
    return [insert(star.statement.end, separator + line) for line in lines]


def _orphan(source: PythonSource, module: str) -> Optional[Change]:
    """The first member of a module that is gone for which nothing stands."""
    members = [(one.item.start, one.path) for one in source.imports if one.module == module]
    members += [
        (use.start(), source.resolve(use.group())) for use in source.uses(re.escape(module) + r"\.\w+")
    ]
    for offset, path in sorted(members):
        if not _old_name(path):
            return Change(offset, obstacle=path + " has no direct successor")
    return None


def _place(source: PythonSource, offset: int) -> int:
    """Where to report an import. A `try` is no guard if what it falls back on is gone too."""
    for attempt in source.matches(r"^[ \t]*try[ \t]*:", Span(0, offset)):
        body = source.suite(attempt.start())
        handler = source.match(r"\s*except\b", body.end)
        if handler and body.start < offset < body.end:
            start, end = source.suite(handler.end())
            if any(start < one.statement.start < end and _old_name(one.path) for one in source.imports):
                return attempt.start()
    return offset


def _rule(name: str) -> Rule:
    names = [old for old, successor in SUCCESSORS.items() if successor.rule == name]
    modules = [module for module, rule in GONE.items() if rule == name]

    def changes(source: PythonSource) -> Iterator[Change]:
        for module in modules:
            orphan = _orphan(source, module)
            if orphan:
                yield orphan
                return
        for imported in source.imports:
            if _old_name(imported.path) in names or imported.path in modules:
                members = [old for old in SUCCESSORS if old.startswith(imported.path + ".")]
                # Once the import is gone, no use of it may stay, listed in the lock or not.
                orphaned = [one for use in _uses(source, members) for one in _rewrite_use(source, use)]
                edits = _rewrite_import(source, imported.statement) + orphaned
                yield Change(_place(source, imported.statement.start), edits)
            elif imported.bound == "*" and _starred(source, imported, names):
                yield Change(imported.statement.start, _starred(source, imported, names))
        for use in _uses(source, names):
            yield Change(use.start, _rewrite_use(source, use))

    return Rule(name, PythonSource, _hint(names, modules), changes)


def _hint(names: List[str], modules: List[str]) -> str:
    if modules:
        return " && ".join(part + r"\b" for part in modules[0].split("."))
    words = "|".join(sorted({old.split(".")[-1] for old in names}))
    package = names[0].split(".")[0]
    if package == "numpy":  # so widely imported, and with names so common, that it needs a closer look
        return rf"n(?:p|umpy)\.(?:{words})\b|numpy (?:import|as (?!np\b))"
    return f"{package} && (?:{words})"


RULES = [_rule(name) for name in sorted({successor.rule for successor in SUCCESSORS.values()})]
