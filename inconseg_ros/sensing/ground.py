"""The ground plane, found in depth with no knowledge of how the camera is mounted.

A plane's inverse depth is linear in the ray, 1/z = plane . (x/z, y/z, 1), and a stereo camera's
noise is even in inverse depth. So planes are fitted and compared there.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Depth, size_of
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.cloud import rays

MAX_TILT = math.radians(60)  # from the image's downward axis; a wall is at 90 or more
MIN_HEIGHT, MAX_HEIGHT = 0.05, 5.0
FIT_RANGE = 25.0  # metres; farther road says little about the road underfoot
HOLD = 1_000_000_000  # nanoseconds
MAX_HEIGHT_JUMP = 0.2  # of the camera's height

SAMPLES = 1500
VOTERS = 300
MIN_SUPPORT = 40
TOLERANCE = 0.008  # 1/m
ROUGHNESS = 0.03  # of the depth: what gravel or grass adds to it, close to a low camera
MIN_NOISE = 0.0005  # 1/m
# Fixed draws: the same frame always gives the same plane.
_TRIPLES = np.random.default_rng(0).random((3, 96))


@dataclass(frozen=True)
class Ground:
    down: tuple[float, float, float]  # unit normal in the optical frame, pointing into the ground
    height: float  # of the camera, in metres
    noise: float  # standard deviation of inverse depth about the plane, in 1/m
    held: bool = False  # an earlier frame's plane: this frame does not show the ground

    @cached_property
    def axes(self) -> Array:
        """Rows right, down and forward: the optical frame, turned level."""
        x, y, z = self.down
        level = math.hypot(x, y)
        right = (y / level, -x / level, 0.0)
        forward = (-x * z / level, -y * z / level, level)
        return np.array([right, self.down, forward], np.float32)

    def inverse_depth(self, across: Array, down: Array) -> Array:
        """Where these rays meet the ground; zero or less from the horizon up."""
        x, y, z = (component / self.height for component in self.down)
        return across * x + (down * y + z)


class GroundTracker:
    """Follows the ground from frame to frame, and holds it briefly while it is hidden."""

    def __init__(self) -> None:
        self._last: Ground | None = None
        self._stamp = 0

    def update(self, stamp: int, depth: Depth, camera: Intrinsics, free: Array) -> Ground | None:
        recent = self._last if abs(stamp - self._stamp) <= HOLD else None
        found = fit_ground(depth, camera, free, recent)
        # A camera does not jump on its mount: a plane at another height is a table or a trailer.
        if recent and (not found or abs(found.height / recent.height - 1) > MAX_HEIGHT_JUMP):
            return replace(recent, held=True)
        self._last, self._stamp = found, stamp
        return found


def fit_ground(
    depth: Depth, camera: Intrinsics, free: Array, previous: Ground | None = None
) -> Ground | None:
    """The ground among the pixels that are `free` of obstacles, or None if it is not in view."""
    directions, inverse = _level_samples(depth, camera, free)
    if len(inverse) < MIN_SUPPORT:
        return None
    last = np.array(previous.down) / previous.height if previous else None
    if last is not None and _support(last, directions, inverse) > len(inverse) / 2:
        return _refine(last, directions, inverse)  # a majority cannot lose an election
    plane = _elect(directions, inverse, last)
    return None if plane is None else _refine(plane, directions, inverse)


def _support(plane: Array, directions: Array, inverse: Array) -> int:
    error = np.abs(plane @ directions - inverse)
    return int(np.count_nonzero(error < TOLERANCE / 2 * _slack(inverse)))


def _slack(inverse: Array) -> Array:
    """How many times the tolerance each sample is allowed."""
    return 1 + inverse * (ROUGHNESS / TOLERANCE)


def _level_samples(depth: Depth, camera: Intrinsics, free: Array) -> tuple[Array, Array]:
    """3xN rays and their inverse depths, on a sparse grid, without the upright surfaces."""
    step = max(1, round(math.sqrt(depth.size / SAMPLES)))
    grid = slice(step // 2, None, step)
    across, down = rays(camera.resized(size_of(depth)))
    across, down, inverse = across[0, grid], down[grid, 0], 1 / depth[grid, grid]
    usable = free[grid, grid] & (inverse > 1 / FIT_RANGE)
    # Ground comes nearer down the image; a wall does not.
    least_gain = (down[2:] - down[:-2])[:, None] * (math.cos(MAX_TILT) / MAX_HEIGHT)
    upright = inverse[2:] - inverse[:-2] < least_gain
    usable[2:] &= ~upright
    usable[:-2] &= ~upright
    rows, columns = usable.nonzero()
    return np.array([across[columns], down[rows], np.ones(len(rows))]), inverse[usable]


def _elect(directions: Array, inverse: Array, last: Array | None) -> Array | None:
    """RANSAC: the plane with most samples on it and fewest seen through it."""
    picks = (_TRIPLES * len(inverse)).astype(np.intp)
    (x0, x1, x2), (y0, y1, y2), (w0, w1, w2) = *directions[:2, picks], inverse[picks]
    x1, x2, y1, y2, w1, w2 = x1 - x0, x2 - x0, y1 - y0, y2 - y0, w1 - w0, w2 - w0
    area = x1 * y2 - x2 * y1
    area[np.abs(area) < 1e-6] = np.nan
    a, b = (w1 * y2 - w2 * y1) / area, (x1 * w2 - x2 * w1) / area
    planes = np.array([a, b, w0 - a * x0 - b * y0])
    planes = planes[:, _could_be_ground(planes)].T
    if last is not None:
        planes = np.vstack([planes, last])
    if not len(planes):
        return None
    voters = slice(None, None, max(1, len(inverse) // VOTERS))
    excess = (planes @ directions[:, voters]).astype(np.float32) - inverse[voters]
    votes = np.maximum(1 - np.abs(excess) / (TOLERANCE * _slack(inverse[voters])), 0).sum(axis=1)
    if last is not None:
        votes[-1] *= 1.1  # so that road and pavement do not take turns
    votes -= (excess > 2 * TOLERANCE + 0.3 * inverse[voters]).sum(axis=1)
    return planes[votes.argmax()]


def _refine(plane: Array, directions: Array, inverse: Array) -> Ground | None:
    """Least squares on the inliers, with a band that narrows to the camera's own noise."""
    band, slack = TOLERANCE, _slack(inverse)
    weights = slack**-2
    error = np.abs(plane @ directions - inverse)
    for _ in range(3):
        inliers = error < band * slack
        support = np.count_nonzero(inliers)
        weighted = directions * (inliers * weights)
        moments = weighted @ directions.T
        # A sliver of ground, along one line of the image, leaves the plane free to turn about it.
        if support < max(MIN_SUPPORT, len(inverse) / 5) or _spread(moments) < 0.015:
            return None
        plane = cv2.solve(moments, weighted @ inverse[:, None])[1].ravel()
        error = np.abs(plane @ directions - inverse)
        scatter = 1.3 * float((error / slack) @ inliers / support)  # as a standard deviation
        band = min(2.5 * max(scatter, MIN_NOISE), 2 * TOLERANCE)
    if not _could_be_ground(plane):
        return None
    height = 1 / math.hypot(*plane)
    x, y, z = (plane * height).tolist()
    noise = 1.3 * float(error @ weighted[2] / moments[2, 2])
    return Ground((x, y, z), height, max(noise, MIN_NOISE))


def _spread(moments: Array) -> float:
    """The rays' standard deviation in the direction where it is least."""
    (xx, xy, x), (_, yy, y), _ = (moments / moments[2, 2]).tolist()
    xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
    return math.sqrt(max(0, (xx + yy) / 2 - math.hypot((xx - yy) / 2, xy)))


def _could_be_ground(planes: Array) -> Array:
    nearness = np.sqrt((planes * planes).sum(axis=0))
    level = planes[1] > nearness * math.cos(MAX_TILT)
    return level & (nearness > 1 / MAX_HEIGHT) & (nearness < 1 / MIN_HEIGHT)
