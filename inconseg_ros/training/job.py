"""One `inconseg train`, from data sets to a model folder: the masks first, then the boxes."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from inconseg_ros.architectures import Backbone
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.recordings.datasets import open_dataset
from inconseg_ros.runtime.manifest import Manifest
from inconseg_ros.runtime.model import check_destination
from inconseg_ros.training import start
from inconseg_ros.training.checkpoints import stored_settings
from inconseg_ros.training.checks import check_examples
from inconseg_ros.training.detection.samples import BoxSamples
from inconseg_ros.training.detection.start import carry_over, fresh_detector
from inconseg_ros.training.detection.task import Detecting
from inconseg_ros.training.detection.truth import check_boxes
from inconseg_ros.training.loop import CHECKPOINT, Run, Schedule, Task, fit, make_accelerator
from inconseg_ros.training.options import Job
from inconseg_ros.training.plan import Plan, make_plan
from inconseg_ros.training.samples import Samples
from inconseg_ros.training.saving import save_model
from inconseg_ros.training.segmentation import Segmentation

Progress = Callable[[Any, str], Iterable[Any]]
_AUXILIARY_WEIGHT = 0.25
_NEVER = "will learn never to report it"


@dataclass(frozen=True)
class _Rates:
    afresh: float
    fine_tuning: float


_MASK_RATES, _HEAD_RATES, _BACKBONE_RATES = (
    _Rates(2e-3, 5e-4),
    _Rates(5e-3, 1e-3),
    _Rates(2e-4, 1e-4),
)


def run_job(job: Job, progress: Progress, say: Callable[[str], None]) -> None:
    check_destination(job.out, job.overwrite)
    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the unused classifier
    training = _Training(job, progress)
    plan, accelerator = training.plan, training.accelerator
    source = training.starting_point()
    if accelerator.is_main_process:
        for note in [*plan.notes(), *training.check_data()]:
            say(note)
    network = source if isinstance(source, InconSeg) else None
    if network and plan.mask_steps:
        training.fit_masks(network)
    detector = training.fit_detector(source) if plan.detector_steps else None
    if accelerator.is_main_process:
        save_model(network, plan.manifest, job.out, job.overwrite, detector)
        for folder in (training.folder, training.detector_folder):
            (folder / CHECKPOINT).unlink(missing_ok=True)
        say(f"Wrote {job.out}. Curves and sample overlays are in {training.folder}.")
    accelerator.end_training()


class _Training:
    def __init__(self, job: Job, progress: Progress) -> None:
        self._job, self._progress = job, progress
        self._sets = [open_dataset(folder, "train") for folder in job.data]
        self.accelerator = make_accelerator()
        self.folder = job.out.resolve().with_name(f"{job.out.resolve().name}.training")
        self.detector_folder = self.folder / "detector"
        self.plan = self._resuming(make_plan(job, self._sets))
        self._downloads = job.pretrained and not self.plan.outlives_base
        self._labels = self.plan.manifest.labels
        presentation = self.plan.manifest.architecture.presentation
        self._shares = list(job.shares) or [len(each) for each in self._sets]
        self._crop = job.crop_size or presentation.size
        self._sampling = (self._sets, self._shares, presentation, self._crop, job.colours, job.seed)

    def _resuming(self, plan: Plan) -> Plan:
        paths = (folder / CHECKPOINT for folder in (self.detector_folder, self.folder))
        if (latest := next(filter(Path.exists, paths), None)) is None:
            return plan
        begun = Manifest.model_validate_json(stored_settings(latest)["model"])
        return plan.resuming(begun, self._job)

    def starting_point(self) -> InconSeg | Backbone:
        torch.manual_seed(self._job.seed)
        architecture = self.plan.manifest.architecture
        if isinstance(architecture, Backbone):
            return architecture
        if self.plan.base:
            return start.from_model(self.plan.base, self._labels)
        return start.from_scratch(architecture, len(self._labels), self._downloads)

    def check_data(self) -> Iterable[str]:
        examples, colours = [example for each in self._sets for example in each], self._job.colours
        if self.plan.mask_steps:
            for name in check_examples(self._progress(examples, "Checking"), self._labels, colours):
                yield f"No label shows the class {name!r}, so the model {_NEVER}."
        if self.plan.detector_steps:
            checked = self._progress(examples, "Checking boxes")
            for name in check_boxes(checked, self._labels, colours):
                yield f"No box has the class {name!r}, so the detector {_NEVER}."
            if unboxed := sum("boxes" not in example.files for example in examples):
                yield (
                    f"{unboxed} of {len(examples)} frames have no boxes/, so the detector learns "
                    "their labels' connected components, in which objects that touch are one."
                )

    def fit_masks(self, network: InconSeg) -> None:
        job = self._job
        weights = (1.0, 0.0) if job.paper_loss else (_AUXILIARY_WEIGHT, 1.0)
        task = Segmentation(network, self._labels, *weights)
        if job.pretrained or not job.architecture:
            task.keep_pretraining()
        usual = _MASK_RATES.afresh if job.architecture else _MASK_RATES.fine_tuning
        schedule = Schedule(self.plan.mask_steps, job.batch_size, job.learning_rate or usual)
        # The masks' run does not depend on the head that follows it.
        settings = {"model": self.plan.manifest.model_dump_json(exclude={"detector"})}
        self._fit("Training", task, Samples(*self._sampling), schedule, self.folder, settings)

    def fit_detector(self, source: InconSeg | Backbone) -> Rfcn:
        job, plan, shape = self._job, self.plan, self.plan.manifest.detector
        assert shape is not None
        torch.manual_seed(job.seed)
        continued = plan.base if plan.continues_detector else None
        detector = fresh_detector(source, shape, self._labels, self._downloads and not continued)
        if continued:
            carry_over(continued, detector, self._labels)
        task = Detecting(detector, self._labels, source if isinstance(source, InconSeg) else None)
        rates = _HEAD_RATES if task.segmenter else _BACKBONE_RATES
        if not task.segmenter and (job.pretrained or plan.continues_detector):
            task.freeze_statistics()
        asked = None if plan.mask_steps else job.learning_rate
        rate = asked or (rates.fine_tuning if plan.continues_detector else rates.afresh)
        schedule = Schedule(plan.detector_steps, job.batch_size, rate)
        # How boxes are scored has no bearing on what is learnt.
        model = plan.manifest.model_dump_json(exclude={"detector": {"weighs_proposals"}})
        settings = {"model": model, "mask steps": plan.mask_steps}
        samples = BoxSamples(*self._sampling, self._labels)
        self._fit("Training the detector", task, samples, schedule, self.detector_folder, settings)
        return detector

    def _fit(
        self,
        title: str,
        task: Task,
        samples: Samples,
        schedule: Schedule,
        folder: Path,
        settings: dict[str, Any],
    ) -> None:
        job = self._job
        settings = settings | {
            "share": self._shares,
            "crop": list(self._crop),
            "loss": job.paper_loss,
            "pretrained": job.pretrained,
            "seed": job.seed,
        }
        run = Run(
            folder, settings, job.workers, job.checkpoint_every, lambda s: self._progress(s, title)
        )
        fit(task, samples, schedule, run, self.accelerator)
