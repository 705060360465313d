from dataclasses import astuple, replace

import numpy as np
import pytest
from fixtures.messages import (
    COLOUR,
    DEPTH,
    DISPARITY,
    LENS,
    SIZE,
    STAMP,
    colour_image,
    disparity_image,
)

from inconseg_ros.recordings.bag_messages import camera_info_message, header, image_message
from inconseg_ros.sensing.decoder import FrameDecoder, Overrides
from inconseg_ros.sensing.faults import Cause

METRES = image_message(DEPTH, "32FC1", STAMP)


def info(lens=LENS, **fields):
    return replace(camera_info_message(lens, STAMP), **fields)


def causes(frame):
    return [fault.cause for fault in frame.faults]


def cropped_and_binned():
    sensor = replace(LENS.resized((320, 192)), size=(400, 300))
    message = info(replace(sensor, cx=sensor.cx + 30, cy=sensor.cy + 50), binning_x=2, binning_y=2)
    message.roi = replace(message.roi, x_offset=30, y_offset=50, width=320, height=192)
    return message


@pytest.mark.parametrize(
    "message",
    [
        pytest.param(info(k=info().k * 1.1), id="P rather than K"),
        pytest.param(info(p=np.zeros(12)), id="zero P"),
        pytest.param(info(LENS.resized((640, 384))), id="another resolution"),
        pytest.param(info(width=0, height=0), id="no size"),
        pytest.param(cropped_and_binned(), id="ROI and binning"),
    ],
)
def test_every_form_of_camera_info_gives_the_images_intrinsics(message):
    assert astuple(FrameDecoder(camera_info=message)(colour_image()).intrinsics) == astuple(LENS)


@pytest.mark.parametrize(
    "message",
    [info(p=np.zeros(12), k=np.zeros(9)), info(height=160)],
    ids=["uncalibrated", "another aspect"],
)
def test_bad_camera_info_costs_only_the_intrinsics(message):
    frame = FrameDecoder(camera_info=message)(colour_image(), disparity_image())
    assert (frame.intrinsics, causes(frame)) == (None, [Cause.CAMERA_INFO])
    np.testing.assert_array_equal(frame.depth.metres(SIZE), DEPTH)


@pytest.mark.parametrize(
    ("depth", "depth_info"),
    [
        pytest.param(replace(METRES, header=header(STAMP, "infra")), None, id="frame"),
        pytest.param(METRES, info(replace(LENS, fx=76.0, fy=76.0)), id="focal length"),
        pytest.param(METRES, info(replace(LENS, cx=90.0)), id="centre"),
        pytest.param(METRES, info(p=np.zeros(12), k=np.zeros(9)), id="uncalibrated"),
        pytest.param(disparity_image(header=header(STAMP, "left")), None, id="disparity's frame"),
        pytest.param(disparity_image(f=LENS.fx * 2), None, id="disparity's f"),
    ],
)
def test_unregistered_depth_is_left_out_unless_the_user_vouches_for_it(depth, depth_info):
    frame = FrameDecoder(Overrides(), info(), depth_info)(colour_image(), depth)
    assert (frame.depth, causes(frame)) == (None, [Cause.UNREGISTERED])
    trusting = FrameDecoder(Overrides(assume_registered=True), info(), depth_info)
    assert trusting(colour_image(), depth).depth is not None


def test_registered_depth_may_be_smaller_and_spell_its_frame_the_ros_1_way():
    depth = image_message(DEPTH[::2, ::2], "32FC1", STAMP, "/camera_optical_frame")
    frame = FrameDecoder(Overrides(), info(), info(LENS.resized((80, 48))))(colour_image(), depth)
    assert causes(frame) == []
    np.testing.assert_array_equal(frame.depth.metres(SIZE), DEPTH)


def test_blank_depth_is_reported_but_a_single_reading_is_not_blank():
    pixels = np.full_like(DISPARITY, -1)
    assert causes(FrameDecoder()(colour_image(), disparity_image(pixels=pixels))) == [
        Cause.NO_VALID_DEPTH
    ]
    pixels[0, 0] = 3
    assert causes(FrameDecoder()(colour_image(), disparity_image(pixels=pixels))) == []


def test_the_intrinsics_follow_a_size_that_changes():
    decoder = FrameDecoder(camera_info=info())
    frames = [
        decoder(colour_image(rgb=rgb), disparity_image()) for rgb in (COLOUR, COLOUR[::2, ::2])
    ]
    assert [(frame.intrinsics.fx, frame.faults) for frame in frames] == [(120, []), (60, [])]
