"""Usage: python -m inconseg_ros.training.recipe complete|generate ..."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import typer
from numpy.random import default_rng

_QUEUES, _MONTAGES = 300, 4400
_CHUNK = 200  # scenes for each copy of the assets that a process is sent
app = typer.Typer()


@app.command()
def complete(data: Path, out: Path) -> None:
    """Write the sets under DATA again under OUT, their missing labels model-labelled."""
    from inconseg_ros.training.recipe.completion import complete_sets

    out.mkdir(parents=True)
    complete_sets(data, out)


@app.command()
def generate(data: Path, completed: Path, out: Path) -> None:
    """Write the generated sets under OUT, from the sets under DATA and COMPLETED."""
    from inconseg_ros.training.recipe import generation, queues
    from inconseg_ros.training.recipe.harvest import harvest

    out.mkdir(parents=True)
    assets = harvest(data, completed, default_rng(0))
    scene = partial(generation.write_scene, assets)
    montage = partial(generation.write_montage, assets, generation.photographs(completed))
    with ProcessPoolExecutor(None, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        sets = [(scene, name, count) for name, (count, _, _) in generation.SCENES.items()]
        for write, name, count in [*sets, (montage, "montages", _MONTAGES)]:
            list(pool.map(partial(write, folder=out / name), range(count), chunksize=_CHUNK))
    queues.write_queues(out / "queues", _QUEUES, queues.TRAINING_SEED)


if __name__ == "__main__":
    app()
