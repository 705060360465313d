"""Augmented samples with boxes, padded so that they batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng

from inconseg_ros.sensing.arrays import Array, Mask, Size, size_of
from inconseg_ros.sensing.labels import DEFAULT_LABELS, IGNORE, Label
from inconseg_ros.training.crops import choose_crop
from inconseg_ros.training.detection.truth import true_boxes
from inconseg_ros.training.samples import Samples

MAX_BOXES = 100  # any more in one crop are ignored
_LEAST_SIDES = (3, 2)  # pixels
_LEAST_VISIBLE = 0.25
_NEAR_MISSES = 32


@dataclass(frozen=True)
class BoxSamples(Samples):
    """`classes` is 0 for padding. `near_misses` are regions to learn from beside the proposals."""

    labels: Sequence[Label] = DEFAULT_LABELS

    def __getitem__(self, index: int) -> dict[str, Array]:
        rng, size = default_rng([self.seed, index]), self.crop_size
        example = self._draw(rng)
        colour = example.colour()
        truth = true_boxes(example, size_of(colour), self.labels, self.colours)
        boxes = np.array([found.box for found in truth], float).reshape(-1, 4)
        classes = np.array([found.class_id for found in truth], np.int64)
        layout = _paint(np.zeros(colour.shape[:2], np.uint8), boxes, classes)
        crop = choose_crop(layout, size, self.presentation.size, rng)

        whole = crop.place(boxes, size)
        boxes = whole.clip(0, size * 2)
        taught = (classes != IGNORE) & (_sides(boxes) >= _LEAST_SIDES).all(1)
        taught &= _sides(boxes).prod(1) >= _LEAST_VISIBLE * _sides(whole).prod(1)
        taught &= taught.cumsum() <= MAX_BOXES
        label = example.label(self.colours)
        ignored = np.zeros(size[::-1], bool) if label is None else crop.cut(label, size) == IGNORE
        # Where boxes overlap, a taught one's parts are still faulted as poor boxes of it.
        order = np.argsort(taught, kind="stable")
        _paint(ignored, boxes[order], ~taught[order])
        padding = (0, MAX_BOXES - int(taught.sum()))
        return self._view(example, colour, crop, rng) | {
            "boxes": np.pad(boxes[taught], (padding, (0, 0))).astype(np.float32),
            "classes": np.pad(classes[taught], padding),
            "ignored": ignored,
            "near_misses": _near_misses(boxes[taught], size, rng),
        }


def _sides(boxes: Array) -> Array:
    return boxes[:, 2:] - boxes[:, :2]


def _paint(canvas: Mask, boxes: Array, values: Array) -> Mask:
    for (x0, y0, x1, y1), value in zip(boxes.clip(0).round().astype(int), values, strict=True):
        canvas[y0:y1, x0:x1] = value
    return canvas


def _near_misses(boxes: Array, size: Size, rng: Generator) -> Array:
    """True boxes with their edges shaken, from a little to well past being right."""
    sources = rng.choice(boxes if len(boxes) else np.array([[0, 0, *size]]), _NEAR_MISSES)
    reach = rng.uniform(0.05, 0.4, (_NEAR_MISSES, 1)) * np.tile(_sides(sources), 2)
    shaken = (sources + reach * rng.standard_normal(sources.shape)).clip(0, size * 2)
    return np.sort(shaken.reshape(-1, 2, 2), 1).reshape(-1, 4).astype(np.float32)
