"""Brings a frame to the size at which a graph takes it."""

import cv2
import numpy as np

from inconseg_ros.architectures import Presentation
from inconseg_ros.sensing.arrays import Array, Colour, Depth, sample

_FARTHEST = 1e4  # metres; within half precision


def make_feeds(presentation: Presentation, rgb: Colour, depth: Depth | None) -> dict[str, Array]:
    if depth is None:
        metres = np.zeros(presentation.depth_size[::-1], np.float32)
    else:
        metres = sample(depth, presentation.depth_size).astype(np.float32, copy=False)
        metres = np.where((metres > 0) & (metres < _FARTHEST), metres, np.float32(0))
    return {"colour": cv2.resize(rgb, presentation.size)[None], "depth": metres[None, None]}
