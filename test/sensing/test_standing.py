import cv2
import numpy as np
import pytest
from fixtures.geometry import MOUNTS, shoot, shoot_resolved

from inconseg_ros.recordings.scenes import Box
from inconseg_ros.sensing.readings import RIM

BACKDROP = Box(0, 14, 40, 8, class_id=0)


def board(x, z, width=0.6, height=1.2, **more):
    """Thin, so that all of it is at one range."""
    return Box(x, z + 0.01, width, height, 0.02, **more)


def ranges(shot):
    return shot.world(shot.perceive().obstacle_points)[:, 2]


def assert_placed(shot, x, z, placed_by):
    perception = shot.perceive()
    (measured,) = (obstacle.measurement for obstacle in perception.obstacles)
    across, _, ahead = shot.world(measured.position)
    assert measured.placed_by == placed_by
    error = np.hypot(across - x, ahead - z) / z
    print(f"position error, placed by {placed_by}: {error:.1%}")
    assert error < 0.05
    assert measured.distance == pytest.approx(np.hypot(max(abs(x) - 0.3, 0), z), rel=0.05)
    assert shot.world(perception.obstacle_points)[:, 2] == pytest.approx(z, rel=0.05)
    return measured


@pytest.mark.parametrize(("height", "pitch"), MOUNTS)
@pytest.mark.parametrize("z", [4.5, 7, 10])
def test_position_is_within_5_percent_of_range(height, pitch, z):
    shot = shoot_resolved(board(0.8, z), height=height, pitch=pitch)
    assert assert_placed(shot, 0.8, z, "depth").width == pytest.approx(0.6, abs=0.08)


@pytest.mark.parametrize(("height", "pitch"), MOUNTS)
@pytest.mark.parametrize("z", [4.5, 10])
def test_what_depth_misses_is_placed_where_it_meets_the_ground(height, pitch, z):
    shot = shoot_resolved(board(-0.8, z), height=height, pitch=pitch)
    shot.depth[shot.mask > 0] = np.nan
    measured = assert_placed(shot, -0.8, z, "ground")
    assert measured.width == pytest.approx(0.6, abs=0.08)
    assert measured.height is None


@pytest.mark.parametrize(("height", "pitch", "roll"), [(0.3, 0, 0), (1, 10, 6), (2, 25, 0)])
def test_size_is_measured_level_with_the_ground(height, pitch, roll):
    shot = shoot(board(0, 4, 1.0, 0.7), height=height, pitch=pitch, roll=roll)
    measured = assert_placed(shot, 0, 4, "depth")
    assert (measured.width, measured.height) == pytest.approx((1.0, 0.7), abs=0.05)
    assert measured.depth is None


def test_depth_that_shows_only_the_road_behind_is_not_believed():
    shot = shoot(board(0, 5, height=0.6))
    shot.depth = shoot().depth
    assert_placed(shot, 0, 5, "ground")


def test_an_overhang_without_depth_is_not_sent_to_the_horizon():
    shot = shoot([board(0, 5), board(0.7, 5, 1, 0.15, lift=0.7)])
    shot.depth[shot.mask > 0] = np.nan
    assert ranges(shot) == pytest.approx(5, rel=0.05)


@pytest.mark.parametrize("z", [2, 4, 8])
@pytest.mark.parametrize("blur", [1, 3, 7])
@pytest.mark.parametrize("overshoot", [0, 2])
def test_bleeding_edges_and_a_loose_mask_do_not_smear(z, blur, overshoot):
    shot = shoot(board(0, z), BACKDROP)
    shot.depth = 1 / cv2.blur(1 / shot.depth, (blur, blur))
    shot.mask = cv2.dilate(shot.mask, np.ones((2 * overshoot + 1,) * 2, np.uint8))
    assert ranges(shot) == pytest.approx(z, rel=0.05)


