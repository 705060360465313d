"""What placing an obstacle works from, and what it yields."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Depth
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.cloud import rays
from inconseg_ros.sensing.ground import Ground
from inconseg_ros.sensing.obstacles import Measurement
from inconseg_ros.sensing.regions import Region

CELLS = 1200  # a larger region is sampled, so that a near lorry costs no more than a far one


@dataclass(frozen=True)
class Patch:
    """A region, sampled every `step` pixels."""

    inside: Array
    inverse: Array  # of depth; NaN for no reading
    across: Array  # x/z, 1xW
    down: Array  # y/z, Hx1
    step: int
    origin: tuple[int, int]  # the first cell's row and column in the mask

    def points(self, inverse: Array, where: Array) -> Array:
        """3xN points in the optical frame, for the chosen cells at these inverse depths."""
        rows, columns = where.nonzero()
        z = 1 / inverse[where]
        return np.array([self.across[0][columns] * z, self.down[:, 0][rows] * z, z])

    def part_of(self, region: Region, cells: Array) -> Region:
        """The region that this patch samples, cropped to some of its cells."""
        x, y, width, height = (self.step * n for n in cv2.boundingRect(cells.view(np.uint8)))
        return region.cropped(self.origin[0] + y, self.origin[1] + x, height, width)


@dataclass(frozen=True)
class View:
    """One frame's depth and camera at the mask's resolution."""

    depth: Depth
    camera: Intrinsics
    ground: Ground | None
    max_range: float

    def patch(self, region: Region, cells: int = CELLS) -> Patch:
        step = math.ceil(math.sqrt(np.count_nonzero(region.inside) / cells))
        height, width = region.inside.shape
        # The grid is centred, so that it misses equally little on each side.
        top, left = (height - 1) % step // 2, (width - 1) % step // 2
        if step > 1 and not region.inside[top::step, left::step].any():
            top, left, step = 0, 0, 1
        rows = slice(region.rows.start + top, region.rows.stop, step)
        columns = slice(region.columns.start + left, region.columns.stop, step)
        across, down = rays(self.camera)
        inside = np.ascontiguousarray(region.inside[top::step, left::step])
        inverse, origin = 1 / self.depth[rows, columns], (rows.start, columns.start)
        return Patch(inside, inverse, across[:, columns], down[rows], step, origin)


@dataclass(frozen=True)
class Placement:
    region: Region
    points: Array  # 3xN in the optical frame, thinned
    measurement: Measurement


def quantile(values: Array, share: float) -> float:
    """np.quantile's nearest value, without its tenth of a millisecond of overhead."""
    rank = round(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])
