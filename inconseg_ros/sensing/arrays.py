"""Names for the arrays that pass between packages, and the one way to resample them."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

# The element types are left open because OpenCV's stubs do not carry them through.
Array: TypeAlias = NDArray[Any]
Colour: TypeAlias = Array  # uint8 HxWx3, RGB
Depth: TypeAlias = Array  # float32 HxW, metres along the optical axis
Mask: TypeAlias = Array  # uint8 HxW, class ids
Size: TypeAlias = tuple[int, int]  # width, height

_BAND = 1 << 17  # pixels


def size_of(image: Array) -> Size:
    return image.shape[1], image.shape[0]


def bands(image: Array) -> Iterator[slice]:
    """Its rows, few enough at a time that the steps on them stay in the processor's cache."""
    rows = max(1, _BAND // image.shape[1])
    return (slice(top, top + rows) for top in range(0, len(image), rows))


def sample(image: Array, size: Size) -> Array:
    """Resize by taking each pixel's nearest value, for depth and class ids, which must not blend.

    An image that has the size already is returned as it is, not copied.
    """
    if size_of(image) == size:
        return image
    width, height = size
    if height > len(image):  # whole rows are copied faster than their pixels are looked up
        rows = _nearest(np.arange(len(image), dtype=np.int32)[:, None], (1, height))[:, 0]
        return sample(image, (width, len(image))).take(rows, 0)
    return _nearest(image, size)


def _nearest(image: Array, size: Size) -> Array:
    return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
