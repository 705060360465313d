"""Moves potholes between frames of one camera, where they keep their true grain and perspective."""

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.scenes.ground import NEGATIVE
from inconseg_ros.sensing.arrays import Array, Colour, Mask, size_of
from inconseg_ros.training.recipe.harvest import labelled


def transplanted(host: Example, donor: Example, rng: Generator) -> tuple[Colour, Mask]:
    (colour, label), (source, marked) = labelled(host), labelled(donor)
    lane, (width, height) = host.road(), size_of(colour)
    assert lane is not None, f"{host.name} has no road/"
    # A shear about the top of the frame slides things across the road.
    flip, slide = rng.choice([-1, 1]), rng.uniform(-0.25, 0.25) * width / height
    move = np.array([[flip, slide, width * (flip < 0)], [0, 1, rng.uniform(-0.1, 0.1) * height]])
    source = cv2.warpAffine(
        source, move, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
    )
    holes = cv2.warpAffine((marked == NEGATIVE).astype(np.uint8), move, (width, height))
    holes[~lane | (label == 1)] = 0
    grown = cv2.dilate(holes, np.ones((9, 9), np.uint8))
    rim = (grown - holes).astype(np.float32)
    gain = _around(colour, rim) / _around(source, rim)
    cover = cv2.blur(grown.astype(np.float32), (7, 7))[..., None]
    blended = colour + cover * (source * gain - colour)
    return blended.clip(0, 255).astype(np.uint8), np.where(holes, np.uint8(NEGATIVE), label)


def _around(colour: Colour, rim: Array) -> Array:
    """In proportion to the colour of the nearby `rim`."""
    return cv2.blur(colour * rim[..., None], (151, 151)) + 1e-2
