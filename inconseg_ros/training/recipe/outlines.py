"""What outlined things give: labels with true edges, and pictures to paste."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Colour, Mask
from inconseg_ros.sensing.labels import IGNORE, Detection

CUT_OUTS = "cut_outs"
_FRINGE = np.ones((17, 17), np.uint8)  # how far the teacher's masks overhang
_LEAST_AREA = 500


@dataclass(frozen=True)
class Thing:
    kind: str
    box: tuple[float, float, float, float]
    sure: bool
    outline: Mask | None = None

    @property
    def detection(self) -> Detection:
        return Detection(self.box, 1 if self.sure else IGNORE)


def sharpened(label: Mask, things: Sequence[Thing]) -> Mask:
    """An obstacle in the teacher's `label` stands only where a thing bears it out."""
    outlined, boxed = np.zeros((2, *label.shape), bool)
    for thing in things:
        if thing.outline is None:
            x0, y0, x1, y1 = map(round, thing.box)
            boxed[y0:y1, x0:x1] = True
        else:
            outlined |= thing.outline
    fringe = cv2.dilate(outlined.view(np.uint8), _FRINGE) > 0
    cases = [outlined, boxed, fringe, label == 1]
    return np.select(cases, [np.uint8(1), label, np.uint8(0), np.uint8(IGNORE)], label)


def whole_pictures(colour: Colour, things: Sequence[Thing]) -> Iterator[tuple[str, Array]]:
    """The kind and RGBA picture of each thing that nothing hides, not even the frame's edge."""
    for thing in things:
        if thing.outline is None or thing.outline.sum() < _LEAST_AREA:
            continue
        grown = cv2.dilate(thing.outline.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        hidden = any(
            other.outline is not None and other.box[3] > thing.box[3] and other.outline[grown].any()
            for other in things
        )
        if not hidden and grown[1:-1, 1:-1].sum() == grown.sum():
            yield thing.kind, cut_out(colour, thing.outline)


def cut_out(colour: Colour, inside: Mask) -> Array:
    alpha = inside.astype(np.uint8) * 255
    x, y, width, height = cv2.boundingRect(alpha)
    return np.dstack([colour, cv2.GaussianBlur(alpha, (3, 3), 0.6)])[y : y + height, x : x + width]
