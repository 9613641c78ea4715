"""Modulated deformable convolution (DCNv2) on torchvision's operator. Written by envsolve.

It needs no compiler, also runs on the CPU, and loads the checkpoints of the extension that it replaces.
"""

import math
from typing import Any

import torch
from torch import nn
from torch.nn.modules.utils import _pair
from torchvision.ops import deform_conv2d


def dcn_v2_conv(
    input: Any,
    offset: Any,
    mask: Any,
    weight: Any,
    bias: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    deformable_groups: int,
) -> Any:
    # torchvision reads the number of groups from the shape of the offsets.
    expected = 2 * deformable_groups * weight.shape[2] * weight.shape[3]
    if offset.shape[1] != expected:
        raise ValueError(f"offset has {offset.shape[1]} channels, and this convolution needs {expected}")
    return deform_conv2d(input, offset, weight, bias, _pair(stride), _pair(padding), _pair(dilation), mask)


class _DCNv2:
    apply = staticmethod(dcn_v2_conv)


def DCNv2Function(stride: Any, padding: Any, dilation: Any = 1, deformable_groups: int = 1) -> Any:
    return lambda *tensors: _DCNv2.apply(*[*tensors, stride, padding, dilation, deformable_groups])


class DCNv2(nn.Module):
    """The caller supplies the offsets and the mask."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        dilation: Any = 1,
        deformable_groups: int = 1,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels = in_channels, out_channels
        self.kernel_size, self.deformable_groups = _pair(kernel_size), deformable_groups
        self.stride, self.padding, self.dilation = _pair(stride), _pair(padding), _pair(dilation)
        self.weight = nn.Parameter(torch.empty(out_channels, in_channels, *self.kernel_size))
        self.bias = nn.Parameter(torch.empty(out_channels))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        bound = 1.0 / math.sqrt(self.in_channels * self.kernel_size[0] * self.kernel_size[1])
        nn.init.uniform_(self.weight, -bound, bound)
        nn.init.zeros_(self.bias)

    def forward(self, input: Any, offset: Any, mask: Any) -> Any:
        geometry = (self.stride, self.padding, self.dilation, self.deformable_groups)
        return dcn_v2_conv(input, offset, mask, self.weight, self.bias, *geometry)


class DCN(DCNv2):
    """Predicts its own offsets and mask."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        dilation: Any = 1,
        deformable_groups: int = 1,
    ) -> None:
        super().__init__(in_channels, out_channels, kernel_size, stride, padding, dilation, deformable_groups)
        self._taps = deformable_groups * self.kernel_size[0] * self.kernel_size[1]
        # Not dilated, as in the extension: trained weights depend on it.
        self.conv_offset_mask = nn.Conv2d(in_channels, 3 * self._taps, kernel_size, stride, padding)
        self.init_offset()

    def init_offset(self) -> None:
        nn.init.zeros_(self.conv_offset_mask.weight)
        nn.init.zeros_(self.conv_offset_mask.bias)

    def forward(self, input: Any) -> Any:  # type: ignore[override]
        offset, logits = self.conv_offset_mask(input).split([2 * self._taps, self._taps], dim=1)
        height = (input.shape[2] + 2 * self.padding[0] - self._reach(0)) // self.stride[0] + 1
        width = (input.shape[3] + 2 * self.padding[1] - self._reach(1)) // self.stride[1] + 1
        if offset.shape[2:] != (height, width):
            # With dilation the maps are too big, and the extension's kernel read them as if they fit.
            offset, logits = (_reread(maps, height, width) for maps in (offset, logits))
        return super().forward(input, offset, logits.sigmoid())

    def _reach(self, axis: int) -> Any:
        return self.dilation[axis] * (self.kernel_size[axis] - 1) + 1


def _reread(maps: Any, height: int, width: int) -> Any:
    batch, channels = maps.shape[:2]
    return maps.flatten(1)[:, : channels * height * width].reshape(batch, channels, height, width)


def dcn_v2_pooling(*arguments: Any, **keywords: Any) -> Any:
    raise NotImplementedError(
        "Deformable RoI pooling is not in torchvision, so envsolve's DCNv2 has convolution only. "
        "`envsolve edits undo` restores the original extension."
    )


class DCNv2Pooling(nn.Module):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        dcn_v2_pooling()


DCNPooling = DCNv2PoolingFunction = DCNv2Pooling
