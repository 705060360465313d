"""`inconseg quantize`."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.markup import escape
from rich.table import Table

from inconseg_ros.cli.classes import ClassesOption, label_colours
from inconseg_ros.cli.options import ModelOption, OverwriteOption
from inconseg_ros.cli.progress import progress

if TYPE_CHECKING:
    from inconseg_ros.runtime.model import Model
    from inconseg_ros.training.quantisation.tolerance import Measurement

_CALIBRATION_FRAMES = 48
# Scenes always join in: frames without depth alone would leave no range for it.
_SCENES_BESIDE_DATA, _SCENES_ALONE = 8, 32


def quantize(
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="Data sets to calibrate on; without any, generated scenes."),
    ] = None,
    model: ModelOption = None,
    val: Annotated[
        list[Path] | None,
        typer.Option(help="A labelled data set to measure on instead of DATA; repeatable."),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, help="The most frames to measure on.")] = 100,
    classes: ClassesOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Add int8 to a model, and record the precisions that lose at most a point of IoU."""
    from inconseg_ros.recordings.datasets import open_dataset
    from inconseg_ros.runtime.model import Model, check_destination
    from inconseg_ros.runtime.segmenter import mask_architecture
    from inconseg_ros.sensing.labels import DEFAULT_LABELS

    source = Model.open(model)
    mask_architecture(source)
    colours = label_colours(classes or [], source.manifest.labels)
    check_destination(out, overwrite)
    given = [open_dataset(folder, "train") for folder in data or ()]
    judged = [open_dataset(folder, "test") for folder in val or ()] or given

    from inconseg_ros.training.quantisation import quantise
    from inconseg_ros.training.quantisation.frames import generated, spread

    with TemporaryDirectory() as scratch:
        size = source.manifest.architecture.presentation.size
        scenes = generated(Path(scratch), _SCENES_BESIDE_DATA if given else _SCENES_ALONE, size)
        if not judged and source.manifest.labels == DEFAULT_LABELS:  # the scenes' own classes
            judged = [scenes]
        labelled = spread([[e for e in each if "label" in e.files] for each in judged], frames)
        calibration = [*spread(given, _CALIBRATION_FRAMES), *scenes]
        measurements = quantise(source, calibration, labelled, out, overwrite, progress, colours)
    made = Model.open(out)
    _report(made, measurements, f"{len(labelled)}{'' if data or val else ' generated'}")
    if lost := [p for p in source.manifest.precisions if p not in made.manifest.precisions]:
        typer.echo(
            f"warning: `auto` no longer takes {' or '.join(lost)}, so it may be slower than with "
            f"{source.name}: each must pass on frames whose labels show every class",
            err=True,
        )


def _report(model: "Model", measurements: Sequence["Measurement"], frames: str) -> None:
    names = [label.name for label in model.manifest.labels]
    unseen = names
    if measurements:
        baseline = measurements[0]
        table = Table("", *map(escape, names), "worst loss", "", title=f"IoU on {frames} frames")
        table.caption = "fp16, bf16 and the GPU's int8 are simulated."
        for each in measurements:
            ious = ("-" if iou is None else f"{100 * iou:.2f}" for iou in each.ious)
            verdict = "passes" if each.passes(baseline) else "fails"
            why = f": on the reference frame, {each.fault}" if each.fault else ""
            table.add_row(each.name, *ious, f"{100 * each.worst_loss(baseline):.2f}", verdict + why)
        Console().print(table)
        unseen = [name for name, iou in zip(names, baseline.ious, strict=True) if iou is None]
    if unseen:
        print(
            f"No label shows {', '.join(unseen)}, so no precision is added: "
            "give --val a data set whose labels show every class."
        )
    print(f"Wrote {model.folder}. `auto` chooses among {', '.join(model.manifest.precisions)}.")
