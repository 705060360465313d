"""The steps of `inconseg segment`: each frame through the Perceiver and into the folder."""

import math
import signal
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice

from inconseg_ros.cli.progress import progress
from inconseg_ros.recordings.results import ResultFolder
from inconseg_ros.recordings.sources import Source
from inconseg_ros.runtime.perception import Perceiver, Perception
from inconseg_ros.runtime.result import Result
from inconseg_ros.sensing.faults import InputFault

LANES = 2  # with a share of the cores each, neither waits while a frame is read or saved
_AHEAD = 2 * LANES  # frames

Named = tuple[str, Perception]


@dataclass(frozen=True)
class Outputs:
    masks_only: bool = False
    dataset: bool = False
    every: int = 1


@dataclass
class Tally:
    """Counts a run, and says each kind of fault once, when it is first met."""

    written: int = 0
    with_depth: int = 0
    first_fault: InputFault | None = None
    interrupted: bool = False
    _said: set[str] = field(default_factory=set)

    @contextmanager
    def noting_ctrl_c(self) -> Iterator[None]:
        """Instead of raising it, so that the run ends between frames and every file is whole."""
        before = signal.signal(signal.SIGINT, lambda *_: setattr(self, "interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    def report(self, fault: InputFault) -> None:
        self.first_fault = self.first_fault or fault
        self.warn(str(fault), fault.cause)

    def warn(self, warning: str, kind: str = "") -> None:
        if (kind or warning) not in self._said:
            self._said.add(kind or warning)
            print(f"warning: {warning}", file=sys.stderr)


def segment_frames(
    source: Source, perceiver: Perceiver, folder: ResultFolder, outputs: Outputs, tally: Tally
) -> None:
    chosen = islice(source.frames, 0, None, outputs.every)
    perceptions = ((name, perceiver(frame)) for name, frame in chosen)
    with closing(_inferred_ahead(perceptions)) as inferred:
        total = math.ceil(source.total / outputs.every)
        for name, perception in progress(inferred, "Segmenting", total):
            if tally.interrupted:
                break
            frame, mask = perception.frame, perception.mask
            name = folder.reserve(name)
            folder.write_mask(name, mask)
            if outputs.dataset:
                folder.write_example(name, frame, mask)
            if not outputs.masks_only:
                folder.write_overlay(name, perception.overlay)
                folder.write_obstacles(_survey_line(name, perception, bool(source.topics)))
                if frame.depth is not None and frame.intrinsics is None:
                    tally.warn("there is no calibration, so obstacles are not measured in metres")
            for warning in perception.warnings:
                tally.warn(warning)
            tally.written += 1
            tally.with_depth += frame.depth is not None and frame.depth.valid_share > 0


def _survey_line(name: str, perception: Perception, stamped: bool) -> dict[str, object]:
    return {
        "frame": name,
        "stamp": perception.frame.stamp if stamped else None,
        "frame_id": perception.frame.frame_id if stamped else None,
        "obstacles": [obstacle.record() for obstacle in perception.obstacles],
    }


def _inferred_ahead(perceptions: Iterator[Named]) -> Generator[Named, None, None]:
    """In their order. Later frames are read and run through the network meanwhile."""
    with ThreadPoolExecutor(LANES) as lanes, ThreadPoolExecutor(1) as reader:

        def read() -> tuple[Named, Future[Result]] | None:
            named = next(perceptions, None)
            return named and (named, lanes.submit(named[1].infer))

        upcoming = deque(reader.submit(read) for _ in range(_AHEAD))
        while started := upcoming.popleft().result():
            named, inference = started
            inference.result()
            upcoming.append(reader.submit(read))
            yield named
