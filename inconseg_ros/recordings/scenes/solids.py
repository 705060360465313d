"""Things that stand on the ground."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from inconseg_ros.recordings.scenes.textures import Texture, dome, smooth
from inconseg_ros.sensing.arrays import Array, size_of

POSITIVE = 1


class Hit(NamedTuple):
    depth: Array
    cover: Array  # 0 where the ray misses, 1 where the surface is opaque
    colour: Array


@dataclass(frozen=True)
class _Placed:
    """`x` and `z` are the middle of the footprint; `lift` is the gap beneath."""

    x: float
    z: float
    width: float
    height: float
    length: float = 0.5
    yaw: float = 0.0
    lift: float = 0.0
    class_id: int = POSITIVE

    @cached_property
    def _axes(self) -> Array:
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]], np.float32)

    @cached_property
    def _centre(self) -> Array:
        return np.array([self.x, self.lift + self.height / 2, self.z], np.float32)

    @cached_property
    def _half(self) -> Array:
        return np.array([self.width, self.height, self.length], np.float32) / 2

    def corners(self) -> Array:
        return self._centre + (np.array(list(product((-1, 1), repeat=3))) * self._half) @ self._axes

    def _localise(self, origin: Array, rays: Array) -> tuple[Array, Array]:
        local = np.einsum("ij,jhw->ihw", self._axes, rays)
        start = self._axes @ (origin - self._centre)
        return start[:, None, None], np.where(local == 0, np.float32(1e-9), local)


@dataclass(frozen=True)
class Box(_Placed):
    texture: Texture = field(default_factory=lambda: smooth(np.random.default_rng(0)))
    shading: tuple[float, float, float] = (0.7, 1.1, 0.9)  # of the side, top and front

    def hit(self, origin: Array, rays: Array, focal_length: float) -> Hit:
        start, rays = self._localise(origin, rays)
        middle, reach = -start / rays, self._half[:, None, None] / np.abs(rays)
        entries = middle - reach
        depth = entries.max(0)
        cover = (depth < (middle + reach).min(0)) & (depth > 0)
        depth = np.where(cover, depth, np.float32(1))
        side, top = entries[0] == depth, entries[1] == depth
        x, y, z = start + depth * rays
        colour = self.texture.sample(
            np.where(side, z, x), np.where(top, z, self._half[1] - y), depth / focal_length
        )
        shades = np.array(self.shading, np.float32)
        shade = np.where(side, shades[0], np.where(top, shades[1], shades[2]))
        return Hit(depth, cover.astype(np.float32), colour * shade[..., None])


@dataclass(frozen=True)
class Cutout(_Placed):
    """An upright RGBA picture, which swells towards the viewer by half its `length`."""

    picture: Array = field(default_factory=lambda: np.full((2, 2, 4), 255, np.uint8))

    def hit(self, origin: Array, rays: Array, focal_length: float) -> Hit:
        start, rays = self._localise(origin, rays)
        depth = -start[2] / rays[2]
        x, y, _ = start + depth * rays
        picture = self.picture
        shrink = focal_length * self.height / max(float(np.abs(start[2]).max()), 0.1) / len(picture)
        if shrink < 0.7:
            small = tuple(max(2, round(side * shrink)) for side in size_of(picture))
            picture = cv2.resize(picture, small, interpolation=cv2.INTER_AREA)
        width, height = size_of(picture)
        columns = ((x / self.width + 0.5) * width - 0.5).astype(np.float32)
        rows = ((0.5 - y / self.height) * height - 0.5).astype(np.float32)
        seen = cv2.remap(picture, columns, rows, cv2.INTER_LINEAR).astype(np.float32)
        swell = cv2.remap(dome(picture[..., 3] > 127), columns, rows, cv2.INTER_LINEAR)
        cover = seen[..., 3] / 255 * (depth > self.length / 2)
        return Hit(depth - swell * self._half[2], cover, seen[..., :3])
