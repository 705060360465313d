"""CameraInfo to the intrinsics of an image."""

import math

from inconseg_ros.sensing.arrays import Size
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.messages import Message, field

ASPECT_TOLERANCE = 0.03


def decode_intrinsics(info: Message, size: Size) -> Intrinsics:
    """The intrinsics of an image of `size`, which need not be the size that was calibrated."""
    fx, fy, cx, cy = _pinhole(info)
    roi = info.roi
    if roi.width and roi.height:
        calibrated = (roi.width, roi.height)
        cx, cy = cx - roi.x_offset, cy - roi.y_offset
    else:
        calibrated = (info.width or size[0], info.height or size[1])
    across = size[0] * max(info.binning_x, 1) / calibrated[0]
    down = size[1] * max(info.binning_y, 1) / calibrated[1]
    if not math.isclose(across, down, rel_tol=ASPECT_TOLERANCE):
        raise InputFault(
            Cause.CAMERA_INFO,
            f"it is for {calibrated[0]}x{calibrated[1]}, and the {size[0]}x{size[1]} image "
            "may be cropped or stretched from that; use the image's own camera_info",
        )
    return Intrinsics(fx, fy, cx, cy, calibrated).resized(size)


def _pinhole(info: Message) -> tuple[float, ...]:
    """P describes the rectified image. Some drivers leave it zero, and fill only K."""
    p, k = field(info, "p"), field(info, "k")
    for values in ((p[0], p[5], p[2], p[6]), (k[0], k[4], k[2], k[5])):
        if values[0] > 0 and values[1] > 0 and all(map(math.isfinite, values)):
            return tuple(map(float, values))
    raise InputFault(Cause.CAMERA_INFO, "it has no focal length in P or K; calibrate the camera")
