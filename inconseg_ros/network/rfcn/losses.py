"""The joint loss of the proposals and the votes, with online hard example mining."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_iou

from inconseg_ros.network.rfcn.detector import Rfcn, Votes
from inconseg_ros.network.rfcn.offsets import offsets_between
from inconseg_ros.network.rfcn.pooling import pool_bins
from inconseg_ros.network.rfcn.proposals import Proposals

FOREGROUND_IOU = 0.5
_ANCHOR_IOU = (0.4, 0.6)  # background below the first, an object above the second
_ANCHORS_PER_BOX = 4  # at least, so that small and flat boxes are learnt too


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
    anchors = proposals.anchors
    labelled = zip(*(_label_anchors(anchors, truth) for truth in truths), strict=True)
    objects, counted, targets = (torch.stack(each) for each in labelled)
    objectness = functional.binary_cross_entropy_with_logits(
        proposals.objectness, objects.float(), counted.float(), reduction="sum"
    )
    wanted = offsets_between(anchors.expand_as(targets)[objects], targets[objects])
    offsets = proposals.offsets.transpose(1, 2)[objects]
    placement = functional.smooth_l1_loss(offsets, wanted, reduction="sum", beta=1 / 9)
    count = objects.sum().clamp(min=_ANCHORS_PER_BOX * len(truths))
    return {"objectness": objectness / count, "proposal": 2 * placement / count}


def _label_anchors(anchors: Tensor, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
    """Which hold an object, which count at all, and the box that each should move to."""
    overlaps = box_iou(anchors, truth.boxes)
    # Anchors that enclose a box overlap it equally; the best centred of them wins.
    apart = torch.cdist(*(each[:, :2] + each[:, 2:] for each in (anchors, truth.boxes)))
    closest = (overlaps - 1e-3 * apart).topk(_ANCHORS_PER_BOX, 0).indices
    best, boxes, _ = truth.match(overlaps.scatter_add(0, closest, torch.ones_like(overlaps)))
    objects = best > _ANCHOR_IOU[1]
    return objects, objects | ((best < _ANCHOR_IOU[0]) & ~truth.excuses(anchors)), boxes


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
