"""DisparityImage to metres: Z = f t / d, whatever signs the driver gives the three."""

import math

import numpy as np

from inconseg_ros.sensing.arrays import Array, Depth, sample
from inconseg_ros.sensing.depth import DEPTH_ENCODINGS, in_native_order, view_numbers
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.frame import DepthSource, readings_only
from inconseg_ros.sensing.messages import Message, field

DISPARITY_ENCODINGS = {**DEPTH_ENCODINGS, "16SC1": np.int16}
SIXTEENTH = 1 / 16
GRID_PROBE_SIZE = (160, 90)
# Metres. Outside this a baseline is in another unit, as DepthAI's 0.00075 is.
PLAUSIBLE_BASELINES = (0.005, 5.0)


def decode_disparity(
    message: Message, focal_length: float = 0.0, baseline: float = 0.0
) -> DepthSource:
    """`focal_length` and `baseline`, unless 0, replace the message's own."""
    pixels = view_numbers(message.image, DISPARITY_ENCODINGS)
    product = (focal_length or _focal_length(message)) * (baseline or _baseline(message))
    lowest = _lowest_match(pixels, message) if _from_block_matcher(message) else None

    def to_metres(values: Array) -> Depth:
        values = in_native_order(values, message.image.is_bigendian)
        disparity = values.astype(np.float32, copy=False)
        if values.dtype.kind != "f":
            disparity *= SIXTEENTH
        # Only a block matcher's declared range can be trusted to hold every real match.
        unmatched = disparity == message.min_disparity - 1 if lowest is None else disparity < lowest
        sign = -1 if _runs_negative(disparity, unmatched, message) else 1
        return readings_only(np.float32(sign * product) / disparity, unmatched)

    return DepthSource(pixels, to_metres)


def _from_block_matcher(message: Message) -> bool:
    """OpenCV's matchers, behind stereo_image_proc, search whole pixels in multiples of 16."""
    searched = message.max_disparity - message.min_disparity + 1
    return message.delta_d == SIXTEENTH and searched > 0 and searched % 16 == 0


def _lowest_match(pixels: Array, message: Message) -> float:
    """stereo_image_proc shifts its "unmatched" too by the principal points' offset, unannounced.

    The matchers never match the corner. Where that is off the grid of sixteenths, and all else
    is on a grid that starts one pixel above it, it is the shifted value.
    """
    corner = float(pixels[0, 0])
    if corner % SIXTEENTH > 0 and not message.image.is_bigendian:
        with np.errstate(all="ignore"):
            steps = (sample(pixels, GRID_PROBE_SIZE) - corner) / SIXTEENTH
            steps = steps[steps != 0]
            if steps.size and ((steps > 15.5) & (np.abs(steps - np.rint(steps)) < 0.01)).all():
                return corner + 0.5
    return message.min_disparity


def _runs_negative(disparity: Array, unmatched: Array, message: Message) -> bool:
    """Whether nearer is more negative, as on most ZED versions, whose fields do not all say so.

    The pixels decide, but the negative values that mean "unmatched" get no vote.
    """
    if field(message, "t") >= 0 and (
        _from_block_matcher(message) or message.min_disparity < 0 < message.max_disparity
    ):
        return False
    below = disparity < -1
    if not below.any():
        return False
    negative = below & (disparity > -np.inf) & ~unmatched
    positive = (disparity > 0) & (disparity < np.inf)
    return bool(np.count_nonzero(negative) > np.count_nonzero(positive))


def _focal_length(message: Message) -> float:
    if not 0 < abs(message.f) < math.inf:
        raise InputFault(
            Cause.FOCAL_LENGTH,
            f"the disparity's f is {message.f:g}; calibrate the camera, or set focal_length "
            "in the disparity image's pixels",
        )
    return abs(message.f)


def _baseline(message: Message) -> float:
    baseline = abs(field(message, "t"))
    if not PLAUSIBLE_BASELINES[0] <= baseline <= PLAUSIBLE_BASELINES[1]:
        declared = "a zero baseline" if baseline == 0 else f"a baseline of {baseline:g} m"
        raise InputFault(
            Cause.BASELINE,
            f"the disparity declares {declared}; calibrate the camera, or set baseline in metres",
        )
    return baseline
