"""One `inconseg train`, from data sets to a model folder."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from inconseg_ros.architectures import ARCHITECTURES, STRIDE
from inconseg_ros.errors import InconsegError
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.recordings.datasets import Example, open_dataset
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.runtime.manifest import Manifest
from inconseg_ros.runtime.model import Model, check_destination
from inconseg_ros.sensing.arrays import Size
from inconseg_ros.sensing.labels import DEFAULT_LABELS, Label
from inconseg_ros.training import start
from inconseg_ros.training.checks import check_examples
from inconseg_ros.training.loop import CHECKPOINT, Run, Schedule, fit, make_accelerator
from inconseg_ros.training.samples import Samples
from inconseg_ros.training.saving import save_model
from inconseg_ros.training.segmentation import Segmentation

Progress = Callable[[Any, str], Iterable[Any]]
_AUXILIARY_WEIGHT = 0.25


@dataclass(frozen=True)
class Job:
    data: Sequence[Path]
    out: Path
    model: str | None
    architecture: str | None
    labels: tuple[Label, ...]
    colours: Mapping[Rgb, int]
    shares: Sequence[float]
    steps: int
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
        if self.shares and (len(self.shares) != len(self.data) or not sum(self.shares) > 0):
            raise InconsegError("give --share once for each data set, and not all as 0")
        if self.crop_size and any(side % STRIDE for side in self.crop_size):
            raise InconsegError(f"--crop must be two multiples of {STRIDE}")


def run_job(job: Job, progress: Progress, say: Callable[[str], None]) -> None:
    check_destination(job.out, job.overwrite)
    sets = [open_dataset(folder, "train") for folder in job.data]
    accelerator = make_accelerator()
    torch.manual_seed(job.seed)
    network, manifest = _starting_point(job, sets)
    if accelerator.is_main_process:
        examples = progress([example for each in sets for example in each], "Checking")
        for name in check_examples(examples, manifest.labels, job.colours):
            say(f"No label shows the class {name!r}, so the model will learn never to report it.")

    weights = (1.0, 0.0) if job.paper_loss else (_AUXILIARY_WEIGHT, 1.0)
    task = Segmentation(network, manifest.labels, *weights)
    if job.pretrained or not job.architecture:
        task.freeze_stem()
    presentation = manifest.architecture.presentation
    shares = list(job.shares) or [len(each) for each in sets]
    crop_size = job.crop_size or presentation.size
    samples = Samples(sets, shares, presentation, crop_size, job.colours, job.seed)
    rate = job.learning_rate or (0.002 if job.architecture else 0.0005)
    settings = {
        "model": manifest.model_dump_json(),
        "share": shares,
        "crop": list(crop_size),
        "loss": job.paper_loss,
        "pretrained": job.pretrained,
        "seed": job.seed,
    }
    folder = job.out.resolve().with_name(f"{job.out.resolve().name}.training")
    run = Run(
        folder, settings, job.workers, job.checkpoint_every, lambda s: progress(s, "Training")
    )
    fit(task, samples, Schedule(job.steps, job.batch_size, rate), run, accelerator)

    if accelerator.is_main_process:
        save_model(network, manifest, job.out, job.overwrite)
        (folder / CHECKPOINT).unlink()
        say(f"Wrote {job.out}. Curves and sample overlays are in {folder}.")
    accelerator.end_training()


def _starting_point(job: Job, sets: Sequence[Sequence[Example]]) -> tuple[InconSeg, Manifest]:
    trained_on = ", ".join(
        f"{folder.resolve().name} ({len(examples)} frames)"
        for folder, examples in zip(job.data, sets, strict=True)
    )
    if job.architecture:
        logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the unused classifier
        architecture, labels = ARCHITECTURES[job.architecture], job.labels or DEFAULT_LABELS
        network = start.from_scratch(architecture, len(labels), job.pretrained)
    else:
        base = Model.open(job.model)
        architecture, labels = base.manifest.architecture, job.labels or base.manifest.labels
        network = start.from_model(base, labels)
        trained_on = f"{base.manifest.trained_on}; then {trained_on}"
    return network, Manifest(architecture=architecture, labels=labels, trained_on=trained_on)
