"""The benchmark's baseline: the node as it is usually written, on the same weights.

Stock ONNX Runtime in fp32, NumPy before and after, all of it in rclpy's callbacks.
"""

import os
from contextlib import suppress

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Image
from stereo_msgs.msg import DisparityImage

from inconseg_ros.ros.outputs import image_message
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.sensing.arrays import sample, size_of
from inconseg_ros.sensing.messages import Message, stamp_of

# Otherwise importing it stores an id for the machine, and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

QUEUE_SIZE = 10


class UsualNode(Node):
    def __init__(self) -> None:
        super().__init__("inconseg")
        model = Model.open(self.declare_parameter("model", "").value)
        self._presentation = model.manifest.architecture.presentation
        graph = model.file(f"{SEGMENTER}.onnx")
        self._session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        self._images: dict[int, Image] = {}
        self._disparities: dict[int, DisparityImage] = {}
        self._masks = self.create_publisher(Image, "~/mask", QUEUE_SIZE)
        self.create_subscription(Image, "image", lambda m: self._add(self._images, m), QUEUE_SIZE)
        self.create_subscription(
            DisparityImage, "disparity", lambda m: self._add(self._disparities, m), QUEUE_SIZE
        )

    def _add(self, queue: dict[int, Message], message: Message) -> None:
        """What message_filters' TimeSynchronizer does, which pip cannot install."""
        stamp = stamp_of(message)
        queue[stamp] = message
        if len(queue) > QUEUE_SIZE:
            del queue[min(queue)]
        if stamp in self._images and stamp in self._disparities:
            self._segment(self._images.pop(stamp), self._disparities.pop(stamp))

    def _segment(self, image: Message, stereo: Message) -> None:
        rgb = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        disparity = np.frombuffer(stereo.image.data, np.float32).reshape(stereo.image.height, -1)
        depth = np.where(disparity > 0, stereo.f * stereo.t / np.maximum(disparity, 1e-6), 0)
        (mask,) = self._session.run(["mask"], make_feeds(self._presentation, rgb, depth))
        self._masks.publish(image_message(image.header, sample(mask[0, 0], size_of(rgb))))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(UsualNode())
