"""Publishing a bag's messages, for `inconseg replay` and the demo."""

import time
from collections.abc import Iterator
from typing import Any

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag import Bag, Record
from inconseg_ros.recordings.bag_messages import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    DISPARITY_IMAGE,
    IMAGE,
)
from inconseg_ros.recordings.bag_topics import CameraTopics
from inconseg_ros.ros.client import Client, qos
from inconseg_ros.sensing.messages import NANOSECONDS

CLOCK = "/clock"
CLOCK_TYPE = "rosgraph_msgs/msg/Clock"
CAMERA_TYPES = (IMAGE, COMPRESSED_IMAGE, DISPARITY_IMAGE, CAMERA_INFO)
FRAMES_TYPE = "tf2_msgs/msg/TFMessage"

# Seconds.
CLOCK_PERIOD = 0.025
DISCOVERY = 0.5  # for the other subscriptions of a node whose first has been seen


def input_names(bag: Bag, topics: CameraTopics) -> dict[str, str]:
    """Each of the camera's topics, and the node's input that takes it."""
    kinds = {name: topic.type for name, topic in bag.topics.items()}
    inputs = [
        (topics.image, "image" if kinds[topics.image or ""] == IMAGE else "image/compressed"),
        (
            topics.depth,
            "disparity" if kinds.get(topics.depth or "") == DISPARITY_IMAGE else "depth",
        ),
        (topics.camera_info, "camera_info"),
        (topics.depth_camera_info, "depth_camera_info"),
    ]
    if kinds.get(topics.depth or "") == COMPRESSED_IMAGE:
        raise InconsegError(
            f"the node does not take compressed depth ({topics.depth}): "
            "use `inconseg segment`, or give --depth none"
        )
    frames = {name: name for name, kind in kinds.items() if kind == FRAMES_TYPE}
    return frames | {recorded: name for recorded, name in inputs if recorded}


class Player:
    """`names` maps the recorded topics to play to the names to publish them under."""

    def __init__(self, client: Client, bag: Bag, names: dict[str, str], clock: bool = False):
        self._client, self._bag = client, bag
        self._clock = client.publisher(CLOCK, CLOCK_TYPE) if clock else None
        self._last_tick = 0.0
        self._publishers: dict[str, Any] = {}
        self.skipped: list[str] = []
        for recorded, name in names.items():
            if clock and name == CLOCK:
                continue
            try:
                self._publishers[recorded] = self._advertise(name, bag.topics[recorded].type)
            except InconsegError as error:
                self.skipped.append(f"{recorded} ({error})")
        self.total = sum(bag.topics[name].count for name in self._publishers)
        if not self.total:
            raise InconsegError(f"{bag.path} has nothing that can be published here: record images")

    def wait_for_listener(self, seconds: float) -> bool:
        """To the images if there are any, or else a viewer of /tf would start the bag too soon."""
        kinds = {name: self._bag.topics[name].type for name in self._publishers}
        watched = [name for name in kinds if kinds[name] in (IMAGE, COMPRESSED_IMAGE)] or kinds
        heard = self._client.wait(
            lambda: any(self._publishers[name].get_subscription_count() for name in watched),
            seconds,
        )
        time.sleep(DISCOVERY)
        return heard

    def records(self) -> Iterator[Record]:
        return self._bag.records(self._publishers)

    def publish(self, record: Record) -> None:
        self._publishers[record.topic.name].publish(self._bag.cdr(record))

    def play(self, speed: float) -> Iterator[Record]:
        """One pass at the recorded pace. Gives each record once it is published."""
        start: tuple[int, float] | None = None
        for record in self.records():
            start = first, began = start or (record.time, time.monotonic())
            while (
                reached := first + (time.monotonic() - began) * speed * NANOSECONDS
            ) < record.time:
                self._tick(int(reached))
                time.sleep(min(CLOCK_PERIOD, (record.time - reached) / NANOSECONDS / speed))
            self._tick(record.time)
            self.publish(record)
            yield record

    def _advertise(self, name: str, kind: str) -> Any:
        if self._bag.is_ros1 and kind not in (*CAMERA_TYPES, FRAMES_TYPE):
            raise InconsegError("of a ROS 1 bag, only cameras and tf are converted")
        is_static = name.endswith("tf_static")
        profile = qos(latched=is_static or kind == CAMERA_INFO, depth=100 if is_static else 10)
        return self._client.publisher(name, kind, profile)

    def _tick(self, bag_time: int) -> None:
        if self._clock and time.monotonic() - self._last_tick >= CLOCK_PERIOD:
            self._last_tick, message = time.monotonic(), self._clock.msg_type()
            message.clock.sec, message.clock.nanosec = divmod(bag_time, NANOSECONDS)
            self._clock.publish(message)
