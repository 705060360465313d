"""The joint loss of the proposals and the votes, with online hard example mining."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_iou, distance_box_iou_loss

from inconseg_ros.network.rfcn.detector import Rfcn, Votes
from inconseg_ros.network.rfcn.offsets import centred, moved, offsets_between
from inconseg_ros.network.rfcn.pooling import pool_bins
from inconseg_ros.network.rfcn.proposals import Proposals

FOREGROUND_IOU = 0.5
_MIDDLE = 0.25  # of a box's width and height, either side of its centre
_LEAST_MIDDLE = 8.0  # pixels, so that small and flat boxes have anchors too
_SIZE_TOLERANCE = 0.3  # as a logarithm, beyond the mismatch of the best size of anchor


class Truth(NamedTuple):
    """One image's. Nothing is taught as background that lies mostly on `ignored` pixels."""

    boxes: Tensor  # Bx4
    classes: Tensor  # B
    ignored: Tensor  # HxW, 0 or 1

    def excuses(self, boxes: Tensor) -> Tensor:
        height, width = self.ignored.shape
        inside = torch.minimum(boxes.clamp(min=0), boxes.new_tensor([width, height] * 2))
        return pool_bins(self.ignored[None, None], inside[None], 1).flatten() > 0.5

    def match(self, overlaps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each row of overlaps with the boxes: the largest, its box and its class."""
        # One more box, which nothing overlaps, serves an image that has none.
        best, index = functional.pad(overlaps, (0, 1)).max(1)
        boxes = functional.pad(self.boxes, (0, 0, 0, 1))
        return best, boxes[index], functional.pad(self.classes, (0, 1))[index]


def proposal_losses(proposals: Proposals, truths: list[Truth]) -> dict[str, Tensor]:
    """Every anchor near a box's middle learns to move to it, and to say how well it will fit.

    Training sees few frames, and the usual two or three anchors a box would teach too little.
    """
    anchors = proposals.anchors
    labelled = zip(*(_label_anchors(anchors, truth) for truth in truths), strict=True)
    weights, counted, targets = (torch.stack(each) for each in labelled)
    objects = weights > 0
    starts, targets, weights = (
        anchors.expand_as(targets)[objects],
        targets[objects],
        weights[objects],
    )
    regions = moved(starts, proposals.offsets.transpose(1, 2)[objects])
    misfit = distance_box_iou_loss(regions, targets)
    fit = torch.zeros_like(proposals.objectness)
    fit[objects] = (1 - misfit.detach()).clamp(min=0)
    surprise = functional.binary_cross_entropy_with_logits(
        proposals.objectness, fit, reduction="none"
    )
    # The quality focal loss of Li et al., which lets the easy background be.
    objectness = surprise * (proposals.objectness.sigmoid() - fit).square() * counted
    count = weights.sum().clamp(min=len(truths))
    return {
        "objectness": objectness.sum() / count,
        "proposal": 3 * (weights * misfit).sum() / count,
    }


def _label_anchors(anchors: Tensor, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
    """Each one's weight as an object (0 for background), whether it counts, and its box."""
    (centres, sides), (middles, spans) = centred(anchors), centred(truth.boxes)
    mismatch = (sides.prod(1)[:, None] / spans.prod(1)).log().abs() / 2
    apart = (centres[:, None] - middles).abs() / (spans * _MIDDLE).clamp(min=_LEAST_MIDDLE)
    suits = (apart.amax(2) <= 1) & (mismatch <= mismatch.amin(0) + _SIZE_TOLERANCE)
    # A large box has more anchors, and counts for more, but not in proportion.
    weights, boxes, _ = truth.match(suits / suits.sum(0).clamp(min=1).sqrt())
    return weights, (weights > 0) | ~truth.excuses(anchors), boxes


def region_losses(
    detector: Rfcn, votes: Votes, regions: Tensor, truths: list[Truth]
) -> dict[str, Tensor]:
    """Cross-entropy plus smooth L1, over each image's regions of highest loss."""
    labelled = zip(*map(_label_regions, regions, truths), strict=True)
    classes, counted, targets = (torch.stack(each) for each in labelled)
    naming = functional.cross_entropy(votes.logits.transpose(1, 2), classes, reduction="none")
    own = (classes - 1).clamp(0, votes.offsets.shape[2] - 1)
    offsets = votes.offsets.take_along_dim(own[..., None, None], 2)[:, :, 0]
    wanted = offsets_between(regions, targets) / detector.spread
    placement = functional.smooth_l1_loss(offsets, wanted, reduction="none").sum(2)
    naming, placement = naming * counted, placement * (classes > 0)
    hardest = (naming + placement).topk(min(detector.shape.hard_examples, regions.shape[1])).indices
    return {"class": naming.gather(1, hardest).mean(), "box": placement.gather(1, hardest).mean()}


def _label_regions(regions: Tensor, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
    best, boxes, classes = truth.match(box_iou(regions, truth.boxes))
    foreground = best >= FOREGROUND_IOU
    return classes * foreground, foreground | ~truth.excuses(regions), boxes
