import array
import importlib.util
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from fixtures.messages import COLOUR, big_endian, colour_image, padded
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inconseg_ros.recordings.bag_messages import image_message
from inconseg_ros.sensing.colour import decode_colour
from inconseg_ros.sensing.faults import Cause, InputFault

RAW = [f"{order}{bits}" for order in ("rgb", "bgr", "rgba", "bgra") for bits in (8, 16)]
pictures = arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3)))
unhurried = settings(deadline=None)
needs_cv_bridge = pytest.mark.skipif(
    importlib.util.find_spec("cv_bridge") is None, reason="cv_bridge is not installed"
)


def fault_of(message):
    with pytest.raises(InputFault) as raised:
        decode_colour(message)
    return raised.value


@unhurried
@given(pictures, st.sampled_from(RAW), st.integers(0, 7), st.booleans())
def test_every_layout_gives_the_same_picture(rgb, encoding, padding, swapped):
    message = colour_image(encoding, rgb=rgb)
    if swapped:
        message = big_endian(message, 2 if encoding.endswith("16") else 1)
    np.testing.assert_array_equal(decode_colour(padded(message, padding)), rgb, strict=True)


@unhurried
@given(pictures, st.sampled_from(["mono8", "8UC1", "mono16"]), st.integers(0, 7))
def test_grey_fills_all_three_channels(rgb, encoding, padding):
    grey = rgb[..., 0]
    pixels = grey.astype(np.uint16) << 8 if encoding == "mono16" else grey
    decoded = decode_colour(padded(image_message(pixels, encoding, 0), padding))
    np.testing.assert_array_equal(decoded, np.dstack([grey] * 3), strict=True)


@unhurried
@given(pictures)
def test_png_is_exact(rgb):
    np.testing.assert_array_equal(decode_colour(colour_image("png", rgb=rgb)), rgb)


def test_jpeg_keeps_the_colours():
    assert np.abs(decode_colour(colour_image("jpeg")).astype(int) - COLOUR).mean() < 8


def test_rgb8_is_a_view_of_the_buffer_that_rclpy_gives():
    message = replace(colour_image(), data=array.array("B", COLOUR.tobytes()))
    assert np.shares_memory(decode_colour(message), np.frombuffer(message.data, np.uint8))


def test_an_unset_step_means_unpadded_rows():
    np.testing.assert_array_equal(decode_colour(replace(colour_image(), step=0)), COLOUR)


@unhurried
@given(
    st.sampled_from(RAW),
    *[st.integers(0, 12) | st.just(2**32 - 1)] * 2,
    st.integers(0, 99),
    st.integers(0, 999),
)
def test_any_header_gives_its_size_or_a_fault(encoding, width, height, step, length):
    fields = {"width": width, "height": height, "step": step, "data": np.zeros(length, np.uint8)}
    try:
        decoded = decode_colour(replace(colour_image(), encoding=encoding, **fields))
    except InputFault:
        return
    assert decoded.shape == (height, width, 3)
    assert length >= decoded.size


@unhurried
@given(st.sampled_from(["jpeg", "png"]), st.integers(0, 700), st.binary(max_size=4))
def test_damaged_compressed_data_gives_a_picture_or_a_fault(encoding, position, noise):
    message = colour_image(encoding, rgb=COLOUR[:16, :16])
    data = bytearray(message.data)
    data[position : position + 4] = noise
    try:
        decoded = decode_colour(replace(message, data=data))
    except InputFault:
        return
    assert decoded.shape[2] == 3


@pytest.mark.parametrize("encoding", ["rgb8", "jpeg", "png"])
def test_half_a_buffer_is_malformed(encoding):
    message = colour_image(encoding)
    assert (
        fault_of(replace(message, data=message.data[: message.data.size // 2])).cause
        == Cause.MALFORMED
    )


@pytest.mark.parametrize(
    ("encoding", "marker", "skip", "layout"),
    [("png", b"IHDR", 4, ">II"), ("jpeg", b"\xff\xc0", 5, ">HH")],
)
def test_a_compressed_giant_is_refused_by_its_header(encoding, marker, skip, layout):
    message = colour_image(encoding)
    data = bytearray(message.data)
    struct.pack_into(layout, data, data.index(marker) + skip, 9000, 9000)
    assert fault_of(replace(message, data=data)).cause == Cause.TOO_LARGE


def test_a_raw_giant_is_refused_with_the_limit():
    assert "8192x4096" in str(fault_of(replace(colour_image(), width=9000, height=9000)))


@pytest.mark.parametrize(
    "message",
    [
        replace(colour_image(), encoding="h264"),
        replace(colour_image("png"), format="h264", data=b"\0\0\0\1g"),
    ],
    ids=["raw", "compressed"],
)
def test_an_unknown_encoding_is_quoted(message):
    fault = fault_of(message)
    assert fault.cause == Cause.UNKNOWN_ENCODING
    assert "'h264'" in str(fault)


@needs_cv_bridge
def test_cv_bridge_converts_a_padded_bayer_image():
    mosaic = np.ascontiguousarray(COLOUR[..., 0])
    decoded = decode_colour(padded(image_message(mosaic, "bayer_rggb8", 0), 3))
    np.testing.assert_array_equal(decoded, cv2.cvtColor(mosaic, cv2.COLOR_BayerBG2RGB))
