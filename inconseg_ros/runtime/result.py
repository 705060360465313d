"""What the model says about one frame."""

from collections.abc import Callable, Mapping
from functools import cached_property

import cv2

from inconseg_ros.sensing.arrays import Array, Mask, Size, sample
from inconseg_ros.sensing.labels import Detection

Detect = Callable[[Mapping[str, Array], Size], list[Detection]]


class Result:
    """Each part is worked out when it is first read, and stays valid after later frames."""

    def __init__(self, outputs: Mapping[str, Array], size: Size, detect: Detect | None) -> None:
        self._outputs = outputs
        self._size = size
        self._detect = detect

    @property
    def coarse_mask(self) -> Mask:
        """The mask at the network's own resolution."""
        return self._outputs["mask"][0, 0]

    @cached_property
    def mask(self) -> Mask:
        """uint8 HxW class ids."""
        return sample(self.coarse_mask, self._size)

    @cached_property
    def confidence(self) -> Array:
        """uint8 HxW: the winning class's probability, from 0 to 255."""
        return cv2.resize(self._outputs["confidence"][0, 0], self._size)

    @cached_property
    def detections(self) -> list[Detection]:
        """Boxes in the input's pixels, best first; none from a model that has no detector."""
        return self._detect(self._outputs, self._size) if self._detect else []
