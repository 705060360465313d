"""The thread that turns the newest pair into outputs. Older pairs give way, so none queue."""

import math
import threading
import time

from inconseg_ros.errors import InconsegError
from inconseg_ros.ros.health import Health
from inconseg_ros.ros.outputs import BOXED, GROUNDED, SPATIAL, Outputs
from inconseg_ros.runtime.perception import Perceiver, Perception
from inconseg_ros.sensing.decoder import FrameDecoder
from inconseg_ros.sensing.faults import InputFault
from inconseg_ros.sensing.frame import Frame
from inconseg_ros.sensing.pairing import Pair

# Seconds.
UNWATCHED_PERIOD = 0.25  # with no subscriber, frames are decoded only for the diagnostics' sake
STALLED_AFTER = 2.0

NO_CAMERA_INFO = "clouds and markers need it; publish camera_info, or name its topic"


class Worker:
    """Runs from construction until `stop`."""

    def __init__(
        self, decoder: FrameDecoder, perceiver: Perceiver, outputs: Outputs, health: Health
    ) -> None:
        self._decoder, self._perceiver = decoder, perceiver
        self._outputs, self._health = outputs, health
        self._changed = threading.Condition()
        self._newest: tuple[Pair, float] | None = None
        self._stopping = False
        self._busy_since = math.inf
        self._last_decoded = -math.inf
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        self._thread.start()

    def offer(self, pair: Pair, arrived: float) -> None:
        with self._changed:
            if self._newest is not None:
                self._health.drop("newer frame came")
            self._newest = pair, arrived
            self._changed.notify()

    def stop(self) -> None:
        """Returns once the frame in hand is finished."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def check_progress(self) -> None:
        if (busy := time.monotonic() - self._busy_since) > STALLED_AFTER:
            fix = "choose a faster model, or check the GPU and the machine's load"
            self._health.fault("back end stalled", f"one frame has taken {busy:.0f} s; {fix}")

    def _run(self) -> None:
        while job := self._take():
            self._busy_since = time.monotonic()
            with self._health.surviving():
                self._process(*job)
            self._busy_since = math.inf

    def _take(self) -> tuple[Pair, float] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._stopping or self._newest is not None)
            job, self._newest = self._newest, None
            return None if self._stopping else job

    def _process(self, pair: Pair, arrived: float) -> None:
        wanted = self._outputs.subscribed()
        if not wanted and self._busy_since - self._last_decoded < UNWATCHED_PERIOD:
            return
        self._last_decoded = self._busy_since
        try:
            frame = self._decoder(*pair)
        except InputFault as fault:
            self._health.input_fault(fault, is_error=True)
            self._health.drop(fault.cause.value)
            return
        if wanted:
            perception = self._perceiver(frame, boxes=not BOXED.isdisjoint(wanted))
            self._publish(perception, pair, wanted, arrived)
        self._note_faults(frame)

    def _publish(
        self, perception: Perception, pair: Pair, wanted: list[str], arrived: float
    ) -> None:
        try:
            self._outputs.publish(wanted, perception, pair.colour.header)
            self._health.published(time.monotonic() - arrived)
            self._note_geometry_faults(perception, set(wanted))
        except InconsegError as error:
            self._health.fault("back end failed", str(error), is_error=True)
            self._health.drop("back end failed")

    def _note_faults(self, frame: Frame) -> None:
        for fault in frame.faults:
            self._health.input_fault(fault)
        self._health.decoded(frame.depth.valid_share if frame.depth else 0.0)

    def _note_geometry_faults(self, perception: Perception, wanted: set[str]) -> None:
        frame = perception.frame
        for warning in perception.warnings:
            self._health.fault("unsuitable setting", warning)
        if wanted & SPATIAL and self._decoder.camera_info is None:
            self._health.fault("no camera_info", NO_CAMERA_INFO)
        if wanted & GROUNDED and frame.depth and frame.intrinsics and perception.ground is None:
            self._health.fault(
                "no ground",
                "depth shows no ground plane, so potholes and whatever lacks depth are not "
                "placed; aim the camera so that it sees the ground",
            )
