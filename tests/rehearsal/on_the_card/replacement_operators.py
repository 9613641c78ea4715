"""Our replacement operators give on `cuda` the values and gradients that they give on the CPU.

usage: python replacement_operators.py OPERATORS_FOLDER     (on a real card or a simulated one)
"""

import copy
import runpy
import sys

import torch

ours = {}
for name in ("dcn_v2", "detection", "flash_attention", "xformers_ops", "devices"):
    ours.update(runpy.run_path(f"{sys.argv[1]}/{name}.py"))
torch.backends.cudnn.allow_tf32 = False
torch.manual_seed(0)

features, (q, k, v) = torch.randn(2, 4, 12, 14), torch.randn(3, 2, 16, 4, 32)
rois = torch.tensor([[0, 1.3, 0.4, 9.1, 7.7], [1, 4.2, 3.1, 12.6, 10.3], [1, -2.2, 2.1, 15.9, 2.4]])
corners = torch.randint(0, 20, (80, 2)).float()
boxes = torch.cat([corners, corners + torch.randint(0, 9, (80, 2)), torch.rand(80, 1)], 1)
convolution = ours["DCN"](4, 3, 3, 1, 1, deformable_groups=2)
torch.nn.init.normal_(convolution.conv_offset_mask.weight, std=0.1)
attend, flash = ours["_memory_efficient_attention"], ours["_flash_attn_func"]


def suppressed(features, boxes):
    keep, count = torch.zeros(len(boxes), dtype=torch.long), torch.zeros(1, dtype=torch.long)
    ours["_Nms"].gpu_nms(keep, count, boxes, 0.5)
    return features.flatten()[keep[: count[0]]]


def of_any_length(q, k, v, bounds):
    return ours["_flash_attn_varlen_func"](q[0], k[0], v[0], bounds, bounds, 9, 9, causal=True)


CALLS = {
    "DCN": (lambda x: copy.deepcopy(convolution).to(x.device)(x), features),
    "nms": (suppressed, features, boxes),
    "RoI pool": (ours["_roi_pool"](3, 4, 0.5), features, rois),
    "RoI align": (ours["_roi_align"](3, 4, 0.5, 2), features, rois),
    "RoI align on corners": (ours["_RoIAlignOnCorners"](3, 4, 0.5), features, rois),
    "crop and resize": (ours["_CropAndResize"](3, 4), features, rois[:, 1:] / 14, rois[:, 0].int()),
    "RoI crop": (ours["_RoICrop"](), features, torch.rand(4, 3, 4, 2) * 2.4 - 1.2),
    "flash": (lambda *qkv: flash(*qkv, causal=True), q, k[:, :, :2], v[:, :, :2]),
    "flash, with a cache": (lambda *qkv: flash(*qkv, causal=True), q[:, :3], k, v),
    "flash, in a window": (lambda *qkv: flash(*qkv, window_size=(3, 1), softcap=2.0), q, k, v),
    "flash, with ALiBi": (lambda q, slopes: flash(q, q, q, alibi_slopes=slopes), q, torch.rand(4)),
    "flash, of any length": (of_any_length, q, k, v, torch.tensor([0, 7, 16]).int()),
    "xformers": (attend, q, k, v, torch.randn(2, 4, 16, 16)),
    "xformers, causal": (lambda *qkv: attend(*qkv, ours["_LowerTriangularMask"]()), q, k, v),
    "xformers, in blocks": (lambda *qkv: attend(*qkv, ours["_BlockDiagonalMask"]([7, 9], [7, 9])), q, k, v),
    "an index from the card": (lambda x, index: ours["_Indexed"](x.cpu())[index], features, torch.arange(1)),
}


def value_and_gradient(call, first, *rest):
    first = first.clone().requires_grad_()
    value = call(first, *rest).float()
    return [result.detach().cpu() for result in (value, *torch.autograd.grad(value.sin().sum(), first))]


def difference(results, expected):
    return max(float((results[n] - expected[n]).norm() / expected[n].norm()) for n in range(2))


for name, (call, *tensors) in CALLS.items():
    expected, moved = value_and_gradient(call, *tensors), [tensor.cuda() for tensor in tensors]
    in_float32 = difference(value_and_gradient(call, *moved), expected)
    with torch.autocast("cuda"):
        under_autocast = difference(value_and_gradient(call, *moved), expected)
    print(f"{name}: differs by {in_float32:.0e}, and by {under_autocast:.0e} under autocast")
    assert in_float32 < 1e-5 and under_autocast < 5e-2, name