def test_background_seen_through_a_window_is_left_out():
    shot = shoot(board(0, 4, 1.6, 1.5), BACKDROP)
    window = shoot(board(0, 4, 1.0, 0.4, lift=0.9)).mask > 0
    shot.depth[window] = shoot(BACKDROP).depth[window]
    assert ranges(shot) == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize(
    "near", [board(0.9, 3), board(0, 4, 0.5, 0.6)], ids=["beside", "wholly in front"]
)
def test_things_that_touch_in_the_image_are_parted_by_range(near):
    shot = shoot(near, board(0, 7, 3.5, 2.5))
    assert cv2.connectedComponents(shot.mask)[0] == 2
    first, second = shot.perceive().obstacles
    assert first.measurement.width == pytest.approx(near.width, abs=0.1)
    assert shot.world(first.measurement.position)[2] == pytest.approx(near.z, rel=0.05)
    assert second.measurement.distance == pytest.approx(7, rel=0.05)
    # A strip of the far thing that is all rim has no reading of its own.
    unread = 2 * RIM * shot.view.intrinsics.fx + 1
    assert first.box == pytest.approx(shot.truth.boxes()[0].box, abs=unread)
    assert not ((ranges(shot) > 4.3) & (ranges(shot) < 6.6)).any()


def test_a_textureless_thing_does_not_take_the_range_of_one_behind_it():
    shot = shoot(board(0.75, 3), board(0, 7, 3, 2))
    shot.depth[shot.truth.instances == 1] = np.nan
    assert shot.perceive().obstacles[0].measurement.distance == pytest.approx(3.05, rel=0.05)


def test_the_side_of_a_lorry_keeps_its_length():
    shot = shoot(Box(2.8, 8, 2.4, 3, 8))
    (lorry,) = shot.perceive().obstacles
    assert np.histogram(ranges(shot), np.arange(4, 10))[0].min() > 0
    assert lorry.measurement.distance == pytest.approx(np.hypot(1.6, 4), rel=0.05)


def test_a_thin_post_is_placed():
    assert ranges(shoot(board(0, 6, 0.05), BACKDROP)) == pytest.approx(6, rel=0.05)


def test_a_lorry_that_hides_the_ground_is_still_placed():
    perception = shoot(board(0, 1, 5, 4), pitch=0).perceive()
    assert perception.ground is None
    assert perception.obstacle_points["z"] == pytest.approx(1, rel=0.05)
    assert perception.obstacles[0].measurement.height is None


def test_the_cloud_is_thin_but_leaves_no_costmap_cell_out():
    shot = shoot(board(0, 1.5, 1, 0.8), pitch=20)
    points = shot.world(shot.perceive().obstacle_points)
    assert len(points) < np.count_nonzero(shot.mask) / 10
    assert np.diff(np.sort([-0.5, 0.5, *points[:, 0]])).max() < 0.05


@pytest.mark.parametrize("x", [-3, 3])
def test_what_a_matcher_sees_through_a_window_does_not_widen_a_vehicle(x):
    shot = shoot(board(x, 11, 1.8, 1.5))
    window = shoot(board(x, 11, 1.7, 0.5, lift=0.9)).mask > 0
    rows = window.nonzero()[0]
    shot.depth[window] *= np.interp(rows, (rows.min(), rows.max()), (1.3, 1))
    assert shot.perceive().obstacles[0].measurement.width == pytest.approx(1.8, abs=0.2)


def test_a_mask_that_overhangs_a_wall_does_not_widen_a_vehicle():
    shot = shoot(Box(3, 9, 1.8, 1.4, 4.5), Box(0, 12, 40, 8, class_id=0))
    rows, columns = shot.mask.nonzero()
    shot.mask[rows.min() : rows.min() + 20, columns.max() : columns.max() + 12] = 1
    measured = shot.perceive().obstacles[0].measurement
    assert measured.width == pytest.approx(1.8, abs=0.3)
