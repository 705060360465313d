"""The node from outside, over real DDS, beside the usual node."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import psutil

from inconseg_ros.benchmarks.camera import (
    Camera,
    Shot,
    connected,
    in_camera_process,
    shoot,
)
from inconseg_ros.benchmarks.lines import percentiles
from inconseg_ros.recordings.bag_writer import StereoView
from inconseg_ros.ros.process import NODE

USUAL_NODE = ("-m", "inconseg_ros.ros.usual_node")
WARM_UP_FRAMES = 15


@dataclass(frozen=True)
class Setup:
    rate: float = 30.0
    frames: int = 300
    usual: bool = False  # the baseline node, on default DDS settings
    camera_on_profile: bool = True
    camera_reliable: bool = True
    idle_seconds: float = 5.0
    model: str = ""
    backend: str = "auto"
    precision: str = "auto"
    threads: int = 0

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("model", "backend", "precision", "threads")}


@dataclass(frozen=True)
class NodeRun:
    median_ms: float  # from publishing a frame to receiving its mask
    p99_ms: float
    inside_ms: float  # from the image's arrival to publishing, by the node's own diagnostics
    frames: int
    lost: int
    camera_hz: float  # below the rate asked for if the camera itself fell behind
    mask_hz: float
    cpu_ms: float  # a mask, over all of the node's threads, DDS's included
    first_mask_s: float  # from starting the process
    memory_mb: float  # resident, with the shared-memory segments that it has touched
    idle_cpu_percent: float  # of one core, with no input


def compare_nodes(views: Sequence[StereoView], setup: Setup) -> dict[str, NodeRun]:
    """`views` are sent over and over, at their own size."""
    setups = {
        "ours": setup,
        "ours, camera on default DDS": replace(setup, camera_on_profile=False),
        f"ours, at {2 * setup.rate:g} Hz": replace(setup, rate=2 * setup.rate),
        "ours, on one thread": replace(setup, threads=1),
        "the usual node": replace(setup, usual=True, camera_on_profile=False),
    }
    return {name: measure_node(views, each) for name, each in setups.items()}


def measure_node(views: Sequence[StereoView], setup: Setup) -> NodeRun:
    shots = [shoot(view) for view in views]
    return in_camera_process(partial(_measure, shots, setup))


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

        cpu = cpu_seconds(process)
        client.reported_latencies.clear()
        camera_hz = camera.stream(shots, setup.frames, setup.rate)
        latencies = camera.collect()
        cpu, memory = cpu_seconds(process) - cpu, resident_mb(process)
        return NodeRun(
            *percentiles(latencies),
            inside_ms=percentiles(client.reported_latencies)[0],
            frames=setup.frames,
            lost=setup.frames - len(latencies),
            camera_hz=camera_hz,
            mask_hz=camera_hz * len(latencies) / setup.frames,
            cpu_ms=1000 * cpu / len(latencies) if latencies else math.nan,
            first_mask_s=first_mask,
            memory_mb=memory,
            idle_cpu_percent=process.cpu_percent(setup.idle_seconds),
        )


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system
