"""What `~/obstacles` and `~/markers` add to a frame, beside the Segmenter's own time."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

from std_msgs.msg import Header

from inconseg_ros.ros.clouds import obstacles_message
from inconseg_ros.ros.markers import markers_message
from inconseg_ros.runtime.perception import Perceiver
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.frame import Frame


@dataclass(frozen=True)
class GeometryTimes:
    """One entry per run."""

    segmenter: list[float]  # seconds, from the frame to its full-size mask
    geometry: list[float]  # seconds, from there to both messages
    obstacles: list[int]


def time_geometry(segmenter: Segmenter, frames: Sequence[Frame], runs: int = 100) -> GeometryTimes:
    """The frames need depth and intrinsics. Each is run once beforehand, untimed."""
    perceiver, times = Perceiver(segmenter), GeometryTimes([], [], [])
    for run in range(-len(frames), runs):
        perception = perceiver(frames[run % len(frames)], boxes=False)
        start = perf_counter()
        _ = perception.mask
        masked = perf_counter()
        if (points := perception.obstacle_points) is None:
            raise ValueError("a frame has no depth or no intrinsics, so there is nothing to time")
        header = Header()
        obstacles_message(header, points)
        markers_message(header, perception.obstacles, perception.labels, perception.ground)
        if run >= 0:
            times.geometry.append(perf_counter() - masked)
            times.segmenter.append(masked - start)
            times.obstacles.append(len(perception.obstacles))
    return times
