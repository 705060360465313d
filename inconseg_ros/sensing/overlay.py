"""The colour image with its obstacles tinted, boxed and captioned."""

from collections.abc import Sequence

import cv2
import numpy as np

from inconseg_ros.sensing.arrays import Colour, Mask
from inconseg_ros.sensing.labels import Label
from inconseg_ros.sensing.obstacles import Obstacle, nearest_first

Rgb = tuple[int, int, int]
Rectangle = tuple[float, float, float, float]

# Warm for what stands on the road, cold for holes in it.
_SHADES: dict[str, tuple[Rgb, ...]] = {
    "positive": ((255, 96, 32), (255, 200, 0), (255, 64, 160), (200, 140, 90)),
    "negative": ((0, 190, 255), (110, 120, 255), (0, 230, 170), (190, 130, 255)),
}
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def class_colours(labels: Sequence[Label]) -> dict[int, Rgb]:
    """A colour for each class that is not background."""
    colours = {}
    for role, shades in _SHADES.items():
        ids = [class_id for class_id, label in enumerate(labels) if label.role == role]
        colours.update({class_id: shades[n % len(shades)] for n, class_id in enumerate(ids)})
    return colours


def draw_overlay(
    colour: Colour, mask: Mask, labels: Sequence[Label], obstacles: Sequence[Obstacle] = ()
) -> Colour:
    overlay = np.array(colour, order="C")
    colours = class_colours(labels)
    for class_id, shade in colours.items():
        _tint(overlay, (mask == class_id).view(np.uint8), shade)
    scale = max(0.35, overlay.shape[1] / 2400)
    # An outline alone says nothing that the tint does not.
    shown = nearest_first(each for each in obstacles if each.measurement or each.score is not None)
    for obstacle in shown:
        x0, y0, x1, y1 = (round(edge) for edge in obstacle.box)
        shade = colours[obstacle.class_id]
        cv2.rectangle(overlay, (x0, y0), (x1 - 1, y1 - 1), shade, max(1, round(2 * scale)))
    taken: list[Rectangle] = []
    for obstacle in shown:
        _caption(overlay, obstacle, colours[obstacle.class_id], scale, taken)
        taken.append(obstacle.box)
    return overlay


def _tint(image: Colour, pixels: Mask, shade: Rgb) -> None:
    x, y, width, height = cv2.boundingRect(pixels)
    if width:
        window = np.s_[y : y + height, x : x + width]
        halfway = np.column_stack([np.eye(3), shade]) / 2
        cv2.copyTo(cv2.transform(image[window], halfway), pixels[window], image[window])


def _caption(
    image: Colour, obstacle: Obstacle, shade: Rgb, scale: float, taken: list[Rectangle]
) -> None:
    """Write above the box or below it, but not over a nearer obstacle or its caption."""
    lines, weight = obstacle.caption(), max(1, round(scale))
    width = max(cv2.getTextSize(line, _FONT, scale, weight)[0][0] for line in lines) + 4
    pitch = round(32 * scale)
    height = pitch * len(lines) + 2
    x0, y0, _, y1 = (round(edge) for edge in obstacle.box)
    left = max(0, min(x0, image.shape[1] - width))
    for top in (max(0, y0 - height), min(y1, image.shape[0] - height)):
        right, bottom = left + width, top + height
        if not any(left < r and x < right and top < b and y < bottom for x, y, r, b in taken):
            taken.append((left, top, right, bottom))
            cv2.rectangle(image, (left, top), (right - 1, bottom - 1), (24, 24, 24), cv2.FILLED)
            for number, line in enumerate(lines, 1):
                origin = (left + 2, top + number * pitch - pitch // 5)
                cv2.putText(image, line, origin, _FONT, scale, shade, weight, cv2.LINE_AA)
            return
