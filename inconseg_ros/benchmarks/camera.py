"""A camera that times the node's answers, and a process of its own to run it in."""

import itertools
import os
import struct
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import NamedTuple, TypeVar

from inconseg_ros.allocator import keep_freed_memory
from inconseg_ros.paths import data_folder
from inconseg_ros.recordings import bag_messages
from inconseg_ros.recordings.bag_messages import CAMERA_INFO, DISPARITY_IMAGE, IMAGE
from inconseg_ros.recordings.bag_writer import FIRST_STAMP, StereoView
from inconseg_ros.ros import transport
from inconseg_ros.ros.client import PATIENCE, qos
from inconseg_ros.ros.process import NODE, NodeClient, NodeProcess
from inconseg_ros.sensing.messages import NANOSECONDS, Message, stamp_of

Value = TypeVar("Value")

STAMP_BYTES = slice(4, 12)  # in CDR, after the encapsulation header
ANSWER_WAIT = 2.0  # seconds after which a mask counts as lost


class Shot(NamedTuple):
    """One frame's serialised messages, in the order they are sent. None is left out."""

    camera_info: bytes
    image: bytes
    disparity: bytes | None


def serialise(message: Message) -> bytes:
    return bytes(bag_messages.ros2_types().serialize_cdr(message, message.__msgtype__))


def shoot(view: StereoView) -> Shot:
    focal_length = view.intrinsics.fx * view.disparity.shape[1] / view.intrinsics.size[0]
    return Shot(
        serialise(bag_messages.camera_info_message(view.intrinsics, 0)),
        serialise(bag_messages.image_message(view.colour, "rgb8", 0)),
        serialise(bag_messages.disparity_message(view.disparity, focal_length, view.baseline, 0)),
    )


def paced(count: int, rate: float) -> Iterator[int]:
    """Counts up, each number at its time. It never hurries to catch up more than one."""
    due = time.perf_counter()
    for index in range(count):
        time.sleep(max(0.0, due - time.perf_counter()))
        yield index
        due = max(due + 1 / rate, time.perf_counter() - 1 / rate)


class Camera:
    def __init__(self, client: NodeClient, reliable: bool = True) -> None:
        self.stamp = FIRST_STAMP
        self._client = client
        self._publishers = [
            client.publisher(topic, kind, qos(reliable))
            for topic, kind in zip(Shot._fields, (CAMERA_INFO, IMAGE, DISPARITY_IMAGE), strict=True)
        ]
        self._sent: dict[int, float] = {}
        self._latencies: dict[int, float] = {}
        client.listen("inconseg/mask", IMAGE, self._on_mask)

    def stream(self, shots: Sequence[Shot], count: int, rate: float) -> float:
        """Send `count` frames, and give the rate at which they really left."""
        began = time.perf_counter()
        for _, shot in zip(paced(count, rate), itertools.cycle(shots), strict=False):
            self._send(shot, rate)
        return count / max(time.perf_counter() - began, count / rate)

    def until_answered(self, shot: Shot, rate: float) -> None:
        for _ in paced(round(PATIENCE * rate), rate):
            if self._latencies or self._client.child.process.poll() is not None:
                break
            self._send(shot, rate)
        self._client.expect("mask", lambda: self._latencies, seconds=0)

    def collect(self) -> list[float]:
        """Milliseconds from publishing to the mask, for the frames since the last call."""
        self._client.wait(lambda: self.stamp in self._latencies, ANSWER_WAIT)
        latencies, self._sent, self._latencies = self._latencies, {}, {}
        return [1000 * latency for latency in latencies.values()]

    def _send(self, shot: Shot, rate: float) -> None:
        self.stamp += round(NANOSECONDS / rate)
        stamp = struct.pack("<iI", *divmod(self.stamp, NANOSECONDS))
        messages = [
            raw and b"".join((raw[: STAMP_BYTES.start], stamp, memoryview(raw)[STAMP_BYTES.stop :]))
            for raw in shot
        ]
        self._sent[self.stamp] = time.perf_counter()
        for publisher, message in zip(self._publishers, messages, strict=True):
            if message:
                publisher.publish(message)

    def _on_mask(self, mask: Message) -> None:
        if (sent := self._sent.get(stamp_of(mask))) is not None:
            self._latencies[stamp_of(mask)] = time.perf_counter() - sent


def in_camera_process(measure: Callable[[], Value]) -> Value:
    """Fast DDS reads its profile once in a process's life."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure).result()


@contextmanager
def connected(
    parameters: Mapping[str, object] | None,
    program: Sequence[str] = NODE,
    node_on_profile: bool = True,
    camera_on_profile: bool = True,
) -> Iterator[NodeClient]:
    """Start a node and its client. Only for the camera's process: it changes the environment."""
    os.environ.update(transport.isolation_variables())
    keep_freed_memory()
    _use_profile(node_on_profile)
    with NodeProcess(parameters, program=program) as node:
        _use_profile(camera_on_profile)
        with NodeClient(node) as client:
            yield client


def _use_profile(ours: bool) -> None:
    """Ours or none, whatever the user's shell has."""
    for name in transport.PROFILE_VARIABLES:
        os.environ.pop(name, None)
        if ours:
            os.environ[name] = str(transport.profile_path(data_folder("config")))
