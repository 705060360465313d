"""The `~/markers` message: a box and a caption for each measured obstacle."""

import math
from collections.abc import Sequence
from copy import copy

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from inconseg_ros.sensing.ground import Ground
from inconseg_ros.sensing.labels import Label
from inconseg_ros.sensing.obstacles import Obstacle
from inconseg_ros.sensing.overlay import class_colours

MIN_SIDE = 0.05  # metres, so that a flat or unmeasured side still shows
_LIFETIME = Duration(sec=1)  # nothing lingers if the node stops

# Copying a Marker costs a small part of constructing one.
_CLEAR = Marker(action=Marker.DELETEALL)
_BOX = Marker(ns="boxes", type=Marker.CUBE, lifetime=_LIFETIME)
_CAPTION = Marker(
    ns="captions",
    type=Marker.TEXT_VIEW_FACING,
    lifetime=_LIFETIME,
    scale=Vector3(z=0.15),
    color=ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0),
)


def markers_message(
    header: Header, obstacles: Sequence[Obstacle], labels: Sequence[Label], ground: Ground | None
) -> MarkerArray:
    """Replaces the last frame's markers."""
    colours = {
        class_id: ColorRGBA(r=r / 255, g=g / 255, b=b / 255, a=0.6)
        for class_id, (r, g, b) in class_colours(labels).items()
    }
    level, down = level_orientation(ground), ground.down if ground else (0.0, 1.0, 0.0)
    markers = [copy(_CLEAR)]
    for number, obstacle in enumerate(obstacles):
        if (measured := obstacle.measurement) is None:
            continue
        box, caption = copy(_BOX), copy(_CAPTION)
        box.id = caption.id = number
        tall = max(measured.height or measured.depth or 0, MIN_SIDE)
        box.scale = Vector3(
            x=max(measured.width, MIN_SIDE), y=tall, z=max(measured.length, MIN_SIDE)
        )
        x, y, z = measured.position
        box.pose = Pose(position=Point(x=x, y=y, z=z), orientation=level)
        box.color = colours[obstacle.class_id]
        lift = tall / 2 + 0.25
        above = Point(x=x - lift * down[0], y=y - lift * down[1], z=z - lift * down[2])
        caption.pose = Pose(position=above, orientation=level)
        caption.text = "\n".join(obstacle.caption())
        markers += box, caption
    for marker in markers:
        marker.header = header
    return MarkerArray(markers=markers)


def level_orientation(ground: Ground | None) -> Quaternion:
    """The rotation whose x, y and z point right, down and forward along the ground."""
    if ground is None:
        return Quaternion(w=1.0)
    right, down, forward = ground.axes.tolist()
    w = math.sqrt(1 + right[0] + down[1] + forward[2]) / 2
    return Quaternion(
        x=(down[2] - forward[1]) / (4 * w),
        y=(forward[0] - right[2]) / (4 * w),
        z=(right[1] - down[0]) / (4 * w),
        w=w,
    )
