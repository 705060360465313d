"""Which depth readings inside an outline belong to the thing outlined.

`cell` is the angle between neighbouring cells of a patch, in radians.
"""

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.ground import Ground
from inconseg_ros.sensing.view import Patch

RIM = 0.015  # radians: this near an outline, masks overshoot and depth bleeds
USUAL_NOISE = 0.003  # 1/m, until the ground shows the camera's own
MIN_READINGS = 4
SEE_THROUGH = 1.35  # this much farther than its column is background, seen through a gap or window
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def trusted_readings(patch: Patch, ground: Ground | None, cell: float) -> Array | None:
    """The readings that belong to the obstacle itself, or None if depth does not see it."""
    inverse = patch.inverse
    noise = ground.noise if ground else USUAL_NOISE
    bordered = cv2.copyMakeBorder(patch.inside.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    inset = cv2.distanceTransform(bordered, cv2.DIST_C, 3)[1:-1, 1:-1]
    read = patch.inside & (inverse > 0)
    core = read & (inset > min(max(RIM / cell, 1), inset.max() / 2))
    readings = np.count_nonzero(core)
    if readings < MIN_READINGS:
        return None

    # Bleeding depth is a ramp, steeper than the side of a vehicle that passes a metre away.
    nearest = cv2.dilate(np.where(read, inverse, np.float32(0)), _NEIGHBOURS)
    farthest = cv2.erode(np.where(read, inverse, np.float32(np.inf)), _NEIGHBOURS)
    trusted = core & (nearest - farthest < 0.02 * inverse + (5 * noise + 2 * cell))
    if ground:
        trusted &= 0.98 * inverse - ground.inverse_depth(patch.across, patch.down) > 2 * noise
    values = np.where(trusted, inverse, np.float32(0))
    column = values.sum(axis=0) / np.maximum(trusted.sum(axis=0, dtype=np.float32), 1)
    trusted &= values > column / SEE_THROUGH - 3 * noise
    return trusted if np.count_nonzero(trusted) >= max(MIN_READINGS, readings / 4) else None


def spread_over_outline(patch: Patch, trusted: Array) -> Array:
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
    return smooth.take(source.astype(np.intp) - 1)


def blind_columns(patch: Patch, trusted: Array, cell: float) -> Array | None:
    """Columns of the region that are well clear of any trusted reading, if there are any."""
    reach, read = round(RIM / cell) + 3, trusted.any(axis=0)
    if read.size - np.count_nonzero(read) <= reach:
        return None
    clear = np.convolve(read, np.ones(2 * reach + 1))[reach:-reach] == 0
    blind = clear & patch.inside.any(axis=0)
    return blind if np.count_nonzero(blind) else None
