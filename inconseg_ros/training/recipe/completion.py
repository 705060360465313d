"""Rewrites the partly labelled sets with dense labels, and their lidar points as dense depth."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor

from inconseg_ros.recordings.datasets import Example, open_dataset, write_example
from inconseg_ros.sensing.arrays import Depth, Mask, size_of
from inconseg_ros.sensing.labels import IGNORE
from inconseg_ros.training.recipe.teacher import Teacher

# The scale at which the teacher sees each set.
SCALES = {"pandaset": 0.9, "comma10k": 0.7, "udacity": 0.8, "coco": 0.65}
Features = Mapping[tuple[str, str], Tensor]


def _examples(data: Path) -> list[tuple[str, Example]]:
    return [(source, example) for source in SCALES for example in open_dataset(data / source)]


def describe(teacher: Teacher, data: Path) -> Features:
    return {
        (source, example.name): teacher.describe(example.colour(), SCALES[source])
        for source, example in _examples(data)
    }


def complete(teacher: Teacher, features: Features, data: Path, out: Path) -> None:
    examples = _examples(data)
    labels = [_label(example) for _, example in examples]
    seen = [features[source, example.name] for source, example in examples]
    teacher.fit(seen, [_outlined(label) for label in labels])
    for (source, example), given, described in zip(examples, labels, seen, strict=True):
        colour, depth = example.colour(), example.depth()
        label = teacher.complete(colour, described, given, sparse=depth is not None)
        if source == "comma10k":  # all that it leaves unlabelled is the car's own bonnet
            label = given
        if source == "pandaset":
            label[_with_windows(label == 1)] = 1
        if example.name.startswith("back_"):  # the lower quarter is the car's own roof
            label[round(0.74 * len(label)) :] = IGNORE
        depth = None if depth is None else fill_between_beams(depth)
        write_example(out / source, example.name, colour, label, depth)


def _label(example: Example) -> Mask:
    label = example.label()
    return np.full(example.colour().shape[:2], IGNORE, np.uint8) if label is None else label


def _outlined(label: Mask) -> Mask:
    """Where a frame labels one person and nothing else, what borders them is taken as background.

    Otherwise such frames teach that everything is an obstacle.
    """
    if (label == 0).any():
        return label
    near = cv2.dilate((label == 1).astype(np.uint8), np.ones((41, 41), np.uint8)) > 0
    return np.where(near & (label == IGNORE), 0, label).astype(np.uint8)


def _with_windows(cars: Mask) -> Mask:
    outlines, _ = cv2.findContours(cars.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return cv2.drawContours(np.zeros(cars.shape, np.uint8), outlines, -1, 1, cv2.FILLED) > 0


def fill_between_beams(depth: Depth) -> Depth:
    """Interpolates 1 / depth down each column, which is exact on the road and on walls."""
    nearness = cv2.dilate(
        np.divide(1, depth, np.zeros_like(depth), where=depth > 0), np.ones((1, 7))
    )
    width, height = size_of(depth)
    for column in range(width):
        rows = np.flatnonzero(nearness[:, column])
        if len(rows):
            nearness[:, column] = np.interp(np.arange(height), rows, nearness[rows, column], 0, 0)
    nearness = cv2.medianBlur(nearness, 5)
    return np.divide(1, nearness, np.zeros_like(depth), where=nearness > 0)
