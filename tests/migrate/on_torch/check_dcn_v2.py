"""DCNv2 against a convolution written out sample by sample."""

import itertools
import math

import torch
from net.DCNv2.dcn_v2 import DCN, DCNPooling, DCNv2, DCNv2Function
from sampling import bilinear, same


def reference(x, offset, mask, weight, bias, stride, padding, dilation, groups):
    rows, columns = weight.shape[2:]
    out = x.new_zeros(len(x), len(weight), *offset.shape[2:]) + bias[:, None, None]
    share = x.shape[1] // groups
    places = (len(x), *offset.shape[2:], groups, rows, columns)
    for n, i, j, group, a, b in itertools.product(*map(range, places)):
        tap, channels = (group * rows + a) * columns + b, slice(group * share, (group + 1) * share)
        y = i * stride - padding + a * dilation + offset[n, 2 * tap, i, j]
        z = j * stride - padding + b * dilation + offset[n, 2 * tap + 1, i, j]
        out[n, :, i, j] += weight[:, channels, a, b] @ bilinear(x[n, channels], y, z) * mask[n, tap, i, j]
    return out


torch.manual_seed(0)
x = torch.randn(2, 4, 4, 5, dtype=torch.double, requires_grad=True)
layer = DCN(4, 3, (3, 2), stride=2, padding=1, deformable_groups=2).double()
assert list(layer.state_dict()) == ["weight", "bias", "conv_offset_mask.weight", "conv_offset_mask.bias"]
assert 0.8 < layer.weight.abs().max() * math.sqrt(4 * 3 * 2) <= 1 and layer.bias.tolist() == [0] * 3
same(layer(x), torch.nn.functional.conv2d(x, layer.weight, None, 2, 1) / 2, x)  # no offsets, half a mask

for parameter in layer.parameters():
    torch.nn.init.normal_(parameter, std=0.3)
first, second, logits = layer.conv_offset_mask(x).chunk(3, dim=1)
expected = reference(x, torch.cat([first, second], 1), logits.sigmoid(), layer.weight, layer.bias, 2, 1, 1, 2)
same(layer(x), expected, x, *layer.parameters())

layer = DCNv2(4, 3, 2, 1, 1, dilation=2).double()
offset, mask = (
    torch.randn(2, 8, 4, 5).double().requires_grad_(),
    torch.rand(2, 4, 4, 5).double().requires_grad_(),
)
expected = reference(x, offset, mask, layer.weight, layer.bias, 1, 1, 2, 1)
same(layer(x, offset, mask), expected, x, offset, mask, layer.weight)
same(DCNv2Function(1, 1, 2)(x, offset, mask, layer.weight, layer.bias), expected, x)
assert DCN(4, 3, 3, 1, 2, dilation=2).double()(x).shape == (2, 3, 4, 5)

try:
    DCNPooling(0.25, 7, 4, False)
except NotImplementedError as error:
    assert "convolution only" in str(error)
else:
    raise AssertionError("pooling must say that it is missing")
