"""Usage: python -m inconseg_ros.training.recipe DATA OUT"""

from pathlib import Path

import torch
import typer
from numpy.random import default_rng

from inconseg_ros.training.recipe import boxing, completion, generation, queues
from inconseg_ros.training.recipe.harvest import harvest
from inconseg_ros.training.recipe.teacher import Teacher

_QUEUES, _CLUTTERED = 300, 500


def prepare(data: Path, out: Path, streets: int = 2500, montages: int = 2500) -> None:
    """Write the completed and generated training sets under OUT, from the sets under DATA."""
    out.mkdir(parents=True)
    torch.manual_seed(0)
    teacher = Teacher(classes=2)
    completion.complete(teacher, completion.describe(teacher, data), data, out)
    assets, photographs = harvest(data, out, default_rng(0)), generation.photographs(data, out)
    for index in range(streets):
        generation.write_street(assets, index, out / "streets")
    for index in range(_CLUTTERED):
        generation.write_street(assets, index, out / "clutter", cluttered=True)
    for index in range(montages):
        generation.write_montage(assets, photographs, index, out / "montages")
    queues.write_queues(out / "queues", _QUEUES, queues.TRAINING_SEED)
    boxing.label_boxes(out)


if __name__ == "__main__":
    typer.run(prepare)
