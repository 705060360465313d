"""Camera messages built from arrays, ready to be written to a bag."""

from functools import cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.messages import NANOSECONDS, Message

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
DISPARITY_IMAGE = "stereo_msgs/msg/DisparityImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

OPTICAL_FRAME = "camera_optical_frame"


@cache
def ros2_types() -> Typestore:
    """The camera messages are the same in every distribution."""
    return get_typestore(Stores.ROS2_HUMBLE)


def build(type_name: str, **fields: Any) -> Message:
    return ros2_types().types[type_name](**fields)


def header(stamp: int, frame_id: str = OPTICAL_FRAME) -> Message:
    sec, nanosec = divmod(stamp, NANOSECONDS)
    time = build("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
    return build("std_msgs/msg/Header", stamp=time, frame_id=frame_id)


def image_message(
    pixels: Array, encoding: str, stamp: int, frame_id: str = OPTICAL_FRAME
) -> Message:
    data = np.ascontiguousarray(pixels).reshape(-1).view(np.uint8)
    return build(
        IMAGE,
        header=header(stamp, frame_id),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=data.size // pixels.shape[0],
        data=data,
    )


def disparity_message(
    disparity: Array,
    focal_length: float,
    baseline: float,
    stamp: int,
    frame_id: str = OPTICAL_FRAME,
) -> Message:
    """In stereo_image_proc's form. Whatever is not above 0 is unmatched."""
    pixels = np.where(disparity > 0, disparity, -1).astype(np.float32)
    return build(
        DISPARITY_IMAGE,
        header=header(stamp, frame_id),
        image=image_message(pixels, "32FC1", stamp, frame_id),
        f=focal_length,
        t=baseline,
        valid_window=_region(pixels.shape[1], pixels.shape[0]),
        min_disparity=0.0,
        max_disparity=255.0,
        delta_d=1 / 16,
    )


def camera_info_message(lens: Intrinsics, stamp: int, frame_id: str = OPTICAL_FRAME) -> Message:
    projection = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1.0, 0]])
    return build(
        CAMERA_INFO,
        header=header(stamp, frame_id),
        width=lens.size[0],
        height=lens.size[1],
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=projection[:, :3].flatten(),
        r=np.eye(3).flatten(),
        p=projection.flatten(),
        binning_x=0,
        binning_y=0,
        roi=_region(0, 0),
    )


def _region(width: int, height: int) -> Message:
    whole = {"x_offset": 0, "y_offset": 0, "width": width, "height": height, "do_rectify": False}
    return build("sensor_msgs/msg/RegionOfInterest", **whole)
