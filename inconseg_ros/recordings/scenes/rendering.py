"""A scene, and what a camera sees of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from inconseg_ros.recordings.scenes.ground import NEGATIVE, Decal, Ground, Pothole
from inconseg_ros.recordings.scenes.solids import Box, Cutout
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
        for number in np.unique(self.instances[self.mask > 0]):
            inside = self.instances == number
            x, y, width, height = cv2.boundingRect(inside.astype(np.uint8))
            found.append(Detection((x, y, x + width, y + height), int(self.mask[inside][0])))
        return found


def render(scene: Scene, view: Viewpoint) -> Rendering:
    shape = view.rays.shape[1:]
    canvas = Rendering(
        np.empty((*shape, 3), np.float32),
        np.full(shape, _HORIZON, np.float32),
        np.zeros(shape, np.uint8),
        np.zeros(shape, np.int16),
    )
    _draw_ground(canvas, scene, view)
    for number, solid in enumerate(scene.solids, len(scene.potholes) + 1):
        for part in solid if isinstance(solid, Sequence) else [solid]:
            _draw_solid(canvas, part, number, view)
    canvas.colour = cv2.convertScaleAbs(canvas.colour)
    canvas.depth[canvas.depth >= _HORIZON] = np.nan
    return canvas


def _draw_ground(canvas: Rendering, scene: Scene, view: Viewpoint) -> None:
    rays = view.rays
    surface = np.float32(view.height) / np.maximum(-rays[1], view.height / _HORIZON / 1.01)
    sky = surface >= _HORIZON
    x, z = view.origin[0] + surface * rays[0], view.origin[2] + surface * rays[2]
    # A pixel is far longer than wide on the ground; this is between the two.
    footprint = surface / view.intrinsics.fx * np.sqrt(np.maximum(1, surface / view.height / 2))
    canvas.colour[:] = scene.ground.colour(x, z, footprint)
    canvas.depth[~sky] = surface[~sky]
    for number, decal in [*((0, each) for each in scene.decals), *enumerate(scene.potholes, 1)]:
        if (window := view.window(decal.corners())) is None:
            continue
        seen = decal.look_up(decal.picture, x[window], z[window])
        canvas.colour[window] += seen[..., 3:] / 255 * (seen[..., :3] - canvas.colour[window])
        if isinstance(decal, Pothole):
            inside = (decal.look_up(decal.opening, x[window], z[window]) > 0.5) & ~sky[window]
            canvas.mask[window][inside], canvas.instances[window][inside] = NEGATIVE, number
            sunk = decal.sink(view.origin, rays[:, window[0], window[1]], surface[window]) * inside
            canvas.depth[window] *= 1 + sunk / view.height
            # The far wall is in its own shade.
            wall = (sunk > 0) & (sunk < 0.8 * decal.depth)
            canvas.colour[window][wall] *= 0.75
    if scene.ground.light is not None:
        canvas.colour *= scene.ground.light.sample(x, z, footprint) / 128
    if rows := int(sky.sum(0).max()):
        backdrop = cv2.resize(scene.sky, (sky.shape[1], rows)).astype(np.float32)
        np.copyto(canvas.colour[:rows], backdrop, where=sky[:rows, :, None])


def _draw_solid(canvas: Rendering, solid: Solid, number: int, view: Viewpoint) -> None:
    if (window := view.window(solid.corners())) is None:
        return
    hit = solid.hit(view.origin, view.rays[:, window[0], window[1]], view.intrinsics.fx)
    cover = hit.cover * (hit.depth < canvas.depth[window])
    canvas.colour[window] += cover[..., None] * (hit.colour - canvas.colour[window])
    opaque = cover > 0.5
    np.copyto(canvas.depth[window], hit.depth, where=opaque, casting="same_kind")
    canvas.mask[window][opaque], canvas.instances[window][opaque] = solid.class_id, number
