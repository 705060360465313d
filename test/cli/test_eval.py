import json

import numpy as np
import pytest
from fixtures.command import inconseg
from fixtures.rule_model import rule_model
from fixtures.shared import SHARED, needs_shared

from inconseg_ros.recordings.datasets import write_example
from inconseg_ros.recordings.pictures import read_colour, write_picture


def scored(*arguments):
    return json.loads(inconseg("eval", *arguments, "--json").out)


@pytest.fixture
def data(tmp_path):
    """The rule model calls the left 32 columns positive. Labels give it 16, and then 64."""
    colour = np.zeros((96, 160, 3), np.uint8)
    colour[:, :32] = 255
    for columns in (16, 64):
        label = np.zeros((96, 160), np.uint8)
        label[:, :columns], label[:, 144:] = 1, 255
        write_example(tmp_path, str(columns), colour, label)
        write_picture(tmp_path / f"road/{columns}.png", np.full((96, 160), 255, np.uint8))
    return tmp_path


def test_the_precision_that_was_scored_is_named(data):
    said = inconseg("eval", data, "--backend=openvino", "--precision=int8").err
    assert "fast on openvino, int8\n" in said


def test_pixels_are_pooled_over_the_set(data):
    report = scored(data, "--model", rule_model())
    background, positive, negative = report["classes"]
    assert positive == pytest.approx(
        {"name": "positive", "iou": 48 / 96, "precision": 48 / 64, "recall": 48 / 80, "f1": 2 / 3}
    )
    assert negative["iou"] is None
    assert report["mean"]["iou"] == pytest.approx((background["iou"] + 0.5) / 2)
    assert report["road_flagged"] == pytest.approx(16 / (128 + 80))


def test_the_table_and_the_sheet_of_worst_frames(data):
    done = inconseg("eval", data, "--model", rule_model(), "--worst", data / "worst.png")
    assert "0.500" in done.out
    sheet = read_colour(data / "worst.png")
    assert sheet.shape == (2 * 288, 2 * 480, 3)
    assert sheet[100, 150].any()  # the label of the frame with 64 columns comes first
    assert not sheet[288 + 100, 150].any()


def test_the_sheet_replaces_a_picture_only_when_asked(data):
    photograph = data / "rgb/16.jpg"
    before, command = photograph.read_bytes(), ("eval", data, "--model", rule_model(), "--worst")
    assert "--overwrite" in inconseg(*command, photograph).error
    assert photograph.read_bytes() == before
    assert inconseg(*command, photograph, "--overwrite").status == 0
    assert photograph.read_bytes() != before


@needs_shared
@pytest.mark.parametrize(
    ("name", "class_id", "least"),
    [("brazil", 2, 0.5), ("kitti_semantics", 1, 0.78), ("kitti_cars", 1, 0.8), ("gmrpd", 1, 0.5)],
)
def test_the_default_model_works_on_real_roads(name, class_id, least):
    assert scored(SHARED / "data/eval" / name)["classes"][class_id]["iou"] >= least


@needs_shared
@pytest.mark.parametrize(("name", "gain"), [("kitti_cars", 0.03), ("npo", 0)])
def test_depth_earns_its_place(name, gain):
    data = SHARED / "data/eval" / name
    with_depth, without = (
        scored(data, *flag)["classes"][1]["iou"] for flag in ([], ["--no-depth"])
    )
    assert with_depth >= without + gain


@needs_shared
def test_the_default_model_leaves_sound_road_alone():
    assert scored(SHARED / "data/eval/kitti_stereo")["road_flagged"] <= 0.005
