"""Decides which precisions a model tolerates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.runtime.backends.reference import disagreement
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.training.metrics import evaluate
from inconseg_ros.training.quantisation.simulation import Trial

ALLOWED_LOSS = 0.01  # of any class's IoU


@dataclass(frozen=True)
class Measurement:
    name: str
    precision: Precision
    ious: list[float | None]  # by class; None for one that no label shows
    fault: str | None = None  # on the reference frame, for which a back end would refuse it

    def worst_loss(self, baseline: "Measurement") -> float:
        pairs = zip(baseline.ious, self.ious, strict=True)
        return max(0, *((before or 0) - (after or 0) for before, after in pairs))

    def passes(self, baseline: "Measurement") -> bool:
        return self.fault is None and self.worst_loss(baseline) <= ALLOWED_LOSS


def measure(
    trial: Trial, examples: Iterable[Example], colours: Mapping[Rgb, int] | None
) -> Measurement:
    stored = trial.model.reference(SEGMENTER)
    fault = disagreement(trial.run(SEGMENTER, stored), stored, trial.precision)
    masks_only = Model(
        trial.model.folder, trial.model.manifest.model_copy(update={"detector": None})
    )
    report = evaluate(Segmenter(masks_only, trial, []), examples, colours=colours)
    return Measurement(trial.name, trial.precision, [each.iou for each in report.classes], fault)


def tolerated(
    measurements: Sequence[Measurement], before: Sequence[Precision]
) -> tuple[Precision, ...]:
    """`measurements` starts with fp32's, and `before` is what the manifest said.

    Frames that lack a class can take a precision away, but cannot vouch for one.
    """
    failed = {each.precision for each in measurements[1:] if not each.passes(measurements[0])}
    complete = bool(measurements) and None not in measurements[0].ious
    # The int8 graphs are new, so what was known of the old ones is void.
    candidates: tuple[Precision, ...] = ("half", "int8") if complete else ("half",)
    kept = (each for each in candidates if each not in failed and (complete or each in before))
    return ("fp32", *kept)
