"""The region proposal network."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from inconseg_ros.architectures import DetectorShape
from inconseg_ros.network.rfcn.offsets import moved

_PRIOR = -4.0  # hardly any anchor holds an object
_LAST_RESORT = 100.0  # taken from the objectness of an anchor that a neighbour beats


class Proposals(NamedTuple):
    anchors: Tensor  # Ax4, in the input's pixels
    objectness: Tensor  # NxA logits
    offsets: Tensor  # Nx4xA
    regions: Tensor  # NxRx4, best first
    region_objectness: Tensor  # NxR logits


class Proposer(nn.Module):
    outlines: Tensor

    def __init__(self, shape: DetectorShape, channels: int, stride: int) -> None:
        super().__init__()
        self._regions, self._stride = shape.regions, stride
        halves = torch.tensor(
            [
                (size / aspect**0.5 / 2, size * aspect**0.5 / 2)
                for size in shape.anchor_sizes
                for aspect in shape.anchor_aspects
            ]
        )
        self.register_buffer("outlines", torch.cat([-halves, halves], 1), persistent=False)
        self.objectness = quiet_convolution(channels, len(halves), _PRIOR)
        self.offsets = quiet_convolution(channels, 4 * len(halves))

    def forward(self, features: Tensor) -> Proposals:
        batch, _, rows, columns = (int(side) for side in features.shape)
        objectness = self.objectness(features).float()
        offsets = self.offsets(features).float().reshape(batch, 4, -1)
        anchors = self._anchors(rows, columns)
        with torch.no_grad():
            # TensorRT-RTX builds no suppression, so an anchor yields to its eight neighbours.
            beaten = objectness < functional.max_pool2d(objectness, 3, 1, 1)
            ranks = (objectness - _LAST_RESORT * beaten.float()).flatten(1)
            scores, best = ranks.topk(min(self._regions, rows * columns * len(self.outlines)))
            chosen = offsets.gather(2, best[:, None].expand(batch, 4, -1)).transpose(1, 2)
            regions = moved(anchors[best], chosen, (rows * self._stride, columns * self._stride))
        return Proposals(anchors, objectness.flatten(1), offsets, regions, scores)

    def _anchors(self, rows: int, columns: int) -> Tensor:
        steps = (torch.arange(count, device=self.outlines.device) for count in (rows, columns))
        y, x = torch.meshgrid(*steps, indexing="ij")
        centres = (torch.stack([x, y, x, y], 2).view(1, -1, 4) + 0.5) * self._stride
        return (self.outlines[:, None] + centres).view(-1, 4)


def quiet_convolution(channels: int, out_channels: int, bias: float = 0.0) -> nn.Conv2d:
    """A 1x1 output layer that starts out saying little more than its bias."""
    layer = nn.Conv2d(channels, out_channels, 1)
    nn.init.normal_(layer.weight, std=0.01)
    assert layer.bias is not None
    nn.init.constant_(layer.bias, bias)
    return layer
