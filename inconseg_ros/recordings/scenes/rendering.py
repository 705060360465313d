"""A scene, and what a camera sees of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from inconseg_ros.recordings.scenes.ground import NEGATIVE, Decal, Ground, Pothole
from inconseg_ros.recordings.scenes.solids import POSITIVE, Box, Cutout
from inconseg_ros.recordings.scenes.viewpoint import Viewpoint
from inconseg_ros.sensing.arrays import Array, Colour, Depth, Mask
from inconseg_ros.sensing.labels import Detection

Solid = Box | Cutout
_HORIZON = 300.0


@dataclass(frozen=True)
class Scene:
    solids: Sequence[Solid | Sequence[Solid]] = ()  # a sequence of parts is one object
    potholes: Sequence[Pothole] = ()
    decals: Sequence[Decal] = ()
    ground: Ground = field(default_factory=Ground)
    sky: Colour = field(default_factory=lambda: np.full((1, 1, 3), (170, 195, 225), np.uint8))


@dataclass
class Rendering:
    colour: Array
    depth: Depth  # NaN in the sky
    mask: Mask
    instances: Array  # 0, or one more than the index among the potholes and then the solids

    def boxes(self) -> list[Detection]:
        found = []
        for number in np.unique(self.instances[(self.mask > 0) & (self.instances > 0)]):
            inside = self.instances == number
            x, y, width, height = cv2.boundingRect(inside.astype(np.uint8))
            found.append(Detection((x, y, x + width, y + height), int(self.mask[inside][0])))
        return found


def render(scene: Scene, view: Viewpoint, photograph: Rendering | None = None) -> Rendering:
    """A `photograph` taken from `view` stands in for the scene's own ground and sky."""
    floor = _Floor.seen_from(view)
    canvas = _bare(scene, floor) if photograph is None else _over(photograph)
    ground = ~floor.sky & (canvas.mask != POSITIVE) & (canvas.depth > 0.8 * floor.depth)
    open_ground = ground & (canvas.mask == 0)
    for number, decal in [*((0, each) for each in scene.decals), *enumerate(scene.potholes, 1)]:
        _draw_decal(canvas, decal, number, view, floor, open_ground)
    if scene.ground.light is not None:
        light = scene.ground.light.sample(floor.x, floor.z, floor.footprint) / 128
        np.multiply(canvas.colour, light, canvas.colour, where=ground[..., None])
    for number, solid in enumerate(scene.solids, len(scene.potholes) + 1):
        for part in solid if isinstance(solid, Sequence) else [solid]:
            _draw_solid(canvas, part, number, view)
    canvas.colour = cv2.convertScaleAbs(canvas.colour)
    canvas.depth[canvas.depth >= _HORIZON] = np.nan
    return canvas


class _Floor(NamedTuple):
    """Where each pixel's ray meets the ground."""

    depth: Array
    x: Array
    z: Array
    footprint: Array
    sky: Array

    @classmethod
    def seen_from(cls, view: Viewpoint) -> "_Floor":
        rays, height = view.rays, np.float32(view.height)
        depth = height / np.maximum(-rays[1], height / _HORIZON / 1.01)
        x, z = view.origin[0] + depth * rays[0], view.origin[2] + depth * rays[2]
        # A pixel is far longer than wide on the ground; this is between the two.
        stretch = np.sqrt(np.maximum(1, depth / height / 2))
        return cls(depth, x, z, depth * stretch / np.float32(view.intrinsics.fx), depth >= _HORIZON)


def _bare(scene: Scene, floor: _Floor) -> Rendering:
    colour = scene.ground.colour(floor.x, floor.z, floor.footprint)
    if rows := int(floor.sky.sum(0).max()):
        backdrop = cv2.resize(scene.sky, (colour.shape[1], rows)).astype(np.float32)
        np.copyto(colour[:rows], backdrop, where=floor.sky[:rows, :, None])
    shape = floor.sky.shape
    return Rendering(
        colour, floor.depth.copy(), np.zeros(shape, np.uint8), np.zeros(shape, np.int16)
    )


def _over(photograph: Rendering) -> Rendering:
    return Rendering(
        photograph.colour.astype(np.float32),
        np.where(photograph.depth > 0, photograph.depth, np.float32(_HORIZON)),
        photograph.mask.copy(),
        photograph.instances.copy(),
    )


def _draw_decal(
    canvas: Rendering, decal: Decal, number: int, view: Viewpoint, floor: _Floor, open_ground: Array
) -> None:
    if (window := view.window(decal.corners())) is None:
        return
    x, z, free = floor.x[window], floor.z[window], open_ground[window]
    seen = decal.look_up(decal.picture, x, z)
    cover = (seen[..., 3] / 255 * free)[..., None]
    canvas.colour[window] += cover * (seen[..., :3] - canvas.colour[window])
    if isinstance(decal, Pothole):
        inside = (decal.look_up(decal.opening, x, z) > 0.5) & free
        canvas.mask[window][inside], canvas.instances[window][inside] = NEGATIVE, number
        rays = view.rays[:, window[0], window[1]]
        sunk = decal.sink(view.origin, rays, floor.depth[window]) * inside
        canvas.depth[window] *= 1 + sunk / view.height
        # The walls are in their own shade.
        canvas.colour[window][(sunk > 0) & (sunk < 0.8 * decal.depth)] *= 0.8


def _draw_solid(canvas: Rendering, solid: Solid, number: int, view: Viewpoint) -> None:
    if (window := view.window(solid.corners())) is None:
        return
    hit = solid.hit(view.origin, view.rays[:, window[0], window[1]], view.intrinsics.fx)
    cover = hit.cover * (hit.depth < canvas.depth[window])
    canvas.colour[window] += cover[..., None] * (hit.colour - canvas.colour[window])
    opaque = cover > 0.5
    np.copyto(canvas.depth[window], hit.depth, where=opaque, casting="same_kind")
    canvas.mask[window][opaque], canvas.instances[window][opaque] = solid.class_id, number
