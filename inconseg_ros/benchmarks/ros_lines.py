"""The benchmarks that need ROS, as lines."""

from collections.abc import Iterator
from dataclasses import replace

from inconseg_ros.benchmarks.bench import Bench
from inconseg_ros.benchmarks.geometry import time_geometry
from inconseg_ros.benchmarks.lines import Line, percentiles, summarised
from inconseg_ros.benchmarks.node import Setup, compare_nodes, measure_node
from inconseg_ros.benchmarks.own_work import own_work
from inconseg_ros.benchmarks.sizes import across_sizes
from inconseg_ros.benchmarks.soak import soak as run_soak
from inconseg_ros.sensing.arrays import Size

_FEWEST_FRAMES = 60  # so that the node reports its own latency meanwhile
_WARM_STARTS = 5  # after the runs above, which have compiled the engine
_SOAK_SIZE = (640, 360)
_SOAK_FRAMES_A_RUN = 40


def _setup(bench: Bench) -> Setup:
    return Setup(
        frames=max(bench.runs, _FEWEST_FRAMES),
        model=bench.model,
        backend=bench.backend,
        precision=bench.precision,
    )


def node(bench: Bench) -> Iterator[Line]:
    views = bench.views()
    runs = compare_nodes(views, _setup(bench))
    usual, ours = runs["the usual node"], runs["ours"]
    yield Line("1280x720 frames, sent at", ours.camera_hz, "Hz")
    for name, run in runs.items():
        line = Line(name, run.median_ms, p99=run.p99_ms)
        yield line if run is usual else line.faster_than(Line("the usual node", usual.median_ms))
        if run is not usual:
            yield Line("- 99th percentile", run.p99_ms).faster_than(Line("its 99th", usual.p99_ms))
        yield Line("- masks a second", run.mask_hz, "Hz")
        yield Line(f"- frames lost, of {run.frames}", run.lost, "")
        yield Line("- processor time a mask", run.cpu_ms)
    whole = Line("ours", ours.median_ms)
    yield Line("ours, from the image's arrival to publishing", ours.inside_ms).share_of(whole)
    yield Line("ours, in transport", ours.median_ms - ours.inside_ms).share_of(whole)
    yield from own_work(views, _setup(bench))
    brief = replace(_setup(bench), frames=1, idle_seconds=0.1)
    starts = [measure_node(views, brief).first_mask_s for _ in range(_WARM_STARTS)]
    typical, slowest = percentiles(starts)
    yield Line(f"from a warm start to the first mask, {len(starts)} times", typical, "s", slowest)
    yield Line("memory", ours.memory_mb, "MB")
    yield Line("with no input", ours.idle_cpu_percent, "% of a core")


def node_sizes(bench: Bench) -> Iterator[Line]:
    setup = replace(_setup(bench), rate=5, frames=max(3, bench.runs // 20), idle_seconds=0.1)

    def measure(size: Size) -> Line:
        run = measure_node(bench.views(size), setup)
        return Line("", run.median_ms, p99=run.p99_ms)

    yield from across_sizes("node at 5 Hz", measure)


def geometry(bench: Bench) -> Iterator[Line]:
    times = time_geometry(bench.segmenter, [view.frame() for view in bench.views()], bench.runs)
    baseline = summarised("the mask", times.segmenter)
    yield baseline
    yield summarised("~/obstacles and ~/markers", times.geometry).share_of(baseline)
    yield Line("obstacles a frame", sum(times.obstacles) / len(times.obstacles), "")


def soak(bench: Bench) -> Iterator[Line]:
    run = run_soak(bench.views(_SOAK_SIZE), _SOAK_FRAMES_A_RUN * bench.runs, bench.parameters)
    rate = Line("the node's rate", run.node_hz, "Hz")
    yield rate
    yield Line(
        "frames sent, in the slowest round", min(each.camera_hz for each in run.rounds), "Hz"
    ).share_of(rate)
    for number, each in enumerate(run.rounds, 1):
        yield Line(f"latency in round {number}", each.median_ms, p99=each.p99_ms)
    yield Line("frames sent", run.frames, "")
    yield from (Line(f"- dropped: {cause}", count, "") for cause, count in run.drops.items())
    yield Line("memory growth after warm-up", 100 * run.memory_growth, "%")
    yield Line("latency growth after warm-up", 100 * run.latency_growth, "%")
    yield Line("exit status", run.exit_status, "")
