"""Surface textures, and procedural ones that need no photograph."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.sensing.arrays import Array, Colour, Size, size_of

_BLUR_LEVELS = 5
_TILE = (128, 128)


@dataclass(frozen=True)
class Texture:
    """A picture that repeats, mirrored, and is `metres` wide."""

    pixels: Colour
    metres: float = 2.0

    @cached_property
    def _levels(self) -> Array:
        return np.vstack([cv2.blur(self.pixels, (2**n, 2**n)) for n in range(_BLUR_LEVELS)])

    def sample(self, across: Array, down: Array, footprint: Array) -> Array:
        """Float colours at places in metres, blurred to suit a pixel's `footprint` there."""
        width, height = size_of(self.pixels)
        scale = np.float32(width / self.metres)
        level = np.clip(np.rint(np.log2(footprint * scale + 1e-6)), 0, _BLUR_LEVELS - 1)
        columns = _mirrored(across * scale, width - 1)
        rows = _mirrored(down * scale, height - 1) + level * height
        return cv2.remap(self._levels, columns, rows, cv2.INTER_LINEAR).astype(np.float32)


def _mirrored(place: Array, last: int) -> Array:
    return np.abs(place - 2 * last * np.rint(place / (2 * last)))


def noise(rng: Generator, size: Size, cells: int = 4, roughness: float = 0.6) -> Array:
    """Fractal noise of zero mean and unit deviation, `cells` blobs wide at its coarsest."""
    field: Array = rng.standard_normal((cells, cells), np.float32)
    strength = 1.0
    while 2 * len(field) <= max(size):
        strength *= roughness
        field = cv2.pyrUp(field)
        field = field + strength * rng.standard_normal(field.shape, np.float32)
    field = cv2.resize(field, size)
    return (field - field.mean()) / (field.std() + 1e-6)


def mottled(rng: Generator, colour: Array, contrast: float, roughness: float = 0.9) -> Colour:
    shade = 1 + contrast * noise(rng, _TILE, roughness=roughness)
    return (shade[..., None] * colour).clip(0, 255).astype(np.uint8)


def any_colour(rng: Generator, saturation: float = 1.0) -> Array:
    grey = rng.uniform(20, 235)
    return grey + saturation * rng.random() * (rng.uniform(0, 255, 3) - grey)


def asphalt(rng: Generator) -> Texture:
    colour = rng.uniform(55, 170) + rng.normal(0, 4, 3)
    return Texture(mottled(rng, colour, rng.uniform(0.03, 0.12), 1.1), rng.uniform(1.5, 4))


def foliage(rng: Generator) -> Texture:
    colour = np.array([rng.uniform(0.5, 1.1), 1, rng.uniform(0.3, 0.7)]) * rng.uniform(25, 140)
    return Texture(mottled(rng, colour, rng.uniform(0.15, 0.6), 1.0), rng.uniform(2, 6))


def earth(rng: Generator) -> Texture:
    colour = np.array([1, rng.uniform(0.8, 1), rng.uniform(0.65, 0.95)]) * rng.uniform(60, 220)
    return Texture(mottled(rng, colour, rng.uniform(0.08, 0.25), 0.8), rng.uniform(2, 8))


def panelled(rng: Generator, metres: float, saturation: float = 0.4) -> Texture:
    """Tiles, bricks or windows, by the size of the panels and of their joints."""
    colour = any_colour(rng, saturation)
    pixels = mottled(rng, colour, rng.uniform(0.01, 0.12))
    pitch = rng.choice([8, 16, 32, 64], 2)
    joint = np.maximum(1, pitch * rng.choice([0.02, 0.1, 0.5]))
    rows, columns = (np.arange(_TILE[0]) % pitch[axis] >= joint[axis] for axis in (0, 1))
    inside = rows[:, None] & columns
    pixels[inside] = (pixels[inside] * rng.uniform(0.3, 1.2)).clip(0, 255)
    return Texture(pixels, metres)


def smooth(rng: Generator, saturation: float = 1.0) -> Texture:
    return Texture(mottled(rng, any_colour(rng, saturation), rng.uniform(0.01, 0.1), 0.5))


def blob(rng: Generator, raggedness: float = 0.2, side: int = 64) -> Array:
    """An irregular outline as 0 to 255, which nearly fills its square."""
    steps = np.linspace(-1, 1, side, dtype=np.float32)
    radius = np.hypot(steps, steps[:, None])
    inside = (radius * (1 + raggedness * noise(rng, (side, side))) < 0.85) & (radius < 0.98)
    return inside.astype(np.uint8) * 255


def with_alpha(pixels: Colour, alpha: Array) -> Array:
    return np.dstack([cv2.resize(pixels, size_of(alpha)), alpha])


def dome(inside: Array) -> Array:
    """1 deep within an outline, falling to 0 at its edge."""
    framed = np.pad(inside.astype(np.uint8), 1)
    distance = cv2.distanceTransform(framed, cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.sqrt(distance / max(distance.max(), 1))
