"""inconseg bench"""

import json
import math
import os
import re
import signal
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Column, Table

from inconseg_ros.cli.options import (
    BackendChoice,
    BackendOption,
    JsonOption,
    ModelOption,
    PrecisionChoice,
    PrecisionOption,
)
from inconseg_ros.errors import InconsegError

if TYPE_CHECKING:
    from inconseg_ros.benchmarks.bench import Bench
    from inconseg_ros.benchmarks.lines import Line

# Each is a function of that name, in that file of benchmarks/.
_SECTIONS = {
    "segmenter": "networks",
    "node": "ros_lines",
    "geometry": "ros_lines",
    "detection": "detection",
    "bag": "offline",
    "paper": "networks",
    "sizes": "sizes",
    "node_sizes": "ros_lines",
    "soak": "ros_lines",
}
_BY_DEFAULT = tuple(_SECTIONS)[:5]


def bench(
    data: Annotated[
        Path | None,
        typer.Argument(
            help="A data set with depth and calibration; by default, a generated drive."
        ),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(help=f"One of {', '.join(_SECTIONS)}; repeatable.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Add the slow ones: paper, sizes, node_sizes and soak.")
    ] = False,
    runs: Annotated[
        int, typer.Option(min=1, help="Frames for each timing; slow ones take a share of them.")
    ] = 500,
    model: ModelOption = None,
    backend: BackendOption = BackendChoice.auto,
    precision: PrecisionOption = PrecisionChoice.auto,
    as_json: JsonOption = False,
) -> None:
    """Time the model, the node and the commands, each beside its baseline."""
    from inconseg_ros.benchmarks.bench import Bench

    names = only or (_SECTIONS if everything else _BY_DEFAULT)
    if unknown := set(names) - set(_SECTIONS):
        raise InconsegError(f"there is no benchmark {unknown.pop()!r}: use {', '.join(_SECTIONS)}")
    # Imported first, so that a missing library is named before minutes are spent.
    sections = {
        name: getattr(import_module(f"inconseg_ros.benchmarks.{_SECTIONS[name]}"), name)
        for name in names
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` tidies up too
    with TemporaryDirectory() as scratch:
        setting = Bench(data, model or "", backend.value, precision.value, runs, Path(scratch))
        setting.views()  # unsuitable data is refused once, and first
        machine, report, failures = _describe(setting), {}, []
        typer.echo(", ".join(f"{key}: {value}" for key, value in machine.items()), err=as_json)
        for number, (name, section) in enumerate(sections.items(), 1):
            # No spinner: its redrawing would be timed too.
            typer.echo(f"Timing {name} ({number} of {len(sections)})", err=True)
            lines = []
            try:
                for line in section(setting):
                    lines.append(line)
            except InconsegError as error:  # such as a small GPU's memory; the others still count
                failures.append(f"{name} is incomplete: {error}")
            report[name] = [_without_nan(line) for line in lines]
            if not as_json:
                _print_table(name, lines)
    if as_json:
        typer.echo(json.dumps({"machine": machine, **report}, indent=2))
    if failures:
        raise InconsegError("; ".join(failures))


def _describe(setting: "Bench") -> dict[str, object]:
    about, backend = Path("/proc/cpuinfo").read_text(), setting.segmenter.backend
    return {
        "cpu": next(iter(re.findall(r"model name\s*: (.*)", about)), "unknown"),
        "cores": len(os.sched_getaffinity(0)),
        "bf16": "bf16" in about,
        "vnni": "vnni" in about,
        "model": setting.segmenter.model.name,
        "backend": f"{backend.name} {backend.precision} on {backend.device}",
        "frames": setting.data.resolve().name if setting.data else "generated",
    }


def _without_nan(line: "Line") -> dict[str, object]:
    """JSON has no NaN, which is the latency of a node that gave no mask."""
    fields = asdict(line).items()
    return {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in fields}


def _print_table(name: str, lines: list["Line"]) -> None:
    table = Table(
        name, *(Column(head, justify="right") for head in ("median or value", "99th")), "ratio"
    )
    for line in lines:
        p99 = "" if line.p99 is None else _rounded(line.p99)
        ratio = "" if line.ratio is None else f"{_rounded(line.ratio)} {line.ratio_is}"
        table.add_row(line.name, f"{_rounded(line.value)} {line.unit}".strip(), p99, ratio)
    Console(markup=False).print(table)


def _rounded(value: float) -> str:
    return "-" if math.isnan(value) else f"{round(value, 2 if value < 10 else 1):g}"
