"""The steps of `inconseg segment`: each frame through the Perceiver and into the folder."""

import math
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from inconseg_ros.cli.progress import progress
from inconseg_ros.recordings.results import ResultFolder
from inconseg_ros.recordings.sources import Source
from inconseg_ros.runtime.perception import Perceiver, Perception
from inconseg_ros.sensing.faults import InputFault

Item = TypeVar("Item")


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
    _said: set[str] = field(default_factory=set)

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
    with closing(_read_ahead(chosen)) as frames:
        for name, frame in progress(frames, "Segmenting", math.ceil(source.total / outputs.every)):
            perception = perceiver(frame)
            mask = perception.mask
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


def _read_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """The next frame is read and decoded while this one is in the network."""
    with ThreadPoolExecutor(1) as reader:
        upcoming = reader.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = reader.submit(next, items, None)
            yield item
