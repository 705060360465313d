"""The node's processor time for a mask, DDS's threads included, beside `Segmenter`'s alone."""

import time
from collections.abc import Sequence
from functools import partial

import psutil

from inconseg_ros.benchmarks.bench import View
from inconseg_ros.benchmarks.camera import Camera, connected, in_camera_process, paced, shoot
from inconseg_ros.benchmarks.lines import Line, summarised
from inconseg_ros.benchmarks.node import Setup, cpu_seconds
from inconseg_ros.runtime.segmenter import Segmenter

_TURNS = 10  # each, so that a change in the machine's speed falls on both alike


def own_work(views: Sequence[View], setup: Setup) -> list[Line]:
    return in_camera_process(partial(_measure, views, setup))


def _measure(views: Sequence[View], setup: Setup) -> list[Line]:
    shots, frames = [shoot(view) for view in views], max(1, setup.frames // _TURNS)
    alone, in_node = [], []
    with connected(setup.parameters) as client:
        process, camera = psutil.Process(client.child.process.pid), Camera(client)
        camera.until_answered(shots[0], setup.rate)
        camera.collect()
        segmenter = Segmenter.load(**setup.parameters)
        for _ in range(_TURNS):
            began = time.process_time()
            # At the camera's pace, as in the node: caches cool and threads sleep between frames.
            for index in paced(frames, setup.rate):
                view = views[index % len(views)]
                segmenter(view.colour, view.depth).mask  # noqa: B018
            alone.append((time.process_time() - began) / frames)

            began = cpu_seconds(process)
            camera.stream(shots, frames, setup.rate)
            if masks := len(camera.collect()):
                in_node.append((cpu_seconds(process) - began) / masks)
    baseline = Line("Segmenter alone, processor time", summarised("", alone).value)
    return [
        baseline,
        Line("ours, processor time", summarised("", in_node).value).share_of(baseline),
    ]
