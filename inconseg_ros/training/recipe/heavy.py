"""Procedural lorries, buses and trams, of which the photographs hold next to none."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import props, textures
from inconseg_ros.recordings.scenes.rendering import Solid
from inconseg_ros.recordings.scenes.solids import Box, Cutout
from inconseg_ros.recordings.scenes.textures import Texture
from inconseg_ros.sensing.arrays import Array, Colour
from inconseg_ros.training.recipe.roadside import lettered

WIDTH = 2.5


@dataclass
class _Chassis:
    """Parts are placed in metres to the right of its middle, and ahead of it."""

    rng: Generator
    x: float
    z: float
    yaw: float
    length: float
    shading: tuple[float, float, float]
    parts: list[Solid] = field(default_factory=list)

    def add(
        self, ahead: float, size: tuple[float, ...], lift: float, look: Texture, right: float = 0
    ) -> None:
        place = props.beside(self.x, self.z, self.yaw, right, ahead)
        self.parts.append(
            Box(*place, size[0], size[1], size[2], self.yaw, lift, 1, look, self.shading)
        )

    def add_running_gear(self, axles: list[float]) -> None:
        rng, length = self.rng, self.length
        grime = Texture(textures.panelled(rng, 1, 0.1).pixels // int(rng.integers(4, 9)), 1.5)
        self.add(0, (WIDTH - 0.3, 0.7, length - 0.3), 0.4, grime)
        self.add(0, (WIDTH - 0.1, 0.15, length + 0.1), 0.42, textures.smooth(rng, 0.4))
        self.add(0, (0.5, 0.12, length + 0.14), 0.62, props.flat((225,) * 3))
        wheel = _wheel(rng)
        for side in (-1, 1):
            for end, lamp in ((-1, (rng.uniform(110, 250), 30, 20)), (1, (240, 240, 230))):
                self.add(end * length / 2, (0.36, 0.16, 0.12), 0.75, props.flat(lamp), side * 0.95)
            for ahead in axles:
                self.add(ahead, (0.5, 0.8, 0.6), 0, props.flat((16,) * 3), side * (WIDTH / 2 - 0.3))
                place = props.beside(self.x, self.z, self.yaw, side * (WIDTH / 2 + 0.03), ahead)
                self.parts.append(Cutout(*place, 1, 1, 0.05, self.yaw + np.pi / 2, picture=wheel))


def heavy_vehicle(
    rng: Generator, x: float, z: float, yaw: float, length: float, scenery: Colour
) -> list[Solid]:
    """`scenery` is what its windows reflect, and may be its advertisement."""
    chassis = _Chassis(rng, x, z, yaw, length, props.shading(rng))
    (_lorry if rng.random() < 0.55 else _bus)(chassis, scenery)
    return chassis.parts


def _lorry(chassis: _Chassis, scenery: Colour) -> None:
    rng, length = chassis.rng, chassis.length
    height, cab = rng.uniform(1.5, 2.9), length / 2 - 0.9
    chassis.add(-1, (WIDTH, height, length - 2), 1.05, _livery(rng, scenery))
    doors = _livery(rng, scenery).pixels.copy()
    for column in (0, rng.integers(15, 40), rng.integers(45, 70), 126):
        doors[:, column : column + 2] //= 2
    chassis.add(-length / 2, (WIDTH - 0.1, height - 0.1, 0.06), 1.1, Texture(doors, WIDTH / 2))
    paint = _livery(rng, scenery)
    chassis.add(cab, (WIDTH - 0.1, rng.uniform(2.2, 2.9), 1.8), 0.55, paint)
    chassis.add(cab + 0.3, (WIDTH - 0.06, 0.8, 1.24), 1.75, _windows(rng, scenery, WIDTH / 2))
    grille = Texture(textures.panelled(rng, 1, 0).pixels // 4, 1)
    chassis.add(cab, (1.4, rng.uniform(0.3, 0.7), 1.86), 0.85, grille)
    chassis.add_running_gear([cab - 0.2, 1.6 - length / 2, 2.8 - length / 2][: rng.integers(2, 4)])


def _bus(chassis: _Chassis, scenery: Colour) -> None:
    rng, length = chassis.rng, chassis.length
    sill, glass = rng.uniform(1.1, 1.6), rng.uniform(0.9, 1.4)
    chassis.add(0, (WIDTH, sill - 0.3, length), 0.3, _livery(rng, scenery))
    chassis.add(0, (WIDTH - 0.04, glass, length), sill, _windows(rng, scenery, rng.uniform(1, 1.4)))
    chassis.add(0, (WIDTH, rng.uniform(0.3, 0.7), length), sill + glass, _livery(rng, scenery))
    for ahead in np.arange(2 - length / 2, length / 2 - 1, rng.uniform(4, 7)):
        chassis.add(
            ahead, (WIDTH + 0.04, sill + glass - 0.4, 1.2), 0.4, _windows(rng, scenery, 0.6)
        )
    chassis.add_running_gear([-0.3 * length, 0.3 * length])


def _livery(rng: Generator, scenery: Colour) -> Texture:
    kind = rng.random()
    if kind < 0.1:
        return Texture(cv2.resize(scenery, (128, 128)), 3)
    paint = np.full(3, rng.uniform(170, 250)) if kind < 0.55 else textures.any_colour(rng)
    pixels = textures.mottled(rng, paint, rng.uniform(0.02, 0.1), 0.5)
    if rng.random() < 0.5:
        row = rng.integers(100)
        pixels[row : row + rng.integers(2, 25)] = textures.any_colour(rng)
    return Texture(lettered(pixels, rng) if rng.random() < 0.5 else pixels, rng.uniform(2, 5))


def _windows(rng: Generator, scenery: Colour, metres: float) -> Texture:
    """Half a pane and its pillar, which the texture mirrors."""
    reflection = cv2.blur(cv2.resize(scenery, (64, 64)), (3, 3))
    pixels = (reflection * rng.uniform(0.1, 0.55) + rng.uniform(5, 30)).astype(np.uint8)
    pixels[:, -rng.integers(2, 7) :] = textures.any_colour(rng, 0.3) * rng.random()
    return Texture(pixels, metres)


def _wheel(rng: Generator) -> Array:
    picture = np.zeros((48, 48, 4), np.uint8)
    hub = rng.uniform(50, 200)
    for radius, tone in ((23, 20), (13, hub), (9, hub / 2), (5, hub)):
        cv2.circle(picture, (24, 24), radius, (tone, tone, tone, 255), cv2.FILLED)
    return picture
