import json

import numpy as np
import pytest
from fixtures.geometry import COARSE, LENS, SECOND, TrueMasks, shoot
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.scenes import Box, Pothole
from inconseg_ros.runtime.perception import Perceiver
from inconseg_ros.sensing.arrays import sample
from inconseg_ros.sensing.frame import DepthSource
from inconseg_ros.sensing.labels import Detection, Label

CRATE, HOLE = Box(-1, 5.25, 0.8, 0.8), Pothole(0.5, 3, 0.7, 0.7)


@pytest.fixture
def shot():
    return shoot(CRATE, potholes=[HOLE])


def test_depth_and_points_need_no_inference_and_the_rest_needs_one(shot):
    segmenter = TrueMasks(shot.mask)
    perception = Perceiver(segmenter)(shot.frame())
    assert perception.depth.shape == perception.points.shape[:2] == shot.mask.shape
    assert segmenter.calls == 0
    assert perception.overlay.shape[:2] == perception.confidence.shape
    assert segmenter.calls == 1


def test_points_are_where_the_scene_is_up_to_max_range(shot):
    shot.depth = shot.truth.depth
    points = shot.perceive(max_range=8).points
    near = shot.depth <= 8
    assert points.dtype == np.float32
    assert np.isnan(points[~near]).all()
    assert np.abs(shot.world(points[near & (shot.mask == 0)])[:, 1]).max() < 1e-4


def test_mask_depth_and_camera_info_may_each_have_their_own_resolution():
    shot = shoot(CRATE, potholes=[HOLE], size=LENS.size)
    frame = shot.frame(
        depth=DepthSource(sample(shot.depth, (960, 576))), intrinsics=LENS.resized((640, 360))
    )
    perception = Perceiver(TrueMasks(sample(shot.mask, COARSE)))(frame)
    assert perception.points.shape == (720, 1280, 3)
    for obstacle, truth in zip(perception.obstacles, shot.truth.boxes(), strict=True):
        assert obstacle.box == pytest.approx(truth.box, abs=8)
    distances = [obstacle.measurement.distance for obstacle in perception.obstacles]
    assert distances == pytest.approx([2.75, 5.04], rel=0.03)


@pytest.mark.parametrize(
    "lack", [{"depth": None}, {"depth": DepthSource(np.zeros((9, 16)))}, {"intrinsics": None}]
)
def test_no_cloud_is_invented_even_while_the_ground_is_remembered(shot, lack):
    perceiver = Perceiver(TrueMasks(shot.mask))
    assert perceiver(shot.frame()).ground
    perception = perceiver(shot.frame(1, **lack))
    assert perception.obstacle_points is perception.pothole_points is perception.ground is None
    assert perception.points is None or np.isnan(perception.points).all()
    assert [obstacle.measurement for obstacle in perception.obstacles] == [None, None]
    assert np.array_equal(perception.mask, shot.mask)


