"""The same scene gives the same depth and mask in every driver's form."""

import numpy as np
import pytest
from fixtures.messages import COLOUR, DEPTH, DRIVERS, PLAIN, colour_image, padded
from fixtures.rig import OK, pixels, running
from fixtures.rule_model import rule_mask
from numpy.testing import assert_allclose, assert_array_equal

from inconseg_ros.recordings.bag_messages import image_message


@pytest.fixture(scope="module")
def stereo():
    with running("mask", "depth") as rig:
        yield rig


@pytest.fixture(scope="module")
def rgbd():
    with running("mask", "depth") as rig:
        yield rig


def check_scene(rig, driver):
    mask = rig.mask_of(lambda s: (driver.camera_info(s), driver.depth(s), driver.colour(s)))
    assert_array_equal(mask, rule_mask())
    assert_allclose(pixels(rig.output("depth")), DEPTH, rtol=1e-6, atol=0.00051)


@pytest.mark.parametrize("name", [name for name, each in DRIVERS.items() if not each.baseline])
def test_each_driver_works_on_default_settings(name, request):
    driver = DRIVERS[name]
    check_scene(request.getfixturevalue("stereo" if driver.sends_disparity else "rgbd"), driver)


def test_a_wrongly_scaled_baseline_is_named_and_its_override_mends_it(stereo):
    driver = DRIVERS["depthai_converter"]
    status = stereo.diagnosed("bad baseline", lambda s: (driver.depth(s), driver.colour(s)))
    assert "set baseline" in status.message
    with running("mask", "depth", parameters={"baseline": driver.baseline}) as rig:
        check_scene(rig, driver)


@pytest.mark.parametrize("encoding", ["rgba8", "bgr16", "png"])
def test_other_colour_encodings(stereo, encoding):
    mask = stereo.mask_of(lambda s: (PLAIN.depth(s), colour_image(encoding, s)))
    assert_array_equal(mask, rule_mask())


def test_bayer_goes_through_cv_bridge(stereo):
    pytest.importorskip("cv_bridge")
    red = np.tile(np.uint8([[255, 0], [0, 0]]), (48, 80))
    mask = stereo.mask_of(lambda s: (PLAIN.depth(s), image_message(red, "bayer_rggb8", s)))
    assert (mask == 1).all()


def test_jpeg_gives_nearly_the_same_mask(stereo):
    mask = stereo.mask_of(lambda s: (PLAIN.depth(s), colour_image("jpeg", s)))
    assert (mask == rule_mask()).mean() > 0.98


def test_padded_rows_come_out_unpadded(stereo):
    mask = stereo.mask_of(lambda s: (PLAIN.depth(s), padded(colour_image("rgb8", s), 7)))
    assert_array_equal(mask, rule_mask())
    assert stereo.output("mask").step == mask.shape[1]


def test_the_size_may_change_mid_stream(stereo):
    doubled = COLOUR.repeat(2, axis=0).repeat(2, axis=1)
    mask = stereo.mask_of(lambda s: (PLAIN.depth(s), colour_image("rgb8", s, doubled)))
    assert_array_equal(mask, np.kron(rule_mask(), np.ones((2, 2))))
    assert pixels(stereo.output("depth")).shape == mask.shape
    assert_array_equal(stereo.mask_of(), rule_mask())


def test_time_may_jump_back(stereo):
    stereo.mask_of()
    stereo.stamp -= 100 * 10**9
    assert_array_equal(stereo.mask_of(), rule_mask())


def test_an_image_sent_both_raw_and_compressed_is_then_taken_raw_only(stereo):
    def both(stamp):
        return PLAIN.depth(stamp), colour_image("rgb8", stamp), colour_image("png", stamp)

    stereo.send_frame(both)
    compressed = stereo.inputs["image/compressed"]
    stereo.send_until(both, lambda: not compressed.get_subscription_count())
    assert stereo.diagnosed("ok", both).level == OK
    stereo.expect("subscription once the raw images stop", compressed.get_subscription_count)


def test_compressed_images_follow_the_remapping_of_image():
    with running("mask", remappings={"image": "left/colour"}) as rig:
        rig.send(PLAIN.depth(rig.stamp))
        rig.send(colour_image("png", rig.stamp), "left/colour/compressed")
        assert_array_equal(pixels(rig.output("mask")), rule_mask())
