"""Run an operator on the CPU, after CUDA's checks of its arguments, and put its results on their card."""

from typing import Any, Dict, List

import torch

from ..hooks import Function
from . import moving, precision, state
from .marks import card_of, mark, mark_results, tensors_in
from .mode import OTHERS, handles
from .state import Card, refuse, spelt

# To any other function, a tensor of one element may be a size or a number, wherever it is.
_ARITHMETIC = {
    *("add", "sub", "rsub", "mul", "div", "truediv", "floordiv", "true_divide", "floor_divide", "pow"),
    *("eq", "ne", "lt", "le", "gt", "ge", "and", "or", "xor", "maximum", "minimum", "cat", "stack"),
    *("iadd", "isub", "imul", "idiv", "itruediv", "radd", "rmul", "rdiv", "rtruediv"),
}
_INTEGER_KERNELS = {"mm": "addmm_cuda", "addmm": "addmm_cuda", "linear": "addmm_cuda", "dot": "dot"}
_INTEGER_KERNELS.update(bmm="baddbmm_cuda", baddbmm="baddbmm_cuda", mv="addmv_impl_cuda")
_PRODUCTS = {*_INTEGER_KERNELS, "matmul", "__matmul__", "__rmatmul__"}
FOLLOW_THE_FIRST = (
    *("view_as", "expand_as", "reshape_as", "resize_as_", "tensor_split", "split", "ctc_loss"),
    *("interpolate", "pad", "affine_grid", "adaptive_avg_pool2d", "adaptive_max_pool2d"),
)
INDEXING = ("__getitem__", "__setitem__", "index_put", "index_put_")
RECURRENT = ("lstm", "gru", "rnn_tanh", "rnn_relu")


