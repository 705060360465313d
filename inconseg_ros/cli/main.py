"""The `inconseg` command."""

import signal
import sys
from importlib import import_module

import typer

from inconseg_ros.allocator import keep_freed_memory
from inconseg_ros.errors import InconsegError

# Each is a function of the same name, in a file of the same name.
_COMMANDS = (
    "demo",
    "segment",
    "replay",
    "import_",
    "build",
    "quantize",
    "train",
    "eval",
    "score_maps",
    "bench",
)
_EXTRAS = {"rclpy": "ros", "onnxruntime": "bench", "psutil": "bench"} | dict.fromkeys(
    ("torch", "torchvision", "timm", "accelerate", "torchmetrics", "safetensors", "onnx"), "train"
)


def _commands() -> typer.Typer:
    app = typer.Typer(
        help="Find potholes and obstacles in colour and depth.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in _COMMANDS:
        function = getattr(import_module(f"inconseg_ros.cli.{name}"), name)
        app.command(name.rstrip("_").replace("_", "-"))(function)
    return app


def main() -> None:
    keep_freed_memory()
    try:
        _commands()()
    except KeyboardInterrupt:  # while modules load; later, Typer does the same
        sys.exit(128 + signal.SIGINT)
    except ModuleNotFoundError as error:
        if (extra := _EXTRAS.get(error.name or "")) is None:
            raise
        fix = f"install the extra, as in `pip install '.[{extra}]'` in a clone"
        if extra == "ros":
            fix = f"source ROS 2 or, on a machine without it, {fix}"
        _fail(f"this needs {error.name}: {fix}")
    except (InconsegError, OSError) as error:
        _fail(str(error))


def _fail(message: str) -> None:
    print(f"inconseg: {message}", file=sys.stderr)
    sys.exit(2)
