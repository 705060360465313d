import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from fixtures.messages import DEPTH, MILLIMETRES, SIZE, big_endian, colour_image, padded
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inconseg_ros.recordings.bag_messages import image_message
from inconseg_ros.sensing.depth import decode_depth
from inconseg_ros.sensing.faults import InputFault
from inconseg_ros.sensing.frame import DepthSource

ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "64FC1": "f8"}


@settings(deadline=None)
@given(
    arrays(np.uint16, (3, 5), elements=st.integers(0, 65534)),
    st.sampled_from(list(ENCODINGS)),
    st.integers(0, 7),
    st.booleans(),
)
def test_every_layout_gives_the_same_metres(millimetres, encoding, padding, swapped):
    millimetres[0, :] = 1234
    element = np.dtype(ENCODINGS[encoding])
    pixels = millimetres if element.kind == "u" else (millimetres / 1000).astype(element)
    message = image_message(pixels, encoding, 0)
    if swapped:
        message = big_endian(message, element.itemsize)
    depth = decode_depth(padded(message, padding)).metres((5, 3))
    assert depth.dtype == np.float32
    np.testing.assert_allclose(depth, np.where(millimetres, millimetres / 1000, np.nan), rtol=1e-6)


@pytest.mark.parametrize(
    ("encoding", "values"),
    [("32FC1", [2, 0, -1, np.nan, np.inf, -np.inf]), ("16UC1", [2000, 0, 0, 0, 65535, 65535])],
)
def test_what_is_no_reading_becomes_nan(encoding, values):
    source = decode_depth(image_message(np.array([values], ENCODINGS[encoding]), encoding, 0))
    np.testing.assert_allclose(source.metres((6, 1)), [[2] + [np.nan] * 5])
    assert source.valid_share == pytest.approx(1 / 6)


def test_float_millimetres_are_refused_until_the_unit_is_given():
    message = image_message(DEPTH * 1000, "32FC1", 0)
    with pytest.raises(InputFault, match="depth_unit"):
        decode_depth(message)
    np.testing.assert_allclose(decode_depth(message, unit=0.001).metres(SIZE), DEPTH, rtol=1e-6)


def test_a_colour_image_is_no_depth():
    with pytest.raises(InputFault, match="'rgb8'"):
        decode_depth(colour_image())


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_depth(encoding):
    numerator, offset = 10100.0, -1009.0
    inverse = np.nan_to_num(np.rint(numerator / DEPTH + offset)).astype(np.uint16)
    png = cv2.imencode(".png", inverse if encoding == "32FC1" else MILLIMETRES)[1].tobytes()
    data = struct.pack("<iff", 0, numerator, offset) + png
    message = replace(colour_image("png"), format=f"{encoding}; compressedDepth png", data=data)
    np.testing.assert_allclose(decode_depth(message).metres(SIZE), DEPTH, atol=0.005)


def test_a_plain_array_is_left_as_it_was():
    metres = np.array([[0, 3]], np.float32)
    np.testing.assert_array_equal(DepthSource(metres).metres((2, 1)), [[np.nan, 3]])
    assert metres[0, 0] == 0
