"""Rewrites the partly labelled sets with dense labels, and their lidar points as dense depth."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from inconseg_ros.recordings.datasets import Example, open_dataset, write_example
from inconseg_ros.sensing.arrays import Colour, Depth, Mask, size_of
from inconseg_ros.sensing.labels import IGNORE
from inconseg_ros.training.recipe.outlines import CUT_OUTS, Thing, sharpened, whole_pictures
from inconseg_ros.training.recipe.teacher import Teacher
from inconseg_ros.training.recipe.things import Spotter

# The scale at which the teacher sees each set.
SCALES = {"pandaset": 0.9, "comma10k": 0.7, "udacity": 0.8, "coco": 0.65}
DAMAGED = "damaged"
_DAMAGED_SHARE = 0.006  # of a frame that is pothole
_LEAST_VEHICLE = 150  # pixels
_LEAST_OUTLINED = 2500  # pixels of vehicle in a frame, below which it may as well be the logo


def complete_sets(data: Path, out: Path) -> None:
    torch.manual_seed(0)
    teacher, spotter = Teacher(classes=2), Spotter()
    examples = [(source, example) for source in SCALES for example in open_dataset(data / source)]
    seen = [teacher.describe(example.colour(), SCALES[source]) for source, example in examples]
    teacher.fit(seen, [_outlined(_label(example)) for _, example in examples])
    for (source, example), features in zip(examples, seen, strict=True):
        sparse = "depth" in example.files
        guess = teacher.complete(example.colour(), features, _label(example), sparse)
        complete = _complete_snapshot if source == "coco" else _complete_street
        complete(spotter, example, guess, out / source)
    shutil.copytree(data / "brazil/road", out / "brazil/road", copy_function=shutil.copyfile)
    for example in open_dataset(data / "brazil"):
        _complete_highway(teacher, spotter, example, out / "brazil")


def _complete_street(spotter: Spotter, example: Example, guess: Mask, folder: Path) -> None:
    colour, depth = example.colour(), example.depth()
    # The lower quarter of a rear view is the car's own roof.
    shown = slice(round(0.74 * len(colour)) if example.name.startswith("back_") else None)
    things = spotter.outline(colour[shown], spotter.find(colour[shown], from_a_car=True))
    label = np.full_like(guess, IGNORE)
    label[shown] = sharpened(guess[shown], things)
    if folder.name == "comma10k":  # all that it leaves unlabelled is the car's own bonnet
        label = _label(example)
    depth = None if depth is None else fill_between_beams(depth)
    boxes = [thing.detection for thing in things]
    write_example(folder, example.name, colour, label, depth, None, boxes)
    _write_cut_outs(colour[shown], things, folder, example.name)


def _complete_snapshot(spotter: Spotter, example: Example, guess: Mask, folder: Path) -> None:
    colour, given = example.colour(), _label(example)
    things = spotter.find(colour, from_a_car=False)
    if any(thing.sure and thing.kind != "people" for thing in things):  # people abound as it is
        things = spotter.outline(colour, things)
    label = np.where(given == IGNORE, sharpened(guess, things), given)
    write_example(folder, example.name, colour, label)
    _write_cut_outs(colour, things, folder, example.name)


def _complete_highway(teacher: Teacher, spotter: Spotter, example: Example, folder: Path) -> None:
    """Labels Brazil's passing vehicles, which would teach that a lorry is background.

    The few frames that hold most of the pothole pixels are written again, as a set of their own.
    """
    colour, label, lane = example.colour(), _label(example), example.road()
    assert lane is not None, f"{example.name} has no road/"
    upper = slice(round(0.6 * len(colour)))
    unknown = np.where(lane | (label == 2), 0, IGNORE).astype(np.uint8)[upper]
    features = teacher.describe(colour[upper], 0.55)
    answer = teacher.complete(colour[upper], features, unknown, sparse=False)
    _, parts, stats, _ = cv2.connectedComponentsWithStats((answer != 0).astype(np.uint8))
    # The camera looks down, so every vehicle reaches the top of the frame.
    vehicles = (stats[:, cv2.CC_STAT_TOP] < 8) & (stats[:, cv2.CC_STAT_AREA] > _LEAST_VEHICLE)
    np.copyto(label[upper], answer, where=vehicles[parts] & (parts > 0))
    things = spotter.find(colour, from_a_car=True) if (label == 1).sum() > _LEAST_OUTLINED else []
    label = sharpened(label, spotter.outline(colour, things))
    write_example(folder, example.name, colour, label)
    if (label == 2).mean() > _DAMAGED_SHARE:
        write_example(folder.with_name(DAMAGED), example.name, colour, label)


def _write_cut_outs(colour: Colour, things: list[Thing], folder: Path, name: str) -> None:
    for number, (kind, picture) in enumerate(whole_pictures(colour, things)):
        path = folder.with_name(CUT_OUTS) / kind / f"{folder.name}_{name}_{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path)


def _label(example: Example) -> Mask:
    label = example.label()
    return np.full(example.colour().shape[:2], IGNORE, np.uint8) if label is None else label


def _outlined(label: Mask) -> Mask:
    """Where a frame labels one person and nothing else, what borders them is taken as background.

    Otherwise such frames teach that everything is an obstacle.
    """
    if (label == 0).any():
        return label
    near = cv2.dilate((label == 1).astype(np.uint8), np.ones((41, 41), np.uint8)) > 0
    return np.where(near & (label == IGNORE), 0, label).astype(np.uint8)


def fill_between_beams(depth: Depth) -> Depth:
    """Interpolates 1 / depth down each column, which is exact on the road and on walls."""
    nearness = cv2.dilate(
        np.divide(1, depth, np.zeros_like(depth), where=depth > 0), np.ones((1, 7))
    )
    width, height = size_of(depth)
    for column in range(width):
        rows = np.flatnonzero(nearness[:, column])
        if len(rows):
            nearness[:, column] = np.interp(np.arange(height), rows, nearness[rows, column], 0, 0)
    nearness = cv2.medianBlur(nearness, 5)
    return np.divide(1, nearness, np.zeros_like(depth), where=nearness > 0)
