"""Options that several commands share, and their checks."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from inconseg_ros.errors import InconsegError


class BackendChoice(str, Enum):
    auto = "auto"
    tensorrt = "tensorrt"
    torch = "torch"
    openvino = "openvino"


class PrecisionChoice(str, Enum):
    auto = "auto"
    fp32 = "fp32"
    half = "half"
    int8 = "int8"


ModelOption = Annotated[
    str | None, typer.Option("--model", help="A model folder, or the name of a bundled model.")
]
BackendOption = Annotated[
    BackendChoice, typer.Option("--backend", help="auto takes the fastest that works here.")
]
PrecisionOption = Annotated[
    PrecisionChoice,
    typer.Option("--precision", help="auto takes the fastest that the model tolerates."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace the model that --out holds.")
]


def check_picture_destination(option: str, path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise InconsegError(f"{option} {path} must end in .jpg or .png")
    if path.exists() and not overwrite:
        raise InconsegError(f"{path} exists: choose another {option}, or pass --overwrite")
