"""Writing rosbag2 bags."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Protocol

from rosbags.rosbag2 import StoragePlugin, Writer

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag_messages import (
    camera_info_message,
    disparity_message,
    image_message,
    ros2_types,
)
from inconseg_ros.sensing.arrays import Array, Colour
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.messages import NANOSECONDS, Message

Storage = Literal["mcap", "sqlite3"]
Entry = tuple[str, int, Message]  # topic, when it was recorded in nanoseconds, message

FIRST_STAMP = 1_700_000_000 * NANOSECONDS


class StereoView(Protocol):
    @property
    def colour(self) -> Colour: ...
    @property
    def disparity(self) -> Array: ...
    @property
    def intrinsics(self) -> Intrinsics: ...
    @property
    def baseline(self) -> float: ...


def write_bag(path: Path, entries: Iterable[Entry], storage: Storage = "mcap") -> None:
    if path.exists():
        raise InconsegError(f"{path} exists already: remove it, or choose another place")
    types = ros2_types()
    connections = {}
    with Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        for topic, time, message in entries:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            writer.write(connections[topic], time, types.serialize_cdr(message, kind))


def write_stereo_bag(
    path: Path, views: Iterable[StereoView], rate: float = 30.0, storage: Storage = "mcap"
) -> None:
    """Record /image, /disparity and /camera_info, the node's own input names."""
    write_bag(path, _stereo_entries(views, rate), storage)


def _stereo_entries(views: Iterable[StereoView], rate: float) -> Iterator[Entry]:
    for index, view in enumerate(views):
        stamp = FIRST_STAMP + round(index * NANOSECONDS / rate)
        focal_length = view.intrinsics.fx * view.disparity.shape[1] / view.intrinsics.size[0]
        disparity = disparity_message(view.disparity, focal_length, view.baseline, stamp)
        yield "/camera_info", stamp, camera_info_message(view.intrinsics, stamp)
        yield "/disparity", stamp, disparity
        yield "/image", stamp, image_message(view.colour, "rgb8", stamp)
