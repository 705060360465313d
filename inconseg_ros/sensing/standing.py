"""Places and measures a positive obstacle: by its depth, or else by where it meets the ground."""

import numpy as np

from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.cloud import POINT_SPACING, thinned
from inconseg_ros.sensing.ground import Ground
from inconseg_ros.sensing.obstacles import Measurement
from inconseg_ros.sensing.readings import (
    MIN_READINGS,
    blind_columns,
    spread_over_outline,
    trusted_readings,
)
from inconseg_ros.sensing.regions import Region
from inconseg_ros.sensing.view import Patch, Placement, View, quantile

GAP_SHARE, MIN_GAP = 0.2, 1.0  # of the range, and metres: emptiness that parts two things
MAX_LAYERS = 6
STRAY_SHARE = 0.12
SMALL = 200  # cells: too few to show a shape, so one range serves them all


def place_standing(region: Region, view: View) -> list[Placement]:
    """A placement for each thing in the region that is in range, the largest first."""
    patch, ground = view.patch(region), view.ground
    if _out_of_range(patch, view):
        return []
    cell = patch.step / view.camera.fx
    trusted = trusted_readings(patch, ground, cell)
    if trusted is not None and trusted.size < SMALL:
        inverse = np.full_like(patch.inverse, quantile(patch.inverse[trusted], 0.5))
        things = [patch.inside]
    elif trusted is not None:
        inverse = spread_over_outline(patch, trusted)
        if ground and (blind := blind_columns(patch, trusted, cell)) is not None:
            # Something textureless touches it in the image, and may well be nearer.
            upright = _upright_at_foot(patch, patch.inside & blind, ground, view)
            inverse = np.where(blind, np.maximum(inverse, upright), inverse)
        things = _split_by_range(patch, inverse, trusted, ground)
    elif ground:
        inverse, things = _upright_at_foot(patch, patch.inside, ground, view), [patch.inside]
    else:
        return []

    placements, in_range = [], inverse >= 1 / view.max_range
    for cells in things:
        points = patch.points(inverse, cells & in_range)
        if points.size:
            seen = trusted is not None and bool(np.count_nonzero(cells & trusted))
            measurement = _measure(points, ground, cell, seen)
            if cell * measurement.distance < POINT_SPACING:
                points = thinned(points)
            part = region if len(things) == 1 else patch.part_of(region, cells)
            placements.append(Placement(part, points, measurement))
    return placements


def _out_of_range(patch: Patch, view: View) -> bool:
    """A quick test, by the readings and by the ground under its lowest row."""
    limit, lowest = 1 / view.max_range, patch.down[-1:] + patch.step / view.camera.fy
    if np.count_nonzero(patch.inside & (patch.inverse >= limit)):
        return False
    return not view.ground or view.ground.inverse_depth(patch.across, lowest).max() < limit


def _split_by_range(
    patch: Patch, inverse: Array, trusted: Array, ground: Ground | None
) -> list[Array]:
    """The cells of things that touch in the image but stand apart, the largest first."""
    ordered = np.sort(inverse[patch.inside])
    if ordered[0] > ordered[-1] * (1 - GAP_SHARE):
        return [patch.inside]
    far, near = ordered[:-1], ordered[1:]
    gaps = near - far > np.maximum(GAP_SHARE * near, MIN_GAP * near * far)
    layers = np.searchsorted(far[gaps], inverse)
    sizes = np.bincount(layers[patch.inside])
    main, things = sizes.argmax(), []
    for layer in np.argsort(-sizes)[:MAX_LAYERS]:
        cells = patch.inside & (layers == layer)
        # A scrap behind the main thing is a mismatch, unless it stands on the ground.
        if layer < main and sizes[layer] < len(ordered) / 5:
            if not ground or np.count_nonzero(cells & trusted) < sizes[layer] / 4:
                continue
            lowest = (ground.axes[1] @ patch.points(inverse, cells)).max()
            if abs(lowest - ground.height) > 0.3:
                continue
        if layer == main or sizes[layer] >= 2 * MIN_READINGS:
            things.append(cells)
    return things


def _upright_at_foot(patch: Patch, cells: Array, ground: Ground, view: View) -> Array:
    """Inverse depth of an upright face that stands where the cells come nearest on the ground.

    One foot serves all columns: under an arm or between wheels, the ground is farther off.
    """
    x, y, z = ground.axes[2].tolist()
    ahead = patch.across * x + (patch.down * y + z)
    lower_edges = patch.down + 0.5 * patch.step / view.camera.fy
    return ahead * (ground.inverse_depth(patch.across, lower_edges) / ahead)[cells].max()


def _without_strays(level: Array) -> Array:
    """Where a mask overhangs a wall behind, a few points lie metres to one side of the rest."""
    ordered = np.sort(level[0])
    starts = np.flatnonzero(np.diff(ordered) > MIN_GAP / 2) + 1
    few = STRAY_SHARE * len(ordered)
    first = starts[starts < few].max(initial=0)
    last = starts[starts > len(ordered) - few].min(initial=len(ordered)) - 1
    return level.compress((level[0] >= ordered[first]) & (level[0] <= ordered[last]), axis=1)


def _without_ghosts(level: Array, ranges: Array, cell: float) -> Array:
    """A matcher sees through windows, and what it sees there fans out to the sides of the front."""
    bearings = np.rint(np.arctan2(level[0], level[2]) / (2 * cell)).astype(np.intp)
    bearings -= bearings.min()
    nearest = np.full(bearings.max() + 1, np.inf, ranges.dtype)
    np.minimum.at(nearest, bearings, ranges)
    in_front = level[0][ranges <= nearest[bearings] + MIN_GAP]
    return level.compress((level[0] >= in_front.min()) & (level[0] <= in_front.max()), axis=1)


def _measure(points: Array, ground: Ground | None, cell: float, seen: bool) -> Measurement:
    axes = ground.axes if ground else np.eye(3, dtype=np.float32)
    level = axes @ points  # right, down and ahead
    # Strays count towards the distance, which must never come out too great.
    ranges = np.hypot(level[0], level[2])
    distance = quantile(ranges, 0.02)
    level = np.sort(_without_strays(_without_ghosts(level, ranges, cell)), axis=1)
    # Noise lies along the ray, so the extent ahead is trimmed the most.
    side, end = level.shape[1] // 100, level.shape[1] // 50
    (left, top), (right, bottom) = level[:2, side].tolist(), level[:2, -1 - side].tolist()
    near, far = level[2, [end, -1 - end]].tolist()
    x, y, z = (np.array([left + right, top + bottom, near + far]) @ axes / 2).tolist()
    return Measurement(
        position=(x, y, z),
        distance=distance,
        width=right - left + cell * z,
        length=far - near,
        height=max(0.0, ground.height - top + cell * z / 2) if ground and seen else None,
        depth=None,
        placed_by="depth" if seen else "ground",
    )
