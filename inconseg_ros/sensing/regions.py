"""The pixels of each obstacle: a connected part of the mask, or what a detection's box holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Array, Mask
from inconseg_ros.sensing.labels import Detection, Label

MIN_PIXELS = 4
MAX_REGIONS = 100  # per class, the largest: bounds the work on a mask that is all speckle


@dataclass(frozen=True)
class Region:
    class_id: int
    rows: slice
    columns: slice
    inside: Array  # bool, over those rows and columns

    def box(self, scale: tuple[float, float]) -> tuple[float, float, float, float]:
        """x0, y0, x1, y1 in an image `scale` times the mask's width and height."""
        (across, down), rows, columns = scale, self.rows, self.columns
        return columns.start * across, rows.start * down, columns.stop * across, rows.stop * down

    def cropped(self, top: int, left: int, height: int, width: int) -> "Region":
        inside = self.inside[top - self.rows.start :, left - self.columns.start :][:height, :width]
        height, width = inside.shape
        return Region(self.class_id, slice(top, top + height), slice(left, left + width), inside)


def components(mask: Mask, labels: Sequence[Label]) -> list[Region]:
    regions = []
    for class_id, label in enumerate(labels):
        if label.role == "background":
            continue
        pixels = (mask == class_id).view(np.uint8)
        # Tracing outlines costs a fraction of labelling every pixel.
        outlines, family = cv2.findContours(pixels, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        outer = [line for index, line in enumerate(outlines) if family[0, index, 3] < 0]
        outer.sort(key=lambda line: -math.prod(cv2.boundingRect(line)[2:]))
        for outline in outer[:MAX_REGIONS]:
            x, y, width, height = cv2.boundingRect(outline)
            rows, columns = slice(y, y + height), slice(x, x + width)
            inside = np.zeros((height, width), np.uint8)
            cv2.drawContours(inside, [outline], 0, (1,), cv2.FILLED, offset=(-x, -y))
            inside &= pixels[rows, columns]
            if cv2.countNonZero(inside) >= MIN_PIXELS:
                regions.append(Region(class_id, rows, columns, inside.view(bool)))
    return regions


def boxed(mask: Mask, detections: Sequence[Detection], scale: tuple[float, float]) -> list[Region]:
    """A region for each detection: its class's pixels in its box, less those of boxes in front."""
    windows = [_window(detection, scale, mask) for detection in detections]
    owner = np.full(mask.shape, -1, np.int16)
    # What meets the ground lower in the image is nearer, and so is painted last.
    for index in sorted(range(len(windows)), key=lambda index: detections[index].box[3]):
        window = windows[index]
        owner[window][mask[window] == detections[index].class_id] = index
    regions = []
    for index, (detection, window) in enumerate(zip(detections, windows, strict=True)):
        inside = owner[window] == index
        if inside.mean() < 0.1:  # the mask missed it, so the box is all that is known
            inside[:] = True
        regions.append(Region(detection.class_id, *window, inside))
    return regions


def is_covered(region: Region, others: Sequence[Region], mask: Mask) -> bool:
    """Whether the boxes of other regions of its class hold most of this one."""
    covered = np.zeros(mask.shape, bool)
    for other in others:
        if other.class_id == region.class_id:
            covered[other.rows, other.columns] = True
    return bool(covered[region.rows, region.columns][region.inside].mean() > 0.5)


def _window(detection: Detection, scale: tuple[float, float], mask: Mask) -> tuple[slice, slice]:
    def span(start: float, stop: float, limit: int) -> slice:
        first = min(max(round(start), 0), limit - 1)
        return slice(first, min(max(round(stop), first + 1), limit))

    x0, y0, x1, y1 = detection.box
    rows = span(y0 / scale[1], y1 / scale[1], mask.shape[0])
    return rows, span(x0 / scale[0], x1 / scale[0], mask.shape[1])
