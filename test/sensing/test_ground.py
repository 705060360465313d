import numpy as np
import pytest
from fixtures.geometry import COARSE, LENS, SECOND, shoot, with_noise
from fixtures.kitti import NAMES, kitti_pair
from fixtures.shared import needs_shared

from inconseg_ros.recordings.scenes import Box
from inconseg_ros.sensing.arrays import sample
from inconseg_ros.sensing.ground import GroundTracker, fit_ground

# The model is given no credit here: every pixel counts as free.
FREE = np.ones(COARSE[::-1], bool)
WALL = Box(0, 1, 20, 20)


def fitted(depth):
    return fit_ground(depth, LENS, FREE)


def assert_true_ground(ground, shot):
    assert ground.height == pytest.approx(shot.view.height, rel=0.02)
    assert ground.down == pytest.approx(-shot.view.axes[:, 1], abs=0.01)


@pytest.mark.parametrize("height", [0.1, 0.3, 1, 2, 3])
@pytest.mark.parametrize(("pitch", "roll"), [(-5, 0), (0, 0), (15, 8), (30, 0), (50, -5)])
def test_the_ground_is_found_however_the_camera_is_mounted(height, pitch, roll):
    shot = shoot(Box(0.5, 4, 1.8, 1.5), height=height, pitch=pitch, roll=roll)
    assert_true_ground(fitted(shot.depth), shot)


def test_the_ground_is_found_in_a_corridor_that_is_mostly_wall():
    walls = Box(-1, 3, 0.2, 5, 6), Box(1, 3, 0.2, 5, 6), Box(0, 4, 3, 5)
    shot = shoot(*walls, pitch=0)
    assert (shot.mask > 0).mean() > 0.85
    assert_true_ground(fitted(shot.depth), shot)


def test_the_ground_is_found_among_mismatches_and_holes():
    shot, rng = shoot(), np.random.default_rng(0)
    lot = rng.random(shot.depth.shape)
    depth = np.where(lot < 0.3, 1 / rng.uniform(0.02, 1, lot.shape), shot.depth)
    depth[lot > 0.7] = np.nan
    assert_true_ground(fitted(depth.astype(np.float32)), shot)


@pytest.mark.parametrize("pitch", [0, 30, 45])
def test_a_low_camera_finds_rough_ground(pitch):
    shot = shoot(height=0.3, pitch=pitch)
    bumps = np.random.default_rng(0).normal(0, 0.01, FREE.shape).astype(np.float32)
    assert_true_ground(fitted(shot.depth * (1 + bumps / 0.3)), shot)


def test_a_table_is_not_taken_for_the_floor():
    shot = shoot(Box(0, 1.5, 1.4, 0.5, 1), height=1.2, pitch=25)
    assert_true_ground(fitted(shot.depth), shot)


@pytest.mark.parametrize("distance", [0.5, 2, 5, 10, 20])
@pytest.mark.parametrize("pitch", [-10, 0, 30])
@pytest.mark.parametrize("yaw", [0, 0.6])
def test_a_wall_is_never_the_ground(distance, pitch, yaw):
    shot = shoot(Box(0, distance + 0.25, 200, 100, yaw=yaw), pitch=pitch)
    shot.depth[shot.mask == 0] = np.nan
    assert fitted(shot.depth) is None


def test_noise_and_blank_depth_have_no_ground():
    noise = 1 / np.random.default_rng(0).uniform(0.02, 1, FREE.shape).astype(np.float32)
    assert fitted(noise) is None
    assert fitted(noise * np.nan) is None


def test_the_plane_is_steady_under_noise():
    truth, tracker = shoot(height=1.5).truth.depth, GroundTracker()
    planes = [tracker.update(n, with_noise(truth, n), LENS, FREE) for n in range(30)]
    assert np.ptp([plane.height for plane in planes]) < 0.015
    assert np.degrees(np.ptp([plane.down[2] for plane in planes])) < 0.2


def test_the_plane_follows_a_pitching_camera_without_lag():
    tracker = GroundTracker()
    for number, pitch in enumerate([10, 10.4, 9.7, 13, 8]):
        ground = tracker.update(number, shoot(height=1.5, pitch=pitch).depth, LENS, FREE)
        assert np.degrees(np.arcsin(ground.down[2])) == pytest.approx(pitch, abs=0.1)


@pytest.mark.parametrize("late", [12, 0], ids=["expired", "time jumped back"])
def test_hidden_ground_is_held_briefly_and_then_reported_missing(late):
    road, hidden, tracker = shoot(), shoot(WALL).depth, GroundTracker()
    assert not tracker.update(10 * SECOND, road.depth, LENS, FREE).held
    for tenths in (103, 106, 109):
        held = tracker.update(tenths * SECOND // 10, hidden, LENS, FREE)
        assert held.held
        assert_true_ground(held, road)
    assert tracker.update(late * SECOND, hidden, LENS, FREE) is None
    assert not tracker.update(late * SECOND + 1, road.depth, LENS, FREE).held


def test_a_plane_at_another_height_must_outlast_the_hold():
    high, low, tracker = shoot(height=1.5), shoot(height=0.7), GroundTracker()
    tracker.update(0, high.depth, LENS, FREE)
    assert_true_ground(tracker.update(SECOND // 2, low.depth, LENS, FREE), high)
    assert_true_ground(tracker.update(2 * SECOND, low.depth, LENS, FREE), low)


@needs_shared
@pytest.mark.parametrize("name", NAMES)
def test_kittis_camera_is_1_65_metres_above_the_road(name):
    pair = kitti_pair(name)
    ground = fit_ground(sample(pair.depth, COARSE), pair.intrinsics, FREE)
    print(f"camera height: {ground.height:.2f} m")
    assert ground.height == pytest.approx(1.65, abs=0.15)
