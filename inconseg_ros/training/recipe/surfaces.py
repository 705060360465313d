"""What lies flat on a worn road: harmless seams and paint, and water, which may hide a hole."""

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import textures
from inconseg_ros.recordings.scenes.ground import Decal, Pothole
from inconseg_ros.recordings.scenes.textures import Texture, blob, noise, with_alpha
from inconseg_ros.sensing.arrays import Array, Colour
from inconseg_ros.training.recipe.roadside import lettered

_SIDE = 256


def wear(rng: Generator, x: float, z: float, road: Texture) -> Decal:
    """Sealed cracks, rails, painted words, drips or leaves."""
    alpha, tone = np.zeros((_SIDE, _SIDE), np.uint8), road.pixels.mean((0, 1))
    colour, kind = tone * rng.uniform(0.15, 0.7), rng.random()
    width, length = rng.uniform(2, 5), rng.uniform(3, 10)
    if kind < 0.5:
        for _ in range(rng.integers(1, 6)):
            cv2.polylines(alpha, [_seam(rng)], False, 255, int(rng.integers(1, 7)), cv2.LINE_AA)
        colour = colour if rng.random() < 0.8 else tone * 1.5  # tar shines against the sun
    elif kind < 0.62:
        for column in (40, 170):
            alpha[:, column : column + rng.integers(3, 12)] = 255
        width, length, colour = 2.8, 40, tone * rng.uniform(0.2, 1.8)
    elif kind < 0.8:
        alpha[lettered(np.zeros((_SIDE, _SIDE, 3), np.uint8), rng).any(2)] = 255
        cv2.arrowedLine(alpha, (60, 240), (int(rng.integers(20, 100)), 120), 255, 9, tipLength=0.3)
        alpha[noise(rng, (_SIDE, _SIDE), 8, 1) > rng.uniform(0, 2)] = 0
        colour = np.full(3, rng.uniform(180, 250))
    else:
        alpha[noise(rng, (_SIDE, _SIDE), 16, 0.9) > rng.uniform(1.3, 2.3)] = 255
        alpha &= blob(rng, 0.3, _SIDE)
        colour = colour if rng.random() < 0.6 else np.array([150, 110, 50]) * rng.uniform(0.5, 1.4)
    opacity = (alpha * rng.uniform(0.6, 1)).astype(np.uint8)
    return Decal(x, z, width, length, with_alpha(textures.mottled(rng, colour, 0.1), opacity))


def _seam(rng: Generator) -> Array:
    heading = rng.choice([0, np.pi / 2]) + rng.normal(0, 0.2)
    headings = heading + rng.normal(0, rng.uniform(0.02, 0.7), rng.integers(10, 40))
    path = 7 * np.stack([np.cos(headings), np.sin(headings)], 1).cumsum(0)
    return (path - path.mean(0) + rng.uniform(50, _SIDE - 50, 2)).astype(np.int32)


def puddle(
    rng: Generator, x: float, z: float, width: float, road: Texture, view: Colour
) -> Pothole:
    """Muddy or clear water that mirrors `view`, in a rim of wet road. It hides its own depth."""
    outline = np.pad(blob(rng, rng.uniform(0.12, 0.35), 112), 8)
    tone = road.pixels.mean((0, 1))
    mud = tone * rng.uniform(0.55, 1.2) * (1, rng.uniform(0.88, 1), rng.uniform(0.7, 1))
    mirrored = cv2.blur(cv2.resize(view[::-1], (128, 128)), (5, 25))
    shine = rng.uniform(0.15, 0.7)
    water = shine * (mirrored + rng.uniform(0, 90)) + (1 - shine) * mud
    wet = textures.mottled(rng, tone * rng.uniform(0.45, 0.85), 0.15)
    inner = cv2.blur(cv2.erode(outline, np.ones((5, 5), np.uint8)), (3, 3))[..., None] / 255
    pixels = (wet + inner * (water - wet)).clip(0, 255).astype(np.uint8)
    alpha = cv2.blur(cv2.dilate(outline, np.ones((5, 5), np.uint8)), (7, 7))
    length = width * rng.uniform(0.7, 2.5)
    return Pothole(x, z, width, length, with_alpha(pixels, alpha), 0.0, outline > 0)
