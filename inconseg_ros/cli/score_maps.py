"""inconseg score-maps"""

from pathlib import Path
from typing import Annotated

import typer

from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
    check_picture_destination,
)
from inconseg_ros.errors import InconsegError


def score_maps(
    image: Annotated[Path, typer.Argument(help="A colour image.")],
    out: Annotated[Path, typer.Option(metavar="PICTURE", help="The .png or .jpg to write.")],
    box: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(metavar="X0 Y0 X1 Y1", help="In pixels. By default, the best detection."),
    ] = None,
    class_name: Annotated[
        str | None,
        typer.Option("--class", metavar="NAME", help="By default, the one with the best vote."),
    ] = None,
    depth: Annotated[Path | None, typer.Option(help="The image's depth, in millimetres.")] = None,
    model: ModelOption = None,
    backend: BackendOption = BackendChoice.auto,
    precision: PrecisionOption = PrecisionChoice.auto,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out.")] = False,
) -> None:
    """Draw the detector's k x k position-sensitive score maps for a box."""
    from inconseg_ros.recordings.pictures import read_colour, read_depth, write_picture
    from inconseg_ros.runtime.detector import Detector
    from inconseg_ros.runtime.networks import load_detector
    from inconseg_ros.sensing.arrays import size_of
    from inconseg_ros.training.detection.score_maps import draw_score_maps, find_score_maps

    check_picture_destination("--out", out, overwrite)
    colour = read_colour(image)
    width, height = size = size_of(colour)
    if box and not (0 <= box[0] <= box[2] - 1 < width and 0 <= box[1] <= box[3] - 1 < height):
        raise InconsegError(f"--box must be X0 Y0 X1 Y1, in pixels of the {width}x{height} image")
    detector = Detector.load(model, backend.value, precision.value)
    ids = {each.name: n for n, each in enumerate(detector.labels) if each.role != "background"}
    if class_name is not None:
        if class_name not in ids:
            raise InconsegError(f"there is no class {class_name!r}: use {', '.join(ids)}")
        ids = {class_name: ids[class_name]}
    features = detector.features(colour, read_depth(depth) if depth else None)
    if box is None:
        detections = detector.on_features(features, size)
        box = next((each.box for each in detections if each.class_id in ids.values()), None)
        if box is None:
            raise InconsegError(f"no {class_name or 'obstacle'} is detected in {image}: give --box")
    network = load_detector(detector.model)
    found = find_score_maps(network, features, size, box, list(ids.values()))
    write_picture(out, draw_score_maps(colour, box, found))
    corners = " ".join(f"{edge:.0f}" for edge in box)
    name = detector.labels[found.class_id].name
    typer.echo(f"Wrote {out}. The box {corners} votes {found.score:.2f} for {name}.")
