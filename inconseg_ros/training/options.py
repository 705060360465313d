"""What `inconseg train` was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from inconseg_ros.architectures import ARCHITECTURES, MAX_SIDE, STRIDE
from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.sensing.arrays import Size
from inconseg_ros.sensing.labels import Label


@dataclass(frozen=True)
class Job:
    data: Sequence[Path]
    out: Path
    model: str | None
    architecture: str | None
    input_size: Size | None
    labels: tuple[Label, ...]
    colours: Mapping[Rgb, int]
    shares: Sequence[float]
    steps: int
    detector_steps: int | None
    bins: int | None
    class_specific: bool
    batch_size: int
    learning_rate: float | None
    crop_size: Size | None
    paper_loss: bool
    pretrained: bool
    workers: int
    checkpoint_every: int
    seed: int
    overwrite: bool

    def __post_init__(self) -> None:
        if self.architecture and self.model:
            raise InconsegError("--architecture starts afresh and --model fine-tunes: give one")
        if self.architecture and self.architecture not in ARCHITECTURES:
            raise InconsegError(
                f"there is no architecture {self.architecture!r}: use {', '.join(ARCHITECTURES)}"
            )
        if self.input_size and not self.architecture:
            raise InconsegError("a trained model keeps its --input-size: give --architecture too")
        if self.shares and (len(self.shares) != len(self.data) or not sum(self.shares) > 0):
            raise InconsegError("give --share once for each data set, and not all as 0")
        for option, size in (("--crop", self.crop_size), ("--input-size", self.input_size)):
            if size and any(side % STRIDE or side > MAX_SIDE for side in size):
                raise InconsegError(f"{option} must be two multiples of {STRIDE}, up to {MAX_SIDE}")

    @property
    def reshapes_detector(self) -> bool:
        return self.bins is not None or self.class_specific
