"""Read a linker symbol's qualified name, and say which library should have defined it."""

import re
from typing import Literal

from msgspec import Struct

Owner = Literal["torch", "cuda", "python", "cxx-runtime", "other", "own"]


class Symbol(Struct, frozen=True):
    readable: str  # the qualified name, without parameters or template arguments
    owner: Owner


_NAMESPACES: dict[Owner, str] = {
    "torch": "at c10 c10d caffe2 torch pybind11",
    "cuda": "nvinfer1 nvcuda nvonnxparser cudnn cask_cudnn cublas",
    "cxx-runtime": "std __cxxabiv1 __gnu_cxx operator",
    "other": "absl boost cv fLI fLS fmt gflags google icu llvm onnx tbb tensorflow triton YAML",
}
_PREFIXES: dict[Owner, str] = {
    "torch": r"TH[A-Z]|aoti_torch_|state$"
    r"|torch_(library|call|dtype|layout|device|memory_format|list|from_blob|parallel)",
    "cuda": r"_*(cuda|cu|cublas|cudnn|cufft|curand|cusolver|cusparse|cupti|nccl|nvrtc|nvml|nvtx|nvJitLink"
    r"|nvjpeg|npp[is]?)[A-Z]|nvshmem|fatbinData$|cublas_|free_gemm_select",
    "python": r"_?Py[A-Z_]",
    "cxx-runtime": r"__cxa_|__gxx_|_Unwind_|__dynamic_cast$|__once_proxy$",
    "other": r"Qt?[A-Z][a-z]",
}
# A C name has no namespace to go by, so only one that is worded like an operator is the extension's own.
_OPERATOR_WORDS = r"(?i)cuda|gpu|kernel|laun?cher|forward|backward|im2col|col2im|nms"
_ITANIUM_START = r"_?_Z(?:T[VIST]|T[HW]|GV|Th\w+?_)?Z?(N[rVKRO]*)?L?"
_STANDARD = {
    "a": "allocator",
    "b": "basic_string",
    "s": "string",
    "i": "istream",
    "o": "ostream",
    "d": "iostream",
}


def classify(mangled: str) -> Symbol:
    """Takes Itanium, Mach-O, MSVC, plain C and already demangled spellings."""
    name = mangled.strip()
    if name.startswith("?"):
        parts = _msvc_parts(name)
    elif start := re.match(_ITANIUM_START, name):
        parts = _itanium_parts(name[start.end() :], nested=bool(start[1]))
    else:
        parts = _plain_parts(name.split("@")[0])
    parts = parts or [name]
    is_cxx = parts != [name.split("@")[0]]
    return Symbol("::".join(parts), _owner(parts[0], is_cxx))


def _owner(outermost: str, is_cxx: bool) -> Owner:
    for owner, namespaces in _NAMESPACES.items():
        if is_cxx and outermost.split(" ")[0] in namespaces.split():
            return owner
    for owner, prefix in _PREFIXES.items():
        if re.match(prefix, outermost):
            return owner
    return "own" if is_cxx or re.search(_OPERATOR_WORDS, outermost) else "other"


def _itanium_parts(rest: str, nested: bool) -> list[str]:
    parts: list[str] = []
    while rest:
        if length := re.match(r"\d{1,4}", rest):
            end = length.end() + int(length[0])
            parts.append(rest[length.end() : end])
            rest = rest[end:]
        elif rest.startswith("St") and not parts:
            parts.append("std")
            rest = rest[2:]
            continue
        elif rest[0] == "S" and rest[1:2] in _STANDARD and not parts:
            parts += ["std", _STANDARD[rest[1]]]
            rest = rest[2:]
        elif parts and re.match(r"[CD][0-5]", rest):
            return [*parts, ("~" if rest[0] == "D" else "") + parts[-1]]
        elif re.match(r"[a-z][A-Za-z]", rest):
            return [*parts, "operator"] if parts or rest[:2] in ("nw", "na", "dl", "da") else ["(operator)"]
        else:
            break
        if not nested:
            break
    return parts


def _msvc_parts(name: str) -> list[str]:
    special = re.match(r"\?\?(\$|_?\w)", name)
    scopes = name[special.end() if special else 1 :].split("@@")[0].split("@")
    parts = [scope.removeprefix("?$") for scope in reversed(scopes) if scope]
    if parts and special and special[1] in "01":
        parts.append(("~" if special[1] == "1" else "") + parts[-1])
    return parts


def _plain_parts(name: str) -> list[str]:
    head = re.sub(r"<[^()]*>|\[abi:\w+\]", "", name.split("(")[0]).split()
    return head[-1].lstrip("&*").split("::") if head else []
