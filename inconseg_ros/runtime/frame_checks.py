"""Refuses arrays that are no frame."""

import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.arrays import Colour, Depth


def check_frame(rgb: Colour, depth: Depth | None) -> None:
    if not (isinstance(rgb, np.ndarray) and rgb.dtype == np.uint8 and rgb.shape[2:] == (3,)):
        raise InconsegError(f"rgb must be a uint8 HxWx3 array, not {_describe(rgb)}")
    if rgb.size == 0:
        raise InconsegError(f"rgb is empty: {_describe(rgb)}")
    if depth is not None and not (
        isinstance(depth, np.ndarray)
        and depth.dtype in (np.float32, np.float64)
        and depth.ndim == 2
        and depth.size
    ):
        raise InconsegError(
            f"depth must be a float32 HxW array of metres, or None, not {_describe(depth)}"
        )


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {'x'.join(map(str, value.shape))}"
    return type(value).__name__
