"""Generated vehicles that touch in the image, so that a mask's components merge them.

Usage: python -m inconseg_ros.training.recipe.queues OUT
"""

from pathlib import Path

import typer
from numpy.random import Generator, default_rng

from inconseg_ros.recordings.datasets import write_example
from inconseg_ros.recordings.scenes import (
    Ground,
    Rendering,
    Scene,
    Viewpoint,
    props,
    render,
    textures,
)
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.labels import DEFAULT_LABELS
from inconseg_ros.sensing.regions import components

TRAINING_SEED, HELD_OUT_SEED = 3, 4
_SIZE = (512, 288)
_LEAST_WIDTH = 20  # pixels of each vehicle that stay in view


def write_queues(out: Path, frames: int = 50, seed: int = HELD_OUT_SEED) -> None:
    """Write a data set of touching vehicles; by default, frames that no model trains on."""
    out.mkdir(parents=True)
    for index in range(frames):
        seen = _touching(default_rng([seed, index]))
        write_example(out, f"{index:05}", seen.colour, seen.mask, seen.depth, None, seen.boxes())


def _touching(rng: Generator) -> Rendering:
    while True:
        seen = _queue(rng)
        widths = [found.box[2] - found.box[0] for found in seen.boxes()]
        if len(widths) > len(components(seen.mask, DEFAULT_LABELS)) and min(widths) >= _LEAST_WIDTH:
            return seen


def _queue(rng: Generator) -> Rendering:
    """Two or three vehicles, abreast or staggered."""
    z, yaw, side = rng.uniform(7, 18), rng.normal(0, 0.25), rng.choice([-1, 1])
    x = z * rng.uniform(-0.3, 0.3) - side
    solids, shades = [], []
    for _ in range(rng.integers(2, 4)):
        solids.append(props.vehicle(rng, x, z, yaw))
        shades.append(props.shade_under(x, z, 1.8, 4.3, rng.uniform(0, 0.9)))
        behind = rng.random() < 0.5
        x += side * (rng.uniform(1, 2.6) if behind else rng.uniform(1.8, 2.1))
        z += rng.uniform(5, 7) if behind else rng.uniform(-0.5, 1.5)
    focal_length = _SIZE[0] * rng.uniform(0.5, 1)
    lens = Intrinsics(focal_length, focal_length, _SIZE[0] / 2, _SIZE[1] / 2, _SIZE)
    view = Viewpoint(lens, rng.uniform(0.6, 2), rng.uniform(0, 0.2))
    half_width = abs(x) + rng.uniform(2, 8)
    ground = Ground(textures.asphalt(rng), textures.foliage(rng), (-half_width, half_width))
    return render(Scene(solids, (), shades, ground, props.sky(rng)), view)


if __name__ == "__main__":
    typer.run(write_queues)
