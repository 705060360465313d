"""Real-time segmentation of potholes and obstacles from colour and depth."""

from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.result import Result
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.labels import Detection

__all__ = ["Detection", "InconsegError", "Result", "Segmenter"]