@handles(
    *(
        "Tensor.shape",
        "Tensor.dtype",
        "Tensor.ndim",
        "Tensor.requires_grad",
        "Tensor.grad_fn",
        "Tensor.layout",
    ),
    *(
        "Tensor.is_sparse",
        "Tensor.is_leaf",
        "Tensor._base",
        "Tensor.__set__",
        "size",
        "dim",
        "numel",
        "stride",
    ),
    *("__len__", "__hash__", "__reduce_ex__", "__setstate__", "is_floating_point", "is_complex", "data_ptr"),
    *(
        "untyped_storage",
        "_storage",
        "storage",
        "set_",
        "copy_",
        "_foreach_copy_",
        "is_set_to",
        "is_same_size",
    ),
    *("result_type", "_has_compatible_shallow_copy_type", "backward", "_set_grad_enabled"),
    *("broadcast_tensors", "atleast_1d", "atleast_2d", "atleast_3d"),
)
def _run_as_it_is(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    """These make no storage, and take their arguments from any device."""
    return function(*args, **kwargs)


def _refuse_mixed(name: str, tensors: List[Any]) -> None:
    if name.startswith("conv") and (card_of(tensors[0]) is None) != (card_of(tensors[1]) is None):
        refuse(
            "convolution-on-two-devices",
            input=moving.type_name(tensors[0]),
            weight=moving.type_name(tensors[1]),
        )
    cards = sorted(dict.fromkeys(map(card_of, tensors)), key=lambda card: card is None)
    refuse("mixed-devices", first=spelt(cards[0]), second=spelt(cards[1]))


def common_card(name: str, tensors: List[Any]) -> Card:
    """Where tensors from several devices meet. A CPU tensor of no dimensions may go anywhere."""
    if name.strip("_") in _ARITHMETIC:
        is_in_place = name.startswith("__i") or (name.endswith("_") and not name.endswith("__"))
        joins = name in ("cat", "stack")
        counted = [
            tensor
            for place, tensor in enumerate(tensors)
            if card_of(tensor) is not None
            or (is_in_place and place == 0)
            or (tensor.numel() > 0 if joins else tensor.dim() > 0)
        ]
    else:
        counted = [tensor for tensor in tensors if tensor.numel() > 1]
        counted = counted or [tensor for tensor in tensors if tensor.dim() > 0][:1]
        counted = counted or [tensor for tensor in tensors if card_of(tensor) is not None][:1]
    if len(set(map(card_of, counted))) > 1:
        _refuse_mixed(name, counted)
    return card_of(counted[0])


def _check_integer_product(name: str, tensors: List[Any]) -> None:
    first, last = tensors[0], tensors[-1]
    if not (first.is_floating_point() or first.is_complex() or first.is_sparse) and first.dtype == last.dtype:
        by_shape = (
            "bmm" if last.dim() > 2 else "mm" if last.dim() == 2 else "mv" if first.dim() > 1 else "dot"
        )
        kernel = _INTEGER_KERNELS.get(name) or _INTEGER_KERNELS[by_shape]
        refuse("integer-matrix-product", kernel=kernel, type=first.type()[len("torch.") : -len("Tensor")])


@handles(OTHERS)
def operate(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    tensors = tensors_in((*args, *kwargs.values()))
    if kwargs.get("device") is not None or (name == "normal" and not tensors):
        return moving.make(name, function, args, kwargs)
    cards = set(map(card_of, tensors))
    card = common_card(name, tensors) if len(cards) > 1 else next(iter(cards), None)
    moving.check_generator(kwargs, card)
    if card is None:
        return function(*args, **kwargs)
    if state.is_forked():
        refuse("card-tensor-in-a-forked-process")
    if name in _PRODUCTS:
        _check_integer_product(name, tensors)
    result = precision.compute(name, function, args, kwargs)
    if len(cards) == 1 and isinstance(result, torch.Tensor):
        return mark(result, card)
    return mark_results(result, card, [tensor for tensor in tensors if card_of(tensor) != card])


@handles(*FOLLOW_THE_FIRST, "__deepcopy__")
def _follow_the_first(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    """The other arguments give shapes or lengths, or hold the copies that were made before."""
    card = next(map(card_of, tensors_in(args[:1] or kwargs.values())), None)
    if card is None:
        return function(*args, **kwargs)
    return mark_results(precision.compute(name, function, args, kwargs), card, [])


@handles("_foreach_")
def for_each(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    """One operator for each place in its lists, whose tensors may be on different devices."""
    results = precision.compute(name, function, args, kwargs)
    if not name.endswith("_"):
        for result, source in zip(results, tensors_in(args)):  # the first list, which may follow a number
            mark(result, card_of(source))
    return results


def _tensor_indices(index: Any) -> List[Any]:
    """An integer of no dimensions is read as a number, and a list of them as a list of numbers."""
    entries = index if isinstance(index, (tuple, list)) else (index,)
    return [each for each in entries if isinstance(each, torch.Tensor) and each.dim()]


@handles(*INDEXING)
def _index(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    card = card_of(args[0])
    indices = _tensor_indices(args[1] if len(args) > 1 else ())
    if any(card_of(index) not in (None, card) for index in indices):
        refuse("index-on-another-device", device=spelt(card))
    value = args[2] if len(args) > 2 else None
    # With slices alone, an assignment is a copy, which may cross devices.
    if indices and isinstance(value, torch.Tensor) and value.numel() > 1 and card_of(value) != card:
        _refuse_mixed(name, [args[0], value])
    if card is not None and state.is_forked():
        refuse("card-tensor-in-a-forked-process")
    result = function(*args, **kwargs)
    return result if card is None or result is None else mark(result, card)


@handles("_pack_padded_sequence", "_pad_packed_sequence")
def _pack(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    """Lengths and batch sizes stay on the CPU."""
    lengths = card_of(args[1])
    if lengths is not None and name == "_pack_padded_sequence":
        refuse("lengths-on-a-card", dimensions=args[1].dim(), device=spelt(lengths))
    result = function(*args, **kwargs)
    mark(result[0], card_of(args[0]))
    return result


@handles(*RECURRENT)
def _recur(name: str, function: Function, args: Any, kwargs: Dict[str, Any]) -> Any:
    if not (isinstance(args[1], torch.Tensor) and args[1].dtype == torch.int64):
        return operate(name, function, args, kwargs)
    batch_sizes = args[1]
    return operate(name, lambda data, *rest: function(data, batch_sizes, *rest), (args[0], *args[2:]), kwargs)
