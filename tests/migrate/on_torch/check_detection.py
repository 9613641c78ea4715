"""The stand-ins for ffi operators against loops over each output."""

import itertools
import math

import torch
from align.wrapper import Op as Align
from corners.wrapper import Op as Corners
from crop.wrapper import Op as Crop
from nms import wrapper as nms
from pool.wrapper import Op as Pool
from resize.wrapper import Op as Resize
from sampling import bilinear, same

torch.manual_seed(0)
torch.set_default_dtype(torch.double)
HEIGHT, WIDTH, ROWS, COLUMNS, SCALE = 6, 7, 3, 4, 0.5
features = torch.randn(2, 3, HEIGHT, WIDTH, requires_grad=True)
rois = torch.tensor(
    [[0, 1.3, 0.4, 9.1, 7.7], [1, 4.2, 3.1, 12.6, 10.3], [1, -2.2, 2.1, 15.9, 2.4], [0, 5.2, 5.2, 5.2, 5.2]]
)


def outputs(value, boxes=rois):
    places = itertools.product(boxes.tolist(), range(ROWS), range(COLUMNS))
    values = [value(features[int(box[0])], *box[1:], i, j) for box, i, j in places]
    return torch.stack(values).view(len(boxes), ROWS, COLUMNS, -1).permute(0, 3, 1, 2)


def pooled(image, x1, y1, x2, y2, i, j):
    def cells(start, end, number, count):
        start, end = round(start * SCALE), round(end * SCALE)
        size = max(end - start + 1, 1) / count
        return slice(
            max(start + math.floor(number * size), 0), max(start + math.ceil((number + 1) * size), 0)
        )

    region = image[:, cells(y1, y2, i, ROWS), cells(x1, x2, j, COLUMNS)]
    return region.flatten(1).max(1)[0] if region.numel() else torch.zeros(3)


def aligned(image, x1, y1, x2, y2, i, j):
    total = torch.zeros(3)
    for a, b in itertools.product((0.25, 0.75), repeat=2):
        y = y1 * SCALE + (i + a) * max((y2 - y1) * SCALE, 1) / ROWS
        x = x1 * SCALE + (j + b) * max((x2 - x1) * SCALE, 1) / COLUMNS
        if -1 <= y <= HEIGHT and -1 <= x <= WIDTH:
            total = total + bilinear(image, min(max(y, 0), HEIGHT - 1), min(max(x, 0), WIDTH - 1)) / 4
    return total


def on_corners(image, x1, y1, x2, y2, i, j):
    y = y1 * SCALE + i * ((y2 - y1) * SCALE + 1) / (ROWS - 1)
    x = x1 * SCALE + j * ((x2 - x1) * SCALE + 1) / (COLUMNS - 1)
    if not (0 <= y < HEIGHT and 0 <= x < WIDTH):
        return torch.zeros(3)
    top, left = min(int(y), HEIGHT - 2), min(int(x), WIDTH - 2)
    down, across = torch.tensor([top + 1 - y, y - top]), torch.tensor([left + 1 - x, x - left])
    return down @ image[:, top : top + 2, left : left + 2] @ across


def resized(image, y1, x1, y2, x2, i, j):
    y, x = (
        (y1 + (y2 - y1) * i / (ROWS - 1)) * (HEIGHT - 1),
        (x1 + (x2 - x1) * j / (COLUMNS - 1)) * (WIDTH - 1),
    )
    return bilinear(image, y, x) if 0 <= y <= HEIGHT - 1 and 0 <= x <= WIDTH - 1 else torch.full((3,), 9.0)


same(Pool(ROWS, COLUMNS, SCALE)(features, rois), outputs(pooled), features)
same(Align(ROWS, COLUMNS, SCALE, 2)(features, rois), outputs(aligned), features)
same(Corners(ROWS, COLUMNS, SCALE)(features, rois), outputs(on_corners), features)
fractions = rois / torch.tensor([1, 11, 11, 11, 11])
same(
    Resize(ROWS, COLUMNS, 9)(features, fractions[:, 1:], rois[:, 0].int()),
    outputs(resized, fractions),
    features,
)

grids = torch.rand(4, ROWS, COLUMNS, 2) * 2.4 - 1.2
pixels = (grids + 1) / 2 * torch.tensor([HEIGHT - 1, WIDTH - 1])
expected = outputs(
    lambda image, n, i, j: bilinear(image, *pixels[int(n), i, j]),
    torch.tensor([[n // 2, n] for n in range(4)]),
)
same(Crop()(features, grids), expected, features)


def overlap(a, b):
    shared = math.prod(max(min(a[k + 2], b[k + 2]) - max(a[k], b[k]) + 1, 0) for k in (0, 1))
    return shared / (sum((box[2] - box[0] + 1) * (box[3] - box[1] + 1) for box in (a, b)) - shared)


def greedy(order, drops):
    kept = []
    for index in order:
        if not any(drops(overlap(boxes[index].tolist(), boxes[other].tolist())) for other in kept):
            kept.append(index)
    return kept


corners = torch.randint(0, 6, (80, 2))
boxes = torch.cat([corners, corners + torch.randint(0, 4, (80, 2)), torch.rand(80, 1)], 1).float()
keep, count, order = torch.zeros(80, dtype=torch.long), torch.zeros(1, dtype=torch.long), torch.randperm(80)
for run in (nms.on_gpu, nms.sorted_on_gpu):
    run(keep, count, boxes, 0.5)
    assert keep[: count[0]].tolist() == greedy(range(80), lambda iou: iou > 0.5)
nms.on_cpu(keep, count, boxes, order, 0.5)
assert keep[: count[0]].tolist() == greedy(order.tolist(), lambda iou: iou >= 0.5)
assert keep[: count[0]].tolist() != greedy(order.tolist(), lambda iou: iou > 0.5), "the boxes hold no tie"
