"""Boxes from a model's `detector` graph, suppressed outside it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from inconseg_ros.architectures import DetectorShape
from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.backends import open_backend
from inconseg_ros.runtime.backends.base import Backend
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.frame_checks import check_frame
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.sensing.arrays import Array, Colour, Depth, Size, size_of
from inconseg_ros.sensing.labels import Detection, Label

DETECTOR = "detector"  # the graph's name
DETECTOR_WEIGHTS = "detector.safetensors"


class Detector:
    """Boxes alone, from any model that has them. `Segmenter` gives masks as well."""

    def __init__(self, model: Model, backend: Backend, warnings: list[str]) -> None:
        self.model = model
        self.backend = backend
        self.warnings = warnings
        self.labels = model.manifest.labels
        self._shape = detector_shape(model)

    @classmethod
    def load(
        cls, model: str | Path | None = None, backend: str = "auto", precision: str = "auto"
    ) -> "Detector":
        opened = Model.open(model)
        detector_shape(opened)
        if not opened.manifest.segments and precision not in ("auto", "fp32"):
            raise InconsegError(
                f"{opened.name} pools by running sums, which need fp32: set precision to auto"
            )
        return cls(opened, *open_backend(opened, backend, precision))

    def __call__(self, rgb: Colour, depth: Depth | None = None) -> list[Detection]:
        """Takes what a `Segmenter` takes. Returns boxes in `rgb`'s pixels, best first."""
        return self.on_features(self.features(rgb, depth), size_of(rgb))

    def features(self, rgb: Colour, depth: Depth | None) -> dict[str, Array]:
        """The inputs of the `detector` graph, among other arrays."""
        check_frame(rgb, depth)
        feeds = make_feeds(self.model.manifest.architecture.presentation, rgb, depth)
        return self.backend.run(SEGMENTER, feeds) if self.model.manifest.segments else feeds

    def on_features(self, feeds: Mapping[str, Array], size: Size) -> list[Detection]:
        outputs = self.backend.run(DETECTOR, feeds)
        seen = self.model.manifest.architecture.presentation.size
        corners = outputs["boxes"].reshape(-1, 2).astype(np.float64) * size / seen
        scores = outputs["scores"][0]
        return suppress(corners.reshape(len(scores), -1), scores, self._shape, self.labels)


def detector_shape(model: Model) -> DetectorShape:
    if model.manifest.detector is None:
        raise InconsegError(
            f"{model.name} has no detector: add one with "
            "`inconseg train DATA --model MODEL --steps 0 --detector-steps 1000`"
        )
    return model.manifest.detector


def suppress(
    boxes: Array, scores: Array, shape: DetectorShape, labels: Sequence[Label]
) -> list[Detection]:
    """`boxes` is Rx4, or Rx4(C-1) with a box for each class but the first; `scores` is RxC."""
    boxes = boxes.reshape(len(boxes), -1, 4)
    found = []
    for class_id, label in enumerate(labels):
        if label.role == "background":
            continue
        own = boxes[:, class_id - 1 if shape.class_specific else 0]
        sides = own[:, 2:] - own[:, :2]
        likely = np.flatnonzero((scores[:, class_id] > shape.min_score) & (sides >= 1).all(1))
        rectangles = np.hstack([own[likely, :2], sides[likely]]).tolist()
        beliefs = scores[likely, class_id].tolist()
        for index in cv2.dnn.NMSBoxes(rectangles, beliefs, 0, shape.suppression_iou):
            found.append(Detection(tuple(own[likely[index]].tolist()), class_id, beliefs[index]))
    return sorted(found, key=lambda detection: -detection.score)
