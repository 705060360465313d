"""The road, the flat things on it, and the holes in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.random import default_rng

from inconseg_ros.recordings.scenes.textures import Texture, asphalt, blob, dome, earth, with_alpha
from inconseg_ros.sensing.arrays import Array, size_of

NEGATIVE = 2
_MARCH_STEPS = 12


def _gravel() -> Array:
    return with_alpha(earth(default_rng(0)).pixels // 2, blob(default_rng(0), raggedness=0))


@dataclass(frozen=True)
class Decal:
    """An RGBA picture that lies on the ground, centred on `x` and `z`."""

    x: float
    z: float
    width: float
    length: float
    picture: Array = field(default_factory=_gravel)

    def corners(self) -> Array:
        return np.array(
            [
                (self.x + a * self.width / 2, 0, self.z + b * self.length / 2)
                for a, b in product((-1, 1), repeat=2)
            ]
        )

    def look_up(self, picture: Array, x: Array, z: Array) -> Array:
        width, height = size_of(picture)
        columns = ((x - self.x) / self.width + 0.5) * width - 0.5
        rows = (0.5 - (z - self.z) / self.length) * height - 0.5
        maps = columns.astype(np.float32), rows.astype(np.float32)
        return cv2.remap(picture, *maps, cv2.INTER_LINEAR).astype(np.float32)


@dataclass(frozen=True)
class Pothole(Decal):
    """A hole with steep walls, `depth` metres deep. At depth 0 it is flooded."""

    depth: float = 0.08
    outline: Array | None = None  # by default, where the picture is opaque

    @cached_property
    def opening(self) -> Array:
        inside = self.picture[..., 3] > 127 if self.outline is None else self.outline
        return inside.astype(np.float32)

    def sink(self, origin: Array, rays: Array, surface: Array) -> Array:
        """How far below the road each ray meets the hole's floor or its far wall."""
        floor = np.minimum(1, 2.5 * dome(self.opening > 0) ** 2) * np.float32(self.depth)
        sunk, going = np.zeros_like(surface), np.ones(surface.shape, bool)
        step = self.depth / _MARCH_STEPS
        for level in np.arange(1, _MARCH_STEPS + 1) * step:
            reach = surface * float(1 + level / origin[1])
            below = self.look_up(floor, origin[0] + reach * rays[0], origin[2] + reach * rays[2])
            sunk = np.where(going, np.clip(below, level - step, level), sunk)
            going &= below > level
        return sunk.astype(np.float32)


@dataclass(frozen=True)
class Line:
    """Paint along the road, broken into `dash` metres where that is not 0."""

    x: float
    width: float = 0.12
    dash: float = 0.0
    colour: tuple[float, ...] = (225, 225, 220)


@dataclass(frozen=True)
class Ground:
    road: Texture = field(default_factory=lambda: asphalt(default_rng(0)))
    verge: Texture | None = None
    edges: tuple[float, float] = (-4.0, 4.0)
    lines: Sequence[Line] = ()
    light: Texture | None = None  # 128 leaves the ground as it is; shadows and glare do not
    heading: float = 0.0  # how far the road drifts to the right with each metre ahead

    def colour(self, x: Array, z: Array, footprint: Array) -> Array:
        x = x - np.float32(self.heading) * z
        colour = self.road.sample(x, z, footprint)
        if self.verge is not None:
            outside = (x < self.edges[0]) | (x > self.edges[1])
            np.copyto(colour, self.verge.sample(x, z, footprint), where=outside[..., None])
        for line in self.lines:
            painted = np.abs(x - line.x) < line.width / 2
            if line.dash:
                painted &= np.floor(z / line.dash).astype(np.int32) & 1 == 0
            colour[painted] = 0.25 * colour[painted] + 0.75 * np.array(line.colour, np.float32)
        return colour
