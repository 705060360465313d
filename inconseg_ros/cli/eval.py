"""inconseg eval"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from inconseg_ros.cli.classes import ClassesOption, parse_classes
from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    JsonOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
)
from inconseg_ros.cli.progress import progress
from inconseg_ros.errors import InconsegError

if TYPE_CHECKING:
    from inconseg_ros.training.metrics import Report

_SHEET_FRAMES = 8


def eval(
    data: Annotated[Path, typer.Argument(help="A labelled data set folder.")],
    model: ModelOption = None,
    backend: BackendOption = BackendChoice.auto,
    precision: PrecisionOption = PrecisionChoice.auto,
    depth: Annotated[bool, typer.Option(help="Use the frames' depth, where they have it.")] = True,
    classes: ClassesOption = None,
    worst: Annotated[
        Path | None, typer.Option(metavar="PICTURE", help="Write a sheet of the worst frames.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled frames."""
    from inconseg_ros.recordings.datasets import open_dataset
    from inconseg_ros.recordings.pictures import write_picture
    from inconseg_ros.runtime.segmenter import Segmenter
    from inconseg_ros.training.metrics import evaluate
    from inconseg_ros.training.sheets import contact_sheet

    if worst and worst.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise InconsegError(f"--worst {worst} must end in .jpg or .png")
    examples = open_dataset(data, "test")
    labels, colours = parse_classes(classes or [])
    segmenter = Segmenter.load(model, backend.value, precision.value)
    if labels and labels != segmenter.labels:
        own = " ".join(f"{label.name}:{label.role}" for label in segmenter.labels)
        raise InconsegError(f"--class must name the model's own classes: {own}")
    report = evaluate(segmenter, progress(examples, "Scoring"), depth, colours)
    if as_json:
        _print_json(report)
    else:
        _print_table(report)
    if worst:
        labelled = [example for example in examples if example.name in report.wrong]
        if not labelled:
            raise InconsegError(f"{data} has no labels to find the worst frames by")
        labelled.sort(key=lambda example: -report.wrong[example.name])
        write_picture(worst, contact_sheet(segmenter, labelled[:_SHEET_FRAMES], depth, colours))


def _print_json(report: "Report") -> None:
    fields = asdict(report) | {"mean": asdict(report.mean)}
    del fields["wrong"]
    typer.echo(json.dumps(fields, indent=2))


def _print_table(report: "Report") -> None:
    table = Table("Class", "IoU", "Precision", "Recall", "F1", title=f"{report.frames} frames")
    for scores in [*report.classes, report.mean]:
        name, *values = asdict(scores).values()
        table.add_row(Text(name), *("-" if value is None else f"{value:.3f}" for value in values))
    Console().print(table)
    if report.road_flagged is not None:
        typer.echo(f"Road pixels flagged: {report.road_flagged:.2%}")
