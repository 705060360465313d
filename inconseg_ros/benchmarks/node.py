"""The node from outside, over real DDS, beside the usual node and beside `Segmenter` alone."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import psutil

from inconseg_ros.benchmarks.camera import (
    Camera,
    Shot,
    connected,
    in_camera_process,
    paced,
    shoot,
)
from inconseg_ros.benchmarks.lines import percentiles
from inconseg_ros.recordings.bag_writer import StereoView
from inconseg_ros.ros.process import NODE
from inconseg_ros.runtime.segmenter import Segmenter

USUAL_NODE = ("-m", "inconseg_ros.ros.usual_node")
WARM_UP_FRAMES = 15


@dataclass(frozen=True)
class Setup:
    rate: float = 30.0
    frames: int = 300
    usual: bool = False  # the baseline node, on default DDS settings
    camera_on_profile: bool = True
    camera_reliable: bool = True
    idle_seconds: float = 3.0
    model: str = ""
    backend: str = "auto"
    precision: str = "auto"

    @property
    def parameters(self) -> dict[str, str]:
        return {"model": self.model, "backend": self.backend, "precision": self.precision}


@dataclass(frozen=True)
class NodeRun:
    median_ms: float  # from publishing a frame to receiving its mask
    p99_ms: float
    frames: int
    lost: int
    camera_hz: float  # below the rate asked for if the camera itself fell behind
    mask_hz: float
    cpu_ms: float  # a mask, over all of the node's threads, DDS's included
    first_mask_s: float  # from starting the process
    memory_mb: float  # resident, with the shared-memory segments that it has touched
    idle_cpu_percent: float  # of one core, with no input


@dataclass(frozen=True)
class SegmenterRun:
    median_ms: float
    p99_ms: float
    cpu_ms: float  # the node's own work is its `cpu_ms` less this


def compare_nodes(views: Sequence[StereoView], setup: Setup) -> dict[str, NodeRun]:
    """`views` are sent over and over, at their own size."""
    setups = {
        "ours": setup,
        "ours, camera on default DDS": replace(setup, camera_on_profile=False),
        "ours, at twice the rate": replace(setup, rate=2 * setup.rate),
        "the usual node": replace(setup, usual=True, camera_on_profile=False),
    }
    return {name: measure_node(views, each) for name, each in setups.items()}


def measure_node(views: Sequence[StereoView], setup: Setup) -> NodeRun:
    shots = [shoot(view) for view in views]
    return in_camera_process(partial(_measure, shots, setup))


def measure_segmenter(views: Sequence[StereoView], setup: Setup) -> SegmenterRun:
    """At the camera's pace, as in the node: caches cool and threads sleep between frames."""
    segmenter = Segmenter.load(**setup.parameters)
    inputs = [(view.colour, _depth(view)) for view in views]
    times, began = [], time.process_time()
    for index in paced(setup.frames, setup.rate):
        start = time.perf_counter()
        segmenter(*inputs[index % len(inputs)]).mask  # noqa: B018
        times.append(1000 * (time.perf_counter() - start))
    return SegmenterRun(*percentiles(times), 1000 * (time.process_time() - began) / setup.frames)


def resident_mb(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


def _measure(shots: list[Shot], setup: Setup) -> NodeRun:
    program = USUAL_NODE if setup.usual else NODE
    began = time.perf_counter()
    with connected(setup.parameters, program, not setup.usual, setup.camera_on_profile) as client:
        process = psutil.Process(client.child.process.pid)
        camera = Camera(client, setup.camera_reliable)
        camera.until_answered(shots[0], setup.rate)
        first_mask = time.perf_counter() - began
        camera.stream(shots, WARM_UP_FRAMES, setup.rate)
        camera.collect()

        cpu = _cpu_seconds(process)
        camera_hz = camera.stream(shots, setup.frames, setup.rate)
        latencies = camera.collect()
        cpu, memory = _cpu_seconds(process) - cpu, resident_mb(process)
        return NodeRun(
            *percentiles(latencies),
            frames=setup.frames,
            lost=setup.frames - len(latencies),
            camera_hz=camera_hz,
            mask_hz=camera_hz * len(latencies) / setup.frames,
            cpu_ms=1000 * cpu / len(latencies) if latencies else math.nan,
            first_mask_s=first_mask,
            memory_mb=memory,
            idle_cpu_percent=process.cpu_percent(setup.idle_seconds),
        )


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _depth(view: StereoView) -> np.ndarray:
    matched = np.where(view.disparity > 0, view.disparity, np.float32(np.nan))
    return np.float32(view.intrinsics.fx * view.baseline) / matched
