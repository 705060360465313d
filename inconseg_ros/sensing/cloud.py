"""From pixels and depth to points in the camera's optical frame."""

from functools import lru_cache

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Depth, bands, size_of
from inconseg_ros.sensing.camera import Intrinsics

OBSTACLE_POINT = np.dtype(
    {"names": ["x", "y", "z", "label"], "formats": ["<f4", "<f4", "<f4", "u1"], "itemsize": 16}
)
POINT_SPACING = 0.035  # metres: at any heading, a point falls in every 5 cm costmap cell


@lru_cache(maxsize=8)
def rays(camera: Intrinsics) -> tuple[Array, Array]:
    """x/z of each column, shaped 1xW, and y/z of each row, shaped Hx1. Cached: do not write."""
    width, height = camera.size
    across = (np.arange(width) - camera.cx) / camera.fx
    down = (np.arange(height) - camera.cy) / camera.fy
    return across.astype(np.float32)[None, :], down.astype(np.float32)[:, None]


def organised_cloud(depth: Depth, camera: Intrinsics, max_range: float) -> Array:
    """HxWx3 float32, NaN where there is no reading or it is more than `max_range` ahead."""
    across, down = rays(camera.resized(size_of(depth)))
    cloud = np.empty((*depth.shape, 3), np.float32)
    for rows in bands(depth):
        z = np.where(depth[rows] <= max_range, depth[rows], np.float32(np.nan))
        cv2.merge([z * across, z * down[rows], z], cloud[rows])
    return cloud


def thinned(points: Array) -> Array:
    """One of the 3xN points from each occupied voxel."""
    x, y, z = np.floor(points / POINT_SPACING).astype(np.int64)
    voxels = (z << 40) + (y << 20) + x
    order = voxels.argsort()
    voxels = voxels[order]
    first = np.ones(len(order), bool)
    first[1:] = voxels[1:] != voxels[:-1]
    return points.take(order[first], axis=1)


def labelled_cloud(parts: list[tuple[Array, int]]) -> Array:
    """Join 3xN point sets, each with its class id, into one array of OBSTACLE_POINT."""
    cloud = np.zeros(sum(points.shape[1] for points, _ in parts), OBSTACLE_POINT)
    start = 0
    for points, class_id in parts:
        part = cloud[start : start + points.shape[1]]
        part["x"], part["y"], part["z"] = points
        part["label"] = class_id
        start += len(part)
    return cloud
