"""What a training run starts from, and how long its masks and its boxes each learn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inconseg_ros.architectures import ARCHITECTURES, HEAD, PUBLISHED_DETECTOR, Backbone
from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import Example
from inconseg_ros.runtime.manifest import Manifest, Precision
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.labels import DEFAULT_LABELS
from inconseg_ros.training.options import Job

_THEN = "; then "


@dataclass(frozen=True)
class Plan:
    base: Model | None
    manifest: Manifest  # of the model to be written
    mask_steps: int
    detector_steps: int
    continues_detector: bool
    outlives_base: bool = False  # its checkpoint alone has the weights that it started from

    def resuming(self, begun: Manifest, job: Job) -> "Plan":
        """An upgrade may replace the default model, but a run that was begun keeps the old one."""
        now = self.manifest
        replaced = (begun.architecture, begun.trained_on) != (now.architecture, now.trained_on)
        # Any other difference is the command's own, and the checkpoint will refuse it.
        same_command = (
            job.model is None
            and job.input_size in (None, begun.architecture.presentation.size)
            and _request(begun) == _request(now)
        )
        if not (replaced and same_command):
            return self
        manifest = begun.model_copy(update={"detector": begun.detector or now.detector})
        continues = self.continues_detector and begun.detector is not None
        return replace(
            self, base=None, manifest=manifest, continues_detector=continues, outlives_base=True
        )

    def notes(self) -> Iterator[str]:
        """What becomes of the parts of `base` that the user may not have thought of."""
        if self.outlives_base:
            yield "The checkpoint began from another model, and the run goes on from that one."
        if self.base is None:
            return
        name, was = self.base.name, self.base.manifest
        if was.detector and not self.detector_steps:
            yield f"The new model will give no detections: {name}'s detector head is left out."
        elif was.detector and self.mask_steps:
            yield (
                f"{name}'s detector head reads the features that are about to change, so it is "
                f"trained for {self.detector_steps} steps after the masks (--detector-steps)."
            )
        if lost := [each for each in was.precisions if each not in self.manifest.precisions]:
            yield f"Run `inconseg quantize` on the new model to get {' and '.join(lost)} back."


def _request(manifest: Manifest) -> tuple[object, ...]:
    """What the command itself put into the manifest."""
    return manifest.architecture.name, manifest.labels, manifest.trained_on.rpartition(_THEN)[1:]


def make_plan(job: Job, sets: Sequence[Sequence[Example]]) -> Plan:
    base = None if job.architecture else Model.open(job.model)
    architecture = base.manifest.architecture if base else ARCHITECTURES[str(job.architecture)]
    if job.input_size:
        architecture = architecture.presenting(size=job.input_size)
    labels = job.labels or (base.manifest.labels if base else DEFAULT_LABELS)
    inherited = base.manifest.detector if base else None
    alone = isinstance(architecture, Backbone)
    mask_steps = 0 if alone else job.steps
    detector_steps = job.detector_steps
    if detector_steps is None:
        detector_steps = job.steps if alone or inherited else 0

    if not mask_steps and not detector_steps:
        raise InconsegError("there is nothing to train: give --steps or --detector-steps above 0")
    if job.reshapes_detector and not detector_steps:
        raise InconsegError("--bins and --class-specific shape a detector: give --detector-steps")
    if not alone and not mask_steps and (base is None or labels != base.manifest.labels):
        raise InconsegError("a new network and new classes need their masks trained: give --steps")

    shape = inherited or (PUBLISHED_DETECTOR if alone else HEAD)
    if job.reshapes_detector:
        changes = {"bins": job.bins or shape.bins, "class_specific": job.class_specific}
        # Scored by its votes alone, or the proposals would hide what its shape does.
        shape = shape.model_copy(update=changes | {"weighs_proposals": False})
    trained_on = ", ".join(
        f"{folder.resolve().name} ({len(examples)} frames)"
        for folder, examples in zip(job.data, sets, strict=True)
    )
    precisions: tuple[Precision, ...] = ("fp32",)
    if base and not alone and not mask_steps:
        trained_on = f"its detector on {trained_on}"
        # The masks are unchanged, but the int8 graphs were made from the old graph.
        precisions = tuple(each for each in base.manifest.precisions if each != "int8")
    manifest = Manifest(
        architecture=architecture,
        detector=shape if detector_steps else None,
        labels=labels,
        precisions=precisions,
        trained_on=f"{base.manifest.trained_on}{_THEN}{trained_on}" if base else trained_on,
    )
    continues = inherited is not None and not job.reshapes_detector
    return Plan(base, manifest, mask_steps, detector_steps, continues)
