"""On PYTHONPATH during builds only: let build scripts meet the torch, cards and files that they expect."""

import contextlib
import functools
import importlib.util
import os
import re
import shlex
import sys
import types
from typing import Any


def _show_target_cards(cuda: Any) -> None:
    """Many scripts skip their CUDA sources without a word when torch.cuda.is_available() is false."""
    cards = os.environ["ENVSOLVE_BUILD_FOR"].split()

    def properties(device: Any = None) -> Any:
        card = cards[device if isinstance(device, int) else 0]
        if card.startswith("gfx"):
            major, minor = int(card[3:-2]), int(card[-2], 16)
            return types.SimpleNamespace(major=major, minor=minor, name=card, gcnArchName=card)
        major, minor = map(int, card.split("."))
        return types.SimpleNamespace(major=major, minor=minor, name=f"sm_{major}{minor}")

    cuda.is_available = lambda: True
    cuda.device_count = lambda: len(cards)
    cuda.current_device = lambda: 0
    cuda.get_device_capability = lambda device=None: (properties(device).major, properties(device).minor)
    cuda.get_device_properties = properties
    cuda.get_device_name = lambda device=None: properties(device).name


def _from_this_folder(flags: Any) -> Any:
    """The flags with each relative path to headers made absolute."""
    result = []
    for before, flag in zip(["", *flags], flags):
        named = re.fullmatch("(-I ?|-isystem ?|-iquote ?|-include |--include-path[= ])(.+)", flag.strip("'"))
        option, path = named.groups() if named else ("", flag.strip("'"))
        is_path = named or before in ("-I", "-isystem", "-iquote", "-include", "--include-path")
        if is_path and not os.path.isabs(path) and os.path.exists(path):
            flag = option + shlex.quote(os.path.abspath(path))
        result.append(flag)
    return result


def _compile_as_distutils_did(compile_objects: Any, *args: Any, **kwargs: Any) -> None:
    """torch's ninja build works from another folder than the script's, and takes C files for C++."""
    for name, flags in kwargs.items():
        if name.endswith("cflags") and flags:
            kwargs[name] = _from_this_folder(flags)
    pairs = list(zip(kwargs.get("sources", ()), kwargs.get("objects", ())))
    in_c = [pair for pair in pairs if pair[0].endswith(".c")]
    if not in_c:
        compile_objects(*args, **kwargs)
        return
    # A later script may count on C++. This try is quiet, since its errors would hide those of the next.
    with contextlib.suppress(RuntimeError):
        compile_objects(*args, **dict(kwargs, verbose=False))
        return
    for group, language in ((in_c, ["-x", "c"]), ([pair for pair in pairs if pair not in in_c], [])):
        if group:
            sources, objects = map(list, zip(*group))
            cflags = [*kwargs["cflags"], *language]
            compile_objects(*args, **dict(kwargs, sources=sources, objects=objects, cflags=cflags))


def _adapt_build_helper(cpp_extension: Any) -> None:
    _hooks.wrap(cpp_extension, "_write_ninja_file_and_compile_objects", _compile_as_distutils_did)
    if getattr(cpp_extension, "IS_HIP_EXTENSION", False):
        cpp_extension.CUDA_HOME = cpp_extension.ROCM_HOME  # scripts skip their CUDA sources without it


class _Entries:
    """What os.scandir gives."""

    def __init__(self, entries: Any) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def close(self, *_: Any) -> None:
        self._entries = iter(())

    __enter__, __exit__ = __iter__, close


def _without_the_environment(list_folder: Any, gather: Any, path: Any = None) -> Any:
    """A script that searches its checkout for sources would find those of every installed package."""
    entries = list_folder(path)
    parent, name = os.path.split(sys.base_prefix)
    if not os.path.samefile(os.curdir if path is None else path, parent):
        return entries
    return gather([entry for entry in entries if getattr(entry, "name", entry) != name])


def _load_hooks() -> Any:
    """By its path, since envsolve isn't installed beside a build."""
    file = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hooks.py")
    spec: Any = importlib.util.spec_from_file_location("_envsolve_hooks", file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_hooks = _load_hooks()
if os.environ.get("ENVSOLVE_BUILD_FOR"):
    _hooks.after_import("torch", lambda torch: _show_target_cards(torch.cuda))
if os.name == "posix":
    # Partial objects, since an older pathlib would bind a function as a method.
    os.scandir = functools.partial(_without_the_environment, os.scandir, _Entries)
    os.listdir = functools.partial(_without_the_environment, os.listdir, list)
    _hooks.after_import(r"torch\.utils\.cpp_extension", _adapt_build_helper)
