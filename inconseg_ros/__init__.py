"""Real-time segmentation of potholes and obstacles from colour and depth."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inconseg_ros.errors import InconsegError

if TYPE_CHECKING:
    from inconseg_ros.runtime.detector import Detector
    from inconseg_ros.runtime.result import Result
    from inconseg_ros.runtime.segmenter import Segmenter

__all__ = ["Detector", "InconsegError", "Result", "Segmenter"]


def __getattr__(name: str) -> Any:
    # Lazy, because `ros2 launch` imports this package in a Python that lacks its dependencies.
    if name in ("Detector", "Result", "Segmenter"):
        return getattr(import_module(f"inconseg_ros.runtime.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
