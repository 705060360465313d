"""`inconseg segment`."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
)
from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.perception import DEFAULT_MAX_RANGE
from inconseg_ros.sensing.pairing import DEFAULT_TOLERANCE


def _topic(help: str) -> Any:
    return typer.Option(help=help, metavar="TOPIC", rich_help_panel="Topics, where ambiguous")


def _camera(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="The node's parameters")


def segment(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A bag, a data set folder or an image.")
    ],
    out: Annotated[Path, typer.Option(help="A new or empty folder for the results.")],
    masks_only: Annotated[
        bool, typer.Option("--masks-only", help="Write no overlays or obstacles: much faster.")
    ] = False,
    dataset: Annotated[
        bool,
        typer.Option("--dataset", help="Also write frames and model-labelled masks to train on."),
    ] = False,
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Take every Nth frame.")] = 1,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier run's results.")
    ] = False,
    model: ModelOption = None,
    backend: BackendOption = BackendChoice.auto,
    precision: PrecisionOption = PrecisionChoice.auto,
    image: Annotated[str | None, _topic("The colour image.")] = None,
    depth: Annotated[
        str | None, _topic("Disparity or depth, or none. With an image, its depth PNG.")
    ] = None,
    camera_info: Annotated[str | None, _topic("The colour image's calibration.")] = None,
    depth_camera_info: Annotated[str | None, _topic("The depth image's calibration.")] = None,
    sync_tolerance: Annotated[
        float, _camera("The seconds by which a pair's stamps may differ.")
    ] = DEFAULT_TOLERANCE,
    focal_length: Annotated[float, _camera("Replaces the disparity's f, in its pixels.")] = 0.0,
    baseline: Annotated[float, _camera("Replaces the disparity's t, in metres.")] = 0.0,
    depth_unit: Annotated[float, _camera("The metres that a depth value of 1 stands for.")] = 0.0,
    assume_registered: Annotated[
        bool, _camera("Fuse depth whatever its frame and intrinsics.", "--assume-registered")
    ] = False,
    max_range: Annotated[
        float, _camera("The metres ahead to which obstacles are measured.")
    ] = DEFAULT_MAX_RANGE,
    ignore_mask: Annotated[Path | None, _camera("An image of the robot's own body.")] = None,
) -> None:
    """Segment a bag, a data set folder or an image: masks, overlays and obstacles in metres."""
    from inconseg_ros.cli.offline import LANES, Outputs, Tally, segment_frames
    from inconseg_ros.recordings.bag_topics import CameraTopics
    from inconseg_ros.recordings.results import ResultFolder, check_destination
    from inconseg_ros.recordings.sources import open_source
    from inconseg_ros.runtime.perception import Perceiver
    from inconseg_ros.runtime.segmenter import Segmenter
    from inconseg_ros.sensing.decoder import Overrides

    _check_amounts(
        sync_tolerance=sync_tolerance,
        focal_length=focal_length,
        baseline=baseline,
        depth_unit=depth_unit,
    )
    check_destination(out, source, overwrite)
    asked = CameraTopics(image, depth, camera_info, depth_camera_info)
    overrides = Overrides(focal_length, baseline, depth_unit, assume_registered)
    tally = Tally()
    with open_source(source, tally.report, asked, overrides, sync_tolerance) as opened:
        for role, topic in opened.topics.items():
            typer.echo(f"{role}: {topic or 'none'}")
        segmenter = Segmenter.load(model, backend.value, precision.value, lanes=LANES)
        segmenter.backend.claim_cores()
        perceiver = Perceiver(segmenter, max_range, ignore_mask)
        for warning in segmenter.warnings:
            tally.warn(warning)
        run = {
            "input": str(source.resolve()),
            "topics": opened.topics,
            "masks": "model-labelled",
            "classes": [label.name for label in segmenter.labels],
            "model": segmenter.model.name,
            "backend": segmenter.backend.name,
            "precision": segmenter.backend.precision,
        }
        try:
            with tally.noting_ctrl_c(), ResultFolder(out, run, overwrite) as folder:
                segment_frames(
                    opened, perceiver, folder, Outputs(masks_only, dataset, every), tally
                )
        except InconsegError as error:
            if not tally.written:
                raise
            raise InconsegError(
                f"{error}. Frames before it are in {out}: {tally.written}"
            ) from error
    if tally.interrupted:
        typer.echo(f"Interrupted: wrote {tally.written} of {opened.total} frames to {out}")
        raise KeyboardInterrupt
    if not tally.written:
        raise InconsegError(f"no image of {source} can be used: {tally.first_fault}")
    typer.echo(
        f"Wrote {tally.written} of {opened.total} frames to {out}, {tally.with_depth} with depth "
        f"({run['model']} on {run['backend']}, {run['precision']})"
    )


def _check_amounts(**amounts: float) -> None:
    for name, amount in amounts.items():
        if not 0 <= amount < math.inf:
            raise InconsegError(f"--{name.replace('_', '-')} is {amount}: give 0 or more")
