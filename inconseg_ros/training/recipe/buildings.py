"""Walls, sheds, houses, trunks and banks: as large and as boxy as a lorry, and background."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import props, textures
from inconseg_ros.recordings.scenes.rendering import Solid
from inconseg_ros.recordings.scenes.solids import Box, Cutout
from inconseg_ros.recordings.scenes.textures import Texture, noise, with_alpha
from inconseg_ros.sensing.arrays import Array, Colour

_SIDE = 256


@dataclass
class Plot:
    """A frontage that starts at `x`, `z` and runs `length` metres; `side` is 1 on the right."""

    rng: Generator
    x: float
    z: float
    yaw: float
    side: int
    length: float
    grain: Colour  # a photograph of any rough surface
    shading: tuple[float, float, float]
    parts: list[Solid] = field(default_factory=list)

    def add_wall(self) -> None:
        rng = self.rng
        height = rng.uniform(0.8, 3.5)
        self._add(0, 0, (0.3, height, self.length), 0, self._cladding())
        trim = self._weathered(textures.any_colour(rng, 0.2), 2)
        if rng.random() < 0.5:
            self._add(0, -0.05, (0.4, 0.1, self.length), height, trim)
        for along in np.arange(0, self.length, rng.uniform(2, 4)) if rng.random() < 0.4 else ():
            self._add(along, -0.06, (0.42, height + 0.15, 0.35), 0, trim)

    def add_sheds(self) -> None:
        """A row of doors under a flat roof, as garages and warehouses have."""
        rng = self.rng
        height, bay = rng.uniform(2.2, 4), rng.uniform(2.4, 4.5)
        wall = self._cladding() if rng.random() < 0.4 else self._weathered(self._paint(), 3)
        self._add(0, 0, (6, height, self.length), 0, wall)
        eaves = self._weathered(textures.any_colour(rng, 0.2), 2)
        self._add(0, -0.3, (6.6, rng.uniform(0.08, 0.35), self.length), height, eaves)
        door = self._slats(self._paint())
        size = 0.05, height * rng.uniform(0.7, 0.9), bay * rng.uniform(0.6, 0.9)
        for along in np.arange(0.3, self.length - bay, bay):
            kind = rng.random()
            look = door if kind < 0.7 else self._slats(self._paint() * (1 if kind < 0.85 else 0.1))
            self._add(along, -0.04, size, 0, look)

    def add_house(self, scenery: Colour) -> None:
        rng = self.rng
        storey, wall = rng.uniform(2.6, 3.4), self._cladding().pixels
        if rng.random() < 0.6:
            wall = self._weathered(self._paint(), 1).pixels
        # Half a window, which the texture mirrors across; the storeys mirror it too.
        bay = cv2.resize(wall, (_SIDE // 2, _SIDE))
        width, top, frame = rng.integers((30, 40, 2), (85, 80, 9))
        bay[top - frame : frame - top, : width + frame] = self._paint()
        glass = cv2.resize(scenery, (int(width), int(_SIDE - 2 * top)))
        bay[top:-top, :width] = glass * rng.uniform(0.05, 0.5)
        bay[top:-top, : frame // 2] = bay[top - 1, 0]
        height, deep = storey * rng.choice([1, 1, 2, 2, 3, 5]), rng.uniform(6, 10)
        self._add(0, 0, (deep, height, self.length), 0, Texture(bay, storey / 2))
        tiles, rise = self._masonry(textures.earth(rng).pixels[0, 0] / 2), rng.uniform(0.1, 0.5)
        for step in range(8):
            inset = step * deep / 16 - 0.4
            self._add(0, inset, (deep - 2 * inset, rise, self.length), height + step * rise, tiles)

    def add_bank(self, look: Texture) -> None:
        """A heap, a hedge or a hillside."""
        height = np.exp(self.rng.uniform(0, 2.7))
        pixels = cv2.resize(look.pixels, (_SIDE, _SIDE))
        pixels = _shaded(pixels, 1 + 0.25 * noise(self.rng, (_SIDE, _SIDE), 6, 0.9))
        picture = with_alpha(pixels, textures.blob(self.rng, 0.2, _SIDE)[: _SIDE // 2])
        width = height * self.rng.uniform(1.5, 4)
        x, z = self.x + self.side * 0.4 * width, self.z + self.length / 2
        self.parts.append(Cutout(x, z, width, height, height, 0, 0, 0, picture))

    def add_avenue(self, leaves: Texture) -> None:
        rng = self.rng
        for along in np.arange(0, self.length, rng.uniform(4, 9)):
            streaks = cv2.resize(noise(rng, (64, 64), 8, 1)[:16], (64, _SIDE))
            bark = _shaded(
                textures.earth(rng).pixels[0, 0] * rng.uniform(0.1, 0.7), 1 + streaks / 4
            )
            middle, radius = 32 + 4 * noise(rng, (2, _SIDE), 4, 0.4).T[..., None]
            alpha = np.abs(np.arange(64) - middle) < radius / 2
            trunk = with_alpha(bark, alpha.astype(np.uint8) * 255)
            x, z = props.beside(self.x, self.z, self.yaw, 0, along)
            height, width, spread = rng.uniform((3, 0.5, 4), (6, 2, 9))
            crown = with_alpha(leaves.pixels, textures.blob(rng, 0.45, 128))
            self.parts.append(Cutout(x, z, width, height, width / 2, 0, 0, 0, trunk))
            self.parts.append(Cutout(x, z + 1, spread, spread, 2, 0, 0.7 * height, 0, crown))

    def _add(
        self, along: float, back: float, size: tuple[float, ...], lift: float, look: Texture
    ) -> None:
        """`along` and `back` place the near corner; `size` is back, up and along."""
        right = self.side * (back + size[0] / 2)
        place = props.beside(self.x, self.z, self.yaw, right, along + size[2] / 2)
        self.parts.append(
            Box(*place, size[0], size[1], size[2], self.yaw, lift, 0, look, self.shading)
        )

    def _paint(self) -> Array:
        pale = self.rng.uniform(170, 245) + self.rng.normal(0, 8, 3)
        return pale if self.rng.random() < 0.5 else textures.any_colour(self.rng, 0.6)

    def _cladding(self) -> Texture:
        kind, rng = self.rng.random(), self.rng
        clay = np.array([1, rng.uniform(0.55, 1), 0]) * rng.uniform(50, 200)
        clay[2] = clay[1] * rng.uniform(0.75, 1)
        if kind < 0.55:
            return self._masonry(clay)
        return self._slats(clay if kind < 0.75 else self._paint())

    def _masonry(self, colour: Array) -> Texture:
        rng = self.rng
        high = int(rng.integers(6, 24))
        wide = int(high * rng.uniform(1.5, 3.5))
        rows = np.arange(_SIDE)[:, None]
        columns = np.arange(_SIDE) + rng.integers(wide, size=_SIDE)[rows // high]
        tones = 1 + rng.normal(0, rng.uniform(0.05, 0.25), (_SIDE, _SIDE))
        shade = tones[rows // high, columns // wide]
        shade[(rows % high < 1 + high // 8) | (columns % wide < 2)] = rng.uniform(0.4, 1.6)
        return self._weathered(shade[..., None] * colour, rng.uniform(2, 5))

    def _slats(self, colour: Array) -> Texture:
        rng = self.rng
        pitch, steps = rng.integers(5, 28), np.arange(_SIDE)
        shade = (1 + rng.normal(0, rng.uniform(0.01, 0.12), _SIDE))[steps // pitch]
        shade[steps % pitch < 2] *= rng.uniform(0.3, 0.85)
        shade = shade[:, None] if rng.random() < 0.35 else shade[None]
        return self._weathered(shade[..., None] * colour, rng.uniform(2, 4))

    def _weathered(self, pixels: Array, metres: float) -> Texture:
        grain = cv2.resize(self.grain, (_SIDE, _SIDE)).mean(2)
        stains = self.rng.uniform(0.02, 0.15) * noise(self.rng, (_SIDE, _SIDE), roughness=0.8)
        return Texture(_shaded(pixels, grain / max(grain.mean(), 1) + stains), metres)


def _shaded(pixels: Array, shade: Array) -> Colour:
    return (pixels * shade[..., None]).clip(0, 255).astype(np.uint8)
