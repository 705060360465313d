"""The `~/points` and `~/obstacles` messages."""

from array import array

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from inconseg_ros.sensing.arrays import Array

_XYZ = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate("xyz")
]
_LABEL = PointField(name="label", offset=12, datatype=PointField.UINT8, count=1)


def points_message(header: Header, points: Array) -> PointCloud2:
    """From `Perception.points`."""
    return _cloud(header, points, _XYZ, is_dense=False)


def obstacles_message(header: Header, points: Array) -> PointCloud2:
    """From `Perception.obstacle_points`."""
    return _cloud(header, points.reshape(1, -1, 1), [*_XYZ, _LABEL], is_dense=True)


def _cloud(header: Header, points: Array, fields: list[PointField], is_dense: bool) -> PointCloud2:
    height, width, values = points.shape
    point_step = values * points.itemsize
    # rclpy takes an array.array as it is, and checks anything else byte by byte.
    data = array("B")
    data.frombytes(points.ravel().view(np.uint8).data)
    message = PointCloud2(
        header=header,
        height=height,
        width=width,
        fields=fields,
        point_step=point_step,
        row_step=point_step * width,
        is_dense=is_dense,
    )
    message.data = data  # the constructor would copy it
    return message
