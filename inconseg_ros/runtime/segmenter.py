"""Runs a model on frames."""

from pathlib import Path

import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.backends import open_backend
from inconseg_ros.runtime.backends.base import Backend
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.runtime.result import Result
from inconseg_ros.sensing.arrays import Colour, Depth


class Segmenter:
    """Masks of potholes and obstacles. Threads may share one; their calls take turns."""

    def __init__(self, model: Model, backend: Backend, warnings: list[str]) -> None:
        self.model = model
        self.backend = backend
        self.warnings = warnings
        self.labels = model.manifest.labels
        self._presentation = model.manifest.architecture.presentation
        self.depth_size = self._presentation.depth_size
        self._detector = None
        self.detects = self._detector is not None

    @classmethod
    def load(
        cls, model: str | Path | None = None, backend: str = "auto", precision: str = "auto"
    ) -> "Segmenter":
        """`model` is a model folder or a bundled model's name; by default, the default model."""
        opened = Model.open(model)
        return cls(opened, *open_backend(opened, backend, precision))

    def __call__(self, rgb: Colour, depth: Depth | None = None) -> Result:
        """`rgb` is uint8 HxWx3. `depth` is float metres over the same view, at any resolution.

        In `depth`, NaN, infinities and values <= 0 mean no reading.
        """
        _check(rgb, depth)
        outputs = self.backend.run(SEGMENTER, make_feeds(self._presentation, rgb, depth))
        return Result(outputs, (rgb.shape[1], rgb.shape[0]), self._detector)


def _check(rgb: Colour, depth: Depth | None) -> None:
    if not (isinstance(rgb, np.ndarray) and rgb.dtype == np.uint8 and rgb.shape[2:] == (3,)):
        raise InconsegError(f"rgb must be a uint8 HxWx3 array, not {_describe(rgb)}")
    if rgb.size == 0:
        raise InconsegError(f"rgb is empty: {_describe(rgb)}")
    if depth is not None and not (
        isinstance(depth, np.ndarray)
        and depth.dtype in (np.float32, np.float64)
        and depth.ndim == 2
        and depth.size
    ):
        raise InconsegError(
            f"depth must be a float32 HxW array of metres, or None, not {_describe(depth)}"
        )


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {'x'.join(map(str, value.shape))}"
    return type(value).__name__
