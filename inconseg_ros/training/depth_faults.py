"""The ways in which real depth disagrees with colour, for augmentation."""

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes.textures import noise
from inconseg_ros.sensing.arrays import Depth, size_of


def spoil(depth: Depth, rng: Generator) -> Depth:
    """`depth` is in metres, with 0 for no reading, as is the result."""
    size = size_of(depth)
    depth = depth * np.float32(np.exp(rng.normal(0, 0.2)))
    nearness = np.divide(1, depth, np.zeros_like(depth), where=depth > 0)
    if rng.random() < 0.3:  # matchers and lidar in-fill fatten what is near
        nearness = cv2.dilate(nearness, np.ones(rng.integers(1, 4, 2), np.uint8))
    valid = nearness > 0
    if rng.random() < 0.3:  # learned matchers round every edge
        weight = cv2.blur(valid.astype(np.float32), (3, 3))
        nearness = cv2.blur(nearness, (3, 3)) / np.maximum(weight, 1e-3)
    if rng.random() < 0.7:  # the error is in disparity, so it grows with range
        ripple = noise(rng, size, int(rng.integers(3, 12)), rng.uniform(0.3, 0.9))
        nearness += ripple * np.float32(np.exp(rng.uniform(np.log(2e-4), np.log(3e-3))))
    if rng.random() < 0.5:  # roads are not planes
        nearness *= 1 + rng.uniform(0, 0.03) * noise(rng, size, 2, 0.25)
    depth = np.divide(1, nearness, np.zeros_like(depth), where=valid & (nearness > 1e-3))
    if rng.random() < 0.35:
        depth[depth > rng.uniform(6, 30)] = 0
    if rng.random() < 0.3:
        holes = noise(rng, size, int(rng.integers(3, 16)), rng.uniform(0.4, 1))
        depth[holes > rng.uniform(0, 2)] = 0
    if rng.random() < 0.15:
        depth[: rng.integers(size[1] // 2)] = 0
    if rng.random() < 0.15:
        step = np.float32(rng.uniform(0.01, 0.1))
        depth = np.rint(depth / step) * step
    return depth
