"""inconseg eval"""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from inconseg_ros.cli.classes import ClassesOption, label_colours
from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    JsonOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
    check_picture_destination,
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
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --worst.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled frames: its masks, and its boxes at IoU 0.5."""
    from inconseg_ros.recordings.datasets import open_dataset
    from inconseg_ros.recordings.pictures import write_picture
    from inconseg_ros.runtime.detector import Detector
    from inconseg_ros.runtime.model import Model
    from inconseg_ros.runtime.segmenter import Segmenter
    from inconseg_ros.training.metrics import evaluate, evaluate_boxes
    from inconseg_ros.training.sheets import contact_sheet

    if worst:
        check_picture_destination("--worst", worst, overwrite)
    examples = open_dataset(data, "test")
    manifest = Model.open(model).manifest
    colours = label_colours(classes or [], manifest.labels)
    show = _print_json if as_json else _print_tables
    if not manifest.segments:
        if worst:
            raise InconsegError("--worst ranks frames by their masks, and this model gives none")
        detector = Detector.load(model, backend.value, precision.value)
        show(evaluate_boxes(detector, progress(examples, "Scoring"), colours))
        return
    segmenter = Segmenter.load(model, backend.value, precision.value)
    running = segmenter.backend
    typer.echo(f"{segmenter.model.name} on {running.name}, {running.precision}", err=True)
    for warning in segmenter.warnings:
        typer.echo(f"warning: {warning}", err=True)
    report = evaluate(segmenter, progress(examples, "Scoring"), depth, colours)
    show(report)
    if worst:
        labelled = [example for example in examples if example.name in report.wrong]
        if not labelled:
            raise InconsegError(f"{data} has no labels to find the worst frames by")
        labelled.sort(key=lambda example: -report.wrong[example.name])
        write_picture(worst, contact_sheet(segmenter, labelled[:_SHEET_FRAMES], depth, colours))


def _print_json(report: "Report") -> None:
    fields = asdict(report) | {"mean": asdict(report.mean), "box_mean": asdict(report.box_mean)}
    del fields["wrong"]
    typer.echo(json.dumps(fields, indent=2))


def _print_tables(report: "Report") -> None:
    if report.mean.iou is not None:
        columns = ("IoU", "Precision", "Recall", "F1")
        _print_table(f"Masks, {report.frames} frames", columns, [*report.classes, report.mean])
    columns_of_boxes = ("True boxes", "AP50", "Recall")
    if report.box_mean.true_boxes:
        _print_table("Detections", columns_of_boxes, [*report.boxes, report.box_mean])
    if any(scores.true_boxes for scores in report.component_boxes):
        _print_table("The mask's components as boxes", columns_of_boxes, report.component_boxes)
    if report.road_flagged is not None:
        typer.echo(f"Road pixels flagged: {report.road_flagged:.2%}")


def _print_table(title: str, columns: Sequence[str], rows: Sequence[Any]) -> None:
    table = Table("Class", *columns, title=title)
    for name, *values in map(astuple, rows):
        table.add_row(Text(name), *map(_cell, values))
    Console().print(table)


def _cell(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
