"""The node's status on /diagnostics."""

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from inconseg_ros.ros.health import Report

PERIOD = 1.0


class Diagnostics:
    def __init__(self, node: Node, report: Callable[[], Report]) -> None:
        self._node, self._report = node, report
        self._name = f"{node.get_namespace().rstrip('/')}/{node.get_name()}"
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        # Simulated time stands still when a bag ends, which is just when there is news.
        node.create_timer(PERIOD, self._publish, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _publish(self) -> None:
        faults, values = self._report()
        level = DiagnosticStatus.OK
        if faults:
            level = DiagnosticStatus.ERROR if faults[0].is_error else DiagnosticStatus.WARN
        status = DiagnosticStatus(
            level=level,
            name=f"inconseg: {self._name}",
            message=" | ".join(fault.text for fault in faults) or "ok",
            hardware_id=self._name,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
