"""The `~/detections` and `~/label_info` messages. Importing this needs vision_msgs."""

import math
from collections.abc import Sequence

from std_msgs.msg import Header
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    LabelInfo,
    ObjectHypothesisWithPose,
    VisionClass,
)

from inconseg_ros.sensing.labels import Label
from inconseg_ros.sensing.obstacles import Obstacle

UNKNOWN_VARIANCE = -1.0


def label_info_message(header: Header, labels: Sequence[Label]) -> LabelInfo:
    classes = [VisionClass(class_id=n, class_name=label.name) for n, label in enumerate(labels)]
    return LabelInfo(header=header, class_map=classes)


def detections_message(header: Header, obstacles: Sequence[Obstacle]) -> Detection2DArray:
    """From `Perception.detected_obstacles`."""
    return Detection2DArray(header=header, detections=[_detection(header, o) for o in obstacles])


def _detection(header: Header, obstacle: Obstacle) -> Detection2D:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id = obstacle.label.name
    result.hypothesis.score = 1.0 if obstacle.score is None else float(obstacle.score)

    measured, position = obstacle.measurement, result.pose.pose.position
    position.x, position.y, position.z = measured.position if measured else (math.nan,) * 3
    # The message has no field for size, so it goes as the variance of a box with those sides.
    sides = (measured.width, measured.height or measured.depth, measured.length) if measured else ()
    for axis, side in enumerate(sides or (None,) * 3):
        result.pose.covariance[7 * axis] = UNKNOWN_VARIANCE if side is None else side**2 / 12

    detection = Detection2D(header=header, results=[result])
    x0, y0, x1, y1 = map(float, obstacle.box)
    detection.bbox.center.position.x, detection.bbox.size_x = (x0 + x1) / 2, x1 - x0
    detection.bbox.center.position.y, detection.bbox.size_y = (y0 + y1) / 2, y1 - y0
    return detection
