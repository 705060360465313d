"""The part of the view that the robot's own body takes up."""

from pathlib import Path

import cv2
import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.arrays import Array, Size, sample, size_of
from inconseg_ros.sensing.labels import Detection

MAX_BYTES = 64 << 20
MAX_SIDE = 8192
MAX_SHARE = 0.75


class IgnoreMask:
    """An image with the body in white or a colour on black, or painted on a transparent layer."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._body = _read_body(path.expanduser())
        self._resized: dict[Size, Array] = {}

    def at(self, size: Size) -> Array:
        """True on the body."""
        if size not in self._resized:
            if len(self._resized) > 8:
                self._resized.clear()
            self._resized[size] = sample(self._body.view(np.uint8), size).view(bool)
        return self._resized[size]

    def blank(self, image: Array, value: float) -> Array:
        """A copy of the image with `value` on the body."""
        blanked = image.copy()
        blanked[self.at(size_of(image))] = value
        return blanked

    def covers(self, detection: Detection, size: Size) -> bool:
        x0, y0, x1, y1 = (max(0, round(edge)) for edge in detection.box)
        body = self.at(size)[y0:y1, x0:x1]
        return int(np.count_nonzero(body)) > body.size / 2

    def misfit(self, size: Size) -> str | None:
        """A warning, if the mask was drawn for an image of another shape."""
        width, height = size_of(self._body)
        if abs(width / height * size[1] / size[0] - 1) < 0.03:
            return None
        return (
            f"ignore_mask {self._path} is {width}x{height} and is stretched to fit "
            f"{size[0]}x{size[1]}: draw it on a frame from this camera"
        )


def _read_body(path: Path) -> Array:
    def refusal(reason: str) -> InconsegError:
        return InconsegError(
            f"ignore_mask {path} {reason}: save a PNG that is white on the robot's body "
            "and black elsewhere"
        )

    try:
        if path.stat().st_size > MAX_BYTES:
            raise refusal(f"is larger than {MAX_BYTES >> 20} MB")
        encoded = np.frombuffer(path.read_bytes(), np.uint8)
        image = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)
    except OSError as error:
        raise refusal(f"cannot be read ({error.strerror})") from error
    except cv2.error as error:
        raise refusal("is not an image") from error
    if image is None:
        raise refusal("is not an image")
    if max(size_of(image)) > MAX_SIDE:
        raise refusal(f"is over {MAX_SIDE} pixels a side")

    if image.ndim == 3 and image.shape[2] == 4 and image[..., 3].min() < image[..., 3].max() / 2:
        paint = image[..., 3]
    else:
        # Decoded again, because only this way applies a JPEG's orientation.
        paint = np.max(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)), 2)
    paint = paint / (paint.max() or 1)
    if np.mean((paint > 0.2) & (paint < 0.8)) > 0.1:
        raise refusal("has too many shades to be a mask")
    body = paint > 0.5
    if body.mean() > MAX_SHARE:
        raise refusal(f"hides {body.mean():.0%} of the view, so it is probably inverted")
    return body
