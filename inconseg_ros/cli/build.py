"""`inconseg build`."""

import sys
from enum import Enum
from typing import Annotated

import typer
from rich.console import Console

from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
)
from inconseg_ros.errors import InconsegError


class BuilderChoice(str, Enum):
    onnx = "onnx"
    torch_tensorrt = "torch-tensorrt"


def build(
    model: ModelOption = None,
    backend: BackendOption = BackendChoice.auto,
    precision: PrecisionOption = PrecisionChoice.auto,
    builder: Annotated[
        BuilderChoice | None,
        typer.Option(help="Build TensorRT's engines afresh this way, in place of the cached ones."),
    ] = None,
) -> None:
    """Compile, check and cache the model's engines ahead of the first launch."""
    from inconseg_ros.runtime.backends import open_backend
    from inconseg_ros.runtime.backends.base import graphs_of
    from inconseg_ros.runtime.backends.cache import engine_folder
    from inconseg_ros.runtime.model import Model

    if builder and backend not in (BackendChoice.auto, BackendChoice.tensorrt):
        raise InconsegError(f"--builder is for tensorrt: drop it, or --backend {backend.value}")
    opened = Model.open(model)
    name = "tensorrt" if builder else backend.value
    with Console(stderr=True).status("Compiling"):
        ready, warnings = open_backend(opened, name, precision.value, builder and builder.value)
    for warning in warnings:
        print(f"inconseg: {warning}", file=sys.stderr)
    print(f"{opened.name} runs on {ready.name}, {ready.precision}, {ready.device}.")
    print(f"Checked against the stored answer: {', '.join(graphs_of(opened))}.")
    if ready.precision in ready.cached:
        print(f"The engines are in {engine_folder()}.")
    else:
        print(f"Nothing is cached: {ready.name} compiles {ready.precision} as it starts.")
