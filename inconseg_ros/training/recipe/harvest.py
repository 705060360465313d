"""Cuts objects, potholes and textures out of labelled photographs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from inconseg_ros.recordings.datasets import Example, open_dataset
from inconseg_ros.recordings.pictures import read_label
from inconseg_ros.sensing.arrays import Array, Colour, Mask
from inconseg_ros.training.recipe.outlines import CUT_OUTS, cut_out

_PERSON = 1
_COCO_CYCLES_AND_ANIMALS = (2, 4, 17, 18, 19, 20, 21, 22, 23, 24)
# Bags, balls, bottles, cups, bowls, chairs, boxes of every kind, vases and toys.
_COCO_LOOSE = (27, 31, 33, 37, 44, 47, 51, 62, 73, 78, 80, 84, 86, 88)
_ASPECTS = {"vehicles": (0.9, 4), "heavy": (0.7, 5), "people": (0.2, 0.7), "creatures": (0.4, 2.5)}
_RIM = 6  # pixels of road kept around a pothole


@dataclass(frozen=True)
class HolePicture:
    colour: Colour
    outline: Mask
    surroundings: Array  # the road's mean colour


@dataclass
class Assets:
    """Objects are RGBA pictures; the rest are plain."""

    vehicles: list[Array] = field(default_factory=list)
    heavy: list[Array] = field(default_factory=list)
    people: list[Array] = field(default_factory=list)
    creatures: list[Array] = field(default_factory=list)
    loose: list[Array] = field(default_factory=list)
    holes: list[HolePicture] = field(default_factory=list)
    roads: list[Colour] = field(default_factory=list)
    greenery: list[Colour] = field(default_factory=list)
    scenery: list[Colour] = field(default_factory=list)


def harvest(data: Path, completed: Path, rng: Generator) -> Assets:
    assets = Assets()
    for source in ("pandaset", "udacity", "comma10k", "coco"):
        for example in open_dataset(completed / source):
            colour, label = labelled(example)
            upper = colour if source == "coco" else colour[: round(0.55 * len(colour))]
            for patch in _patches(upper, label[: len(upper)] == 0, (256, 128), 3, rng):
                assets.scenery.append(patch)
            patches = _patches(upper, label[: len(upper)] == 0, (80, 80), 8, rng)
            assets.greenery += filter(_is_green, patches)
            if source == "coco":
                _cut_coco(
                    assets, colour, read_label(data / "coco/category" / f"{example.name}.png")
                )
    for kind, (narrowest, widest) in _ASPECTS.items():
        for path in sorted((completed / CUT_OUTS / kind).glob("*.png")):
            picture = np.array(Image.open(path))
            if narrowest < picture.shape[1] / picture.shape[0] < widest:
                # A street's cars recur in frame after frame, but each snapshot's are its own.
                getattr(assets, kind).extend([picture] * (1 if "pandaset" in path.name else 2))
    for source in ("brazil", "fan"):
        for example in open_dataset(data / source):
            colour, label = labelled(example)
            assets.holes += _holes(colour, label == 2)
            road, lower = example.road(), slice(len(colour) // 2, None)
            sound = (label != 2) if road is None else (label != 2) & road
            assets.roads += _patches(colour[lower], sound[lower], (160, 110), 1, rng)
    return assets


def labelled(example: Example) -> tuple[Colour, Mask]:
    label = example.label()
    assert label is not None, f"{example.name} has no label"
    return example.colour(), label


def _cut_coco(assets: Assets, colour: Colour, category: Mask) -> None:
    assets.people += _cut(colour, category == _PERSON, _ASPECTS["people"])
    assets.creatures += _cut(
        colour, np.isin(category, _COCO_CYCLES_AND_ANIMALS), _ASPECTS["creatures"]
    )
    assets.loose += _cut(colour, np.isin(category, _COCO_LOOSE), (0.25, 2.5), solidity=0.8)


def _parts(inside: Mask, least: int, margin: int) -> Iterator[tuple[Mask, tuple[slice, slice]]]:
    """Each connected part that is `margin` clear of the frame's edge, with the window it is in."""
    count, numbers, stats, _ = cv2.connectedComponentsWithStats(inside.astype(np.uint8))
    for number in range(1, count):
        x, y, width, height, area = stats[number]
        room = min(x, y, inside.shape[1] - x - width, inside.shape[0] - y - height)
        if area >= least and room > margin:
            window = slice(y - margin, y + height + margin), slice(x - margin, x + width + margin)
            yield numbers[window] == number, window


def _cut(
    colour: Colour, inside: Mask, aspects: tuple[float, float], solidity: float = 0.0
) -> Iterator[Array]:
    for part, window in _parts(inside, least=600, margin=0):
        hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(part.astype(np.uint8))))
        if aspects[0] < part.shape[1] / part.shape[0] < aspects[1] and part.sum() > solidity * hull:
            yield cut_out(colour[window], part)


def _holes(colour: Colour, inside: Mask) -> Iterator[HolePicture]:
    for part, window in _parts(inside, least=250, margin=_RIM):
        yield HolePicture(colour[window], part, colour[window][~part].mean(0))


def _patches(
    colour: Colour, allowed: Mask, size: tuple[int, int], most: int, rng: Generator
) -> list[Colour]:
    width, height = size
    if colour.shape[0] < height or colour.shape[1] < width:
        return []
    found = []
    for _ in range(8 * most):
        top, left = rng.integers(np.array(allowed.shape) - (height, width) + 1)
        window = slice(top, top + height), slice(left, left + width)
        if allowed[window].mean() > 0.995:
            found.append(colour[window].copy())
    return found[:most]


def _is_green(patch: Colour) -> bool:
    red, green, blue = patch.reshape(-1, 3).T.astype(np.int16)
    leafy = (green > 1.12 * blue) & (green > 0.97 * red)
    return bool(leafy.mean() > 0.7 and cv2.Laplacian(patch, cv2.CV_32F).std() > 20)
