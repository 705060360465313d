"""Random views of a frame, at about the scale at which the network will see it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.sensing.arrays import Array, Mask, Size, sample, size_of
from inconseg_ros.sensing.labels import IGNORE


@dataclass(frozen=True)
class Crop:
    left: int
    top: int
    width: int
    height: int
    flipped: bool

    def cut(self, image: Array, size: Size, blend: bool = False) -> Array:
        part = image[self.top : self.top + self.height, self.left : self.left + self.width]
        part = cv2.resize(part, size) if blend else sample(part, size)
        return cv2.flip(part, 1) if self.flipped else np.ascontiguousarray(part)

    def place(self, boxes: Array, size: Size) -> Array:
        """Where Nx4 boxes of the frame lie in the cut image, which they may overhang."""
        stretch = np.divide(size, (self.width, self.height))
        placed = ((boxes.reshape(-1, 2) - (self.left, self.top)) * stretch).reshape(-1, 4)
        if self.flipped:
            placed[:, [0, 2]] = size[0] - placed[:, [2, 0]]
        return placed


def choose_crop(label: Mask, crop_size: Size, input_size: Size, rng: Generator) -> Crop:
    """Half the time it holds an obstacle, of a class drawn evenly from those in the frame."""
    frame = np.array(size_of(label))
    zoom = np.exp(rng.uniform(-0.3, 0.35))
    # Frames are stretched to the input's shape: as this one will be, or as a wider camera's.
    own = max(0.7, frame[0] / frame[1] * input_size[1] / input_size[0])
    stretch = own * np.exp(rng.normal(0, 0.1)) if rng.random() < 0.5 else rng.uniform(1, 2)
    scale = np.sqrt(frame.prod() / np.prod(input_size)) / zoom
    span = np.array(crop_size) * scale * (stretch**0.5, stretch**-0.5)
    span = np.maximum(1, span * min(1, *(frame / span))).astype(int)
    corner = rng.integers(frame - span + 1)
    coarse = label[::4, ::4]
    present = np.flatnonzero(np.bincount(coarse.ravel())[1:IGNORE]) + 1
    if len(present) and rng.random() < 0.5:
        spot = np.flip(rng.choice(np.argwhere(coarse == rng.choice(present)))) * 4
        corner = np.clip(spot - rng.uniform(0.15, 0.85, 2) * span, 0, frame - span).astype(int)
    return Crop(int(corner[0]), int(corner[1]), int(span[0]), int(span[1]), rng.random() < 0.5)
