"""Places a negative obstacle on the road's surface, and measures how deep it is seen to go."""

import math
from dataclasses import replace

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.cloud import POINT_SPACING, rays
from inconseg_ros.sensing.ground import Ground
from inconseg_ros.sensing.obstacles import Measurement
from inconseg_ros.sensing.regions import Region
from inconseg_ros.sensing.view import Patch, Placement, View, quantile

MAX_CAMBER = 0.15  # metres; surroundings farther than this from the plane are not road
MIN_DEPTH = 0.01  # metres
MIN_CELLS = 30  # depth can tell nothing about a hole that is smaller in the image
CELLS = 3000  # more than for other things: the deepest part in view may be a single row
MAX_POINTS = 20_000


def place_pothole(region: Region, view: View) -> list[Placement]:
    """One placement, or none if there is no ground or the hole is out of range."""
    if view.ground is None:
        return []
    patch = view.patch(region, CELLS)
    surface = view.ground.inverse_depth(patch.across, patch.down)
    opening = patch.inside & (surface >= 1 / view.max_range)
    if not (cells := np.count_nonzero(opening)):
        return []
    ground = _road_around(region, view, view.ground) if cells >= MIN_CELLS else view.ground
    surface *= view.ground.height / ground.height
    centres = patch.points(surface, opening)
    right, _, ahead = ground.axes @ centres

    # Seen from low down, one row of pixels covers a long stretch of road, so its edges count.
    half_row = np.minimum(0.5 * patch.step / view.camera.fy / ground.height * centres[2] ** 2, 1)
    half_column = 0.5 * patch.step / view.camera.fx * centres[2]
    near_edges = ahead - half_row
    x0, x1 = float((right - half_column).min()), float((right + half_column).max())
    near, far = float(near_edges.min()), float((ahead + half_row).max())

    x, y, z = (np.array([(x0 + x1) / 2, ground.height, (near + far) / 2]) @ ground.axes).tolist()
    measurement = Measurement(
        position=(x, y, z),
        distance=float(np.hypot(right, near_edges).min()),
        width=x1 - x0,
        length=far - near,
        height=None,
        depth=_visible_depth(patch, opening, surface, ground, far, z)
        if cells >= MIN_CELLS
        else None,
        placed_by="ground",
    )
    points = _footprint(region, view, ground, (x0, x1), (near, far))
    return [Placement(region, points if points.size else centres[:, :1], measurement)]


def _road_around(region: Region, view: View, ground: Ground) -> Ground:
    """The plane moved to the level of the road around the hole, since real roads are cambered."""
    across, down = rays(view.camera)
    rows, columns = (
        slice(max(0, span.start - 3), span.stop + 3, 1 + (span.stop - span.start) // 40)
        for span in (region.rows, region.columns)
    )
    drops = view.depth[rows, columns] * ground.inverse_depth(across[:, columns], down[rows])
    drops = np.concatenate([drops[0], drops[-1], drops[:, 0], drops[:, -1]]) * ground.height
    drops = drops[np.abs(drops - ground.height) < min(MAX_CAMBER, ground.height / 4)]
    return replace(ground, height=quantile(drops, 0.5)) if len(drops) >= 20 else ground


def _footprint(
    region: Region,
    view: View,
    ground: Ground,
    sideways: tuple[float, float],
    ahead: tuple[float, float],
) -> Array:
    """An even grid over the opening. The pixels' own points would leave stripes in a costmap."""
    width, length = sideways[1] - sideways[0], ahead[1] - ahead[0]
    spacing = max(POINT_SPACING, math.sqrt(width * length / MAX_POINTS))
    columns, rows = math.ceil(width / spacing), math.ceil(length / spacing)
    dx, dz = width / columns, length / rows
    grid_to_level = [
        [dx, 0, sideways[0] + dx / 2],
        [0, 0, ground.height],
        [0, dz, ahead[0] + dz / 2],
    ]
    grid_to_optical = ground.axes.T @ np.array(grid_to_level)
    camera = view.camera
    optical_to_region = [
        [camera.fx, 0, camera.cx - region.columns.start],
        [0, camera.fy, camera.cy - region.rows.start],
        [0, 0, 1],
    ]
    from_above = cv2.warpPerspective(
        region.inside.view(np.uint8),
        np.array(optical_to_region) @ grid_to_optical,
        (columns, rows),
        flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
    )
    row, column = from_above.nonzero()
    points = grid_to_optical @ np.array([column, row, np.ones(len(row))])
    return points.compress(points[2] <= view.max_range, axis=1)


def _visible_depth(
    patch: Patch, opening: Array, surface: Array, ground: Ground, far: float, z: float
) -> float | None:
    """The deepest part that stands out from the noise. Water is flat, blank or a mirror: None."""
    x, y, forward = ground.axes[2].tolist()
    ahead = (patch.across * x + (patch.down * y + forward)) / patch.inverse
    below = ground.height * (surface / patch.inverse - 1)
    # A reading from beyond the far rim is a reflection or a mismatch.
    read = opening & (ahead < 1.05 * far + 4 * ground.noise * z * z)
    if np.count_nonzero(read) < np.count_nonzero(opening) / 3:
        return None
    # The window follows the hole's shape in the image: a low camera has few rows to spare.
    window = (max(3, opening.shape[1] // 4), max(1, opening.shape[0] // 6))
    share = cv2.blur(read.astype(np.float32), window, borderType=cv2.BORDER_CONSTANT)
    total = cv2.blur(np.where(read, below, np.float32(0)), window, borderType=cv2.BORDER_CONSTANT)
    enough = share > 0.6
    if not enough.any():
        return None
    pixel_noise = ground.height * z * ground.noise
    window_noise = pixel_noise / math.sqrt(math.prod(window))
    # The largest of many noisy means overshoots, and this is to be a lower bound.
    deepest = float((total[enough] / share[enough]).max()) - 2 * window_noise
    return deepest if deepest > max(MIN_DEPTH, 0.75 * pixel_noise, 3 * window_noise) else None
