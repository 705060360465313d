"""Places and measures a positive obstacle: by its depth, or else by where it meets the ground."""

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.cloud import thinned
from inconseg_ros.sensing.ground import Ground
from inconseg_ros.sensing.obstacles import Measurement
from inconseg_ros.sensing.regions import Region
from inconseg_ros.sensing.view import Patch, Placement, View, quantile

RIM = 0.015  # radians: this near an outline, masks overshoot and depth bleeds
USUAL_NOISE = 0.003  # 1/m, until the ground shows the camera's own
MIN_READINGS = 4
SEE_THROUGH = 1.35  # this much farther than its column is background, seen through a gap or window
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def place_standing(region: Region, view: View) -> Placement | None:
    patch, ground = view.patch(region), view.ground
    cell = patch.step / view.camera.fx
    trusted = _trusted(patch, ground, cell)
    if trusted is not None:
        inverse = _spread_over_outline(patch, trusted)
        blind = _blind_columns(patch, trusted, cell)
        if ground and blind.any():
            # Something textureless touches it in the image, and may well be nearer.
            upright = _upright_at_foot(patch, patch.inside & blind, ground, view)
            inverse = np.where(blind, np.maximum(inverse, upright), inverse)
    elif ground:
        inverse = _upright_at_foot(patch, patch.inside, ground, view)
    else:
        return None
    points = patch.points(inverse, patch.inside & (inverse >= 1 / view.max_range))
    if not points.size:
        return None
    return Placement(thinned(points), _measure(points, ground, cell, trusted is not None))


def _trusted(patch: Patch, ground: Ground | None, cell: float) -> Array | None:
    """The readings that belong to the obstacle itself, or None if depth does not see it."""
    inverse = patch.inverse
    noise = ground.noise if ground else USUAL_NOISE
    bordered = cv2.copyMakeBorder(patch.inside.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    inset = cv2.distanceTransform(bordered, cv2.DIST_C, 3)[1:-1, 1:-1]
    read = (inset > min(max(RIM / cell, 1), inset.max() / 2)) & (inverse > 0)
    readings = np.count_nonzero(read)
    if readings < MIN_READINGS:
        return None

    # Bleeding depth is a ramp, steeper than the side of a vehicle that passes a metre away.
    nearest = cv2.dilate(np.where(read, inverse, np.float32(0)), _NEIGHBOURS)
    farthest = cv2.erode(np.where(read, inverse, np.float32(np.inf)), _NEIGHBOURS)
    trusted = read & (nearest - farthest < 0.02 * inverse + (5 * noise + 2 * cell))
    if ground:
        trusted &= 0.98 * inverse - ground.inverse_depth(patch.across, patch.down) > 2 * noise
    values = np.where(trusted, inverse, np.float32(0))
    column = values.sum(axis=0) / np.maximum(trusted.sum(axis=0, dtype=np.float32), 1)
    trusted &= values > column / SEE_THROUGH - 3 * noise
    return trusted if np.count_nonzero(trusted) >= max(MIN_READINGS, readings / 4) else None


def _spread_over_outline(patch: Patch, trusted: Array) -> Array:
    """Inverse depth for every cell: that of the nearest trusted one, with its noise averaged."""
    values = np.where(trusted, patch.inverse, np.float32(0))
    total = cv2.blur(values, (5, 5), borderType=cv2.BORDER_CONSTANT)[trusted]
    count = cv2.blur(trusted.astype(np.float32), (5, 5), borderType=cv2.BORDER_CONSTANT)[trusted]
    # A mean far from its own reading has reached across a step in depth.
    own, mean = values[trusted], total / count
    smooth = np.where(np.abs(mean - own) < 4 * USUAL_NOISE, mean, own)
    # OpenCV numbers the zero cells from 1, row by row.
    _, source = cv2.distanceTransformWithLabels(
        (~trusted).view(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return smooth.take(source - 1)


def _blind_columns(patch: Patch, trusted: Array, cell: float) -> Array:
    """Columns of the region that are well clear of any trusted reading."""
    reach = np.ones((1, 2 * round(RIM / cell) + 7), np.uint8)
    near_reading = cv2.dilate(trusted.any(axis=0)[None].view(np.uint8), reach)[0]
    return patch.inside.any(axis=0) & (near_reading == 0)


def _upright_at_foot(patch: Patch, cells: Array, ground: Ground, view: View) -> Array:
    """Inverse depth of an upright face that stands where the cells come nearest on the ground.

    One foot serves all columns: under an arm or between wheels, the ground is farther off.
    """
    x, y, z = ground.axes[2].tolist()
    ahead = patch.across * x + (patch.down * y + z)
    lower_edges = patch.down + 0.5 * patch.step / view.camera.fy
    return ahead * (ground.inverse_depth(patch.across, lower_edges) / ahead)[cells].max()


def _measure(points: Array, ground: Ground | None, cell: float, seen: bool) -> Measurement:
    axes = ground.axes if ground else np.eye(3, dtype=np.float32)
    level = axes @ points
    ordered = np.sort(level, axis=1)
    # Noise lies along the ray, so the extent ahead is trimmed the most.
    side, end = points.shape[1] // 500, points.shape[1] // 50
    (left, right), (top, bottom) = ordered[:2, [side, -1 - side]].tolist()
    near, far = ordered[2, [end, -1 - end]].tolist()
    x, y, z = (np.array([left + right, top + bottom, near + far]) @ axes / 2).tolist()
    return Measurement(
        position=(x, y, z),
        distance=quantile(level[0] ** 2 + level[2] ** 2, 0.02) ** 0.5,
        width=right - left + cell * z,
        length=far - near,
        height=max(0.0, ground.height - top + cell * z / 2) if ground and seen else None,
        depth=None,
        placed_by="depth" if seen else "ground",
    )
