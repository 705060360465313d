"""Procedural objects: vehicles, loose things, street furniture, holes and marks on the road."""

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import textures
from inconseg_ros.recordings.scenes.ground import Decal, Pothole
from inconseg_ros.recordings.scenes.rendering import Solid
from inconseg_ros.recordings.scenes.solids import Box, Cutout
from inconseg_ros.recordings.scenes.textures import Texture, blob, noise, with_alpha
from inconseg_ros.sensing.arrays import Array


def flat(colour: Array | tuple[float, ...]) -> Texture:
    return Texture(np.full((2, 2, 3), colour, np.uint8))


def shading(rng: Generator) -> tuple[float, float, float]:
    return rng.uniform(0.5, 1.1), rng.uniform(0.9, 1.3), rng.uniform(0.5, 1.1)


def beside(x: float, z: float, yaw: float, right: float, ahead: float) -> tuple[float, float]:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return x + right * cos + ahead * sin, z - right * sin + ahead * cos


def vehicle(rng: Generator, x: float, z: float, yaw: float = 0.0) -> list[Solid]:
    """A car, or a van with a tall body."""
    paint, shades = textures.smooth(rng), shading(rng)
    glass, rubber, lamp = (
        flat(rng.uniform(15, 70) + np.arange(3) * 6),
        flat((18,) * 3),
        (170, 25, 20),
    )
    length, tall = rng.uniform(3.8, 4.8), rng.random() < 0.25

    def part(
        right: float, ahead: float, size: tuple[float, ...], lift: float, look: Texture
    ) -> Box:
        place = beside(x, z, yaw, right, ahead)
        return Box(*place, size[0], size[1], size[2], yaw, lift, texture=look, shading=shades)

    cabin = length * (0.9 if tall else 0.55)
    parts: list[Solid] = [
        part(0, 0, (1.8, 0.65, length), 0.28, paint),
        part(0, -0.1, (1.6, 0.42, cabin), 0.93, glass),
        part(0, -0.1, (1.64, 0.9 if tall else 0.08, cabin), 1.35, paint),
        part(0, 0, (1.7, 0.2, length + 0.1), 0.22, rubber),
        part(0, 0, (0.5, 0.12, length + 0.04), 0.5, flat((225,) * 3)),
    ]
    for side in (-1, 1):
        parts.append(part(0.7 * side, 0, (0.35, 0.14, length + 0.04), 0.72, flat(lamp)))
        parts += [
            part(0.8 * side, end * length, (0.24, 0.6, 0.6), 0, rubber) for end in (-0.3, 0.3)
        ]
    return parts


def crate(rng: Generator, x: float, z: float, size: float, look: Texture | None = None) -> Box:
    width, height, length = size * rng.uniform(0.6, 1.3, 3)
    look = look or textures.smooth(rng)
    return Box(x, z, width, height, length, rng.uniform(0, 3), texture=look, shading=shading(rng))


def turned(rng: Generator, x: float, z: float, height: float) -> Cutout:
    """A cone, barrel, bottle or ball, by its profile."""
    levels = np.linspace(0, 1, 64)
    profile = [
        np.where(levels > 0.93, 1, 0.12 + 0.6 * levels),
        np.full(64, 0.95),
        np.interp(levels, [0, 0.15, 0.35, 1], [0.3, 0.35, 0.95, 0.95]),
        np.sqrt(1.01 - (2 * levels - 1) ** 2),
    ][kind := rng.integers(4)]
    across = np.linspace(-1, 1, 32) / profile[:, None]
    colour = np.array([240.0, 95, 25]) if rng.random() < 0.3 else textures.any_colour(rng)
    pixels = np.tile(colour, (64, 32, 1))
    if rng.random() < 0.6:
        band = rng.integers(12, 36)
        pixels[band : band + rng.integers(5, 16)] = textures.any_colour(rng, 0.3)
    pixels *= (1 - 0.25 * (across.clip(-1, 1) - rng.uniform(-0.6, 0.6)) ** 2)[..., None]
    picture = with_alpha(pixels.astype(np.uint8), (np.abs(across) < 1).astype(np.uint8) * 255)
    width = height * (0.55, 0.65, 0.33, 1)[kind]
    return Cutout(x, z, width, height, width, picture=picture)


def pole(rng: Generator, x: float, z: float) -> Box:
    side = rng.uniform(0.07, 0.35)
    return Box(x, z, side, rng.uniform(3, 8), side, class_id=0, texture=textures.smooth(rng, 0.2))


