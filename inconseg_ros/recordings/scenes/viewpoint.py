"""Where a scene is seen from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.camera import Intrinsics

Window = tuple[slice, slice]
_NEAR = 0.05


@dataclass(frozen=True)
class Viewpoint:
    intrinsics: Intrinsics
    height: float
    pitch: float = 0.0  # radians, positive looks down
    roll: float = 0.0
    x: float = 0.0
    z: float = 0.0

    @cached_property
    def origin(self) -> Array:
        return np.array([self.x, self.height, self.z], np.float32)

    @cached_property
    def axes(self) -> Array:
        """The optical frame's right, down and forward, as rows, in the world."""
        forward = np.array([0, -np.sin(self.pitch), np.cos(self.pitch)])
        right = np.array([1.0, 0, 0])
        down = np.cross(right, forward)
        cos, sin = np.cos(self.roll), np.sin(self.roll)
        return np.array([cos * right + sin * down, cos * down - sin * right, forward], np.float32)

    @cached_property
    def rays(self) -> Array:
        """3xHxW, scaled so that a ray's parameter is depth along the optical axis."""
        lens = self.intrinsics
        across = (np.arange(lens.size[0], dtype=np.float32) - np.float32(lens.cx)) / lens.fx
        down = (np.arange(lens.size[1], dtype=np.float32) - np.float32(lens.cy)) / lens.fy
        right, below, ahead = self.axes[:, :, None, None]
        return (right * across + (below * down[:, None] + ahead)).astype(np.float32, copy=False)

    def to_optical(self, points: Array) -> Array:
        return (np.asarray(points) - self.origin) @ self.axes.T

    def window(self, corners: Array) -> Window | None:
        """The rows and columns that the hull of `corners` can cover."""
        points = self.to_optical(corners)
        visible = [point for point in points if point[2] >= _NEAR]
        if not visible:
            return None
        if len(visible) < len(points):
            visible += [
                a + (b - a) * (_NEAR - a[2]) / (b[2] - a[2])
                for a, b in combinations(points, 2)
                if (a[2] < _NEAR) != (b[2] < _NEAR)
            ]
        lens, seen = self.intrinsics, np.array(visible)
        pixels = seen[:, :2] / seen[:, 2:] * (lens.fx, lens.fy) + (lens.cx, lens.cy)
        left, top = np.clip(np.floor(pixels.min(0)), 0, lens.size).astype(int)
        right, bottom = np.clip(np.ceil(pixels.max(0)) + 1, 0, lens.size).astype(int)
        return (slice(top, bottom), slice(left, right)) if right > left and bottom > top else None
