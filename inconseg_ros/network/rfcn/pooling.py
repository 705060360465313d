"""Position-sensitive pooling, in operators that every back end has."""

import torch
from torch import Tensor
from torch.nn import functional


def pool_bins(maps: Tensor, boxes: Tensor, bins: int) -> Tensor:
    """Cuts each box into `bins` x `bins`, and averages each bin over its own maps only.

    `maps` is Nx(bins² C)xHxW, with the C maps of a bin together and the bins row by row. `boxes`
    is NxRx4, in cells of the maps. The result is Nx(bins²)xCxR.

    A bin's sum is four readings of an integral image, whatever its size. Reading between cells
    counts the cells that an edge cuts by their share.
    """
    batch, _, height, width = (int(side) for side in maps.shape)
    # Running sums outgrow half precision.
    integral = functional.pad(maps.float(), (1, 0, 1, 0)).cumsum(2).cumsum(3)
    x0, y0, x1, y1 = boxes.float().transpose(1, 2)[:, :, None, None].unbind(1)
    place = torch.arange(bins**2, device=maps.device).view(-1, 1, 1)
    left, across = _span(x0, x1, (place % bins + 0.5) / bins, bins, width)
    top, down = _span(y0, y1, (place // bins + 0.5) / bins, bins, height)
    xs = torch.cat([left, left + across] * 2, 2) * (2 / width) - 1
    ys = torch.cat([top, top, top + down, top + down], 2) * (2 / height) - 1
    corners = functional.grid_sample(
        integral.reshape(batch * bins**2, -1, height + 1, width + 1),
        torch.stack([xs, ys], 4).flatten(0, 1),
        padding_mode="border",
        align_corners=True,
    )
    top_left, top_right, bottom_left, bottom_right = corners.unbind(2)
    sums = (bottom_right - bottom_left) - (top_right - top_left)
    return sums.reshape(batch, bins**2, -1, boxes.shape[1]) / (across * down)


def _span(start: Tensor, stop: Tensor, middle: Tensor, bins: int, limit: int) -> tuple[Tensor, ...]:
    """Where each bin starts, and its length. One cell at least: that interpolates linearly."""
    length = ((stop - start) / bins).clamp(min=1)
    first = start + middle * (stop - start) - length / 2
    return torch.minimum(first.clamp(min=0), limit - length), length
