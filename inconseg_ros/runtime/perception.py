"""Everything that is known about one frame, each part worked out only when it is read."""

from functools import cached_property
from pathlib import Path

import numpy as np

from inconseg_ros.errors import InconsegError
from inconseg_ros.runtime.result import Result
from inconseg_ros.runtime.segmenter import Segmenter
from inconseg_ros.sensing.arrays import Array, Colour, Depth, Mask, Size, size_of
from inconseg_ros.sensing.cloud import labelled_cloud, organised_cloud
from inconseg_ros.sensing.frame import Frame
from inconseg_ros.sensing.ground import Ground, GroundTracker
from inconseg_ros.sensing.ignore_mask import IgnoreMask
from inconseg_ros.sensing.labels import Detection, Role
from inconseg_ros.sensing.obstacles import Obstacle, nearest_first
from inconseg_ros.sensing.overlay import draw_overlay
from inconseg_ros.sensing.potholes import place_pothole
from inconseg_ros.sensing.regions import Region, boxed, components, is_covered
from inconseg_ros.sensing.standing import place_standing
from inconseg_ros.sensing.view import Placement, View

DEFAULT_MAX_RANGE = 30.0
MIN_RANGE = 0.02  # metres; no camera measures nearer, so such a reading is corrupt


class Perceiver:
    """Serves one camera's frames, in order: it remembers the ground between them."""

    def __init__(
        self,
        segmenter: Segmenter,
        max_range: float = DEFAULT_MAX_RANGE,
        ignore_mask: Path | None = None,
    ) -> None:
        if not 0 < max_range < np.inf:
            raise InconsegError(f"max_range is {max_range}: give a positive number of metres")
        self.segmenter = segmenter
        self.max_range = max_range
        self.body = IgnoreMask(ignore_mask) if ignore_mask else None
        self.tracker = GroundTracker()

    def __call__(self, frame: Frame, boxes: bool = True) -> "Perception":
        """Without `boxes`, `obstacles` and `overlay` come from the mask, and run no detector."""
        return Perception(self, frame, boxes)


