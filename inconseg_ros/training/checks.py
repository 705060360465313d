"""Finds what is wrong with a data set before any time is spent training on it."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.sensing.arrays import Mask, Size, size_of
from inconseg_ros.sensing.labels import IGNORE, Label


def checked_label(
    example: Example, size: Size, labels: Sequence[Label], colours: Mapping[Rgb, int]
) -> Mask:
    label = example.label(colours)
    if label is None:
        raise InconsegError(f"{example.files['colour']} has no label: add label/{example.name}.png")
    path = example.files["label"]
    if size_of(label) != size:
        raise InconsegError(
            "{} is {}x{} but its colour image is {}x{}: save both at one size".format(
                path, *size_of(label), *size
            )
        )
    strays = label[(label >= len(labels)) & (label != IGNORE)]
    if strays.size:
        raise InconsegError(
            f"{path} holds the class id {strays[0]}, but the classes are 0 to {len(labels) - 1} "
            f"({', '.join(each.name for each in labels)}) and {IGNORE} to ignore: "
            "repaint it, or name every class with --class"
        )
    return label


def check_examples(
    examples: Iterable[Example], labels: Sequence[Label], colours: Mapping[Rgb, int]
) -> list[str]:
    """Reads every file. Returns the names of the obstacle classes that no label shows."""
    pixels = np.zeros(IGNORE + 1, np.int64)
    for example in examples:
        size = size_of(example.colour())
        label = checked_label(example, size, labels, colours)
        pixels += np.bincount(label.ravel(), minlength=IGNORE + 1)
        example.depth_over(size)
    if not pixels[1:IGNORE].any():
        raise InconsegError(
            f"no label shows an obstacle: paint class ids from 1, since {IGNORE} (white) is ignored"
        )
    return [label.name for label, count in zip(labels[1:], pixels[1:], strict=False) if not count]
