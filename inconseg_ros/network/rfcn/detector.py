"""Score maps and votes on a trunk; as a graph, features in and unsuppressed boxes out."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from inconseg_ros.architectures import DetectorShape
from inconseg_ros.network.rfcn.offsets import moved
from inconseg_ros.network.rfcn.pooling import pool_bins
from inconseg_ros.network.rfcn.proposals import Proposals, Proposer, quiet_convolution
from inconseg_ros.network.rfcn.trunks import Trunk


class Votes(NamedTuple):
    logits: Tensor  # NxRxC, the background included
    offsets: Tensor  # NxRx1x4 or, class-specific, NxRx(C-1)x4; in units of `Rfcn.spread`


class Rfcn(nn.Module):
    output_names = ("boxes", "scores")
    spread: Tensor

    def __init__(self, trunk: Trunk, shape: DetectorShape, classes: int) -> None:
        super().__init__()
        self.trunk, self.shape, self.classes = trunk, shape, classes
        self.input_names = trunk.input_names
        self.proposer = Proposer(shape, trunk.channels[0], trunk.stride)
        # The paper's two sibling convolutions as one, so that one pooling serves both.
        per_bin = classes + 4 * (classes - 1 if shape.class_specific else 1)
        self.maps = quiet_convolution(trunk.channels[1], shape.bins**2 * per_bin)
        self.register_buffer("spread", torch.tensor([0.1, 0.1, 0.2, 0.2]), persistent=False)

    def look(self, *inputs: Tensor) -> tuple[Proposals, Tensor]:
        """All the learned work, none of which depends on the number of regions."""
        for_proposals, for_maps = self.trunk(*inputs)
        return self.proposer(for_proposals), self.maps(for_maps)

    def pool(self, maps: Tensor, regions: Tensor) -> Tensor:
        return pool_bins(maps, regions / self.trunk.stride, self.shape.bins)

    def vote(self, maps: Tensor, regions: Tensor) -> Votes:
        votes = self.pool(maps, regions).mean(1).transpose(1, 2)
        offsets = votes[..., self.classes :].reshape(*regions.shape[:2], -1, 4)
        return Votes(votes[..., : self.classes], offsets)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Each region's box (or one for each class, side by side), and its classes' scores."""
        proposals, maps = self.look(*inputs)
        votes = self.vote(maps, proposals.regions)
        height, width = (int(side) * self.trunk.stride for side in maps.shape[2:])
        boxes = moved(proposals.regions[:, :, None], votes.offsets * self.spread, (height, width))
        scores = votes.logits.softmax(2)
        if self.shape.weighs_proposals:
            scores = (scores * proposals.region_objectness.sigmoid()[..., None]).sqrt()
        return boxes.flatten(2), scores
