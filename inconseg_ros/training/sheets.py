"""A contact sheet of frames, their labels and the model's answers."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.arrays import Colour, Mask, sample
from inconseg_ros.sensing.overlay import draw_overlay

_WIDTH = 480


def contact_sheet(
    segmenter: Segmenter, examples: Iterable[Example], use_depth: bool, colours: Mapping[Rgb, int]
) -> Colour:
    def panel(colour: Colour, mask: Mask, caption: str) -> Colour:
        size = _WIDTH, max(1, round(_WIDTH * colour.shape[0] / colour.shape[1]))
        small = cv2.resize(colour, size, interpolation=cv2.INTER_AREA)
        picture = draw_overlay(small, sample(mask, size), segmenter.labels)
        picture[:20] //= 3
        return cv2.putText(picture, caption, (4, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255,) * 3)

    rows = []
    for example in examples:
        colour, label = example.colour(), example.label(colours)
        assert label is not None
        answer = segmenter(colour, example.depth() if use_depth else None).mask
        rows.append(np.hstack([panel(colour, label, example.name), panel(colour, answer, "model")]))
    return np.vstack(rows)
