"""Runs a model on frames."""

from pathlib import Path

from inconseg_ros.architectures import Architecture
from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.backends import open_backend
from inconseg_ros.runtime.backends.base import Backend, Cores
from inconseg_ros.runtime.detector import Detector
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.frame_checks import check_frame
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.runtime.result import Result
from inconseg_ros.sensing.arrays import Colour, Depth


class Segmenter:
    """Masks of potholes and obstacles. Threads may share one."""

    def __init__(self, model: Model, backend: Backend, warnings: list[str]) -> None:
        self.model = model
        self.backend = backend
        self.warnings = warnings
        self.labels = model.manifest.labels
        self._presentation = model.manifest.architecture.presentation
        self.depth_size = self._presentation.depth_size
        self.detects = model.manifest.detector is not None
        self._detect = Detector(model, backend, warnings).on_features if self.detects else None

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        backend: str = "auto",
        precision: str = "auto",
        threads: int = 0,
        lanes: int = 1,
    ) -> "Segmenter":
        """`model` is a model folder or a bundled model's name; by default, the default model.

        `threads` is the most cores that the openvino back end takes; 0 is all of them. It divides
        them among `lanes` calls at once, which gives more frames a second, and each one later.
        """
        opened = Model.open(model)
        mask_architecture(opened)
        return cls(opened, *open_backend(opened, backend, precision, cores=Cores(threads, lanes)))

    def __call__(self, rgb: Colour, depth: Depth | None = None) -> Result:
        """`rgb` is uint8 HxWx3. `depth` is float metres over the same view, at any resolution.

        In `depth`, NaN, infinities and values <= 0 mean no reading.
        """
        check_frame(rgb, depth)
        outputs = self.backend.run(SEGMENTER, make_feeds(self._presentation, rgb, depth))
        return Result(outputs, (rgb.shape[1], rgb.shape[0]), self._detect)


def mask_architecture(model: Model) -> Architecture:
    if not isinstance(model.manifest.architecture, Architecture):
        raise InconsegError(
            f"{model.name} gives boxes and no masks: choose a model that segments, "
            "or run this one with `inconseg eval` or inconseg_ros.Detector"
        )
    return model.manifest.architecture