def test_the_held_ground_places_a_pothole(shot):
    perceiver = Perceiver(TrueMasks(shot.mask))
    before = perceiver(shot.frame()).obstacles[0].measurement
    shot.depth[shot.mask != 1] = np.nan
    after = perceiver(shot.frame(SECOND // 2)).obstacles[0].measurement
    assert after.position == pytest.approx(before.position, abs=0.03)
    assert len(perceiver(shot.frame(2 * SECOND)).pothole_points) == 0


def test_what_lies_beyond_max_range_is_listed_but_not_placed(shot):
    perception = shot.perceive(max_range=4)
    assert set(perception.obstacle_points["label"]) == {2}
    assert [obstacle.measurement is None for obstacle in perception.obstacles] == [False, True]


@pytest.mark.parametrize("max_range", [0, -1, np.nan, np.inf])
def test_a_senseless_max_range_is_refused(shot, max_range):
    with pytest.raises(InconsegError, match="max_range"):
        shot.perceive(max_range=max_range)


def test_roles_come_from_the_labels_not_the_ids(shot):
    labels = Label("pit", "negative"), Label("floor", "background"), Label("box", "positive")
    mask = np.array([1, 2, 0], np.uint8)[shot.mask]
    perception = Perceiver(TrueMasks(mask, labels))(shot.frame())
    assert [obstacle.label.name for obstacle in perception.obstacles] == ["pit", "box"]
    assert [o.measurement for o in perception.obstacles] == [
        o.measurement for o in shot.perceive().obstacles
    ]
    assert set(perception.pothole_points["label"]) == {0}


def test_records_are_json_with_every_key(shot):
    hole, crate = (json.loads(json.dumps(o.record())) for o in shot.perceive().obstacles)
    unplaced = shot.perceive(max_range=1).obstacles[0].record()
    assert hole.keys() == crate.keys() == unplaced.keys()
    assert (hole["role"], hole["height"], crate["depth"]) == ("negative", None, None)
    assert hole["depth"] == pytest.approx(0.08, abs=0.02)


def test_boxes_part_touching_vehicles_and_what_they_miss_is_kept():
    shot = shoot(Box(-0.8, 7, 1.8, 1.5), Box(0.9, 7.5, 1.8, 1.5), potholes=[HOLE])
    perceiver = Perceiver(TrueMasks(shot.mask, detections=shot.truth.boxes()[1:]))
    assert len(perceiver(shot.frame(), boxes=False).obstacles) == 2
    hole, *vehicles = perceiver(shot.frame()).obstacles
    assert hole.score is None
    assert [each.score for each in vehicles] == [1, 1]
    assert [each.measurement.distance for each in vehicles] == pytest.approx([6.75, 7.25], rel=0.03)
    assert [each.measurement.width for each in vehicles] == pytest.approx([1.8, 1.7], abs=0.12)


def test_a_detection_that_the_mask_misses_is_measured(shot):
    segmenter = TrueMasks(shot.mask * 0, detections=shot.truth.boxes()[1:])
    (crate,) = Perceiver(segmenter)(shot.frame()).detected_obstacles
    assert crate.measurement.distance == pytest.approx(5.04, rel=0.03)


def test_the_robots_body_is_in_no_output(tmp_path):
    shot = shoot(Box(0, 0.6, 3, 0.6, 0.6), CRATE)
    bonnet = shot.truth.instances == 1
    Image.fromarray(bonnet).save(tmp_path / "bonnet.png")
    segmenter = TrueMasks(shot.mask, detections=shot.truth.boxes())
    assert len(Perceiver(segmenter)(shot.frame()).detections) == 2

    perception = Perceiver(segmenter, ignore_mask=tmp_path / "bonnet.png")(shot.frame())
    assert not perception.mask[bonnet].any()
    assert not perception.confidence[bonnet].any()
    assert np.isnan(perception.depth[bonnet]).all()
    assert np.isnan(perception.points[bonnet]).all()
    assert np.array_equal(perception.overlay[bonnet], shot.truth.colour[bonnet])
    assert perception.obstacle_points["z"].min() > 4
    assert len(perception.detections) == len(perception.obstacles) == 1
    assert perception.ground.height == pytest.approx(1, abs=0.02)
    assert np.array_equal(perception.mask[~bonnet], shot.mask[~bonnet])
    assert shot.mask[bonnet].all()  # the segmenter's own result is untouched


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    size=st.sampled_from([(1, 1), (3, 2), (40, 1), (2, 90), (64, 36), (160, 90)]),
    blobs=st.sampled_from([(1, 1), (4, 3), (30, 20), (160, 90)]),
    spoilt=st.sampled_from([0, 0.2, 0.9]),
)
def test_any_mask_and_depth_give_finite_results(seed, size, blobs, spoilt):
    rng = np.random.default_rng(seed)
    shot = shoot(CRATE, size=size, pitch=rng.uniform(-5, 40), roll=rng.uniform(-20, 20))
    mask = sample(rng.integers(3, size=blobs[::-1], dtype=np.uint8), size)
    junk = rng.choice([0, np.nan, np.inf, 1e-30, 0.01, 3, 1e30], mask.shape)
    shot.depth = np.where(rng.random(mask.shape) < spoilt, junk, shot.depth)
    corners = np.sort(rng.uniform(-20, 180, (2, 2, 2)), axis=1).reshape(2, 4).tolist()
    boxes = [Detection(tuple(box), class_id) for class_id, box in enumerate(corners, 1)]
    perception = Perceiver(TrueMasks(mask, detections=boxes))(shot.frame())
    json.dumps([obstacle.record() for obstacle in perception.obstacles], allow_nan=False)
    assert perception.overlay.shape == shot.truth.colour.shape
    if (points := perception.obstacle_points) is not None:
        assert ((points["z"] > 0) & (points["z"] <= 30.001)).all()
