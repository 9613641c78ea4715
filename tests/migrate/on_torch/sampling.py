import math

import torch


def bilinear(image, y, x):
    """Every channel at one point, with zeros around the image."""
    total = image.new_zeros(len(image))
    for row in (math.floor(y), math.floor(y) + 1):
        for column in (math.floor(x), math.floor(x) + 1):
            if 0 <= row < image.shape[1] and 0 <= column < image.shape[2]:
                total = total + image[:, row, column] * (1 - abs(y - row)) * (1 - abs(x - column))
    return total


def same(got, expected, *inputs):
    """Equal values, and equal gradients for these inputs."""
    assert got.shape == expected.shape and torch.allclose(got, expected, atol=1e-9), (got, expected)
    weights = torch.randn_like(got)
    ours, theirs = (torch.autograd.grad(out, inputs, weights, retain_graph=True) for out in (got, expected))
    assert all(torch.allclose(a, b, atol=1e-9) for a, b in zip(ours, theirs))  # noqa: B905
