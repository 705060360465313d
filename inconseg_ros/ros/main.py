"""The `segment_node` executable."""

import os
import signal
import sys
from collections.abc import Callable

from inconseg_ros.allocator import keep_freed_memory
from inconseg_ros.errors import InconsegError, one_line

SIGNAL_CHECK_PERIOD = 0.25  # seconds; Python runs a handler only once the executor's wait returns
FAILED = 2


def main() -> None:
    _on_signal(lambda: os._exit(0))  # there is nothing to tidy while modules load
    keep_freed_memory()
    try:
        sys.exit(_serve())
    except InconsegError as error:
        message = str(error)
    except ModuleNotFoundError as error:
        message = f"{error}: source ROS 2, and install the dependencies as the README shows"
    print(f"inconseg: {message}", file=sys.stderr)
    sys.exit(FAILED)


def _serve() -> int:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from inconseg_ros.ros.node import SegmentNode

    # rclpy's own handlers would shut ROS down under a frame that is being published.
    signals: list[bool] = []
    _on_signal(lambda: signals.append(True))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InconsegError(f"ROS refuses its arguments or settings: {one_line(error)}") from None
    try:
        node = SegmentNode()
        try:
            if not node.autostart():
                return 0 if signals else FAILED
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            while not signals:
                executor.spin_once(SIGNAL_CHECK_PERIOD)
            return 0
        finally:
            node.release()
            node.destroy_node()
    finally:
        _on_signal(None)  # `ros2 launch` passes on the Ctrl-C that the terminal has sent already
        rclpy.shutdown()


def _on_signal(action: Callable[[], None] | None) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, (lambda *_: action()) if action else signal.SIG_IGN)


if __name__ == "__main__":
    main()
