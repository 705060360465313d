"""A box as the offsets (tx, ty, tw, th) from another. Boxes are x0, y0, x1, y1 on the last axis."""

import torch
from torch import Tensor

_LARGEST_GROWTH = 4.0  # as a logarithm


def offsets_between(start: Tensor, target: Tensor) -> Tensor:
    (centre, sides), (wanted_centre, wanted_sides) = centred(start), centred(target)
    return torch.cat([(wanted_centre - centre) / sides, (wanted_sides / sides).log()], -1)


def moved(start: Tensor, offsets: Tensor, shape: tuple[int, int] | None = None) -> Tensor:
    """The boxes that the offsets lead to, cut to an image of this height and width."""
    centre, sides = centred(start)
    centre = centre + offsets[..., :2] * sides
    half = sides * offsets[..., 2:].clamp(max=_LARGEST_GROWTH).exp() / 2
    boxes = torch.cat([centre - half, centre + half], -1)
    if shape is None:
        return boxes
    height, width = shape
    limits = zip(boxes.split(1, -1), (width, height) * 2, strict=True)
    return torch.cat([edge.clamp(0, limit) for edge, limit in limits], -1)


def centred(boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Their centres and their sides."""
    first, last = boxes[..., :2], boxes[..., 2:]
    return (first + last) / 2, (last - first).clamp(min=1)
