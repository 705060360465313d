"""The recent timing of one topic."""

import math
from collections import deque
from statistics import median_low
from typing import NamedTuple

MEMORY = 128
INTERVALS_KEPT = 16
INTERVALS_NEEDED = 6


class Arrival(NamedTuple):
    stamp: int  # nanoseconds, by the camera's clock
    time: float  # seconds, by the receiver's
    epoch: int  # how often the stamps had jumped back by then


class Stream:
    def __init__(self) -> None:
        self.recent: deque[Arrival] = deque(maxlen=MEMORY)
        self.epoch = 0
        self._epoch_began = 0.0
        self._intervals: deque[int] = deque(maxlen=INTERVALS_KEPT)

    def record(self, stamp: int, now: float, other: "Stream", max_lag: float) -> Arrival:
        """Note a message. `other` sees the same jumps in time, at most `max_lag` apart."""
        step = stamp - self.recent[-1].stamp if self.recent else 0
        behind = self.epoch < other.epoch
        if behind and (step < 0 or not self.recent or now - other._epoch_began > max_lag):
            self.epoch = other.epoch
        elif step < 0:
            self.epoch, self._epoch_began = self.epoch + 1, now
        elif step > 0:
            self._intervals.append(step)
        self.recent.append(Arrival(stamp, now, self.epoch))
        return self.recent[-1]

    def has_reached(self, moment: Arrival) -> bool:
        """Whether every message still to come will be further from that moment than the last."""
        last = self.recent[-1] if self.recent else None
        return last is not None and last.epoch == moment.epoch and last.stamp >= moment.stamp

    @property
    def shortest_interval(self) -> float:
        """0 until it is known."""
        return min(self._intervals) if len(self._intervals) >= INTERVALS_NEEDED else 0

    @property
    def usual_interval(self) -> float:
        """Infinite until it is known."""
        return median_low(self._intervals) if len(self._intervals) >= INTERVALS_NEEDED else math.inf
