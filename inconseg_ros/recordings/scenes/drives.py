"""A short drive down one street, from procedural assets alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng

from inconseg_ros.recordings.scenes import props, textures
from inconseg_ros.recordings.scenes.ground import Ground, Line
from inconseg_ros.recordings.scenes.rendering import Scene, Solid, render
from inconseg_ros.recordings.scenes.solids import Box
from inconseg_ros.recordings.scenes.stereo import match
from inconseg_ros.recordings.scenes.viewpoint import Viewpoint
from inconseg_ros.sensing.arrays import Array, Colour, Depth, Mask, Size
from inconseg_ros.sensing.camera import Intrinsics

_BASELINE = 0.2
_STREET = 36.0  # metres, after which the drive starts again


@dataclass(frozen=True)
class StereoFrame:
    colour: Colour
    disparity: Array  # as a matcher found it, in pixels; -1 for no match
    intrinsics: Intrinsics
    baseline: float
    true_depth: Depth
    true_mask: Mask


def drive(frames: int, size: Size, seed: int = 0, step: float = 0.2) -> Iterator[StereoFrame]:
    """`step` is the metres travelled from one frame to the next."""
    rng = default_rng(seed)
    scene = _street(rng)
    focal_length = 0.62 * size[0]
    lens = Intrinsics(focal_length, focal_length, (size[0] - 1) / 2, (size[1] - 1) / 2, size)
    for index in range(frames):
        along = index * step % _STREET
        seen = render(scene, Viewpoint(lens, 1.2, 0.2 + 0.005 * np.sin(2 * along), z=along))
        disparity = match(seen.colour, focal_length * _BASELINE / seen.depth, rng)
        yield StereoFrame(seen.colour, disparity, lens, _BASELINE, seen.depth, seen.mask)


def _street(rng: Generator) -> Scene:
    road = textures.Texture(textures.mottled(rng, np.array([118, 118, 121]), 0.09, 1.1), 2.5)
    solids: list[Solid | list[Solid]] = []
    decals, potholes = [], []
    for block, z in enumerate(np.arange(0, _STREET + 15, 12.0)):
        side = 1 if block % 2 else -1
        facade = textures.panelled(rng, 9)
        solids += [
            props.vehicle(rng, -2.9 * side, z + 11),
            props.turned(rng, 1.4 * side, z + 5.5, 0.7),
            props.crate(rng, 1.9 * side, z + 9.5, 0.55),
            props.plant(rng, 6.5 * side, z + 14, textures.foliage(rng)),
            props.pole(rng, -4.6 * side, z + 16),
            Box(-11 * side, z + 18, 7, 7, 14, class_id=0, texture=facade),
        ]
        decals += [props.shade_under(-2.9 * side, z + 11, 1.8, 4.3, 0.7)]
        potholes += [
            props.pothole(rng, -0.5 * side, z + 3.8, 0.9, road),
            props.pothole(rng, 0.4 * side, z + 8.5, 1.1, road),
        ]
    lines = [Line(-3.9), Line(3.9)]
    ground = Ground(road, textures.foliage(rng), (-4.2, 4.2), lines)
    return Scene(solids, potholes, decals, ground, props.sky(rng))
