"""R-FCN as a task for the training loop."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from inconseg_ros.network.deployed import shared_features
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.network.rfcn.losses import Truth, proposal_losses, region_losses
from inconseg_ros.network.rfcn.trunks import DilatedResNet
from inconseg_ros.runtime.detector import suppress
from inconseg_ros.sensing.arrays import Colour
from inconseg_ros.sensing.labels import Detection, Label
from inconseg_ros.sensing.obstacles import Obstacle
from inconseg_ros.sensing.overlay import draw_overlay
from inconseg_ros.training.loop import Batch, Task

_PREVIEWED = 6
_SHOWN_SCORE = 0.3


class Detecting(Task):
    """A head's `segmenter` is frozen, so that its masks stay exactly as they are."""

    def __init__(self, detector: Rfcn, labels: Sequence[Label], segmenter: InconSeg | None) -> None:
        super().__init__()
        self.detector = detector
        self.segmenter = segmenter
        self._labels = labels
        if segmenter:
            self.freeze(segmenter)

    def freeze_statistics(self) -> None:
        """Keeps a backbone's trained normalisation, which batches of two would spoil."""
        for layer in self.detector.modules():
            if isinstance(layer, nn.BatchNorm2d):
                self.freeze(layer)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        truths = _truths(batch)
        proposals, maps = self.detector.look(*self._inputs(batch))
        regions = torch.cat([proposals.regions, batch["near_misses"]], 1)
        with torch.autocast(maps.device.type, enabled=False):
            votes = self.detector.vote(maps, regions)
            losses = region_losses(self.detector, votes, regions, truths)
            return proposal_losses(proposals, truths) | losses

    def preview(self, batch: Batch) -> Colour:
        """The true boxes above, the answers below."""
        batch = {key: value[:_PREVIEWED] for key, value in batch.items()}
        boxes, scores = (each.cpu().numpy() for each in self.detector(*self._inputs(batch)))
        shape = self.detector.shape.model_copy(update={"min_score": _SHOWN_SCORE})
        columns = []
        for index, truth in enumerate(_truths(batch)):
            colour = batch["colour"][index].cpu().numpy()
            true = map(Detection, map(tuple, truth.boxes.tolist()), truth.classes.tolist())
            found = suppress(boxes[index], scores[index], shape, self._labels)
            columns.append(np.vstack([self._draw(colour, true), self._draw(colour, found)]))
        return np.hstack(columns)

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        trunk = self.detector.trunk
        return trunk.encoder.parameters() if isinstance(trunk, DilatedResNet) else ()

    def _inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        if self.segmenter is None:
            return (batch["colour"],)
        with torch.no_grad():
            return shared_features(self.segmenter(batch["colour"], batch["depth"]))

    def _draw(self, colour: Colour, boxes: Iterable[Detection]) -> Colour:
        shown = [
            Obstacle(b.class_id, self._labels[b.class_id], b.box, b.score, None) for b in boxes
        ]
        return draw_overlay(colour, np.zeros(colour.shape[:2], np.uint8), self._labels, shown)


def _truths(batch: Batch) -> list[Truth]:
    parts = zip(batch["boxes"], batch["classes"], batch["ignored"], strict=True)
    return [Truth(boxes[ids > 0], ids[ids > 0], ignored) for boxes, ids, ignored in parts]
