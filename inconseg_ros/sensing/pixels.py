"""The pixels of an Image or a CompressedImage, checked before any is touched."""

import struct

import cv2
import numpy as np
from numpy.typing import DTypeLike

from inconseg_ros.sensing.arrays import Array, Size
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.messages import Message

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 4096

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
JPEG_SIGNATURE = b"\xff\xd8"
JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def check_size(size: Size) -> None:
    width, height = size
    if width * height > MAX_PIXELS or max(size) > MAX_SIDE:
        raise InputFault(
            Cause.TOO_LARGE,
            f"{width}x{height} is over the limit of {MAX_PIXELS} pixels (8192x4096) and "
            f"{MAX_SIDE} a side; lower the camera's resolution",
        )
    if min(size) < 1:
        raise InputFault(Cause.MALFORMED, f"it is empty ({width}x{height}); check the driver")


def view_pixels(image: Message, element: DTypeLike, channels: int = 1) -> Array:
    """A view of the message's buffer, HxW or HxWxC, with its bytes in the order they came."""
    check_size((image.width, image.height))
    item = np.dtype(element).itemsize
    row = image.width * channels * item
    length = len(image.data)
    step = row if image.step == 0 and length == row * image.height else image.step
    if step < row or length < step * (image.height - 1) + row:
        raise InputFault(
            Cause.MALFORMED,
            f"a buffer of {length} bytes with a step of {image.step} is too short for "
            f"{image.width}x{image.height} {image.encoding!r}; check the driver",
        )
    pixels: Array = np.ndarray(
        (image.height, image.width, channels),
        element,
        buffer=image.data,
        strides=(step, channels * item, item),
    )
    if not pixels.flags.aligned:
        pixels = pixels.copy()
    return pixels[..., 0] if channels == 1 else pixels


def decompress(data: memoryview, declared_format: str, flags: int) -> Array:
    """Decode a JPEG or a PNG, as OpenCV's `flags` say."""
    try:
        check_size(_compressed_size(data, declared_format))
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except (struct.error, cv2.error):
        pixels = None
    if pixels is None:
        raise InputFault(
            Cause.MALFORMED, f"its {declared_format!r} data is damaged; check the driver"
        )
    return pixels


def _compressed_size(data: memoryview, declared_format: str) -> Size:
    """Read from the header, because a few kilobytes can unpack to gigabytes."""
    if data[:8] == PNG_SIGNATURE:
        width, height = struct.unpack_from(">II", data, 16)
        return width, height
    if data[:2] != JPEG_SIGNATURE:
        raise InputFault(
            Cause.UNKNOWN_ENCODING,
            f"the {declared_format!r} data is neither JPEG nor PNG; publish one of those, or raw",
        )
    position = 2
    while True:
        lead, marker, length = struct.unpack_from(">BBH", data, position)
        if lead != 0xFF:
            raise struct.error("no marker")
        if marker in JPEG_FRAME_MARKERS:
            height, width = struct.unpack_from(">HH", data, position + 5)
            return width, height
        position += 1 if marker == 0xFF else 2 + length
