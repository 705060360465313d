"""Turns pixels and metres into the network's inputs, for training and for every back end."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inconseg_ros.architectures import Presentation

_NEAREST = 0.05  # metres; keeps 1 / depth within half precision
_TYPICAL_RANGE = 6.0
_SLOPE_GAIN = 50.0
_RELIEF_GAIN = 15.0


class Presenter(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self.presentation = presentation
        self.depth_channels = 5 if presentation.depth == "relief" else 1
        imagenet = presentation.colour == "imagenet"
        mean = (0.485, 0.456, 0.406) if imagenet else (0.0,) * 3
        deviation = (0.229, 0.224, 0.225) if imagenet else (1.0,) * 3
        for name, values in (("mean", mean), ("deviation", deviation)):
            self.register_buffer(name, 255 * torch.tensor(values), False)

    def colour(self, pixels: Tensor) -> Tensor:
        """From uint8 NxHxWx3."""
        rows, width = pixels.to(self.mean.dtype).flatten(2), pixels.shape[2]
        # Whole rows fill the vector registers, which three channels would not.
        rows = (rows - self.mean.repeat(width)) / self.deviation.repeat(width)
        # Transposed last: TensorRT cannot transpose uint8, and OpenVINO then moves nothing.
        return rows.reshape(pixels.shape).permute(0, 3, 1, 2)

    def depth(self, metres: Tensor) -> Tensor:
        """From Nx1xHxW, where 0 is no reading."""
        known = metres > 0
        if self.presentation.max_range is not None:
            known = known & (metres <= self.presentation.max_range)
        valid = known.to(metres.dtype)
        metres = metres.clamp(min=_NEAREST)
        if self.presentation.depth == "relief":
            return _relief(metres, valid).to(self.mean.dtype)
        values = valid * metres if self.presentation.depth == "depth" else valid / metres
        return (values / values.amax((2, 3), keepdim=True).clamp(min=1e-4)).to(self.mean.dtype)


def _relief(metres: Tensor, valid: Tensor) -> Tensor:
    """Cues that need no calibration: range, slope down and across, and departure from a plane.

    A pothole changes depth by a few per cent, which a small network would not find unaided.
    """
    nearness = valid / metres
    framed = functional.pad(nearness, (1, 1, 1, 1))
    down = _contrast(framed[..., 2:, 1:-1], framed[..., :-2, 1:-1], _SLOPE_GAIN)
    across = _contrast(framed[..., 1:-1, 2:], framed[..., 1:-1, :-2], _SLOPE_GAIN)
    # On a plane, 1 / depth is linear in the image, and so equals its own local mean.
    total, share = (
        functional.avg_pool2d(functional.avg_pool2d(each, 4), 5, 1, 2) for each in (nearness, valid)
    )
    mean = total / share.clamp(min=1e-3)
    mean = functional.interpolate(mean, scale_factor=4.0, mode="bilinear")
    bump = _contrast(nearness, mean, 2 * _RELIEF_GAIN)
    closeness = valid * (_TYPICAL_RANGE - metres) / (_TYPICAL_RANGE + metres)
    return torch.cat([valid, 2 * closeness, down, across, bump], 1)


def _contrast(first: Tensor, second: Tensor, gain: float) -> Tensor:
    """The relative difference, squashed into (-1, 1), and 0 unless both are readings."""
    both = (torch.minimum(first, second) > 0).to(first.dtype)
    difference = gain * (first - second)
    return both * difference / (first + second + difference.abs()).clamp(min=1e-3)
