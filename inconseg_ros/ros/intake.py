"""The thread that receives the camera's messages, pairs them, and notices when they stop."""

import math
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from stereo_msgs.msg import DisparityImage

from inconseg_ros.paths import data_folder
from inconseg_ros.ros.filter_pairer import FilterPairer
from inconseg_ros.ros.health import Health
from inconseg_ros.ros.subscriptions import Input, Receiver
from inconseg_ros.ros.transport import PROFILE_VARIABLES, profile_path
from inconseg_ros.sensing.decoder import FrameDecoder
from inconseg_ros.sensing.faults import Cause
from inconseg_ros.sensing.messages import Message, stamp_of
from inconseg_ros.sensing.pairing import SILENCE, NearestPairer, Pair

# Seconds.
CHECK_PERIOD = 0.2
POLL_PERIOD = 0.01
TWIN_WITHIN = 0.5
REDELIVERY = 3.5  # Fast DDS resends at its next heartbeat: with the next message, or in 3 s

ARRIVALS_KEPT = 128
LARGE = 200_000  # bytes of colour that, with its depth, overflow a default shared-memory segment


class Inputs(NamedTuple):
    """In the order they are read, so that an image finds its calibration and its depth there."""

    camera_info: Input
    depth_camera_info: Input
    disparity: Input
    depth: Input
    image: Input
    compressed: Input


def declare_inputs(node: Node) -> Inputs:
    compressed = "image/compressed"
    if node.resolve_topic_name(compressed) == node.resolve_topic_name(compressed, only_expand=True):
        compressed = f"{node.resolve_topic_name('image')}/compressed"  # as image_transport does
    return Inputs(
        Input(node, CameraInfo, "camera_info", may_be_latched=True),
        Input(node, CameraInfo, "depth_camera_info", may_be_latched=True),
        Input(node, DisparityImage, "disparity"),
        Input(node, Image, "depth"),
        Input(node, Image, "image"),
        Input(node, CompressedImage, compressed),
    )


class Intake:
    """Runs from construction until `stop`. `deliver` gets each pair, and when its image came."""

    def __init__(
        self,
        node: Node,
        inputs: Inputs,
        pairer: NearestPairer | FilterPairer,
        decoder: FrameDecoder,
        health: Health,
        deliver: Callable[[Pair, float], None],
    ) -> None:
        self._inputs, self._pairer, self._decoder = inputs, pairer, decoder
        self._health, self._deliver = health, deliver
        self._receiver = Receiver(node, inputs, self._on_message, self._on_loss)
        self._arrivals: dict[int, tuple[float, Input]] = {}
        self._last_heard = dict.fromkeys(inputs, -math.inf)
        self._started = time.monotonic()
        self._has_twins = False
        self._is_large = self._last_was_paired = True
        self._halves: set[str] = set()  # of a pair, heard since the last one left
        self._interruption: str | None = None
        self._stopping = threading.Event()
        self._match(self._started)
        self._thread = threading.Thread(target=self._run, name="intake", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        for each in self._inputs:
            each.close()

    def _run(self) -> None:
        next_check = 0.0
        while not self._stopping.is_set():
            with self._health.surviving():
                self._receiver.receive(POLL_PERIOD if self._pairer.waiting else CHECK_PERIOD)
                now = time.monotonic()
                if not self._partner_may_be_resent(now):
                    self._hand_over(self._pairer.poll(now), now)
                if now >= next_check:
                    next_check = now + CHECK_PERIOD
                    self._match(now)
                    self._check_flow(now)

    def _on_message(self, source: Input, message: Message) -> None:
        inputs, now = self._inputs, time.monotonic()
        self._last_heard[source] = now
        if source is inputs.camera_info:
            self._decoder.camera_info = message
        elif source is inputs.depth_camera_info:
            self._decoder.depth_camera_info = message
        elif source in (inputs.disparity, inputs.depth):
            self._health.count("depth")
            self._halves.add("depth")
            self._hand_over(self._pairer.add_depth(message, now), now)
        elif self._is_new(source, stamp_of(message), now):
            self._health.count("colour")
            self._halves.add("colour")
            self._is_large = len(message.data) > LARGE
            self._hand_over(self._pairer.add_colour(message, now), now)

    def _is_new(self, source: Input, stamp: int, now: float) -> bool:
        """image_transport sends each image twice, raw and compressed, if both are subscribed."""
        arrived, other = self._arrivals.pop(stamp, (now, source))
        if other is not source and now - arrived < TWIN_WITHIN:
            self._arrivals[stamp], self._has_twins = (arrived, other), True
            return False
        self._arrivals[stamp] = now, source
        if len(self._arrivals) > ARRIVALS_KEPT:
            del self._arrivals[next(iter(self._arrivals))]
        return True

    def _partner_may_be_resent(self, now: float) -> bool:
        """If so, half a pair waits for the other half until a newer message moves things on."""
        inputs = self._inputs
        depths = inputs.disparity, inputs.depth
        return (
            self._is_large
            and len(self._halves) == 1
            and self._last_was_paired
            and any(each.publishers and not each.is_best_effort for each in depths)
            and any(now - self._last_heard[each] < REDELIVERY for each in (inputs.image, *depths))
        )

    def _hand_over(self, pairs: list[Pair], now: float) -> None:
        for pair in pairs:
            self._last_was_paired = pair.depth is not None
            self._halves.clear()
            self._deliver(pair, self._arrivals.get(stamp_of(pair.colour), (now,))[0])

    def _on_loss(self, source: Input, count: int) -> None:
        if count > 0 and source not in (self._inputs.camera_info, self._inputs.depth_camera_info):
            self._health.drop("lost in transport", count)
            self._health.fault("frames lost", f"some on {source.topic} never arrive; {_remedy()}")

    def _match(self, now: float) -> None:
        self._has_twins &= not self._is_silent(self._inputs.image, now)
        for each in self._inputs:
            if each is self._inputs.compressed and self._has_twins:
                each.close()  # which spares the driver from compressing
            else:
                each.match()

    def _check_flow(self, now: float) -> None:
        inputs, cause = self._inputs, None
        if self._is_silent(inputs.image, now) and self._is_silent(inputs.compressed, now):
            if now - self._started > SILENCE:
                cause = "no images"
                self._health.fault(cause, _why_silent(inputs.image, inputs.compressed), True)
        elif fault := self._pairer.fault(now):
            cause = fault.cause.value
            if fault.cause is Cause.NO_DEPTH:
                why = _why_silent(inputs.disparity, inputs.depth)
                self._health.fault(cause, f"masks come from colour alone: {why}")
            else:
                self._health.input_fault(fault)
        if self._interruption and self._interruption != cause:
            self._health.clear(self._interruption)
        self._interruption = cause

    def _is_silent(self, source: Input, now: float) -> bool:
        return now - self._last_heard[source] > SILENCE


def _why_silent(*alternatives: Input) -> str:
    source = next((each for each in alternatives if each.publishers), None)
    if source is None:
        topics = " or ".join(each.topic for each in alternatives)
        return f"nothing publishes {topics}; start the driver, or name its topic"
    if source.is_best_effort:
        return f"nothing arrives from the best-effort publisher of {source.topic}; {_remedy()}"
    return f"nothing arrives from the publisher of {source.topic}; check the driver and its type"


def _remedy() -> str:
    (before, since), profile = PROFILE_VARIABLES, profile_path(data_folder("config"))
    return (
        f"for large images, make the driver reliable, or start it with {before}={profile} "
        f"({since} from Kilted on)"
    )
