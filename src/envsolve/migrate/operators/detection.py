"""Stand-ins for the torch.utils.ffi operators of Faster R-CNN ports. Each is copied alone into a file."""

from typing import Any


class _Nms:
    """The C interface of the ffi nms, on torchvision: it fills `keep` and `count` in place."""

    @staticmethod
    def _fill(keep: Any, count: Any, boxes: Any, order: Any, threshold: Any) -> None:
        import torch
        from torchvision.ops import nms

        # The C code counts pixels, both ends included, and takes the boxes in the order given.
        corners = boxes[order, :4] + boxes.new_tensor([0, 0, 1, 1])
        kept = nms(corners, -torch.arange(len(corners)).to(corners), float(threshold))
        kept = torch.arange(len(boxes), device=boxes.device)[order][kept]
        keep.view(-1)[: len(kept)] = kept.to(keep)
        count.fill_(len(kept))

    @classmethod
    def nms_cuda(cls, keep: Any, boxes: Any, count: Any, threshold: Any) -> None:
        cls._fill(keep, count, boxes, slice(None), threshold)

    @classmethod
    def gpu_nms(cls, keep: Any, count: Any, boxes: Any, threshold: Any) -> None:
        cls._fill(keep, count, boxes, slice(None), threshold)

    @classmethod
    def cpu_nms(cls, keep: Any, count: Any, boxes: Any, order: Any, areas: Any, threshold: Any) -> None:
        # This one also drops a box whose overlap equals the threshold.
        cls._fill(keep, count, boxes, order, boxes.new_tensor(threshold).item() - 1e-12)


def _roi_pool(pooled_height: Any, pooled_width: Any, spatial_scale: Any) -> Any:
    import functools

    from torchvision.ops import roi_pool

    size = (int(pooled_height), int(pooled_width))
    return functools.partial(roi_pool, output_size=size, spatial_scale=float(spatial_scale))


def _roi_align(aligned_height: Any, aligned_width: Any, spatial_scale: Any, sampling_ratio: Any) -> Any:
    import functools

    from torchvision.ops import roi_align

    size, scale = (int(aligned_height), int(aligned_width)), float(spatial_scale)
    return functools.partial(
        roi_align, output_size=size, spatial_scale=scale, sampling_ratio=int(sampling_ratio)
    )


def _sample(features: Any, images: Any, ys: Any, xs: Any) -> Any:
    """Bilinear samples at rows ys (n, h) and columns xs (n, w); the last cell extends past the edge."""
    top = ys.floor().clamp(0, max(features.shape[2] - 2, 0))[:, :, None]
    left = xs.floor().clamp(0, max(features.shape[3] - 2, 0))[:, None, :]
    down, across = (ys[:, :, None] - top)[..., None], (xs[:, None, :] - left)[..., None]
    pixels, image = features.permute(0, 2, 3, 1), images.long()[:, None, None]
    total = 0
    for row, row_weight in ((top, 1 - down), ((top + 1).clamp(max=features.shape[2] - 1), down)):
        for column, weight in ((left, 1 - across), ((left + 1).clamp(max=features.shape[3] - 1), across)):
            total = total + pixels[image, row.long(), column.long()] * row_weight * weight
    samples: Any = total
    return samples.permute(0, 3, 1, 2)


class _RoIAlignOnCorners:
    """One sample at each corner of the bins, of a box one pixel larger: not what torchvision's does."""

    def __init__(self, aligned_height: Any, aligned_width: Any, spatial_scale: Any) -> None:
        self.size, self.spatial_scale = (int(aligned_height), int(aligned_width)), float(spatial_scale)

    def __call__(self, features: Any, rois: Any) -> Any:
        left, top, right, bottom = (rois.detach()[:, 1:, None] * self.spatial_scale).unbind(1)
        ys, xs = (
            start + (end - start + 1).clamp(min=0) / (count - 1) * rois.new_tensor(range(count))
            for start, end, count in ((top, bottom, self.size[0]), (left, right, self.size[1]))
        )
        rows, columns = (ys >= 0) & (ys < features.shape[2]), (xs >= 0) & (xs < features.shape[3])
        inside = rows[:, None, :, None] & columns[:, None, None, :]
        return _sample(features, rois[:, 0], ys, xs).masked_fill(~inside, 0).contiguous()


class _CropAndResize:
    """TensorFlow's crop_and_resize: boxes are (y1, x1, y2, x2), from 0 to 1."""

    def __init__(self, crop_height: Any, crop_width: Any, extrapolation_value: Any = 0) -> None:
        self.size, self.extrapolation_value = (crop_height, crop_width), extrapolation_value

    def __call__(self, image: Any, boxes: Any, box_ind: Any) -> Any:
        top, left, bottom, right = boxes.detach()[:, :, None].unbind(1)
        last_row, last_column = image.shape[2] - 1, image.shape[3] - 1
        ys, xs = (
            start * last + (end - start) * last / (count - 1) * boxes.new_tensor(range(count))
            if count > 1
            else (start + end) / 2 * last
            for start, end, last, count in zip(
                (top, left), (bottom, right), (last_row, last_column), self.size
            )
        )
        rows, columns = (ys >= 0) & (ys <= last_row), (xs >= 0) & (xs <= last_column)
        inside = rows[:, None, :, None] & columns[:, None, None, :]
        return _sample(image, box_ind, ys, xs).masked_fill(~inside, self.extrapolation_value).contiguous()


class _RoICrop:
    """Samples each image at its share of the grids, whose last axis is (y, x)."""

    def __call__(self, features: Any, grids: Any) -> Any:
        from torch.nn.functional import grid_sample

        (batch, channels), (count, height, width) = features.shape[:2], grids.shape[:3]
        stacked = grids.flip(3).reshape(batch, -1, width, 2)
        samples = grid_sample(features, stacked, align_corners=True).view(batch, channels, -1, height, width)
        return samples.transpose(1, 2).reshape(count, channels, height, width).contiguous()
