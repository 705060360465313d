"""The shipped costmaps and rviz2 displays against the node's topics and real clouds.

Nav2 itself is not run: these apply the height and range limits that its layers apply.
"""

import re

import numpy as np
import pytest
import yaml
from fixtures.geometry import shoot

from inconseg_ros.paths import data_folder
from inconseg_ros.recordings.scenes import Box, Pothole
from inconseg_ros.sensing.labels import DEFAULT_LABELS

CONFIG = data_folder("config")
ROUTES = ["nav2/obstacle_layers.yaml", "nav2/semantic_layer.yaml"]
COSTMAPS = ["local_costmap", "global_costmap"]
PERSON, WALL, HOLE = (-1, 3), (1.5, 3), (0, 2.5)


def layers(route, costmap):
    parameters = yaml.safe_load((CONFIG / route).read_text())[costmap][costmap]["ros__parameters"]
    return {name: parameters[name] for name in parameters["plugins"]}


@pytest.fixture(scope="module")
def shot():
    solids = Box(*PERSON, 0.5, 1.7, 0.3), Box(*WALL, 1, 2, 0.2, class_id=0)
    return shoot(*solids, potholes=[Pothole(*HOLE, 0.6, 0.6, depth=0.15)])


def taken(layer, purpose, shot):
    """Where on the floor the points lie that a layer takes for `marking` or for `clearing`."""
    perception, kept = shot.perceive(), [np.empty((0, 2))]
    clouds = {
        "/inconseg/obstacles": perception.obstacle_points,
        "/inconseg/potholes": perception.pothole_points,
        "/inconseg/points": perception.points.reshape(-1, 3),
    }
    for source in (layer[name] for name in layer["observation_sources"].split()):
        assert source["data_type"] == "PointCloud2"
        if source[purpose]:
            x, height, z = shot.world(clouds[source["topic"]]).T
            reach = source["obstacle_max_range" if purpose == "marking" else "raytrace_max_range"]
            keep = np.hypot(x, z) < reach
            for limits in (source, layer):
                keep &= height >= limits["min_obstacle_height"]
                keep &= height <= limits["max_obstacle_height"]
            kept.append(np.column_stack([x, z])[keep])
    return np.concatenate(kept)


def reaches(points, place):
    return bool((np.linalg.norm(points - place, axis=1) < 0.25).any())


@pytest.mark.parametrize("costmap", COSTMAPS)
@pytest.mark.parametrize("route", ROUTES)
def test_people_and_walls_are_marked_and_cleared_but_potholes_only_marked(route, costmap, shot):
    camera, potholes = (layers(route, costmap)[name] for name in ("camera_layer", "pothole_layer"))
    marked = taken(camera, "marking", shot)
    assert reaches(marked, PERSON)
    assert reaches(marked, WALL)
    assert not reaches(marked, (0, 3.5))
    assert reaches(taken(camera, "clearing", shoot()), np.multiply(PERSON, 1.3))

    remembered = taken(potholes, "marking", shot)
    assert reaches(remembered, HOLE)
    assert np.linalg.norm(remembered - HOLE, axis=1).max() < 0.4
    assert len(taken(potholes, "clearing", shot)) == 0


@pytest.mark.parametrize("costmap", COSTMAPS)
def test_the_semantic_layer_has_a_cost_for_every_class(costmap):
    source = layers("nav2/semantic_layer.yaml", costmap)["semantic_layer"]["camera"]
    kinds = [source[kind] for kind in source["class_types"]]
    costs = {name: kind["max_cost"] for kind in kinds for name in kind["classes"]}
    assert costs == {each.name: 254 * (each.role != "background") for each in DEFAULT_LABELS}
    assert source["use_cost_selection"]


@pytest.mark.parametrize("name", [*ROUTES, "segment.rviz"])
def test_every_topic_is_one_that_the_node_publishes(name):
    pytest.importorskip("rclpy")
    from inconseg_ros.ros.outputs import _OUTPUTS, LABEL_INFO

    topics = set(re.findall(r"inconseg/(\w+)", str(yaml.safe_load((CONFIG / name).read_text()))))
    assert len(topics) >= 3
    assert topics <= {*_OUTPUTS, LABEL_INFO}
