"""Usage: python -m inconseg_ros.training.recipe complete|generate|blend|pack ..."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import typer
from numpy.random import default_rng

from inconseg_ros.runtime.model import Model

_QUEUES = 300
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
        for write, sets in ((scene, generation.SCENES), (montage, generation.MONTAGES)):
            for name, (count, _, _) in sets.items():
                list(pool.map(partial(write, folder=out / name), range(count), chunksize=_CHUNK))
    queues.write_queues(out / "queues", _QUEUES, queues.TRAINING_SEED)


@app.command()
def blend(model: Path, share: float, out: Path) -> None:
    """Write MODEL to OUT, with ImageNet's weights as SHARE of its deepest layers."""
    from inconseg_ros.training.recipe.blending import blend_encoder

    blend_encoder(Model.open(model), out, share)


@app.command()
def pack(model: Path, out: Path) -> None:
    """Write MODEL to OUT at half its size."""
    from inconseg_ros.training.recipe.packing import pack_model

    pack_model(Model.open(model), out)


if __name__ == "__main__":
    app()
