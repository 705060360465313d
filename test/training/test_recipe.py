"""The parts of the default model's recipe that need neither its data nor its teachers."""

from functools import partial

import numpy as np
import pytest
from numpy.random import default_rng

from inconseg_ros.recordings.datasets import open_dataset, write_example
from inconseg_ros.recordings.pictures import write_picture
from inconseg_ros.recordings.scenes import Viewpoint, render
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.labels import IGNORE
from inconseg_ros.training.recipe.harvest import Assets, HolePicture
from inconseg_ros.training.recipe.outlines import Thing, sharpened, whole_pictures
from inconseg_ros.training.recipe.staging import street
from inconseg_ros.training.recipe.towns import town
from inconseg_ros.training.recipe.transplant import transplanted


def car(x0, y0, x1, y1):
    outline = np.zeros((100, 200), bool)
    outline[y0:y1, x0:x1] = True
    return Thing("vehicles", (x0, y0, x1, y1), True, outline)


def test_a_guessed_obstacle_stands_only_where_a_thing_bears_it_out():
    guess = np.zeros((100, 200), np.uint8)
    guess[40:60, 15:] = 1
    unsure = Thing("people", (100, 30, 120, 70), False)
    label = sharpened(guess, [car(20, 30, 60, 70), unsure])
    overhang, inside, in_unsure_box, unsupported = label[50, [16, 40, 110, 170]]
    assert (overhang, inside, in_unsure_box, unsupported) == (0, 1, 1, IGNORE)
    assert label[32, 40] == 1  # which the guess had missed


def test_only_whole_things_are_cut_out():
    near, behind_it, cut_off = car(20, 40, 70, 80), car(70, 30, 110, 60), car(160, 20, 200, 60)
    [(kind, picture)] = whole_pictures(
        np.zeros((100, 200, 3), np.uint8), [near, behind_it, cut_off]
    )
    assert (kind, picture.shape) == ("vehicles", (40, 50, 4))


def test_a_transplanted_pothole_is_labelled_where_it_lands_and_takes_the_hosts_light(tmp_path):
    sound = np.zeros((200, 320), np.uint8)
    holed = sound.copy()
    holed[90:120, 130:190] = 2
    write_example(tmp_path, "donor", np.dstack([200 - 50 * holed] * 3), holed)
    write_example(tmp_path, "host", np.full((200, 320, 3), 100, np.uint8), sound)
    write_picture(tmp_path / "road/host.png", sound + 255)
    donor, host = open_dataset(tmp_path)
    colour, label = transplanted(host, donor, default_rng(0))
    assert (label == 2).sum() == pytest.approx(30 * 60, rel=0.1)
    assert np.median(colour[label == 2]) == pytest.approx(50, abs=5)
    assert np.median(colour[label == 0]) == 100


@pytest.mark.parametrize("stage", [partial(street, cluttered=False), town], ids=["street", "town"])
def test_staged_scenes_hold_every_class_and_their_depth_bears_the_labels_out(stage):
    rng = default_rng(0)
    patch = rng.integers(60, 200, (64, 64, 3), np.uint8)
    things = [np.dstack([patch, np.full((64, 64), 255, np.uint8)])]
    hole = HolePicture(patch // 2, np.pad(np.ones((48, 48), bool), 8), patch.mean((0, 1)))
    assets = Assets(*[things] * 5, [hole], [patch], [patch], [patch])
    view = Viewpoint(Intrinsics(120, 120, 80, 48, (160, 96)), 1.2, 0.2)
    scenes = [render(stage(assets, view, rng), view) for _ in range(15)]
    down = (np.arange(96)[:, None] - 48) / 120
    heights = np.array([1.2 - s.depth * (down * np.cos(0.2) + np.sin(0.2)) for s in scenes])
    masks = np.array([scene.mask for scene in scenes])
    assert (heights[masks == 1] > -0.01).all()
    assert np.median(heights[masks == 1]) > 0.2
    assert (heights[masks == 2] < 0.01).all()
    assert heights[masks == 2].mean() < -0.01
