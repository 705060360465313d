"""One moment as the camera saw it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Colour, Depth, Size, bands, sample, size_of
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.faults import InputFault

PROBE_SIZE = (48, 27)


def readings_only(metres: Array, unmatched: Array | None = None) -> Depth:
    """A float32 copy, with NaN wherever there is no positive, finite distance."""
    readings = np.empty(metres.shape, np.float32)
    for rows in bands(metres):
        depth = metres[rows].astype(np.float32, copy=False)
        valid = (depth > 0) & (depth < np.inf)
        if unmatched is not None:
            valid &= ~unmatched[rows]
        readings[rows] = np.nan
        # Four times as fast as np.where on the scattered holes of a real matcher.
        cv2.copyTo(depth, valid.view(np.uint8), readings[rows])
    return readings


@dataclass(frozen=True, eq=False)
class DepthSource:
    """Depth or disparity as it came, converted only at the pixels that someone asks for.

    `DepthSource(array)` wraps plain metres.
    """

    pixels: Array
    to_metres: Callable[[Array], Depth] = readings_only

    @property
    def size(self) -> Size:
        return size_of(self.pixels)

    def metres(self, size: Size) -> Depth:
        """A new array of that size, with NaN for no reading."""
        with np.errstate(all="ignore"):
            return self.to_metres(sample(self.pixels, size))

    @cached_property
    def probe(self) -> Array:
        """The readings on a coarse grid: enough to judge a frame by, at next to no cost."""
        depth = self.metres(PROBE_SIZE)
        return depth[depth > 0]

    @property
    def valid_share(self) -> float:
        return self.probe.size / (PROBE_SIZE[0] * PROBE_SIZE[1])


@dataclass(frozen=True, eq=False)
class Frame:
    stamp: int  # nanoseconds
    frame_id: str
    colour: Colour
    depth: DepthSource | None = None
    intrinsics: Intrinsics | None = None  # at the colour image's size
    faults: list[InputFault] = field(default_factory=list)  # why either is missing, if it came
