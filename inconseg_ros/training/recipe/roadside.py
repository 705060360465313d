"""Signs, signals, rails and fences: as bright and upright as any obstacle, and background."""

from string import ascii_letters, digits

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import textures
from inconseg_ros.recordings.scenes.rendering import Solid
from inconseg_ros.recordings.scenes.solids import Box, Cutout
from inconseg_ros.sensing.arrays import Array

_SIGN_COLOURS = ((200, 30, 30), (25, 70, 180), (240, 200, 30), (235, 235, 235), (20, 110, 60))


def lettered(pixels: Array, rng: Generator) -> Array:
    height, width = pixels.shape[:2]
    ink = textures.any_colour(rng).tolist()
    for _ in range(rng.integers(1, 4)):
        word = "".join(rng.choice(list(ascii_letters + digits), rng.integers(1, 7)))
        start = int(width * rng.uniform(0.1, 0.4)), int(height * rng.uniform(0.3, 0.8))
        size = width * rng.uniform(0.003, 0.009)
        cv2.putText(pixels, word, start, int(rng.integers(5)), size, ink, 2, cv2.LINE_AA)
    return pixels


def sign(rng: Generator, x: float, z: float) -> list[Solid]:
    """One or two signs, or a signal, on a post."""
    lift, thickness = rng.uniform(1.2, 3), rng.uniform(0.06, 0.16)
    parts: list[Solid] = []
    for _ in range(rng.choice([1, 1, 2])):
        picture = _signal(rng) if rng.random() < 0.25 else _plate(rng)
        height = rng.uniform(0.5, 1.1) if rng.random() < 0.85 else rng.uniform(1.2, 2.5)
        width = height * picture.shape[1] / picture.shape[0]
        parts.append(Cutout(x, z - 0.2, width, height, 0.05, rng.normal(0, 0.4), lift, 0, picture))
        lift += height
    post = textures.smooth(rng, 0.15)
    return [Box(x, z, thickness, lift, thickness, class_id=0, texture=post), *parts]


def _plate(rng: Generator) -> Array:
    corners = rng.choice([3, 4, 4, 4, 8, 24, 24])
    turn = rng.choice([-0.5, 0.5]) if corners == 3 else rng.choice([0, 1, 1]) / corners
    angles = np.pi * (turn + 2 * np.arange(corners) / corners)
    outline = np.stack([np.cos(angles), np.sin(angles)], 1)
    outline = 2 * (outline - outline.min(0)) / np.ptp(outline, axis=0) - 1
    pixels, alpha = np.zeros((64, 64, 3), np.uint8), np.zeros((64, 64), np.uint8)
    cv2.fillPoly(alpha, [(32 + 31 * outline).astype(np.int32)], 255)
    if rng.random() < 0.25:  # its back
        pixels[:] = rng.uniform(30, 170)
    else:
        pixels[:], face = rng.choice(_SIGN_COLOURS, 2) * rng.uniform(0.5, 1.05)
        cv2.fillPoly(pixels, [(32 + rng.uniform(21, 29) * outline).astype(np.int32)], face.tolist())
        lettered(pixels, rng)
    picture = textures.with_alpha(pixels, alpha)
    return cv2.resize(picture, (int(rng.integers(44, 150)), 64)) if corners == 4 else picture


def _signal(rng: Generator) -> Array:
    picture = np.full((64, 24, 4), (*[rng.integers(10, 70)] * 3, 255), np.uint8)
    lit = rng.integers(4)
    for number, colour in enumerate(((255, 70, 40), (255, 190, 40), (60, 240, 190))):
        shown = colour if number == lit else (8, 8, 8)
        cv2.circle(picture, (12, 12 + 20 * number), 7, (*shown, 255), cv2.FILLED)
    return picture


def barrier(rng: Generator, x: float) -> list[Solid]:
    """A guard rail or a fence along the road."""
    start, length, look = rng.uniform(-2, 10), rng.uniform(15, 50), textures.smooth(rng, 0.2)
    fence = rng.random() < 0.4
    top, bar = (rng.uniform(0.9, 1.6), rng.uniform(0.04, 0.12)) if fence else (0.78, 0.15)
    lifts = np.linspace(0.25, top - bar, rng.integers(2, 5)) if fence else (0.45, top - bar)
    rails = [
        Box(
            x, start + length / 2, 0.08, bar, length, 0, lift, 0, look, (rng.uniform(0.7, 1.4),) * 3
        )
        for lift in lifts
    ]
    posts = np.arange(start, start + length, rng.uniform(1, 2) if fence else rng.uniform(2, 4))
    return [*rails, *(Box(x + 0.08 * np.sign(x), z, 0.1, top, 0.1, 0, 0, 0, look) for z in posts)]
