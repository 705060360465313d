"""Depth with a stereo matcher's faults, by matching a second view."""

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.sensing.arrays import Array, Colour

NO_MATCH = -1.0


def match(left: Colour, true_disparity: Array, rng: Generator, block: int = 5) -> Array:
    """What semi-global matching finds, in pixels, with `NO_MATCH` where it fails."""
    truth = np.nan_to_num(true_disparity).astype(np.float32)
    grey = cv2.cvtColor(left, cv2.COLOR_RGB2GRAY)
    grain = rng.standard_normal(grey.shape, np.float32)
    right = cv2.convertScaleAbs(_right_view(grey, truth) + grain)
    search = 16 * int(np.clip(np.ceil((truth.max() + 2) / 16), 1, grey.shape[1] // 64 + 1))
    matcher = cv2.StereoSGBM.create(
        numDisparities=search,
        blockSize=block,
        P1=8 * block**2,
        P2=32 * block**2,
        uniquenessRatio=10,
        speckleWindowSize=60,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    disparity = matcher.compute(grey, right).astype(np.float32) / 16
    return np.where(disparity > 0, disparity, np.float32(NO_MATCH))


def _right_view(left: Array, disparity: Array) -> Array:
    grid: Array = np.indices(left.shape, np.float32)
    rows, columns = grid
    shifted = np.zeros_like(disparity)
    # Written from left to right, the nearer of two surfaces lands last.
    target = np.rint(columns - disparity).astype(np.intp).clip(0)
    shifted[rows.astype(np.intp), target] = disparity
    shifted = cv2.morphologyEx(shifted, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))
    return cv2.remap(left, columns + shifted, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
