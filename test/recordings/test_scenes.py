import numpy as np
import pytest

from inconseg_ros.recordings.scenes import Box, Pothole, Scene, Viewpoint, drive, render
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.labels import Detection

LENS = Intrinsics(200, 200, 159.5, 89.5, (320, 180))


def heights(seen, view):
    return view.height + seen.depth * view.rays[1]


def test_a_box_is_where_a_pinhole_puts_it():
    seen = render(Scene([Box(0, 5.5, 2, 1.5, length=1)]), Viewpoint(LENS, 1.0))
    assert seen.boxes() == [Detection((120, 70, 200, 130), 1)]
    np.testing.assert_allclose(seen.depth[seen.mask == 1], 5, rtol=1e-5)
    assert seen.depth[179, 0] == pytest.approx(200 / 89.5)
    assert np.isnan(seen.depth[:60]).all()


@pytest.mark.parametrize("depth", [0.0, 0.1])
def test_a_pothole_is_as_deep_as_it_was_dug(depth):
    view = Viewpoint(LENS, 1.5, pitch=0.5, roll=0.1)
    seen = render(Scene(potholes=[Pothole(0, 2.5, 1, 1, depth=depth)]), view)
    assert heights(seen, view)[seen.mask == 2].min() == pytest.approx(-depth, abs=1e-3)
    assert np.nanmax(np.abs(heights(seen, view)[seen.mask == 0])) < 1e-3


def test_a_wall_that_passes_the_camera_hides_what_is_behind_it():
    scene = Scene([Box(2, 0, 0.2, 3, length=40, class_id=0), Box(4, 8, 1, 1)])
    seen = render(scene, Viewpoint(LENS, 1.0))
    assert not seen.mask.any()
    assert seen.depth[90, 319] == pytest.approx(1.9 * 200 / 159.5, rel=1e-4)


def test_the_drive_repeats_and_its_disparity_is_a_matchers():
    frame, again = (next(drive(1, (320, 180))) for _ in range(2))
    np.testing.assert_array_equal(frame.disparity, again.disparity)
    assert set(np.unique(frame.true_mask)) == {0, 1, 2}
    matched = frame.disparity > 0
    error = frame.disparity - frame.intrinsics.fx * frame.baseline / frame.true_depth
    assert 0.5 < matched.mean() < 0.98
    assert 0 < np.nanmedian(np.abs(error[matched])) < 0.5
