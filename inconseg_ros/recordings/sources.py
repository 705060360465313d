"""Whatever `inconseg segment` is given, as named frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from inconseg_ros.errors import InconsegError, check_exists
from inconseg_ros.recordings.bag import Bag, is_bag
from inconseg_ros.recordings.bag_frames import Report, read_frames
from inconseg_ros.recordings.bag_topics import BY_TYPE, CameraTopics, find_topics
from inconseg_ros.recordings.datasets import Example, is_dataset, open_dataset
from inconseg_ros.sensing.arrays import size_of
from inconseg_ros.sensing.decoder import NO_OVERRIDES, Overrides
from inconseg_ros.sensing.frame import DepthSource, Frame
from inconseg_ros.sensing.messages import NANOSECONDS
from inconseg_ros.sensing.pairing import DEFAULT_TOLERANCE

# Files are no sequence, so they are stamped too far apart for one's ground to carry to the next.
FILE_INTERVAL = 3600 * NANOSECONDS


@dataclass(frozen=True)
class Source:
    frames: Iterator[tuple[str, Frame]]
    total: int
    topics: dict[str, str | None] = field(default_factory=dict)  # a bag's, by their role


@contextmanager
def open_source(
    path: Path,
    report: Report,
    asked: CameraTopics = BY_TYPE,
    overrides: Overrides = NO_OVERRIDES,
    tolerance: float = DEFAULT_TOLERANCE,
) -> Iterator[Source]:
    """A bag, a data set folder or one image. For an image, `asked.depth` is a file."""
    check_exists(path)
    if is_bag(path):
        with Bag(path) as bag:
            topics = find_topics(bag, asked)
            frames = read_frames(bag, topics, report, overrides, tolerance)
            named = ((str(frame.stamp), frame) for frame in frames)
            yield Source(named, bag.topics[str(topics.image)].count, asdict(topics))
        return
    if asked != CameraTopics(depth=asked.depth) or overrides != NO_OVERRIDES:
        raise InconsegError(
            f"{path} is no bag: leave out the options for topics and calibration. "
            "Files take theirs from a data set's camera/NAME.json"
        )
    examples = _examples(path, asked.depth)
    frames_of_files = (
        (example.name, _frame(example, index * FILE_INTERVAL, asked.depth != "none"))
        for index, example in enumerate(examples)
    )
    yield Source(frames_of_files, len(examples))


def _examples(path: Path, depth: str | None) -> list[Example]:
    depth_file = {} if depth in (None, "none") else {"depth": Path(str(depth))}
    if path.is_file():
        return [Example(path.stem, {"colour": path, **depth_file})]
    if not is_dataset(path):
        raise InconsegError(
            f"{path} is neither a bag nor a data set: put its images in a folder rgb/ inside it"
        )
    if depth_file:
        raise InconsegError(f"{path} is a data set, whose depth is in depth/: leave out --depth")
    return open_dataset(path)


def _frame(example: Example, stamp: int, with_depth: bool) -> Frame:
    colour = example.colour()
    depth = example.depth_over(size_of(colour)) if with_depth else None
    source = None if depth is None else DepthSource(depth)
    return Frame(stamp, "", colour, source, example.intrinsics())
