"""One figure beside its baseline, and how calls are timed."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np


@dataclass(frozen=True)
class Line:
    name: str
    value: float  # the median, where it is a time
    unit: str = "ms"
    p99: float | None = None
    ratio: float | None = None
    ratio_is: str = ""

    def faster_than(self, baseline: "Line") -> "Line":
        return self._beside(baseline.value / self.value, f"times as fast as {baseline.name}")

    def share_of(self, baseline: "Line") -> "Line":
        return self._beside(self.value / baseline.value, f"of {baseline.name}")

    def _beside(self, ratio: float, ratio_is: str) -> "Line":
        return Line(self.name, self.value, self.unit, self.p99, ratio, ratio_is)


def percentiles(values: Sequence[float]) -> tuple[float, float]:
    """The median and the 99th; NaN of nothing."""
    median, p99 = np.percentile(values or [math.nan], (50, 99)).tolist()
    return median, p99


def summarised(name: str, seconds: Sequence[float]) -> Line:
    median, p99 = percentiles([1000 * each for each in seconds])
    return Line(name, median, p99=p99)


def timed(name: str, call: Callable[[int], object], runs: int) -> Line:
    """`call` is given the run's number. It is called once beforehand, untimed."""
    return timed_in_turns({name: call}, runs)[0]


def timed_in_turns(calls: Mapping[str, Callable[[int], object]], runs: int) -> list[Line]:
    """Each run makes every call, so that a change in the machine's speed falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for run in (0, *range(runs)):
        for name, call in calls.items():
            start = perf_counter()
            call(run)
            seconds[name].append(perf_counter() - start)
    return [summarised(name, each[1:]) for name, each in seconds.items()]
