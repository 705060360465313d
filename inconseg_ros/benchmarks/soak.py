"""The node for a long time, at three times the rate it can take, with faults among the frames."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import psutil

from inconseg_ros.benchmarks.camera import (
    Camera,
    Shot,
    connected,
    in_camera_process,
    serialise,
    shoot,
)
from inconseg_ros.benchmarks.lines import percentiles
from inconseg_ros.benchmarks.node import resident_mb
from inconseg_ros.recordings.bag_messages import IMAGE, disparity_message, image_message
from inconseg_ros.recordings.bag_writer import StereoView
from inconseg_ros.sensing.messages import NANOSECONDS

OVERLOAD = 3
ROUNDS, WARM_UP_ROUNDS = 10, 2
PROBE_FRAMES = 10
FAULT_EVERY = 11
MORE_OUTPUTS = {
    "obstacles": "sensor_msgs/msg/PointCloud2",
    "markers": "visualization_msgs/msg/MarkerArray",
    "overlay": IMAGE,
}


@dataclass(frozen=True)
class Round:
    masks: int
    median_ms: float
    p99_ms: float
    memory_mb: float
    camera_hz: float


@dataclass(frozen=True)
class Soak:
    frames: int
    node_hz: float  # its rate when it is given one frame after another
    rounds: list[Round]  # all alike, so any trend is the node's
    drops: dict[str, int]  # by cause, as its diagnostics counted them
    exit_status: int  # after SIGINT

    @property
    def memory_growth(self) -> float:
        """The most after warm-up, over what it was then: 0.05 is 5%."""
        settled = [each.memory_mb for each in self.rounds[WARM_UP_ROUNDS - 1 :]]
        return max(settled) / settled[0] - 1

    @property
    def latency_growth(self) -> float:
        """The last round's median over that of the first after warm-up."""
        return self.rounds[-1].median_ms / self.rounds[WARM_UP_ROUNDS].median_ms - 1


def soak(
    views: Sequence[StereoView], frames: int = 20_000, parameters: Mapping[str, str] | None = None
) -> Soak:
    """Raises InconsegError, with its last words, if the node dies."""
    run = partial(_soak, [shoot(view) for view in views], _faulty(views[0]), frames, parameters)
    return in_camera_process(run)


def _faulty(view: StereoView) -> list[Shot]:
    good, image = shoot(view), image_message(view.colour, "rgb8", 0)
    lens = view.intrinsics.fx, view.baseline
    images = (
        replace(image, encoding="rgb9"),
        replace(image, data=image.data[:100]),
        replace(image, width=1 << 20),
        image_message(view.colour[::2, ::2], "bgr8", 0),
    )
    disparities = (
        disparity_message(view.disparity, lens[0], 0.0, 0),
        disparity_message(view.disparity * 0, *lens, 0),
        disparity_message(view.disparity, *lens, 0, "another_frame"),
    )
    return [
        *(good._replace(image=serialise(each)) for each in images),
        *(good._replace(disparity=serialise(each)) for each in disparities),
        good._replace(disparity=None),
    ]


def _round(good: list[Shot], faulty: list[Shot], length: int) -> list[Shot]:
    """Scattered faults, then a stretch with no depth, then recovery."""
    shots = [good[index % len(good)] for index in range(length)]
    for count, index in enumerate(range(0, length - 1, FAULT_EVERY)):
        shots[index] = faulty[count % len(faulty)]
    for index in range(length * 6 // 10, length * 8 // 10):
        shots[index] = shots[index]._replace(disparity=None)
    return shots


def _soak(
    good: list[Shot], faulty: list[Shot], frames: int, parameters: Mapping[str, str] | None
) -> Soak:
    with connected(parameters) as client:
        node = client.child
        process, camera = psutil.Process(node.process.pid), Camera(client)
        for output, kind in MORE_OUTPUTS.items():
            client.listen(f"inconseg/{output}", kind, lambda message: None)
        client.expect_serving("mask", *MORE_OUTPUTS)
        node_hz = _rate_in_step(camera, good)
        shots, rounds = _round(good, faulty, frames // ROUNDS), []
        for _ in range(ROUNDS):
            camera.stamp -= 3600 * NANOSECONDS  # as when a bag loops
            camera_hz = camera.stream(shots, len(shots), OVERLOAD * node_hz)
            latencies = camera.collect()
            client.expect("sign of life", lambda: node.process.poll() is None)
            rounds.append(
                Round(len(latencies), *percentiles(latencies), resident_mb(process), camera_hz)
            )
        last = client.status
        client.expect("diagnostics", lambda: client.status is not last)
        drops = {
            key.removeprefix("dropped: "): int(count)
            for key, count in client.values.items()
            if key.startswith("dropped: ")
        }
        return Soak(len(shots) * ROUNDS, node_hz, rounds, drops, node.stop())


def _rate_in_step(camera: Camera, shots: list[Shot]) -> float:
    periods = []
    for _ in range(PROBE_FRAMES):
        began = time.perf_counter()
        camera.stream(shots, 1, 30.0)
        camera.collect()
        periods.append(time.perf_counter() - began)
    return 1 / percentiles(periods)[0]
