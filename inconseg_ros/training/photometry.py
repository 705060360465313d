"""Other light and other cameras, for augmentation."""

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes.textures import noise
from inconseg_ros.sensing.arrays import Colour, size_of

_LEVELS = np.arange(256) / 255
_GREY = np.full((3, 3), 1 / 3)


def recolour(colour: Colour, rng: Generator, hue: float = 0.2) -> Colour:
    """Changes hue by up to `hue` radians, and saturation, white balance, exposure and contrast."""
    turn = cv2.Rodrigues(np.full(3, rng.uniform(-hue, hue) / np.sqrt(3)))[0]
    saturation = 0.0 if rng.random() < 0.04 else np.exp(rng.normal(0.05, 0.3))
    mixing = (_GREY + saturation * (turn - _GREY)) * np.exp(rng.normal(0, 0.04, (3, 1)))
    colour = cv2.transform(np.ascontiguousarray(colour), mixing)
    levels = np.sort(colour[::5, ::5], axis=None) / 255
    tones = _LEVELS ** np.exp(rng.normal(0, 0.18))
    if rng.random() < 0.35:  # a camera with little dynamic range, which clips at both ends
        black, white = levels[(rng.uniform((0, 0.88), (0.08, 1)) * len(levels)).astype(int)]
        tones = ((_LEVELS - black) / max(white - black, 0.3) + 0.05).clip(0) ** rng.uniform(
            0.7, 1.3
        )
    pivot = tones[round(255 * levels.mean())]
    tones = (pivot + (tones - pivot) * np.exp(rng.normal(0.1, 0.28))) * np.exp(rng.normal(0, 0.22))
    return cv2.LUT(colour, (255 * tones).clip(0, 255).astype(np.uint8))


def relight(colour: Colour, rng: Generator) -> Colour:
    """The shadows of trees, dusk or haze."""
    kind = rng.random()
    if kind < 0.22:
        field = noise(rng, (128, 128), int(rng.integers(3, 8)), rng.uniform(0.4, 0.8))
        # A strip of it, stretched wide, as the ground is foreshortened.
        field = cv2.resize(field[:, : rng.integers(40, 100)], size_of(colour))
        cover = ((field - rng.uniform(-0.3, 1)) * rng.uniform(2, 10)).clip(0, 1)
        shadow = cv2.transform(
            colour, np.diag([0.9, 1, rng.uniform(1, 1.3)]) * rng.uniform(0.25, 0.6)
        )
        return cv2.blendLinear(shadow, colour, cover, 1 - cover)
    if kind < 0.27:
        tones = _LEVELS ** rng.uniform(1.3, 2.2) * rng.uniform(0.4, 0.9)
    elif kind < 0.31:
        tones = _LEVELS + (rng.uniform(0.3, 0.7) - _LEVELS) * rng.uniform(0.3, 0.6)
    else:
        return colour
    return cv2.LUT(colour, (255 * tones).astype(np.uint8))


def degrade(colour: Colour, rng: Generator) -> Colour:
    """Blur, sharpening or grain."""
    kind = rng.random()
    if kind < 0.35:
        blurred = cv2.GaussianBlur(colour, (5, 5), rng.uniform(0.4, 1.1))
        return blurred if kind < 0.15 else cv2.addWeighted(colour, 1.8, blurred, -0.8, 0)
    if kind < 0.55:
        grain = rng.standard_normal(colour.shape[:2], np.float32)[..., None] * rng.uniform(1, 7)
        return (colour + grain).clip(0, 255).astype(np.uint8)
    return colour
