"""Send every call of torch to the handler for its name."""

import ctypes
import functools
import threading
from typing import Any, Callable, Dict, List, Tuple

import torch

from ..hooks import Function, wrap
from . import state

# Called with the function's name, the function, its arguments and its keywords.
Handler = Callable[[str, Function, Tuple[Any, ...], Dict[str, Any]], Any]

OTHERS = "*"
handlers: Dict[str, Handler] = {}
_known: Dict[Any, Tuple[str, Handler]] = {}


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        handlers.update(dict.fromkeys(names, handler))
        return handler

    return register


def _look_up(function: Any) -> Tuple[str, Handler]:
    """A property is "Tensor.device" when it is read. All that are written are "Tensor.__set__"."""
    name = getattr(function, "__name__", "")
    if name == "__get__":
        attribute = function.__self__
        name = "Tensor." + getattr(attribute, "fget", attribute).__name__
    elif name in ("__set__", "__delete__"):
        name = "Tensor.__set__"
    family = "_foreach_" if name.startswith("_foreach_") else "_like" if name.endswith("_like") else OTHERS
    return name, handlers.get(name) or handlers[family]


def _dispatch(self: Any, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    if state.thread.sees_cpu:
        return function(*args, **(kwargs or {}))
    if types and not all(issubclass(kind, torch.Tensor) for kind in types):
        # A container such as TensorDict then takes the call, and we see its calls on tensors.
        return NotImplemented
    known = _known.get(function)
    if known is None:
        known = _known[function] = _look_up(function)
    state.thread.sees_cpu = True
    try:
        return known[1](known[0], function, args, kwargs or {})
    finally:
        state.thread.sees_cpu = False


def _dispatch_by_hand(function: Function, *args: Any, **kwargs: Any) -> Any:
    return _dispatch(None, function, (), args, kwargs)


@functools.lru_cache(maxsize=None)
def _mode() -> Any:
    base = torch.overrides.TorchFunctionMode
    return type(base)("SimulatedCard", (base,), {"__torch_function__": _dispatch})


def simulating() -> Any:
    """A context manager. torch leaves the mode while a handler runs, and keeps one for each thread."""
    return _mode()() if state.TORCH >= (1, 13) else torch.overrides.push_torch_function_mode(_mode())


def yet_to_come() -> List[Any]:
    """The modes that haven't seen the present call, the next one last."""
    return list(torch.overrides._get_current_function_mode_stack()) if state.TORCH >= (2, 0) else []


def _keep_from_being_a_sequence(kind: Any) -> None:
    """A `__getitem__` in Python fills a slot in C, and torch.tensor([loss]) takes a scalar for a list."""
    tp_as_sequence, sq_item = 13, 3
    slots = ctypes.cast(id(kind), ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))
    slots[tp_as_sequence][sq_item] = None
    for subclass in kind.__subclasses__():
        _keep_from_being_a_sequence(subclass)


def enter_for_good() -> None:
    def run_thread(original: Function, thread: Any) -> None:
        with simulating():
            original(thread)

    if state.TORCH < (2, 4):  # which don't ask a mode about these
        wrap(torch.Tensor, "__getitem__", _dispatch_by_hand)
        wrap(torch.Tensor, "__setitem__", _dispatch_by_hand)
        _keep_from_being_a_sequence(torch.Tensor)
    if state.TORCH < (1, 13):
        wrap(torch._ops.OpOverloadPacket, "__call__", _dispatch_by_hand)
    wrap(threading.Thread, "_bootstrap_inner", run_thread)
    state.settings["mode"] = simulating()  # kept, since torch 1.12 leaves it when it is collected
    state.settings["mode"].__enter__()
