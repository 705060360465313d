import cv2
import numpy as np
import pytest
from fixtures.geometry import COARSE, LENS, MOUNTS, shoot, shoot_resolved

from inconseg_ros.recordings.scenes import Pothole


def hole(x, z, side=0.7, depth=0.1):
    return Pothole(x, z, side, side, depth=depth, outline=np.pad(np.ones((98, 98), bool), 1))


def measured(shot):
    (obstacle,) = shot.perceive().obstacles
    return obstacle.measurement


@pytest.mark.parametrize(("height", "pitch"), MOUNTS)
@pytest.mark.parametrize("z", [4.5, 7, 10])
def test_position_is_within_5_percent_of_range_and_on_the_surface(height, pitch, z):
    shot = shoot_resolved(potholes=[hole(0.5, z)], height=height, pitch=pitch)
    x, _, ahead = shot.world(measured(shot).position)
    error = np.hypot(x - 0.5, ahead - z) / z
    print(f"position error, pothole: {error:.1%}")
    assert error < 0.05
    assert measured(shot).width == pytest.approx(0.7, abs=0.1)
    points = shot.perceive().obstacle_points
    assert set(points["label"]) == {2}
    assert shot.world(points)[:, 1] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(("height", "pitch"), [(0.3, 0), (0.3, 30), (1, 0), (1, 30), (2, 30)])
@pytest.mark.parametrize("depth", [0.04, 0.08, 0.2])
@pytest.mark.parametrize("size", [COARSE, LENS.size])
def test_visible_depth_is_within_2_cm_at_3_metres(height, pitch, depth, size):
    shot = shoot(potholes=[hole(0, 3, depth=depth)], height=height, pitch=pitch, size=size)
    visible = -(shot.view.rays[1] * shot.truth.depth + height)[shot.mask > 0].min()
    error = abs(measured(shot).depth - visible)
    print(f"depth error: {error:.3f} m")
    assert error < 0.02
    assert measured(shot).height is None


def test_a_low_camera_reports_a_lower_bound():
    assert 0.04 < measured(shoot(potholes=[hole(0, 3, depth=0.3)], height=0.3)).depth < 0.1


@pytest.mark.parametrize("water", ["flat", "blank", "mirror"])
@pytest.mark.parametrize("height", [0.3, 1, 2])
def test_a_flooded_hole_is_placed_and_its_depth_unknown(water, height):
    shot = shoot(potholes=[hole(0, 3, depth=0)], height=height, pitch=20)
    if water != "flat":
        shot.depth[shot.mask > 0] = np.nan if water == "blank" else 12
    assert measured(shot).depth is None
    assert measured(shot).distance == pytest.approx(2.65, rel=0.05)


def test_a_dip_in_the_road_is_not_taken_for_depth():
    shot = shoot(potholes=[hole(0, 3, depth=0.05)])
    shot.depth[cv2.dilate(shot.mask, np.ones((15, 15), np.uint8)) > 0] *= 1.05
    assert measured(shot).depth == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("roll", [0, 10])
def test_points_fill_every_costmap_cell_though_rows_are_far_apart(roll):
    shot = shoot(potholes=[hole(0, 4, side=1)], height=0.4, roll=roll)
    x, _, z = shot.world(shot.perceive().obstacle_points).T
    edges = np.arange(-0.35, 0.36, 0.05)
    assert np.histogram2d(x, z - 4, [edges, edges])[0].min() > 0
    assert np.abs([x, z - 4]).max() < 0.65


def test_a_hole_in_the_sky_has_no_place():
    shot = shoot()
    shot.mask[:10, :50] = 2
    assert measured(shot) is None
    assert len(shot.perceive().obstacle_points) == 0


def test_a_hole_that_reaches_the_horizon_ends_at_max_range():
    shot = shoot()
    shot.mask[:, 100:300] = 2
    assert 8 < shot.perceive(max_range=10).obstacle_points["z"].max() <= 10
