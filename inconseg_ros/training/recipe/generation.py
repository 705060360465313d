"""Writes the generated sets: whole streets, and photographs with things added."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from inconseg_ros.recordings.datasets import Example, open_dataset, write_example
from inconseg_ros.recordings.scenes import Ground, Rendering, Scene, Viewpoint, render
from inconseg_ros.recordings.scenes.stereo import match
from inconseg_ros.recordings.scenes.textures import Texture, dome
from inconseg_ros.sensing.arrays import Depth, Mask, sample, size_of
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.labels import DEFAULT_LABELS, IGNORE, Detection
from inconseg_ros.sensing.regions import components
from inconseg_ros.training.recipe.completion import DAMAGED
from inconseg_ros.training.recipe.harvest import Assets, labelled
from inconseg_ros.training.recipe.staging import Stage, street
from inconseg_ros.training.recipe.towns import add_frontages, town
from inconseg_ros.training.recipe.transplant import transplanted

_SIZE = (608, 320)
# Each set's frames, its seed, and what stages a scene.
SCENES: dict[str, tuple[int, int, Callable[[Assets, Viewpoint, Generator], Scene]]] = {
    "streets": (3400, 1, partial(street, cluttered=False)),
    "clutter": (900, 5, partial(street, cluttered=True)),
    "towns": (1200, 6, town),
}
# As a fraction of the way down the frame, judged by eye.
_HORIZONS = {"brazil": -0.08, "pandaset": 0.5, "udacity": 0.59, "comma10k": 0.47, "coco": 0.45}
# Each set's frames, its seed, and the shares of those photographs in it.
MONTAGES = {
    "montages": (4400, 2, (0.42, 0.25, 0.1, 0.06, 0.17)),
    "frontages": (800, 7, (0, 0.5, 0.18, 0.1, 0.22)),
}


def _lens(size: tuple[int, int], focal_length: float) -> Intrinsics:
    return Intrinsics(focal_length, focal_length, size[0] / 2, size[1] / 2, size)


def write_scene(assets: Assets, index: int, folder: Path) -> None:
    """Of the kind that `folder` is named for."""
    _, seed, stage = SCENES[folder.name]
    rng = default_rng([seed, index])
    lens = _lens(_SIZE, _SIZE[0] * rng.uniform(0.45, 1.0))
    height = rng.uniform(0.3, 2) if rng.random() < 0.6 else rng.uniform(1.2, 1.8)
    pitch = min(abs(rng.normal(0.05, 0.17)), 0.55) - 0.03
    view = Viewpoint(lens, height, pitch, rng.normal(0, 0.025))
    seen = render(stage(assets, view, rng), view)
    write_example(
        folder, f"{index:05}", seen.colour, seen.mask, _sensed(seen, rng), None, _boxes(seen)
    )


def photographs(completed: Path) -> dict[str, list[Example]]:
    return {source: open_dataset(completed / source) for source in [*_HORIZONS, DAMAGED]}


def write_montage(assets: Assets, sets: dict[str, list[Example]], index: int, folder: Path) -> None:
    """Of the kind that `folder` is named for."""
    _, seed, shares = MONTAGES[folder.name]
    rng = default_rng([seed, index])
    source = str(rng.choice(list(_HORIZONS), p=shares))
    example = sets[source][rng.integers(len(sets[source]))]
    if source == "brazil" and rng.random() < 0.65:
        colour, label = transplanted(example, sets[DAMAGED][rng.integers(len(sets[DAMAGED]))], rng)
    else:
        colour, label = labelled(example)
    size = (_SIZE[0], round(_SIZE[0] * colour.shape[0] / colour.shape[1]))
    colour, label = cv2.resize(colour, size, interpolation=cv2.INTER_AREA), sample(label, size)
    lens = _lens(size, 0.8 * size[0])
    pitch = np.arctan((0.5 - _HORIZONS[source]) * size[1] / lens.fy)
    view = Viewpoint(lens, 1.8 if source == "pandaset" else rng.uniform(1.2, 2), pitch)
    depth = example.depth()
    depth = _level_road(view, label == 2, rng) if depth is None else sample(depth, size)

    width, height = size
    road = Texture(colour[round(0.6 * height) : round(0.75 * height), width // 3 : -width // 3])
    stage = Stage(assets, view, road, rng)
    highway = source == "brazil"
    stage.add_traffic(0.3 if highway else 1.6, 0.4 if highway else 0.8)
    stage.add_signs(0 if highway else 1, (-4, 4))
    if folder.name == "frontages":
        add_frontages(stage)
    if source != "coco":
        stage.add_road_damage(0.2 if highway else 0.6, 0.4 if highway else 1.2)
    scene = stage.scene(Ground(), colour, sunny=0 if source == "coco" else 0.35)
    seen = render(scene, view, Rendering(colour, depth, label, np.zeros(label.shape, np.int16)))

    # The photograph's own cars are not told apart, so no box is taught or faulted there.
    own = components(seen.mask * (seen.instances == 0), DEFAULT_LABELS)
    boxes = [Detection(part.box((1, 1)), 2 if part.class_id == 2 else IGNORE) for part in own]
    # Only a lidar, or a frame that is all road, tells the depth of the photograph's scenery.
    sensed = _sensed(seen, rng) if source in ("brazil", "pandaset") else None
    write_example(folder, f"{index:05}", seen.colour, seen.mask, sensed, None, boxes + _boxes(seen))


def _level_road(view: Viewpoint, holes: Mask, rng: Generator) -> Depth:
    """Half the time the holes stay flat, so that depth drawn from labels is no shortcut."""
    depth = render(Scene(), view).depth
    relief = np.minimum(1, 2 * dome(holes)) * rng.uniform(0.01, 0.06) * (rng.random() < 0.5)
    return (depth * (1 + relief)).astype(np.float32)


def _sensed(seen: Rendering, rng: Generator) -> Depth:
    """The true depth, or what a stereo matcher makes of it."""
    if rng.random() < 0.6 or not np.isfinite(seen.depth).any():
        return seen.depth
    scale = rng.uniform(25, 44) * np.nanpercentile(seen.depth[::8, ::8], 3)
    disparity = match(seen.colour, scale / seen.depth, rng, block=int(rng.choice([3, 5])))
    return np.where(disparity > 0, scale / disparity, 0)


def _boxes(seen: Rendering) -> list[Detection]:
    """Slivers of hidden or distant objects are neither taught nor faulted."""
    least = size_of(seen.mask)[0] / 64
    return [
        box
        if box.box[2] - box.box[0] >= least and box.box[3] - box.box[1] >= least / 2
        else replace(box, class_id=IGNORE)
        for box in seen.boxes()
    ]
