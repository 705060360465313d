"""Checks that depth shows the colour image's view, pixel for pixel."""

import math

from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.faults import Cause, InputFault

FOCAL_TOLERANCE = 0.03
CENTRE_TOLERANCE = 0.02  # of the image's side
# Wider, because a disparity's f can be the right camera's.
DISPARITY_FOCAL_TOLERANCE = 0.1

_FIX = "use depth aligned to the colour image (RealSense: align_depth.enable:=true)"


def check_same_frame(colour_frame: str, depth_frame: str) -> None:
    # ROS 1 allowed a leading slash, and an empty name claims nothing.
    if colour_frame and depth_frame and colour_frame.lstrip("/") != depth_frame.lstrip("/"):
        raise InputFault(
            Cause.UNREGISTERED,
            f"depth in frame {depth_frame!r} is not registered to colour in {colour_frame!r}; "
            f"{_FIX}, or set assume_registered if the two frames coincide",
        )


def check_same_lens(colour: Intrinsics, depth: Intrinsics) -> None:
    depth = depth.resized(colour.size)
    if not (
        math.isclose(colour.fx, depth.fx, rel_tol=FOCAL_TOLERANCE)
        and math.isclose(colour.fy, depth.fy, rel_tol=FOCAL_TOLERANCE)
        and abs(colour.cx - depth.cx) <= CENTRE_TOLERANCE * colour.size[0]
        and abs(colour.cy - depth.cy) <= CENTRE_TOLERANCE * colour.size[1]
    ):
        raise InputFault(
            Cause.UNREGISTERED,
            f"depth with {_describe(depth)} is not registered to colour with "
            f"{_describe(colour)}; {_FIX}",
        )


def check_disparity_lens(colour: Intrinsics, focal_length: float, width: int) -> None:
    """Another focal length means another camera, or an `f` that missed a resize."""
    expected = colour.fx * width / colour.size[0]
    if not math.isclose(focal_length, expected, rel_tol=DISPARITY_FOCAL_TOLERANCE):
        raise InputFault(
            Cause.UNREGISTERED,
            f"disparity with f {focal_length:.0f} is not registered to colour, whose fx is "
            f"{expected:.0f} at that size; use the same camera's image, or set focal_length "
            "if the driver's f is wrong",
        )


def _describe(lens: Intrinsics) -> str:
    return f"fx {lens.fx:.0f}, fy {lens.fy:.0f}, centre ({lens.cx:.0f}, {lens.cy:.0f})"
