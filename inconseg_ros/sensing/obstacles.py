"""An obstacle as users get it: where it is in the image and, if known, in metres."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal

from inconseg_ros.sensing.labels import Label


@dataclass(frozen=True)
class Measurement:
    """The visible part of an obstacle, in metres. What depth cannot tell is None."""

    position: tuple[float, float, float]  # its centre in the optical frame; a hole's is on the road
    distance: float  # along the ground, from beneath the camera to its nearest part
    width: float
    length: float
    height: float | None  # of its top above the road
    depth: float | None  # below the road: a lower bound, since the bottom may be hidden
    placed_by: Literal["depth", "ground"]


@dataclass(frozen=True)
class Obstacle:
    class_id: int
    label: Label
    box: tuple[float, float, float, float]  # x0, y0, x1, y1 in the colour image
    score: float | None  # a detection's; None for a part of the mask
    measurement: Measurement | None

    def record(self) -> dict[str, Any]:
        """For `json.dumps`. Every key is always there; what is unknown is None."""
        return {
            "class_id": self.class_id,
            "label": self.label.name,
            "role": self.label.role,
            "box": _rounded(self.box, 1),
            "score": _rounded(self.score, 3),
            **{
                field.name: _rounded(getattr(self.measurement, field.name, None), 3)
                for field in fields(Measurement)
            },
        }

    def caption(self) -> list[str]:
        """Its name and measurements, as short lines."""
        measured = self.measurement
        if measured is None:
            return [self.label.name]
        if self.label.role == "negative":
            relief = "depth ?" if measured.depth is None else f">={measured.depth:.2f} deep"
        else:
            relief = "height ?" if measured.height is None else f"{measured.height:.2f} high"
        return [
            f"{self.label.name} {measured.distance:.1f} m",
            f"{measured.width:.2f} wide, {relief}",
        ]


def nearest_first(obstacles: Iterable[Obstacle]) -> list[Obstacle]:
    return sorted(obstacles, key=lambda o: o.measurement.distance if o.measurement else math.inf)


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, tuple):
        return [_rounded(item, digits) for item in value]
    return value if value is None or isinstance(value, str) else round(float(value), digits)
