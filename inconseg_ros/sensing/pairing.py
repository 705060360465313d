"""The `nearest` policy: each colour image gets the depth of its own moment, or none."""

import math
from collections import deque
from typing import NamedTuple

from inconseg_ros.sensing.faults import InputFault
from inconseg_ros.sensing.messages import NANOSECONDS, Message, is_disparity, stamp_of
from inconseg_ros.sensing.pairing_faults import explain_unpaired
from inconseg_ros.sensing.stream import Arrival, Stream

# All in seconds. The default tolerance spans half a frame of two free-running 30 Hz sensors.
DEFAULT_TOLERANCE = 0.02
MIN_WAIT, FIRST_WAIT, MAX_WAIT = 0.25, 0.5, 1.0
SILENCE = 1.5

MAX_HELD = 64
SAME_MOMENT = 2_000_000  # nanoseconds: under half a frame of any camera


class Pair(NamedTuple):
    colour: Message
    depth: Message | None


class _Held(NamedTuple):
    arrival: Arrival
    message: Message


class DisparityFirst:
    """Admits disparity, and depth images only while no disparity arrives."""

    def __init__(self) -> None:
        self._last_disparity = -math.inf

    def admits(self, message: Message, now: float) -> bool:
        if is_disparity(message):
            self._last_disparity = now
            return True
        return now - self._last_disparity >= SILENCE


class NearestPairer:
    """Gives back every colour image once, in order, as soon as its partner is beyond doubt.

    `now` is any steady clock in seconds. Call `poll` while `waiting`, so that an image leaves
    even if nothing else arrives. `patient` always waits the longest, for a bag. Not thread-safe.
    """

    def __init__(self, tolerance: float = DEFAULT_TOLERANCE, patient: bool = False) -> None:
        self._tolerance = tolerance
        self._patient = patient
        self._colour, self._depth = Stream(), Stream()
        self._colours: deque[_Held] = deque()
        self._depths: deque[_Held] = deque(maxlen=MAX_HELD)
        self._lags: deque[float] = deque(maxlen=16)
        self._preference = DisparityFirst()
        self._unpaired_since: float | None = None
        self._overdue = False

    @property
    def waiting(self) -> bool:
        return bool(self._colours)

    def add_colour(self, message: Message, now: float) -> list[Pair]:
        arrival = self._colour.record(stamp_of(message), now, self._depth, MAX_WAIT)
        self._colours.append(_Held(arrival, message))
        if self._unpaired_since is None:
            self._unpaired_since = now
        return self.poll(now)

    def add_depth(self, message: Message, now: float) -> list[Pair]:
        if not self._preference.admits(message, now):
            return []
        arrival = self._depth.record(stamp_of(message), now, self._colour, MAX_WAIT)
        if self._depths and self._depths[-1].arrival.stamp == arrival.stamp:
            self._depths.pop()
        self._depths.append(_Held(arrival, message))
        self._learn_lag(arrival)
        return self.poll(now)

    def poll(self, now: float) -> list[Pair]:
        """The images whose partner is settled by `now`. Infinity gives all, at a bag's end."""
        pairs = []
        while self._colours:
            colour = self._colours[0].arrival
            partner = min(self._depths, key=lambda d: _gap(colour, d.arrival), default=None)
            if partner is not None and not self._belong_together(colour, partner.arrival):
                partner = None
            if not self._is_settled(colour, partner, now):
                break
            pairs.append(Pair(self._colours.popleft().message, partner and partner.message))
            if partner is not None:
                self._unpaired_since = None
                while self._depths.popleft() is not partner:
                    pass
        oldest = self._colours[0].arrival.time if self._colours else now
        while self._depths and oldest - self._depths[0].arrival.time > MAX_WAIT:
            self._depths.popleft()
        return pairs

    def fault(self, now: float) -> InputFault | None:
        """Why colour images have been leaving alone, if that has lasted."""
        if not self._has_given_up(now) or now - self._colour.recent[-1].time > SILENCE:
            return None
        return self.why_unpaired()

    def why_unpaired(self) -> InputFault:
        return explain_unpaired(self._colour, self._depth, self._tolerance, MAX_WAIT, self._overdue)

    def _reach(self) -> float:
        """Much over half a frame away is another moment, however wide the tolerance."""
        frame = min(self._colour.usual_interval, self._depth.usual_interval)
        return min(self._tolerance * NANOSECONDS, 0.6 * frame)

    def _belong_together(self, colour: Arrival, depth: Arrival) -> bool:
        gap = _gap(colour, depth)
        return gap == 0 or (
            gap <= self._reach() and all(_gap(held.arrival, depth) >= gap for held in self._colours)
        )

    def _is_settled(self, colour: Arrival, partner: _Held | None, now: float) -> bool:
        if now - colour.time >= self._patience() or len(self._colours) > MAX_HELD:
            return True
        if partner is None:
            return self._depth.has_reached(colour) or (
                self._has_given_up(now) and not self._patient
            )
        # Within half a frame, no message still to come can be nearer to either.
        frame = min(self._colour.shortest_interval, self._depth.shortest_interval)
        unrivalled = max(SAME_MOMENT, 0.45 * frame)
        return _gap(colour, partner.arrival) <= unrivalled or (
            self._depth.has_reached(colour) and self._colour.has_reached(partner.arrival)
        )

    def _patience(self) -> float:
        if self._patient:
            return MAX_WAIT
        return min(MIN_WAIT + 1.5 * max(self._lags), MAX_WAIT) if self._lags else FIRST_WAIT

    def _has_given_up(self, now: float) -> bool:
        return self._unpaired_since is not None and now - self._unpaired_since > SILENCE

    def _learn_lag(self, depth: Arrival) -> None:
        """Depth that came in time to be waited for, even if it was not, makes images wait again."""
        reach = self._reach()
        colour = next((c for c in reversed(self._colour.recent) if _gap(c, depth) <= reach), None)
        lag = depth.time - colour.time if colour else None
        self._overdue = lag is not None and lag >= MAX_WAIT
        if lag is not None and not self._overdue:
            self._lags.append(lag)
            self._unpaired_since = None


def _gap(one: Arrival, other: Arrival) -> float:
    """Across a jump in time, as when a bag loops, only an identical stamp is the same moment."""
    gap = abs(one.stamp - other.stamp)
    return gap if one.epoch == other.epoch or gap == 0 else math.inf
