"""Random scenes, furnished with harvested and procedural assets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import props, textures
from inconseg_ros.recordings.scenes.ground import Decal, Ground, Line, Pothole
from inconseg_ros.recordings.scenes.rendering import Scene, Solid
from inconseg_ros.recordings.scenes.solids import Box, Cutout
from inconseg_ros.recordings.scenes.textures import Texture
from inconseg_ros.recordings.scenes.viewpoint import Viewpoint
from inconseg_ros.sensing.arrays import Array
from inconseg_ros.training.photometry import recolour
from inconseg_ros.training.recipe import heavy, roadside, surfaces
from inconseg_ros.training.recipe.harvest import Assets

Item = TypeVar("Item")


@dataclass
class Stage:
    """A scene under construction, with things placed where `view` can see them."""

    assets: Assets
    view: Viewpoint
    road: Texture
    rng: Generator
    solids: list[Solid | Sequence[Solid]] = field(default_factory=list)
    potholes: list[Pothole] = field(default_factory=list)
    decals: list[Decal] = field(default_factory=list)

    def scene(self, ground: Ground, sky: Array, sunny: float) -> Scene:
        light = None
        if self.rng.random() < sunny:
            # Any brighter, and the road's holes would be lost in white.
            brightest = np.uint8(min(255, 128 * 215 / max(1, self.road.pixels.mean())))
            light = props.dappled_light(self.rng)
            light = replace(light, pixels=np.minimum(light.pixels, brightest))
        return Scene(self.solids, self.potholes, self.decals, replace(ground, light=light), sky)

    def paved(self, edges: tuple[float, float], sunny: float) -> Scene:
        """The scene, with its road between `edges`, and with lines, verges and a sky."""
        rng = self.rng
        paint = (225, 225, 220) if rng.random() < 0.7 else (220, 170, 60)
        lines = [
            Line(rng.uniform(*edges), rng.uniform(0.08, 0.3), float(rng.choice([0, 1.5, 3])), paint)
            for _ in range(rng.poisson(1.2))
        ]
        verge = self.pick([self.leaves(), textures.earth(rng), textures.asphalt(rng)])
        sky = self.pick(self.assets.scenery) if rng.random() < 0.7 else props.sky(rng)
        return self.scene(Ground(self.road, verge, edges, lines), sky, sunny)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.rng.integers(len(items)))]

    def spot(self, near: float, far: float, spread: float = 1.0) -> tuple[float, float]:
        lens = self.view.intrinsics
        lowest = self.view.pitch + np.arctan((lens.size[1] - lens.cy) / lens.fy)
        near = max(near, 0.85 * self.view.height / np.tan(max(lowest, 0.1)))
        z = near * (max(far, 2 * near) / near) ** self.rng.random()
        return spread * self.rng.uniform(-1, 1) * z * lens.cx / lens.fx, z

    def add_traffic(self, vehicles: float, others: float) -> None:
        """The arguments are mean counts."""
        rng, assets = self.rng, self.assets
        for _ in range(rng.poisson(vehicles)):
            x, z = self.spot(4, 60)
            kind = rng.random()
            if kind < 0.13:
                self._add_heavy_vehicle(x, z)
                continue
            if kind < 0.17:
                self.solids.append(props.vehicle(rng, x, z + 2, rng.normal(0, 0.5)))
                self.decals.append(props.shade_under(x, z + 2, 1.8, 4.3, rng.uniform(0.4, 0.9)))
                continue
            if kind < 0.31:
                self._stand(self.pick(assets.heavy), x, z, rng.uniform(1.9, 3.8), 2)
                continue
            height = rng.uniform(1.35, 1.9) if rng.random() < 0.93 else rng.uniform(2.2, 3)
            for _ in range(rng.choice([1, 1, 1, 2, 3])):  # queues and parked rows
                self._stand(self._repainted_vehicle(height / z), x, z, height, rng.uniform(0.6, 2))
                x, z = x + rng.normal(0, 1), z + rng.uniform(3, 7)
        for _ in range(rng.poisson(others)):
            kind = rng.random()
            if kind < 0.35:
                self._stand(self.pick(assets.people), *self.spot(2, 25), rng.uniform(1.4, 1.9), 0.3)
            elif kind < 0.45:
                self._stand(
                    self.pick(assets.creatures), *self.spot(2, 18), rng.uniform(0.5, 1.4), 0.4
                )
            else:
                self._add_loose_object()

    def add_parked_cars(self, x: float) -> None:
        z = self.rng.uniform(6, 35)
        for _ in range(self.rng.integers(2, 9)):
            height = self.rng.uniform(1.35, 1.8)
            self._stand(self._repainted_vehicle(height / z), x, z, height, 1.5)
            z += self.rng.uniform(4, 9)

    def _add_heavy_vehicle(self, x: float, z: float) -> None:
        rng = self.rng
        length = rng.uniform(6, 15)
        yaw = rng.choice([0, np.pi]) + rng.normal(0, 0.08 if rng.random() < 0.8 else 1)
        if rng.random() < 0.2:  # passing alongside
            x, z = rng.choice([-1, 1]) * rng.uniform(3, 5), rng.uniform(0, 5)
        z += length / 2
        self.solids.append(
            heavy.heavy_vehicle(rng, x, z, yaw, length, self.pick(self.assets.scenery))
        )
        self.decals.append(props.shade_under(x, z, heavy.WIDTH, length, rng.uniform(0.5, 0.9)))

    def add_signs(self, count: float, edges: tuple[float, float]) -> None:
        for _ in range(self.rng.poisson(count)):
            x = self.pick(edges) * self.rng.uniform(1, 1.6)
            self.solids.append(roadside.sign(self.rng, x, abs(x) * self.rng.uniform(1.3, 6)))

    def _repainted_vehicle(self, angle: float) -> Array:
        """Most of the harvested cars are grey, on a dull day."""
        rng, rows = self.rng, angle * self.view.intrinsics.fy
        choices = [self.pick(self.assets.vehicles) for _ in range(4)]
        picture = next((each for each in choices if 2 * len(each) > rows), max(choices, key=len))
        if rng.random() < 0.3:
            return picture
        body = picture[..., :3][picture[..., 3] > 127]
        black, white = np.percentile(body, (rng.uniform(2, 15), rng.uniform(80, 99)))
        tone = ((picture[..., :3] - black) / max(white - black, 40)).clip(0, 1.3)
        paint = textures.any_colour(rng) if rng.random() < 0.5 else rng.uniform(120, 240)
        gloss = (tone - 0.9).clip(0) * 400
        return np.dstack(
            [(8 + tone * paint + gloss).clip(0, 255).astype(np.uint8), picture[..., 3]]
        )

    def add_clutter(self) -> None:
        """A few things that are small in the image."""
        for _ in range(self.rng.integers(1, 4)):
            self._add_loose_object(reach=(8, 26), spread=0.35)

    def _add_loose_object(self, reach: tuple[int, int] = (3, 22), spread: float = 0.7) -> None:
        """`reach` is in multiples of the object's size."""
        rng = self.rng
        size = rng.uniform(0.15, 0.8)
        x, z = self.spot(reach[0] * size, reach[1] * size, spread)
        kind = rng.random()
        if kind < 0.25:
            self._stand(self.pick(self.assets.loose), x, z, size, size / 2)
            return
        look = Texture(self.pick(self.assets.scenery), 1) if rng.random() < 0.3 else None
        solid = props.turned(rng, x, z, size) if kind < 0.65 else props.crate(rng, x, z, size, look)
        self.solids.append(solid)
        self.decals.append(props.shade_under(x, z, solid.width, solid.width, rng.uniform(0, 0.6)))

    def _stand(self, picture: Array, x: float, z: float, height: float, thickness: float) -> None:
        rng = self.rng
        picture = picture[:, :: rng.choice([-1, 1])]
        picture = np.dstack([recolour(picture[..., :3], rng, hue=np.pi), picture[..., 3]])
        width = height * picture.shape[1] / picture.shape[0] * rng.uniform(0.85, 1.15)
        yaw = np.arctan2(x, z) * rng.uniform(0, 1.3) + rng.normal(0, 0.25)
        self.solids.append(Cutout(x, z, width, height, thickness, yaw, picture=picture))
        self.decals.append(props.shade_under(x, z, width, thickness, rng.uniform(0.2, 0.9)))

    def add_road_damage(self, potholes: float, marks: float) -> None:
        rng, scale = self.rng, self.view.height**0.5
        for _ in range(rng.poisson(marks)):
            self.decals.append(props.mark(rng, *self.spot(1, 14 * scale, 0.8), self.road))
        for _ in range(rng.poisson(0.7 * marks)):
            self.decals.append(surfaces.wear(rng, *self.spot(1, 10 * scale, 0.6), self.road))
        for _ in range(rng.poisson(potholes)):
            x, z = self.spot(1, 14 * scale, spread=0.55)
            width, kind = scale * rng.uniform(0.3, 1.1) * (1 + z / 12), rng.random()
            if kind < 0.15:
                mirrored, width = self.pick(self.assets.scenery), width * rng.uniform(1, 2.5)
                self.potholes.append(surfaces.puddle(rng, 1.4 * x, z, width, self.road, mirrored))
                continue
            if kind < 0.35:
                self.potholes.append(props.pothole(rng, x, z, width, self.road))
                continue
            hole = self.pick(self.assets.holes)
            gain = self.road.pixels.mean((0, 1)) / hole.surroundings
            alpha = cv2.blur(
                cv2.dilate(hole.outline.astype(np.uint8) * 255, np.ones((7, 7))), (5, 5)
            )
            picture = np.dstack([(hole.colour * gain).clip(0, 255).astype(np.uint8), alpha])
            depth = 0.0 if rng.random() < 0.12 else rng.uniform(0.02, 0.14)
            length = width * rng.uniform(0.7, 2)
            self.potholes.append(Pothole(x, z, width, length, picture, depth, hole.outline))

    def add_structure(self, edges: tuple[float, float], indoors: bool) -> None:
        """Walls, buildings, kerbs, poles and plants: they stand up, and are still background."""
        rng = self.rng
        for side, edge in zip((-1, 1), edges, strict=True):
            if rng.random() < 0.4 and not indoors:
                kerb = textures.smooth(rng, 0.1) if rng.random() < 0.5 else textures.asphalt(rng)
                self._add_wall(edge + side, 40, 2, rng.uniform(0.08, 0.16), 80, kerb)
            if rng.random() < 0.3 and not indoors:
                self.solids.append(roadside.barrier(rng, edge + side * rng.random()))
            z = -2.0
            while z < 50:
                length, gap = rng.uniform(5, 25), 0 if indoors else rng.uniform(0.2, 5)
                height = (
                    3.0 if indoors else rng.choice([0.8, 1.8, 3, 6, 10]) * rng.uniform(0.8, 1.3)
                )
                if indoors or rng.random() < 0.55:
                    thickness = 0.3 if height < 2.5 else 8
                    x = edge + side * (gap + thickness / 2)
                    self._add_wall(
                        x, z + length / 2, thickness, height, length, self._facade(indoors)
                    )
                z += length
            for _ in range(0 if indoors else rng.poisson(2.5)):
                place = edge + side * rng.uniform(1.5, 7), rng.uniform(4, 40)
                self.solids.append(props.plant(rng, *place, self.leaves()))
            for _ in range(rng.poisson(0.2 if indoors else 1.2)):
                self.solids.append(props.pole(rng, edge + side * rng.random(), rng.uniform(3, 30)))
        self.add_signs(0 if indoors else 1.3, edges)
        if indoors or rng.random() < 0.35:
            z = rng.uniform(4, 25) if indoors else rng.uniform(15, 50)
            self._add_wall(0, z, 80, rng.uniform(4, 14), 0.5, self._facade(indoors))

    def _add_wall(
        self, x: float, z: float, width: float, height: float, length: float, look: Texture
    ) -> None:
        shading = (self.rng.uniform(0.4, 1.3), 1.0, self.rng.uniform(0.4, 1.3))
        self.solids.append(
            Box(x, z, width, height, length, class_id=0, texture=look, shading=shading)
        )

    def _facade(self, indoors: bool) -> Texture:
        kind = self.rng.random()
        if kind < (0.35 if indoors else 0.55):
            return Texture(self.pick(self.assets.scenery), self.rng.uniform(6, 16))
        if kind < 0.75:
            return textures.smooth(self.rng, 0.3) if indoors else self.leaves()
        return textures.panelled(self.rng, self.rng.uniform(2, 10))

    def leaves(self) -> Texture:
        if self.rng.random() < 0.3:
            return textures.foliage(self.rng)
        return Texture(recolour(self.pick(self.assets.greenery), self.rng), self.rng.uniform(2, 5))


