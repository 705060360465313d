"""`inconseg segment` on a bag, as a process of its own, beside `Segmenter` alone."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from inconseg_ros.benchmarks.bench import HD, Bench
from inconseg_ros.benchmarks.lines import Line, timed
from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.bag_writer import write_stereo_bag
from inconseg_ros.sensing.arrays import Size

_WATCH_PERIOD = 0.1


def bag(bench: Bench) -> Iterator[Line]:
    views, frames = bench.views(), max(4, bench.runs // 5)
    inputs = [(view.colour, view.depth) for view in views] * bench.runs
    peaks = []
    for name, length, options in (
        ("masks only", frames, ["--masks-only"]),
        ("masks only", 10 * frames, ["--masks-only"]),
        ("all outputs", frames, []),
    ):
        period, peak = segment_bag(bench, HD, length, *options)
        peaks.append(peak)
        # Anew beside each: a shared machine's speed drifts while a long bag is written.
        alone = timed("Segmenter alone", lambda run: bench.segmenter(*inputs[run]).mask, bench.runs)
        yield alone
        yield Line(f"{name}, {length} frames, mean", period).faster_than(alone)
    memory = Line("memory on the short bag", peaks[0], "MB")
    yield memory
    yield Line("memory on the long bag", peaks[1], "MB").share_of(memory)


def segment_bag(bench: Bench, size: Size, frames: int, *options: str) -> tuple[float, float]:
    """The mean milliseconds from one mask's file to the next, and the peak megabytes."""
    folder = bench.scratch / "offline"
    write_stereo_bag(folder / "bag", islice(cycle(bench.views(size)), frames))
    os.sync()  # or writing the bag to disk would be timed too
    for path in (folder / "bag").iterdir():  # or reading it back would, as memory allows
        with path.open("rb") as file, Path(os.devnull).open("wb") as nowhere:
            shutil.copyfileobj(file, nowhere)
    settings = [f"--{name}={value}" for name, value in bench.parameters.items() if value]
    peak = _run("segment", folder / "bag", "--out", folder / "out", *settings, *options)
    written = sorted(path.stat().st_mtime for path in (folder / "out/mask").iterdir())
    shutil.rmtree(folder)
    return 1000 * (written[-1] - written[0]) / (len(written) - 1), peak


def _run(*arguments: str | Path) -> float:
    command = [sys.executable, "-m", "inconseg_ros", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    peak = 0
    try:
        while True:
            peak = max(peak, process.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                complaints = process.communicate(timeout=_WATCH_PERIOD)[1]
                break
    except KeyboardInterrupt:
        process.kill()
        process.wait()
        raise
    if process.returncode:
        raise InconsegError(f"inconseg segment failed: {complaints.strip()[-300:]}")
    return peak / 1e6
