import cv2
import numpy as np
import pytest
from fixtures.messages import (
    BASELINE,
    DEPTH,
    DISPARITY,
    DISPARITY_FORMS,
    LENS,
    SIZE,
    STAMP,
    big_endian,
    disparity_image,
    padded,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inconseg_ros.sensing.arrays import sample
from inconseg_ros.sensing.disparity import decode_disparity
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.messages import frame_id_of, stamp_of

PRODUCT = np.float32(LENS.fx * BASELINE)
every_form = pytest.mark.parametrize("form", DISPARITY_FORMS)
unhurried = settings(deadline=None, max_examples=25)


def depth_of(message, size=SIZE):
    return decode_disparity(message, baseline=BASELINE).metres(size)


@every_form
@unhurried
@given(
    arrays(
        np.float32,
        (4, 5),
        elements=st.integers(17, 750).map(lambda n: n / 16) | st.just(np.nan),
        fill=st.just(np.nan),
    )
)
def test_matches_become_depth_and_nothing_else_does(form, blocks):
    disparity = np.full((16, 10), np.nan, np.float32)
    disparity[8:] = blocks.repeat(2, axis=0).repeat(2, axis=1)
    depth = depth_of(DISPARITY_FORMS[form](STAMP, disparity), (10, 16))
    np.testing.assert_array_equal(depth, PRODUCT / disparity, strict=True)


@every_form
def test_a_wholly_unmatched_frame_has_no_depth(form):
    assert np.isnan(depth_of(DISPARITY_FORMS[form](STAMP, DISPARITY * np.nan))).all()


@every_form
def test_the_stamp_and_frame_are_found_in_either_header(form):
    message = DISPARITY_FORMS[form](STAMP)
    assert (stamp_of(message), frame_id_of(message)) == (STAMP, "camera_optical_frame")


@pytest.mark.parametrize("minimum", [-128.0, -5.0, 0.0, 1.0, 16.0])
@pytest.mark.parametrize(("span", "delta_d"), [(63, 1 / 16), (200, 0.0)])
def test_one_below_the_minimum_is_never_depth(minimum, span, delta_d):
    pixels = np.full((8, 8), minimum - 1, np.float32)
    pixels[0, 0] = 20
    message = disparity_image(
        pixels=pixels, min_disparity=minimum, max_disparity=minimum + span, delta_d=delta_d
    )
    np.testing.assert_array_equal(
        depth_of(message, (8, 8)), np.where(pixels == 20, PRODUCT / 20, np.nan)
    )


@pytest.mark.parametrize("offset", [-7.3, -0.4, 1.1])
def test_the_real_matchers_misses_are_found_whatever_the_principal_points_offset(offset):
    left = np.random.default_rng(0).integers(0, 255, SIZE[::-1], dtype=np.uint8)
    sixteenths = cv2.StereoSGBM.create(0, 32, 5).compute(left, np.roll(left, -9, axis=1))
    pixels = (sixteenths / 16 - offset).astype(np.float32)
    depth = depth_of(disparity_image(pixels=pixels, max_disparity=31.0))
    np.testing.assert_array_equal(np.isnan(depth), (sixteenths < 0) | (pixels <= 0))
    assert np.nanmedian(depth) == pytest.approx(PRODUCT / (9 - offset))


def test_a_wall_that_fills_the_corner_is_not_taken_for_misses():
    pixels = np.full(SIZE[::-1], 16.8, np.float32)
    for box in (16.8, 42.0):
        pixels[40:60, 40:60] = box
        np.testing.assert_array_equal(depth_of(disparity_image(pixels=pixels)), PRODUCT / pixels)


def test_a_matchers_negative_matches_are_not_taken_for_a_zeds():
    message = DISPARITY_FORMS["stereo_image_proc_from_minus_16"](STAMP, -DISPARITY)
    assert np.isnan(depth_of(message)).all()


def test_a_negative_baseline_with_positive_disparities():
    np.testing.assert_array_equal(
        decode_disparity(disparity_image(t=-BASELINE)).metres(SIZE), DEPTH
    )


def test_opencvs_own_signed_sixteenths():
    sixteenths = np.nan_to_num(DISPARITY * 16, nan=-16).astype(np.int16)
    np.testing.assert_array_equal(
        depth_of(disparity_image(pixels=sixteenths, encoding="16SC1")), DEPTH
    )


@unhurried
@given(
    st.sampled_from([("stereo_image_proc", 4), ("zed_5.2", 4), ("multisense", 2)]),
    st.integers(0, 9),
    st.tuples(st.integers(2, 200), st.integers(2, 200)),
)
def test_big_endian_padded_rows_at_any_size(form_and_item, padding, size):
    form, item_size = form_and_item
    message = DISPARITY_FORMS[form](STAMP)
    message.image = padded(big_endian(message.image, item_size), padding)
    np.testing.assert_array_equal(depth_of(message, size), sample(DEPTH, size))


@unhurried
@given(arrays(np.float32, (3, 4)), st.floats(width=32), st.floats(width=32), st.booleans())
def test_any_floats_give_positive_metres_or_nan(pixels, low, high, swapped):
    message = disparity_image(pixels=pixels, min_disparity=low, max_disparity=high)
    message.image.is_bigendian = swapped
    sent = message.image.data.copy()
    depth = depth_of(message, (4, 3))
    assert (np.isnan(depth) | ((depth > 0) & np.isfinite(depth))).all()
    np.testing.assert_array_equal(message.image.data, sent)


@pytest.mark.parametrize("t", [0.0, -0.0, np.nan, 0.00075, 120.0])
def test_a_bad_baseline_names_its_override(t):
    with pytest.raises(InputFault, match="set baseline") as raised:
        decode_disparity(disparity_image(t=t))
    assert raised.value.cause == Cause.BASELINE


def test_a_bad_focal_length_names_its_override_which_mends_it():
    with pytest.raises(InputFault, match="set focal_length"):
        decode_disparity(disparity_image(f=0.0))
    mended = decode_disparity(disparity_image(f=0.0), focal_length=LENS.fx)
    np.testing.assert_array_equal(mended.metres(SIZE), DEPTH)
