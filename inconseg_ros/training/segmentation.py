"""InconSeg as a task for the training loop."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.losses import eight_losses, enlarge, overlap_loss
from inconseg_ros.sensing.arrays import Colour
from inconseg_ros.sensing.labels import Label
from inconseg_ros.sensing.overlay import draw_overlay
from inconseg_ros.training.depthwise import StridedInFp32, keep_wide_filters
from inconseg_ros.training.loop import Batch, Task

_PREVIEWED = 6
_PRETRAINED_RATE = 0.08


class Segmentation(Task):
    """`auxiliary` weighs the seven terms that do not score the output; the paper's is 1."""

    def __init__(
        self, network: InconSeg, labels: Sequence[Label], auxiliary: float, overlap: float
    ) -> None:
        super().__init__()
        self.network = network
        self._labels = labels
        self._auxiliary = auxiliary
        self._overlap = overlap

    def keep_pretraining(self) -> None:
        """Slows the colour encoder, and freezes its costly and general layers down to stride 4."""
        self.encoder_rate = _PRETRAINED_RATE
        encoder: Any = self.network.colour.encoder
        keep_wide_filters(encoder)
        features = encoder.feature_info.info
        last = next(level["module"] for level in features if level["reduction"] == 4)
        end = list(encoder.get_submodule(last).modules())[-1]
        for module in encoder.modules():
            if next(module.parameters(recurse=False), None) is not None:
                self.freeze(module)
            if module is end:
                break

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with StridedInFp32():
            outputs, labels = self.network(batch["colour"], batch["depth"]), batch["label"].long()
        # Enlarged once for both losses, and in the layout that softmax wants.
        logits = enlarge(outputs.logits.float().contiguous(), labels.shape[1:])
        outputs = outputs._replace(logits=logits)
        losses = {
            name: loss if name == "logits" else self._auxiliary * loss
            for name, loss in eight_losses(outputs, labels).items()
        }
        if self._overlap:
            losses["overlap"] = self._overlap * overlap_loss(outputs.logits, labels)
        return losses

    def preview(self, batch: Batch) -> Colour:
        """The labels above, the answers below."""
        colour, depth, label = (batch[key][:_PREVIEWED] for key in ("colour", "depth", "label"))
        answer = enlarge(self.network(colour, depth).logits, label.shape[1:]).argmax(1).byte()
        strip = np.hstack(list(colour.cpu().numpy()))
        masks = (np.hstack(list(mask.cpu().numpy())) for mask in (label, answer))
        return np.vstack([draw_overlay(strip, mask, self._labels) for mask in masks])

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return self.network.colour.encoder.parameters()
