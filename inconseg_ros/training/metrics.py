"""The paper's measures over a set's pooled pixels, and those of its boxes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.runtime.detector import Detector
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.arrays import Array, Mask, sample, size_of
from inconseg_ros.sensing.labels import IGNORE
from inconseg_ros.training.checks import checked_label
from inconseg_ros.training.detection.metrics import (
    BoxScores,
    BoxTally,
    component_boxes,
    mean_scores,
)
from inconseg_ros.training.detection.truth import true_boxes

MEASURES = ("iou", "precision", "recall", "f1")


@dataclass(frozen=True)
class ClassScores:
    """A measure is None where it is undefined, as all are for a class that no label shows."""

    name: str
    iou: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None


@dataclass(frozen=True)
class Report:
    frames: int
    classes: list[ClassScores]
    road_flagged: float | None  # the share of road pixels taken for an obstacle
    wrong: dict[str, float]  # each frame's share of misclassified pixels
    boxes: list[BoxScores] = field(default_factory=list)  # the detector's
    component_boxes: list[BoxScores] = field(default_factory=list)  # the mask's, as a baseline

    @property
    def mean(self) -> ClassScores:
        """Over the classes that the labels show."""
        present = [scores for scores in self.classes if scores.iou is not None]
        if not present:
            return ClassScores("mean")
        means = (np.mean([getattr(scores, name) or 0 for scores in present]) for name in MEASURES)
        return ClassScores("mean", *map(float, means))

    @property
    def box_mean(self) -> BoxScores:
        return mean_scores(self.boxes)


def evaluate(
    segmenter: Segmenter,
    examples: Iterable[Example],
    use_depth: bool = True,
    colours: Mapping[Rgb, int] | None = None,
) -> Report:
    labels = segmenter.labels
    is_obstacle = np.array([label.role != "background" for label in labels])
    pooled = np.zeros((len(labels),) * 2, np.int64)
    frames = road_pixels = flagged = 0
    wrong = {}
    detected, outlined = BoxTally(labels), BoxTally(labels)
    for example in examples:
        frames += 1
        colour = example.colour()
        result = segmenter(colour, example.depth_over(size_of(colour)) if use_depth else None)
        road = example.road()
        sound_road = (
            np.zeros(result.mask.shape, bool)
            if road is None
            else sample(road.view(np.uint8), size_of(colour)) > 0
        )
        if road is None or example.files.keys() & {"label", "boxes"}:
            boxes = true_boxes(example, size_of(colour), labels, colours or {})
            detected.add(result.detections, boxes)
            outlined.add(component_boxes(result, labels, size_of(colour)), boxes)
        if "label" in example.files:
            truth = checked_label(example, size_of(colour), labels, colours or {})
            confusion = _confusion(truth, result.mask, len(labels))
            pooled += confusion
            wrong[example.name] = 1 - np.trace(confusion) / max(confusion.sum(), 1)
            sound_road &= truth == 0
        road_pixels += int(sound_road.sum())
        flagged += int(is_obstacle[result.mask[sound_road]].sum())
    if not (pooled.any() or road_pixels or any(each.true_boxes for each in outlined.scores())):
        raise InconsegError(f"every labelled pixel is {IGNORE}, which is ignored: paint class ids")
    classes = [_scores(label.name, pooled, index) for index, label in enumerate(labels)]
    return Report(
        frames,
        classes,
        flagged / road_pixels if road_pixels else None,
        wrong,
        detected.scores() if segmenter.detects else [],
        outlined.scores(),
    )


def evaluate_boxes(
    detector: Detector, examples: Iterable[Example], colours: Mapping[Rgb, int]
) -> Report:
    """For a model that gives no masks."""
    tally, frames = BoxTally(detector.labels), 0
    for example in examples:
        frames += 1
        colour = example.colour()
        tally.add(detector(colour), true_boxes(example, size_of(colour), detector.labels, colours))
    if not mean_scores(tally.scores()).true_boxes:
        raise InconsegError("no frame has a box to find: add boxes/, or labels that show obstacles")
    return Report(frames, [], None, {}, tally.scores())


def _confusion(truth: Mask, answer: Mask, classes: int) -> Array:
    known = truth != IGNORE
    pairs = truth[known].astype(np.intp) * classes + answer[known]
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def _scores(name: str, confusion: Array, index: int) -> ClassScores:
    right = int(confusion[index, index])
    true, said = int(confusion[index].sum()), int(confusion[:, index].sum())
    if not true:
        return ClassScores(name)
    precision = right / said if said else None
    iou, f1 = right / (true + said - right), 2 * right / (true + said)
    return ClassScores(name, iou, precision, right / true, f1)