class Perception:
    """The clouds and the ground are None when the frame lacks depth or intrinsics."""

    def __init__(self, perceiver: Perceiver, frame: Frame, boxes: bool) -> None:
        self.frame = frame
        self.labels = perceiver.segmenter.labels
        self._perceiver = perceiver
        self._body = perceiver.body
        self._boxes = boxes
        self._size = size_of(frame.colour)
        self._depths: dict[Size, Depth] = {}
        self._result: Result | None = None

    def infer(self) -> Result:
        """Runs the network, if it has not run. Frames may do this side by side, in any order."""
        # No cached_property: before Python 3.12, all instances would share its lock.
        if self._result is None:
            segmenter = self._perceiver.segmenter
            self._result = segmenter(self.frame.colour, self._depth_at(segmenter.depth_size))
        return self._result

    @cached_property
    def mask(self) -> Mask:
        return self._without_body(self.infer().mask, self._background)

    @cached_property
    def confidence(self) -> Array:
        return self._without_body(self.infer().confidence, 0)

    @cached_property
    def depth(self) -> Depth | None:
        """At the colour image's size. Like `points`, it needs no inference."""
        depth = self._depth_at(self._size)
        return None if depth is None else self._without_body(depth, np.nan)

    @cached_property
    def points(self) -> Array | None:
        """HxWx3 float32 in the optical frame, NaN for no reading."""
        if self.frame.intrinsics is None or self.depth is None:
            return None
        return organised_cloud(self.depth, self.frame.intrinsics, self._perceiver.max_range)

    @cached_property
    def ground(self) -> Ground | None:
        return self._view.ground if self._view else None

    @cached_property
    def obstacle_points(self) -> Array | None:
        """A record array of x, y, z and label; empty when the way is clear."""
        return self._cloud("positive", "negative")

    @cached_property
    def pothole_points(self) -> Array | None:
        """The negative part of `obstacle_points`, for a costmap layer that never clears."""
        return self._cloud("negative")

    @cached_property
    def detections(self) -> list[Detection]:
        body = self._body
        return [d for d in self.infer().detections if not (body and body.covers(d, self._size))]

    @cached_property
    def detected_obstacles(self) -> list[Obstacle]:
        """One for each of `detections`, measured."""
        found = []
        for region, detection in zip(self._detected_regions, self.detections, strict=True):
            largest = next((placed.measurement for placed in self._place(region)), None)
            label = self.labels[region.class_id]
            found.append(Obstacle(region.class_id, label, detection.box, detection.score, largest))
        return found

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        """The detections and the parts of the mask that they miss, nearest first."""
        found, parts = [], self._parts
        if self._boxes and self._perceiver.segmenter.detects:
            found, boxes = list(self.detected_obstacles), self._detected_regions
            parts = [part for part in parts if not is_covered(part[0], boxes, self._coarse_mask)]
        for region, placed in parts:
            label, box = self.labels[region.class_id], region.box(self._scale)
            measurement = placed.measurement if placed else None
            found.append(Obstacle(region.class_id, label, box, None, measurement))
        return nearest_first(found)

    @cached_property
    def overlay(self) -> Colour:
        return draw_overlay(self.frame.colour, self.mask, self.labels, self.obstacles)

    @property
    def warnings(self) -> list[str]:
        """Settings that do not suit this frame. Costs nothing."""
        misfit = self._body and self._body.misfit(self._size)
        return [misfit] if misfit else []

    @cached_property
    def _background(self) -> int:
        return [label.role for label in self.labels].index("background")

    @cached_property
    def _coarse_mask(self) -> Mask:
        """Geometry works at the network's resolution: the full mask holds no more detail."""
        return self._without_body(self.infer().coarse_mask, self._background)

    @cached_property
    def _scale(self) -> tuple[float, float]:
        width, height = size_of(self._coarse_mask)
        return self._size[0] / width, self._size[1] / height

    @cached_property
    def _view(self) -> View | None:
        if self.frame.intrinsics is None or self.frame.depth is None:
            return None
        mask = self._coarse_mask
        depth = self._depth_at(size_of(mask))
        if depth is None:
            return None
        depth = self._without_body(np.where(depth > MIN_RANGE, depth, np.float32(np.nan)), np.nan)
        if np.isnan(depth).all():
            return None
        camera = self.frame.intrinsics.resized(size_of(mask))
        free = np.logical_or.reduce(
            [mask == n for n, label in enumerate(self.labels) if label.role == "background"]
        )
        ground = self._perceiver.tracker.update(self.frame.stamp, depth, camera, free)
        return View(depth, camera, ground, self._perceiver.max_range)

    @cached_property
    def _parts(self) -> list[tuple[Region, Placement | None]]:
        """The mask's connected parts, divided further where depth shows them to stand apart."""
        parts: list[tuple[Region, Placement | None]] = []
        for region in components(self._coarse_mask, self.labels):
            parts += [(each.region, each) for each in self._place(region)] or [(region, None)]
        return parts

    @cached_property
    def _detected_regions(self) -> list[Region]:
        return boxed(self._coarse_mask, self.detections, self._scale)

    def _cloud(self, *roles: Role) -> Array | None:
        if self._view is None:
            return None
        return labelled_cloud(
            [
                (placed.points, region.class_id)
                for region, placed in self._parts
                if placed and self.labels[region.class_id].role in roles
            ]
        )

    def _place(self, region: Region) -> list[Placement]:
        place = place_pothole if self.labels[region.class_id].role == "negative" else place_standing
        return place(region, self._view) if self._view else []

    def _depth_at(self, size: Size) -> Depth | None:
        if self.frame.depth is not None and size not in self._depths:
            self._depths[size] = self.frame.depth.metres(size)
        return self._depths.get(size)

    def _without_body(self, image: Array, value: float) -> Array:
        return self._body.blank(image, value) if self._body else image
