"""Average precision and recall of boxes at IoU 0.5, pooled over a set, as Pascal VOC has them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inconseg_ros.runtime.result import Result
from inconseg_ros.sensing.arrays import Array, Size, sample, size_of
from inconseg_ros.sensing.labels import IGNORE, Detection, Label
from inconseg_ros.sensing.regions import components

MATCHING_IOU = 0.5


@dataclass(frozen=True)
class BoxScores:
    """The measures are None for a class that has no true box."""

    name: str
    true_boxes: int
    ap50: float | None = None
    recall: float | None = None


class BoxTally:
    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels = labels
        self._true = [0] * len(labels)
        self._answers: list[list[tuple[float, bool]]] = [[] for _ in labels]  # score, right

    def add(self, found: Sequence[Detection], truth: Sequence[Detection]) -> None:
        """One frame. A second answer for a box is wrong; one for an ignored box is left out."""
        for box in truth:
            if box.class_id != IGNORE:
                self._true[box.class_id] += 1
        boxes = np.array([each.box for each in truth], float).reshape(-1, 4)
        classes = np.array([each.class_id for each in truth], int)
        taken = set()
        for answer in sorted(found, key=lambda each: -each.score):
            overlaps = _iou(np.array(answer.box), boxes)
            own = np.append(overlaps * (classes == answer.class_id), 0)
            best = int(own.argmax())
            if own[best] >= MATCHING_IOU:
                self._answers[answer.class_id].append((answer.score, best not in taken))
                taken.add(best)
            elif not (overlaps[classes == IGNORE] >= MATCHING_IOU).any():
                self._answers[answer.class_id].append((answer.score, False))

    def scores(self) -> list[BoxScores]:
        return [
            _scores(label.name, true, answers)
            for label, true, answers in zip(self._labels, self._true, self._answers, strict=True)
            if label.role != "background"
        ]


def mean_scores(classes: Sequence[BoxScores]) -> BoxScores:
    """Over the classes that have true boxes."""
    measured = [(each.ap50, each.recall) for each in classes if each.true_boxes]
    means = np.array(measured).mean(0).tolist() if measured else ()
    return BoxScores("mean", sum(each.true_boxes for each in classes), *means)


def component_boxes(result: Result, labels: Sequence[Label], size: Size) -> list[Detection]:
    """The baseline: the mask's connected components, each scored by its mean confidence."""
    width, height = coarse = size_of(result.coarse_mask)
    confidence = sample(result.confidence, coarse) / 255
    return [
        Detection(
            part.box((size[0] / width, size[1] / height)),
            part.class_id,
            float(confidence[part.rows, part.columns][part.inside].mean()),
        )
        for part in components(result.coarse_mask, labels)
    ]


def _iou(box: Array, boxes: Array) -> Array:
    shared = np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])
    common = shared.clip(0).prod(1)
    return common / ((box[2:] - box[:2]).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(1) - common)


def _scores(name: str, true: int, answers: Sequence[tuple[float, bool]]) -> BoxScores:
    """The area under the precision-recall curve, with precision never rising with recall."""
    if not true:
        return BoxScores(name, 0)
    right = np.array([hit for _, hit in sorted(answers, key=lambda each: -each[0])], bool)
    precision = right.cumsum() / np.arange(1, len(right) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return BoxScores(name, true, float(envelope[right].sum() / true), int(right.sum()) / true)
