"""The `exact` and `approximate` policies, which message_filters decides."""

import math
from collections import deque
from types import SimpleNamespace

from builtin_interfaces.msg import Time

from inconseg_ros.errors import InconsegError
from inconseg_ros.sensing.faults import Cause, InputFault
from inconseg_ros.sensing.messages import NANOSECONDS, Message, stamp_of
from inconseg_ros.sensing.pairing import SILENCE, DisparityFirst, Pair

QUEUE_SIZE = 15
PATIENCE = 0.5  # seconds without a pair, after which colour goes on alone


class FilterPairer:
    """NearestPairer's interface. message_filters would wait for ever for depth; this does not."""

    def __init__(self, policy: str, tolerance: float) -> None:
        try:
            import message_filters
        except ImportError:
            raise InconsegError(
                f"sync: {policy} needs message_filters: install it with rosdep, or use nearest"
            ) from None
        self._colour, self._depth = message_filters.SimpleFilter(), message_filters.SimpleFilter()
        inputs = [self._colour, self._depth]
        self._filter = (
            message_filters.TimeSynchronizer(inputs, QUEUE_SIZE)
            if policy == "exact"
            else message_filters.ApproximateTimeSynchronizer(inputs, QUEUE_SIZE, tolerance)
        )
        self._filter.registerCallback(self._on_pair)
        self._pairs: list[Pair] = []
        self._unpaired: deque[SimpleNamespace] = deque(maxlen=QUEUE_SIZE)
        self._unpaired_since = math.inf
        self._colour_stamp = self._depth_stamp = 0
        self._last_depth = -math.inf
        self._preference = DisparityFirst()

    @property
    def waiting(self) -> bool:
        return bool(self._unpaired)

    def add_colour(self, message: Message, now: float) -> list[Pair]:
        if stamp_of(message) < self._colour_stamp:
            self._filter.queues[0].clear()  # it would keep the future, and drop the present
        self._colour_stamp = stamp_of(message)
        self._unpaired_since = min(self._unpaired_since, now)
        self._unpaired.append(_stamped(message))
        self._colour.signalMessage(self._unpaired[-1])
        return self.poll(now)

    def add_depth(self, message: Message, now: float) -> list[Pair]:
        if not self._preference.admits(message, now):
            return []
        if stamp_of(message) < self._depth_stamp:
            self._filter.queues[1].clear()
        self._depth_stamp, self._last_depth = stamp_of(message), now
        self._depth.signalMessage(_stamped(message))
        return self.poll(now)

    def poll(self, now: float) -> list[Pair]:
        while self._unpaired and now - self._unpaired_since > PATIENCE:
            self._send(self._unpaired.popleft(), None)
        pairs, self._pairs = self._pairs, []
        return pairs

    def fault(self, now: float) -> InputFault | None:
        if now - self._unpaired_since < SILENCE:
            return None
        if now - self._last_depth > SILENCE:
            fix = "check the driver and the topic's name"
            return InputFault(Cause.NO_DEPTH, f"masks come from colour alone; {fix}")
        miss = (self._depth_stamp - self._colour_stamp) / 1e6
        fix = "synchronise them in the driver, or set sync to nearest"
        return InputFault(Cause.STAMP_MISMATCH, f"depth's is {miss:+.0f} ms from colour's; {fix}")

    def _on_pair(self, colour: SimpleNamespace, depth: SimpleNamespace) -> None:
        self._unpaired_since = math.inf
        self._unpaired.clear()
        self._send(colour, depth.message)

    def _send(self, colour: SimpleNamespace, depth: Message | None) -> None:
        """Once only: an image that left alone may yet be paired."""
        if colour.message is not None:
            self._pairs.append(Pair(colour.message, depth))
            colour.message = None


def _stamped(message: Message) -> SimpleNamespace:
    """message_filters reads the outer header, which not every driver sets."""
    sec, nanosec = divmod(max(stamp_of(message), 0), NANOSECONDS)
    header = SimpleNamespace(stamp=Time(sec=sec, nanosec=nanosec))
    return SimpleNamespace(header=header, message=message)
