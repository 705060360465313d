"""The default model's detections, against its own mask's components."""

import json

from fixtures.command import inconseg
from fixtures.detectors import needs_bundled_head
from fixtures.shared import SHARED, needs_shared

from inconseg_ros.training.recipe.queues import write_queues

pytestmark = needs_bundled_head


def scores(data, name):
    report = json.loads(inconseg("eval", data, "--precision=fp32", "--json").out)
    return [
        next(each for each in report[kind] if each["name"] == name)
        for kind in ("boxes", "component_boxes")
    ]


def test_it_parts_touching_vehicles_that_components_merge(tmp_path):
    write_queues(tmp_path / "queues", frames=20)
    detected, components = scores(tmp_path / "queues", "positive")
    assert detected["recall"] >= 0.7
    assert components["recall"] < 0.5


@needs_shared
def test_it_finds_real_cars():
    detected, _ = scores(SHARED / "data/eval/kitti_cars", "positive")
    assert detected["recall"] >= 0.8


@needs_shared
def test_it_finds_more_real_potholes_than_components_do():
    detected, components = scores(SHARED / "data/eval/brazil", "negative")
    assert detected["ap50"] >= 0.3
    assert detected["ap50"] > components["ap50"]
    assert detected["recall"] > components["recall"]
