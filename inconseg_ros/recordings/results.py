"""The folder that `inconseg segment` fills."""

import json
import shutil
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.datasets import write_example
from inconseg_ros.recordings.pictures import write_picture
from inconseg_ros.sensing.arrays import Colour, Mask, size_of
from inconseg_ros.sensing.frame import Frame

RUN = "run.json"
OBSTACLES = "obstacles.jsonl"
RESULTS = {RUN, OBSTACLES, "mask", "overlay"}
DATASET = {"rgb", "label", "depth", "camera"}
MAX_PENDING = 6


def check_destination(folder: Path, source: Path, overwrite: bool) -> None:
    """Refuse a folder whose files would be mixed with ours, or lost."""
    if folder.exists() and not folder.is_dir():
        raise InconsegError(f"{folder} is a file: give --out a folder")
    held = {path.name for path in folder.glob("[!.]*")}
    if not held:
        return
    if RUN not in held or not held <= RESULTS | DATASET:
        raise InconsegError(f"{folder} holds files that are no results: give --out a new folder")
    if source.resolve().is_relative_to(folder.resolve()):
        raise InconsegError(f"{folder} holds the input itself: give --out a new folder")
    if held & DATASET:
        raise InconsegError(
            f"{folder} holds a data set, whose labels may have been corrected: "
            "remove it yourself, or give --out a new folder"
        )
    if not overwrite:
        raise InconsegError(
            f"{folder} holds an earlier run's results: add --overwrite, or give --out a new folder"
        )


class ResultFolder:
    """A context manager that encodes and saves in the background, a few files behind at most.

    The folder is touched only once there is a frame for it, so a run that fails early costs
    no earlier results.
    """

    def __init__(self, folder: Path, run: Mapping[str, object], overwrite: bool = False) -> None:
        self._folder, self._run, self._overwrite = folder, run, overwrite
        self._claimed = False
        self._workers = ThreadPoolExecutor(2)
        self._pending: deque[Future[None]] = deque()

    def __enter__(self) -> "ResultFolder":
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.shutdown()
        self._wait_until(0)

    def reserve(self, name: str) -> str:
        """The name, with a number added if it is taken: a bag's stamps can repeat."""
        with self._naming_disk_faults():
            if not self._claimed:
                self._claim()
            names = (f"{name}_{number}" if number else name for number in count())
            free = next(each for each in names if not self._mask_path(each).exists())
            self._mask_path(free).touch()
        return free

    def write_mask(self, name: str, mask: Mask) -> None:
        self._submit(lambda: write_picture(self._mask_path(name), mask))

    def write_overlay(self, name: str, overlay: Colour) -> None:
        self._submit(lambda: write_picture(self._folder / "overlay" / f"{name}.jpg", overlay))

    def write_example(self, name: str, frame: Frame, mask: Mask) -> None:
        depth = frame.depth.metres(size_of(mask)) if frame.depth else None
        self._submit(
            lambda: write_example(self._folder, name, frame.colour, mask, depth, frame.intrinsics)
        )

    def write_obstacles(self, line: Mapping[str, object]) -> None:
        with self._naming_disk_faults(), (self._folder / OBSTACLES).open("a") as file:
            print(json.dumps(line, allow_nan=False), file=file)

    def _claim(self) -> None:
        if self._overwrite and (self._folder / RUN).exists():
            for path in (self._folder / name for name in RESULTS):
                if path.is_dir():
                    shutil.rmtree(path)
                path.unlink(missing_ok=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / RUN).open("x") as file:  # fails if another run began meanwhile
            print(json.dumps(self._run, indent=2), file=file)
        (self._folder / "mask").mkdir()
        self._claimed = True

    def _mask_path(self, name: str) -> Path:
        return self._folder / "mask" / f"{name}.png"

    def _submit(self, job: Callable[[], None]) -> None:
        self._pending.append(self._workers.submit(job))
        self._wait_until(MAX_PENDING)

    def _wait_until(self, pending: int) -> None:
        with self._naming_disk_faults():
            while len(self._pending) > pending:
                self._pending.popleft().result()

    @contextmanager
    def _naming_disk_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InconsegError(
                f"cannot write to {self._folder} ({error.strerror}): give --out another folder"
            ) from error
