"""Reading the fields of a message, whether rclpy or a bag of either ROS version made it."""

from typing import Any, TypeAlias

Message: TypeAlias = Any

NANOSECONDS = 1_000_000_000


def is_disparity(message: Message) -> bool:
    return hasattr(message, "min_disparity")


def is_compressed(message: Message) -> bool:
    return hasattr(message, "format")


def stamp_of(message: Message) -> int:
    """The stamp in nanoseconds. Some drivers stamp only the image inside a DisparityImage."""
    stamp = message.header.stamp.sec * NANOSECONDS + message.header.stamp.nanosec
    return stamp_of(message.image) if stamp == 0 and is_disparity(message) else stamp


def frame_id_of(message: Message) -> str:
    frame_id = message.header.frame_id
    return frame_id_of(message.image) if not frame_id and is_disparity(message) else frame_id


def field(message: Message, name: str) -> Any:
    """A one-letter field, which ROS 1 spells in upper case."""
    return getattr(message, name if hasattr(message, name) else name.upper())
