"""Colour messages to RGB arrays."""

from functools import cache
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Colour
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.messages import Message, is_compressed
from inconseg_ros.sensing.pixels import check_size, decompress, view_pixels

_CHANNEL_ORDERS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
}
# Bytes a channel, channels, and the conversion to RGB.
_LAYOUTS = {
    f"{order}{8 * width}": (width, *layout)
    for order, layout in _CHANNEL_ORDERS.items()
    for width in (1, 2)
}
_LAYOUTS["8UC1"] = _LAYOUTS["mono8"]


def decode_colour(message: Message) -> Colour:
    """An Image or a CompressedImage as RGB. rgb8 is a view of the message: do not write to it."""
    if is_compressed(message):
        # The calibration is for the sensor's own rows and columns, whatever EXIF says.
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
        pixels = decompress(memoryview(message.data), message.format, flags)
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels)
    if message.encoding not in _LAYOUTS:
        return _through_cv_bridge(message)
    width, channels, conversion = _LAYOUTS[message.encoding]
    pixels = view_pixels(message, np.uint8, channels * width)
    if width == 2:
        high_byte = 0 if message.is_bigendian else 1
        pixels = np.ascontiguousarray(pixels[..., high_byte::2])
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _through_cv_bridge(image: Message) -> Colour:
    check_size((image.width, image.height))
    bridge = _cv_bridge()
    if bridge is None:
        raise _unknown(image.encoding, "needs cv_bridge, if it is colour, and that does not import")
    try:
        element, channels = bridge.encoding_to_dtype_with_channels(image.encoding)
        # cv_bridge has misread padded rows, and cannot swap bytes under NumPy 2.
        pixels = view_pixels(image, element, channels)
        packed = np.ascontiguousarray(pixels.byteswap() if image.is_bigendian else pixels)
        unpadded = SimpleNamespace(
            encoding=image.encoding,
            width=image.width,
            height=image.height,
            step=packed.strides[0],
            is_bigendian=False,
            data=packed.tobytes(),
        )
        return bridge.imgmsg_to_cv2(unpadded, "rgb8")
    except (TypeError, RuntimeError, KeyError) as error:  # CvBridgeError is a TypeError
        raise _unknown(image.encoding, "is no colour that cv_bridge can convert") from error


@cache
def _cv_bridge() -> Any:
    try:
        from cv_bridge import CvBridge

        bridge = CvBridge()
        bridge.encoding_to_cvtype2("rgb8")  # its compiled half is imported only on first use
    except (ImportError, AttributeError, SystemError):  # the last two: built for another NumPy
        return None
    return bridge


def _unknown(encoding: str, reason: str) -> InputFault:
    return InputFault(
        Cause.UNKNOWN_ENCODING, f"{encoding!r} {reason}; have the driver publish rgb8 or bgr8"
    )