def outdoor_road(assets: Assets, rng: Generator, kind: float) -> Texture:
    """`kind` is drawn evenly from 0 to 1."""
    if kind < 0.6:
        return Texture(assets.roads[rng.integers(len(assets.roads))], rng.uniform(1.2, 4))
    if kind < 0.9:
        return textures.asphalt(rng) if kind < 0.75 else textures.earth(rng)
    return textures.panelled(rng, rng.uniform(1, 3), 0.2)


def street(assets: Assets, view: Viewpoint, rng: Generator, cluttered: bool) -> Scene:
    indoors, kind = rng.random() < (0.5 if cluttered else 0.12), rng.random()
    if indoors:
        road = textures.smooth(rng, 0.3) if kind < 0.5 else textures.panelled(rng, 3, 0.3)
    else:
        road = outdoor_road(assets, rng, kind)
    stage = Stage(assets, view, road, rng)
    reach = (0.8, 4) if indoors else (1.5, 8)
    edges = -rng.uniform(*reach), rng.uniform(*reach)
    stage.add_structure(edges, indoors)
    if cluttered:
        stage.add_clutter()
    else:
        stage.add_traffic(0 if indoors else 1.8, 2.2 if indoors else 1.3)
    stage.add_road_damage(0.2 if indoors else 1.2, 0.7 if indoors else 1.7)
    return stage.paved(edges, sunny=0.1 if indoors else 0.5)
