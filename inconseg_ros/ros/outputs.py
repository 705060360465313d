"""The node's topics. Each is worked out only for a frame at which it has a subscriber."""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from inconseg_ros.ros.clouds import obstacles_message, points_message
from inconseg_ros.ros.markers import markers_message
from inconseg_ros.ros.qos import declare_qos
from inconseg_ros.runtime.perception import Perception
from inconseg_ros.sensing.arrays import Array
from inconseg_ros.sensing.labels import Label
from inconseg_ros.sensing.messages import Message

LABEL_INFO = "label_info"
BOXED = frozenset({"detections", "overlay"})  # these run the detector
GROUNDED = frozenset({"obstacles", "potholes", "markers"})
SPATIAL = GROUNDED | {"points"}

_ENCODINGS = {("uint8", 2): "mono8", ("uint8", 3): "rgb8", ("float32", 2): "32FC1"}


class Output(NamedTuple):
    kind: Any
    content: Callable[[Perception], Any]  # None if the frame cannot give it
    message: Callable[[Header, Any], Message]


def image_message(header: Header, pixels: Array) -> Image:
    pixels = np.ascontiguousarray(pixels)
    message = Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=_ENCODINGS[pixels.dtype.name, pixels.ndim],
        step=pixels[0].nbytes,
    )
    data = array("B")  # rclpy checks anything else byte by byte
    data.frombytes(pixels.data.cast("B"))
    message.data = data
    return message


# In the order they are published: the most urgent first.
_OUTPUTS = {
    "mask": Output(Image, lambda p: p.mask, image_message),
    "obstacles": Output(PointCloud2, lambda p: p.obstacle_points, obstacles_message),
    "potholes": Output(PointCloud2, lambda p: p.pothole_points, obstacles_message),
    "confidence": Output(Image, lambda p: p.confidence, image_message),
    "points": Output(PointCloud2, lambda p: p.points, points_message),
    "depth": Output(Image, lambda p: p.depth, image_message),
    "markers": Output(
        MarkerArray, lambda p: p, lambda h, p: markers_message(h, p.obstacles, p.labels, p.ground)
    ),
    "overlay": Output(Image, lambda p: p.overlay, image_message),
}


class Outputs:
    """Advertised from `open` until `close`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._outputs = dict(_OUTPUTS)
        self._publishers: dict[str, Any] = {}
        self._qos = {
            name: declare_qos(
                node,
                node.resolve_topic_name(f"~/{name}"),
                "publisher",
                "reliable",
                "transient_local" if name == LABEL_INFO else "volatile",
            ).profile([])
            for name in (*_OUTPUTS, "detections", LABEL_INFO)
        }

    def open(self, labels: Sequence[Label], detects: bool) -> None:
        try:
            from inconseg_ros.ros import vision
        except ImportError:
            self._node.get_logger().info(
                "vision_msgs is not installed, so ~/detections and ~/label_info are absent"
            )
        else:
            self._outputs["detections"] = Output(
                vision.Detection2DArray,
                lambda p: p.detected_obstacles if detects else p.obstacles,
                vision.detections_message,
            )
            header = Header(stamp=self._node.get_clock().now().to_msg())
            self._advertise(LABEL_INFO, vision.LabelInfo)
            self._publishers[LABEL_INFO].publish(vision.label_info_message(header, labels))
        for name, output in self._outputs.items():
            self._advertise(name, output.kind)

    def close(self) -> None:
        while self._publishers:
            self._node.destroy_publisher(self._publishers.popitem()[1])

    def subscribed(self) -> list[str]:
        return [name for name in self._outputs if self._publishers[name].get_subscription_count()]

    def publish(self, names: Sequence[str], perception: Perception, header: Header) -> None:
        for name in names:
            output = self._outputs[name]
            if (content := output.content(perception)) is not None:
                self._publishers[name].publish(output.message(header, content))

    def _advertise(self, name: str, kind: Any) -> None:
        self._publishers[name] = self._node.create_publisher(kind, f"~/{name}", self._qos[name])
