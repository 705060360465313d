"""Depth images to metres."""

import struct

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Depth
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.frame import DepthSource, readings_only
from inconseg_ros.sensing.messages import Message, is_compressed
from inconseg_ros.sensing.pixels import decompress, view_pixels

DEPTH_ENCODINGS: dict[str, type] = {
    "32FC1": np.float32,
    "64FC1": np.float64,
    "16UC1": np.uint16,
    "mono16": np.uint16,
}
MILLIMETRE = 0.001
SATURATED = 65535
# A frame with nothing nearer than this holds millimetres, not metres.
IMPLAUSIBLY_FAR = 100.0

_COMPRESSED_DEPTH_HEADER = struct.Struct("<iff")


def decode_depth(message: Message, unit: float = 0.0) -> DepthSource:
    """`unit` is the metres that a value of 1 stands for; 0 takes it from the encoding."""
    if is_compressed(message):
        pixels, big_endian = _decompress_depth(message), False
    else:
        pixels, big_endian = view_numbers(message, DEPTH_ENCODINGS), message.is_bigendian
    whole_numbers = pixels.dtype == np.uint16
    scale = np.float32(unit or (MILLIMETRE if whole_numbers else 1.0))

    def to_metres(values: Array) -> Depth:
        values = in_native_order(values, big_endian)
        metres = values if scale == 1 else values * scale
        return readings_only(metres, values == SATURATED if whole_numbers else None)

    source = DepthSource(pixels, to_metres)
    if not unit and source.probe.size and source.probe.min() > IMPLAUSIBLY_FAR:
        raise InputFault(
            Cause.DEPTH_UNIT,
            f"the nearest reading is {source.probe.min():.0f} m away; "
            "if these floats are millimetres, set depth_unit to 0.001",
        )
    return source


def view_numbers(image: Message, encodings: dict[str, type]) -> Array:
    if image.encoding not in encodings:
        raise InputFault(
            Cause.UNKNOWN_ENCODING,
            f"{image.encoding!r} holds no depth or disparity; publish {' or '.join(encodings)}",
        )
    return view_pixels(image, encodings[image.encoding])


def in_native_order(values: Array, declared_big_endian: bool) -> Array:
    """DepthAI marks little-endian floats as big-endian; read so, few have a sane magnitude."""
    if not declared_big_endian:
        return values
    swapped = values.byteswap()
    if values.dtype.kind == "f" and _count_sane(values) > _count_sane(swapped):
        return values
    return swapped


def _count_sane(values: Array) -> int:
    magnitude = np.abs(values)
    return int(np.count_nonzero(((magnitude > 1e-2) & (magnitude < 1e4)) | ~np.isfinite(values)))


def _decompress_depth(message: Message) -> Array:
    """image_transport's compressedDepth: a header, then a PNG of millimetres or inverse depth."""
    data = memoryview(message.data)
    skip = _COMPRESSED_DEPTH_HEADER.size if "compressedDepth" in message.format else 0
    pixels = decompress(data[skip:], message.format, cv2.IMREAD_UNCHANGED)
    if pixels.dtype != np.uint16 or pixels.ndim != 2:
        raise InputFault(
            Cause.UNKNOWN_ENCODING,
            f"{message.format!r} holds no 16-bit depth; record the raw depth image",
        )
    if not (skip and message.format.startswith("32FC1")):
        return pixels
    _, numerator, offset = _COMPRESSED_DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(pixels > 0, numerator / (pixels.astype(np.float32) - offset), np.nan)
