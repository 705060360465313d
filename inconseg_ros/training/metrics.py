"""The paper's measures, over a set's pooled pixels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.arrays import Array, Mask, sample, size_of
from inconseg_ros.sensing.labels import IGNORE
from inconseg_ros.training.checks import checked_label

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

    @property
    def mean(self) -> ClassScores:
        """Over the classes that the labels show."""
        present = [scores for scores in self.classes if scores.iou is not None]
        if not present:
            return ClassScores("mean")
        means = (np.mean([getattr(scores, name) or 0 for scores in present]) for name in MEASURES)
        return ClassScores("mean", *map(float, means))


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
    for example in examples:
        frames += 1
        colour = example.colour()
        result = segmenter(colour, example.depth() if use_depth else None)
        road = example.road()
        sound_road = (
            np.zeros(result.mask.shape, bool)
            if road is None
            else sample(road.view(np.uint8), size_of(colour)) > 0
        )
        if "label" in example.files or road is None:
            truth = checked_label(example, size_of(colour), labels, colours or {})
            confusion = _confusion(truth, result.mask, len(labels))
            pooled += confusion
            wrong[example.name] = 1 - np.trace(confusion) / max(confusion.sum(), 1)
            sound_road &= truth == 0
        road_pixels += int(sound_road.sum())
        flagged += int(is_obstacle[result.mask[sound_road]].sum())
    if not pooled.any() and not road_pixels:
        raise InconsegError(f"every labelled pixel is {IGNORE}, which is ignored: paint class ids")
    classes = [_scores(label.name, pooled, index) for index, label in enumerate(labels)]
    return Report(frames, classes, flagged / road_pixels if road_pixels else None, wrong)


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
