"""Quality of service: matched to the publishers, unless a `qos_overrides` parameter says."""

from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from inconseg_ros.errors import InconsegError, one_line

AUTO = "auto"
DEFAULT_DEPTH, MAX_DEPTH = 5, 1000


@dataclass(frozen=True)
class QosChoice:
    reliability: str
    durability: str
    depth: int

    def profile(self, publishers: list[QoSProfile]) -> QoSProfile:
        """The most that all of `publishers` offer.

        Best effort loses a reliable camera's large images, and reliable never hears a best-effort
        camera. With no publisher yet it is reliable, so that the first images are not lost.
        """
        reliability, durability = self.reliability, self.durability
        if reliability == AUTO:
            lossy = any(each.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers)
            reliability = "best_effort" if lossy else "reliable"
        if durability == AUTO:
            latched = {each.durability for each in publishers} == {DurabilityPolicy.TRANSIENT_LOCAL}
            durability = "transient_local" if latched else "volatile"
        return QoSProfile(
            depth=self.depth,
            reliability=ReliabilityPolicy[reliability.upper()],
            durability=DurabilityPolicy[durability.upper()],
        )


def declare_qos(node: Node, topic: str, side: str, reliability: str, durability: str) -> QosChoice:
    """Under ROS's usual names. rclpy's own overrides cannot express `auto`."""
    prefix = f"qos_overrides.{topic}.{side}"
    span = IntegerRange(from_value=1, to_value=MAX_DEPTH, step=1)
    return QosChoice(
        _choice(node, f"{prefix}.reliability", reliability, "reliable", "best_effort"),
        _choice(node, f"{prefix}.durability", durability, "volatile", "transient_local"),
        _declare(node, f"{prefix}.depth", DEFAULT_DEPTH, "Messages queued.", integer_range=[span]),
    )


def _choice(node: Node, name: str, default: str, *others: str) -> str:
    choices = dict.fromkeys([default, *others])
    listed = ", ".join(choices)
    value = _declare(node, name, default, f"One of: {listed}.")
    if value not in choices:
        raise InconsegError(f"bad parameter {name}: should be one of {listed}, not {value!r}")
    return value


def _declare(node: Node, name: str, default: object, description: str, **limits: object) -> Any:
    if not node.has_parameter(name):  # two inputs may be remapped to one topic
        descriptor = ParameterDescriptor(description=description, read_only=True, **limits)
        try:
            node.declare_parameter(name, default, descriptor)
        except ParameterException as error:
            raise InconsegError(f"bad parameter {name}: {one_line(error)}") from None
    return node.get_parameter(name).value
