"""The other end of the node's topics, for `inconseg replay`, the demo and the benchmarks."""

import threading
import time
import uuid
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

import rclpy
from rclpy.context import Context
from rclpy.duration import Duration
from rclpy.exceptions import NameValidationException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.sensing.messages import Message

Value = TypeVar("Value")

PATIENCE = 60.0  # seconds


def message_class(type_name: str) -> Any:
    """The class for a name like sensor_msgs/msg/Image."""
    package, _, name = type_name.partition("/msg/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError):
        raise InconsegError(f"{type_name} is not installed") from None


def qos(reliable: bool = True, latched: bool = False, depth: int = 10) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Client:
    """A context manager around a ROS node, whose callbacks run on a thread of its own."""

    def __init__(self, namespace: str = "") -> None:
        self._context = Context()
        try:
            self._context.init(args=["--ros-args", "--disable-external-lib-logs"])
            self.node = rclpy.create_node(
                f"inconseg_client_{uuid.uuid4().hex[:8]}",
                namespace=namespace,
                context=self._context,
                start_parameter_services=False,
            )
        except (RuntimeError, NameValidationException) as error:
            raise InconsegError(f"ROS cannot start: {one_line(error)}") from None
        self.publishers: list[Any] = []
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._news = threading.Condition()
        self._closing = False
        self._wake = self.node.create_guard_condition(lambda: None)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._wake.trigger()
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def publisher(self, topic: str, type_name: str, profile: QoSProfile | None = None) -> Any:
        """Its `publish` also takes a serialised message."""
        kind = message_class(type_name)
        try:
            self.publishers.append(self.node.create_publisher(kind, topic, profile or qos()))
        except NameValidationException as error:
            raise InconsegError(one_line(error)) from None
        return self.publishers[-1]

    def listen(
        self,
        topic: str,
        type_name: str,
        callback: Callable[[Message], object],
        profile: QoSProfile | None = None,
    ) -> None:
        def receive(message: Message) -> None:
            with self._news:
                callback(message)
                self._news.notify_all()

        self.node.create_subscription(message_class(type_name), topic, receive, profile or qos())

    def wait(self, condition: Callable[[], Value], seconds: float = PATIENCE) -> Value:
        """The condition's value once it is true, or when the time is up."""
        deadline = time.monotonic() + seconds
        with self._news:
            while not (value := condition()) and time.monotonic() < deadline:
                self._news.wait(0.02)
        return value

    def flush(self, seconds: float = 5.0) -> None:
        """Let reliable subscribers have what has been published."""
        for publisher in self.publishers:
            publisher.wait_for_all_acked(Duration(seconds=seconds))

    def _spin(self) -> None:
        while not self._closing:
            self._executor.spin_once()
