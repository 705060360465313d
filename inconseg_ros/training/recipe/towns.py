"""Built-up streets, whose frontages a model would otherwise take for lorries and trams."""

import numpy as np
from numpy.random import Generator

from inconseg_ros.recordings.scenes import Scene, Viewpoint, props, textures
from inconseg_ros.training.recipe import roadside
from inconseg_ros.training.recipe.buildings import Plot
from inconseg_ros.training.recipe.harvest import Assets
from inconseg_ros.training.recipe.staging import Stage, outdoor_road


def town(assets: Assets, view: Viewpoint, rng: Generator) -> Scene:
    stage = Stage(assets, view, outdoor_road(assets, rng, rng.random()), rng)
    edges = -rng.uniform(2, 8), rng.uniform(2, 8)
    for side, edge in zip((-1, 1), edges, strict=True):
        z = rng.uniform(-2, 5)
        while z < 60:
            length = rng.uniform(6, 25)
            _build(stage, edge + side * rng.uniform(0.3, 4), z, rng.normal(0, 0.1), side, length)
            z += length + rng.uniform(0, 4)
        if rng.random() < 0.5:
            stage.add_parked_cars(edge - side * 0.8)
        if rng.random() < 0.15:
            stage.solids.append(roadside.barrier(rng, edge - side * rng.uniform(0, 2)))
        _build(stage, 0, rng.uniform(18, 70), side * rng.uniform(1, np.pi / 2), -side, 30)
    stage.add_signs(1.3, edges)
    stage.add_traffic(1.2, 0.8)
    stage.add_road_damage(1.2, 1.2)
    return stage.paved(edges, sunny=0.5)


def add_frontages(stage: Stage) -> None:
    """For a photograph: long and near, often in deep shade, where they are as plain as a coat."""
    rng = stage.rng
    for side in rng.permutation([-1, 1])[: rng.integers(1, 3)]:
        x, z, yaw = side * rng.uniform(2, 7), rng.uniform(-2, 8), rng.normal(0, 0.2)
        kind = rng.random() * (0.5 if rng.random() < 0.5 else 1)  # mostly walls and sheds
        _build(stage, x, z, yaw, side, rng.uniform(12, 45), np.exp(rng.uniform(-1.5, 0.2)), kind)


def _build(
    stage: Stage,
    x: float,
    z: float,
    yaw: float,
    side: int,
    length: float,
    light: float = 1.0,
    kind: float | None = None,
) -> None:
    rng, assets = stage.rng, stage.assets
    grain, (flank, top, front) = stage.pick(assets.roads), props.shading(rng)
    plot = Plot(rng, x, z, yaw, side, length, grain, (light * flank, light * top, light * front))
    kind = rng.random() if kind is None else kind
    if kind < 0.27:
        plot.add_wall()
    elif kind < 0.5:
        plot.add_sheds()
    elif kind < 0.75:
        plot.add_house(stage.pick(assets.scenery))
    elif kind < 0.87:
        plot.add_bank(stage.leaves() if rng.random() < 0.5 else textures.earth(rng))
    if kind >= 0.87 or rng.random() < 0.2:
        plot.add_avenue(stage.leaves())
    stage.solids.append(plot.parts)