def plant(rng: Generator, x: float, z: float, leaves: Texture) -> list[Solid]:
    """A tree or a bush."""
    picture = with_alpha(leaves.pixels, blob(rng, rng.uniform(0.15, 0.4), side=128))
    if rng.random() < 0.45:
        width, height = rng.uniform(1, 5), rng.uniform(1, 3.5)
        return [Cutout(x, z, width, height, width / 2, 0, -0.3 * height, 0, picture)]
    width, lift = rng.uniform(3, 8), rng.uniform(1, 3)
    bark = Texture(textures.earth(rng).pixels // 3)
    trunk = Box(x, z + 0.3, width / 16, lift + width / 2, 0.3, class_id=0, texture=bark)
    return [trunk, Cutout(x, z, width, width * rng.uniform(0.8, 1.4), 2, 0, lift, 0, picture)]


def shade_under(x: float, z: float, width: float, length: float, strength: float) -> Decal:
    picture = np.zeros((16, 16, 4), np.uint8)
    picture[2:-2, 2:-2, 3] = 255 * strength
    return Decal(x, z, width * 1.35, length * 1.35, cv2.blur(picture, (3, 3)))


def pothole(rng: Generator, x: float, z: float, width: float, road: Texture) -> Pothole:
    outline, tone = blob(rng, rng.uniform(0.1, 0.3)), road.pixels.mean((0, 1))
    length = width * rng.uniform(0.7, 1.8)
    if rng.random() < 0.2:
        water = np.array([1, 1, rng.uniform(0.85, 1.15)]) * rng.uniform(60, 230)
        picture = with_alpha(textures.mottled(rng, water, 0.06, 0.3), outline)
        depth = 0.0
    else:
        floor = tone * rng.uniform(0.4, 1.1) * (1, rng.uniform(0.88, 1), rng.uniform(0.72, 1))
        picture = with_alpha(textures.mottled(rng, floor, rng.uniform(0.15, 0.35), 1.0), outline)
        depth = rng.uniform(0.04, 0.16)
    rim = (cv2.erode(outline, np.ones((4, 4), np.uint8)) == 0) & (noise(rng, (64, 64)) > -0.7)
    picture[rim, :3] = tone * rng.uniform(0.3, 0.6)
    return Pothole(x, z, width, length, picture, depth)


def mark(rng: Generator, x: float, z: float, road: Texture) -> Decal:
    """Something flat that is no obstacle: a repair, a manhole, a stain, stripes or a shadow."""
    width, tone = rng.uniform(0.5, 2.5), road.pixels.mean((0, 1))
    pixels = textures.mottled(rng, tone * rng.uniform(0.55, 1.3), 0.05)
    alpha: Array = np.pad(np.full((62, 62), 255, np.uint8), 1)
    kind = rng.integers(5)
    if kind == 1:
        pixels, alpha = textures.panelled(rng, 1, 0.1).pixels // 2, blob(rng, 0)
        return Decal(x, z, 0.8, 0.8, with_alpha(pixels, alpha))
    if kind == 2:
        alpha = cv2.blur(blob(rng, 0.3), (11, 11)) // 2
    if kind == 3:
        pixels[:] = rng.uniform(190, 250)
        alpha[:, np.arange(64) // rng.integers(6, 30) % 2 == 1] = 0
    if kind == 4:
        pixels[:] = (0, 2, rng.integers(20))
        alpha, width = (blob(rng, 0.45) * rng.uniform(0.4, 0.85)).astype(np.uint8), 2 * width
    return Decal(x, z, width, width * rng.uniform(0.4, 2), with_alpha(pixels, alpha))


def dappled_light(rng: Generator) -> Texture:
    """Sun, and the bluish shadows of trees and buildings."""
    field = noise(rng, (256, 256), int(rng.integers(2, 7)), rng.uniform(0.3, 0.85))
    sun = ((field - rng.uniform(-1.2, 0.6)) * rng.uniform(2, 12)).clip(0, 1)[..., None]
    shadow = rng.uniform(25, 90) * np.array([0.9, 1, rng.uniform(1, 1.3)])
    return Texture((shadow + sun * (rng.uniform(128, 240) - shadow)).astype(np.uint8), 25)


def sky(rng: Generator) -> Array:
    top = np.array([rng.uniform(0.5, 1), rng.uniform(0.75, 1), 1]) * rng.uniform(170, 255)
    gradient = np.linspace(np.sort(top), np.full(3, rng.uniform(200, 255)), 64)[:, None]
    clouds = noise(rng, (64, 64)).clip(0)[..., None] * rng.uniform(0, 30)
    return (gradient + clouds).clip(0, 255).astype(np.uint8)
