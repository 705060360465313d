"""What has happened lately, as the threads report it and the diagnostics tell it."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any, NamedTuple

from inconseg_ros.errors import one_line
from inconseg_ros.sensing.faults import InputFault

# Seconds. A fault outlasts the diagnostics' period, so that none falls between two reports.
FAULT_LIFE = 1.5
LOG_PERIOD = 10.0

RATES = ("colour", "depth", "output")


class Fault(NamedTuple):
    text: str
    is_error: bool = False  # no masks come out
    time: float = 0.0


class Report(NamedTuple):
    faults: list[Fault]
    values: dict[str, str]


class Health:
    """Safe to use from any thread."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._lock = threading.Lock()
        self._faults: dict[str, Fault] = {}
        self._logged: dict[str, float] = {}
        self._drops: Counter[str] = Counter()
        self._totals: Counter[str] = Counter()
        self._reported: Counter[str] = Counter()
        self._latencies: deque[float] = deque(maxlen=1000)
        self._valid_shares: deque[float] = deque(maxlen=1000)
        self._since = time.monotonic()

    def fault(self, cause: str, detail: str, is_error: bool = False) -> None:
        """Name it in the next diagnostics, and in the log unless its cause was there lately."""
        now, text = time.monotonic(), f"{cause}: {detail}"
        with self._lock:
            self._faults[cause] = Fault(text, is_error, now)
            if now - self._logged.get(cause, -math.inf) < LOG_PERIOD:
                return
            self._logged[cause] = now
        if is_error:  # rclpy allows one severity to a line of code
            self._logger.error(text)
        else:
            self._logger.warning(text)

    def input_fault(self, fault: InputFault, is_error: bool = False) -> None:
        cause = fault.cause.value
        self.fault(cause, str(fault).removeprefix(f"{cause}: "), is_error)

    def clear(self, cause: str) -> None:
        """For a fault that is known to have ended."""
        with self._lock:
            self._faults.pop(cause, None)

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """A thread that died of a bug would leave a node that is up and silent."""
        try:
            yield
        except Exception as error:
            detail = f"{type(error).__name__}: {one_line(error)}; please report it"
            self.fault("internal error", detail, is_error=True)
            self.drop("internal error")

    def drop(self, cause: str, count: int = 1) -> None:
        with self._lock:
            self._drops[cause] += count

    def count(self, stream: str) -> None:
        with self._lock:
            self._totals[stream] += 1

    def published(self, latency: float) -> None:
        with self._lock:
            self._totals["output"] += 1
            self._latencies.append(latency)

    def decoded(self, valid_share: float) -> None:
        with self._lock:
            self._valid_shares.append(valid_share)

    def report(self) -> Report:
        """The current faults, errors first; rates since the last report; drops since the start."""
        now = time.monotonic()
        with self._lock:
            faults = [each for each in self._faults.values() if now - each.time < FAULT_LIFE]
            counts, elapsed = self._totals - self._reported, now - self._since
            values = {f"{name} rate (Hz)": f"{counts[name] / elapsed:.1f}" for name in RATES}
            if self._latencies:
                values["median latency (ms)"] = f"{1000 * median(self._latencies):.1f}"
                values["worst latency (ms)"] = f"{1000 * max(self._latencies):.1f}"
            if self._valid_shares:
                values["valid depth (%)"] = f"{100 * median(self._valid_shares):.0f}"
            values["frames received"] = str(self._totals["colour"])
            values["frames published"] = str(self._totals["output"])
            values["dropped"] = str(self._drops.total())
            values |= {f"dropped: {cause}": str(count) for cause, count in self._drops.items()}
            self._reported, self._since = self._totals.copy(), now
            self._latencies.clear()
            self._valid_shares.clear()
        return Report(sorted(faults, key=lambda each: not each.is_error), values)
