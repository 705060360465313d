"""The paper's figure: a class's k x k score maps around a box, and what each bin pools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from inconseg_ros.network.rfcn.detector import Rfcn
from inconseg_ros.sensing.arrays import Array, Colour, Size, size_of

Box = tuple[float, float, float, float]
_SIDE = 630  # of each of the picture's three squares, at most
_SURROUNDINGS = 0.6  # of the box's size, on each side
_WHITE, _GREEN = (255, 255, 255), (60, 255, 60)


@dataclass(frozen=True)
class ScoreMaps:
    """Each value of `maps` and `pooled` is the class's lead over the background, as a logit."""

    maps: Array  # k x k x H x W
    pooled: Array  # k x k
    class_id: int
    score: float


@torch.no_grad()
def find_score_maps(
    detector: Rfcn, features: Mapping[str, Array], frame: Size, box: Box, among: Sequence[int]
) -> ScoreMaps:
    """For the class `among` those given that has the best vote."""
    _, maps = detector.look(*(torch.tensor(features[name]) for name in detector.input_names))
    bins, (rows, columns) = detector.shape.bins, maps.shape[2:]
    stretch = torch.tensor([columns / frame[0], rows / frame[1]] * 2) * detector.trunk.stride
    region = torch.tensor([[box]]) * stretch
    planes = maps.reshape(bins, bins, -1, rows, columns).numpy()
    pooled = detector.pool(maps, region).reshape(bins, bins, -1).numpy()
    scores = detector.vote(maps, region).logits[0, 0].softmax(0).tolist()
    class_id = max(among, key=scores.__getitem__)
    planes, pooled = (each[:, :, class_id] - each[:, :, 0] for each in (planes, pooled))
    return ScoreMaps(planes, pooled, class_id, scores[class_id])


def draw_score_maps(colour: Colour, box: Box, found: ScoreMaps) -> Colour:
    """Side by side: the box, its maps with each one's own bin outlined, and the pooled bins."""
    bins = len(found.pooled)
    tile = _SIDE // bins
    side = tile * bins
    panels = np.zeros((side, side, 3), np.uint8)
    for row, column in np.ndindex(bins, bins):
        panel = _around(_heat(found.maps[row, column]), size_of(colour), box, tile)
        cv2.rectangle(panel, *_bin(tile, 1, 0, 0), _WHITE)
        cv2.rectangle(panel, *_bin(tile, bins, row, column), _GREEN, 2)
        cv2.rectangle(panel, (0, 0), (tile - 1, tile - 1), (128, 128, 128))
        panels[row * tile : (row + 1) * tile, column * tile : (column + 1) * tile] = panel
    photograph = _around(colour, size_of(colour), box, side)
    for row, column in np.ndindex(bins, bins):
        cv2.rectangle(photograph, *_bin(side, bins, row, column), _GREEN)
    votes = cv2.resize(_heat(found.pooled), (side, side), interpolation=cv2.INTER_NEAREST)
    votes[:36] = votes[:36] // 3
    cv2.putText(votes, f"vote {found.score:.2f}", (8, 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, _WHITE, 2)
    return np.hstack([photograph, panels, votes])


def _heat(logits: Array) -> Colour:
    belief = (127.5 + 127.5 * np.tanh(logits / 4)).astype(np.uint8)
    return cv2.cvtColor(cv2.applyColorMap(belief, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)


def _around(image: Colour, frame: Size, box: Box, side: int) -> Colour:
    """The box and its surroundings as a square, from an image of the frame at any resolution."""
    first, last = np.reshape(box, (2, 2)) * size_of(image) / frame
    step = (last - first) * (1 + 2 * _SURROUNDINGS) / side
    corner = first - _SURROUNDINGS * (last - first) + step / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        image, np.column_stack([np.diag(step), corner]), (side, side), flags=flags
    )


def _bin(side: int, bins: int, row: int, column: int) -> tuple[tuple[int, int], tuple[int, int]]:
    def edge(index: int) -> int:
        return round(side * (_SURROUNDINGS + index / bins) / (1 + 2 * _SURROUNDINGS))

    return (edge(column), edge(row)), (edge(column + 1), edge(row + 1))
