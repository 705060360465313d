"""What every benchmark is given: the model's settings, and frames at any size."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import open_dataset
from inconseg_ros.recordings.scenes import drive
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.arrays import Array, Colour, Depth, Size, sample
from inconseg_ros.sensing.camera import Intrinsics
from inconseg_ros.sensing.frame import DepthSource, Frame, readings_only

HD = (1280, 720)
_FRAMES = 5


@dataclass(frozen=True)
class View:
    colour: Colour
    depth: Depth
    intrinsics: Intrinsics
    baseline: float = 0.12

    @cached_property
    def disparity(self) -> Array:
        return np.nan_to_num(np.float32(self.intrinsics.fx * self.baseline) / self.depth, nan=-1)

    def frame(self) -> Frame:
        return Frame(0, "camera", self.colour, DepthSource(self.depth), self.intrinsics)

    def resized(self, size: Size) -> "View":
        colour, depth = cv2.resize(self.colour, size), sample(self.depth, size)
        return View(colour, depth, self.intrinsics.resized(size))


@dataclass(frozen=True)
class Bench:
    data: Path | None  # a data set with depth and calibration; without one, a generated drive
    model: str
    backend: str
    precision: str
    runs: int
    scratch: Path

    @property
    def parameters(self) -> dict[str, str]:
        return {"model": self.model, "backend": self.backend, "precision": self.precision}

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter.load(self.model, self.backend, self.precision)

    def keeping_no_engines(self) -> AbstractContextManager[object]:
        """For throwaway models, whose engines would leave gigabytes in the user's cache."""
        return patch.dict(os.environ, XDG_CACHE_HOME=str(self.scratch))

    def views(self, size: Size = HD) -> list[View]:
        return [view.resized(size) for view in self._originals]

    @cached_property
    def _originals(self) -> list[View]:
        if self.data is None:
            return [
                View(
                    each.colour,
                    readings_only(each.intrinsics.fx * each.baseline / each.disparity),
                    each.intrinsics,
                )
                for each in drive(_FRAMES, HD, step=1.5)
            ]
        views = []
        for example in open_dataset(self.data)[:_FRAMES]:
            depth, intrinsics = example.depth(), example.intrinsics()
            if depth is None or intrinsics is None:
                raise InconsegError(
                    f"{example.files['colour']} lacks depth/ or camera/: give a data set that has "
                    "both, as `inconseg segment BAG --dataset` writes"
                )
            views.append(View(example.colour(), readings_only(depth), intrinsics))
        return views
