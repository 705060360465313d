"""Adds int8 graphs to a model, and finds the precisions that it tolerates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import onnx

from inconseg_ros.recordings.datasets import Example
from inconseg_ros.recordings.pictures import Rgb
from inconseg_ros.runtime.backends.base import INT8_SUFFIXES
from inconseg_ros.runtime.feeds import make_feeds
from inconseg_ros.runtime.model import SEGMENTER, Model, writing_model
from inconseg_ros.training.quantisation.calibration import calibrate
from inconseg_ros.training.quantisation.graph import SCHEMES, tensors_to_calibrate, to_int8
from inconseg_ros.training.quantisation.simulation import trials
from inconseg_ros.training.quantisation.tolerance import Measurement, measure, tolerated

Progress = Callable[[Sequence[Example], str], Iterable[Example]]


def quantise(
    model: Model,
    calibration: Sequence[Example],
    labelled: Sequence[Example],
    out: Path,
    overwrite: bool = False,
    progress: Progress = lambda examples, _: examples,
    colours: Mapping[Rgb, int] | None = None,
) -> list[Measurement]:
    """Writes the model to `out`. Returns the measurements, fp32's first; none without labels."""
    path = model.file(f"{SEGMENTER}.onnx")
    graph = onnx.load(path)
    presentation = model.manifest.architecture.presentation
    frames = (
        make_feeds(presentation, example.colour(), example.depth())
        for example in progress(calibration, "Calibrating")
    )
    statistics = calibrate(path, tensors_to_calibrate(graph), frames)
    int8 = {backend: to_int8(graph, statistics, scheme) for backend, scheme in SCHEMES.items()}
    measurements = [
        measure(trial, progress(labelled, f"Measuring {trial.name}"), colours)
        for trial in (trials(model, int8) if labelled else ())
    ]
    precisions = tolerated(measurements, model.manifest.precisions)
    manifest = model.manifest.model_copy(update={"precisions": precisions})
    with writing_model(out, manifest, overwrite) as draft:
        model.copy_files(draft)
        for backend, quantised in int8.items():
            onnx.save(quantised, draft / f"{SEGMENTER}.{INT8_SUFFIXES[backend]}.onnx")
    return measurements
