"""What can be wrong with a camera's messages."""

from enum import Enum

from inconseg_ros.errors import InconsegError


class Cause(str, Enum):
    """Stable names, under which faults are counted and documented."""

    UNKNOWN_ENCODING = "unknown encoding"
    MALFORMED = "malformed image"
    TOO_LARGE = "image too large"
    NO_DEPTH = "no depth"
    NO_VALID_DEPTH = "no valid depth"
    STAMP_MISMATCH = "stamps never match"
    LATE_DEPTH = "late depth"
    BASELINE = "bad baseline"
    FOCAL_LENGTH = "bad focal length"
    DEPTH_UNIT = "wrong depth unit"
    UNREGISTERED = "unregistered depth"
    CAMERA_INFO = "bad camera_info"


class InputFault(InconsegError):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(f"{cause.value}: {detail}")
        self.cause = cause
