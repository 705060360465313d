"""Reading rosbag2 and ROS 1 bags, one message at a time, with no ROS installed."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from inconseg_ros.errors import InconsegError, check_exists, one_line
from inconseg_ros.recordings.bag_messages import IMAGE, ros2_types
from inconseg_ros.sensing.messages import Message

METADATA = "metadata.yaml"
ROS1_SUFFIXES = (".bag", ".active")
REPAIR_TOOLS = {
    ".mcap": "`mcap recover`, then `ros2 bag reindex`",
    ".db3": "`sqlite3 FILE .recover`, then `ros2 bag reindex`",
    **dict.fromkeys(ROS1_SUFFIXES, "`rosbag reindex`"),
}


@dataclass(frozen=True)
class Topic:
    name: str
    type: str  # as ROS 2 spells it: sensor_msgs/msg/Image
    count: int


class Record(NamedTuple):
    topic: Topic
    time: int  # when it was recorded, in nanoseconds
    raw: bytes


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / METADATA).exists() or any(path.glob("*.mcap")) or any(path.glob("*.db3"))
    return path.suffix in REPAIR_TOOLS or path.name == METADATA


class Bag:
    """A context manager. Any damage, whenever it is met, raises InconsegError."""

    def __init__(self, path: Path) -> None:
        check_exists(path)
        if not is_bag(path):
            raise InconsegError(f"{path} is no bag: give a rosbag2 folder, .mcap, .db3 or .bag")
        self.path = path.parent if path.name == METADATA else path
        self.is_ros1 = path.is_file() and path.suffix in ROS1_SUFFIXES
        self._types = get_typestore(Stores.EMPTY) if self.is_ros1 else ros2_types()
        if self.path.is_dir() and not (self.path / METADATA).exists():
            raise InconsegError(
                f"{path} is damaged: it has no {METADATA}, as when recording is cut off; "
                f"repair it with {self._repair_tool()}"
            )
        with self._naming_damage():
            reader = rosbag1.Reader if self.is_ros1 else rosbag2.Reader
            self._reader: Any = reader(_UriSafePath(self.path))
            self._reader.open()
        self.topics: dict[str, Topic] = {}
        for connection in self._reader.connections:
            name, known = connection.topic, self.topics.get(connection.topic)
            count = connection.msgcount + (known.count if known else 0)
            if count:
                self.topics[name] = Topic(name, connection.msgtype, count)

    def __enter__(self) -> "Bag":
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Those topics' messages, still serialised, in the order they were recorded."""
        connections = [each for each in self._reader.connections if each.topic in topics]
        missing = sum(each.msgcount for each in connections)
        if not missing:
            return
        with self._naming_damage(), closing(self._reader.messages(connections)) as messages:
            for connection, time, raw in messages:
                missing -= 1
                yield Record(self.topics[connection.topic], time, raw)
            if missing > 0:
                raise EOFError(f"{missing} of the messages that it lists are missing")

    def first(self, topic: str) -> Message:
        return self.decode(next(self.records([topic])))

    def decode(self, record: Record) -> Message:
        """The message, whose arrays are views of the record."""
        raw = memoryview(record.raw)
        with self._naming_damage():
            if not self.is_ros1:
                return self._types.deserialize_cdr(raw, record.topic.type)
            if record.topic.type not in self._types.types:
                self._register(record.topic)
            return self._types.deserialize_ros1(raw, record.topic.type)

    def cdr(self, record: Record) -> bytes:
        """The message as a ROS 2 publisher takes it."""
        if not self.is_ros1:
            return record.raw
        if record.topic.type == IMAGE:  # by field, since RealSense's recorder appends its own
            return bytes(ros2_types().serialize_cdr(self.decode(record), IMAGE))
        with self._naming_damage():
            return bytes(ros2_types().ros1_to_cdr(record.raw, record.topic.type))

    def _register(self, topic: Topic) -> None:
        """A ROS 1 message is read by the bag's own definition, which may have extra fields."""
        connection = next(each for each in self._reader.connections if each.topic == topic.name)
        types = get_types_from_msg(connection.msgdef.data, topic.type)
        for name in types.keys() & ros2_types().fielddefs.keys():
            declared = {field.lower() for field, _ in types[name][1]}
            if not declared >= {field for field, _ in ros2_types().fielddefs[name][1]}:
                raise ValueError(f"its definition of {name} lacks a field")
        self._types.register({name: types[name] for name in types.keys() - self._types.types})

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except PermissionError as error:
            raise InconsegError(f"{self.path} cannot be read: check its permissions") from error
        except Exception as error:  # broken bytes surface as any error of any of five libraries
            raise InconsegError(
                f"{self.path} is damaged or truncated ({one_line(error)}); "
                f"repair a copy with {self._repair_tool()}"
            ) from error

    def _repair_tool(self) -> str:
        files = sorted(self.path.iterdir()) if self.path.is_dir() else [self.path]
        tools = (REPAIR_TOOLS[file.suffix] for file in files if file.suffix in REPAIR_TOOLS)
        return next(tools, "`ros2 bag reindex`")


class _UriSafePath(PosixPath):
    """rosbags formats a database's path into a URI, where `#`, `?` and `%` are markup."""

    def __format__(self, _: str) -> str:
        return quote(bytes(self))
