"""Gives the real streets model-labelled boxes, since their masks merge cars that touch."""

from pathlib import Path

import cv2
import torch
from torchvision.ops import nms
from transformers import DetrForObjectDetection

from inconseg_ros.architectures import FAST
from inconseg_ros.network.presentation import Presenter
from inconseg_ros.recordings.boxes import write_boxes
from inconseg_ros.recordings.datasets import open_dataset
from inconseg_ros.sensing.arrays import Colour, size_of
from inconseg_ros.sensing.labels import IGNORE, Detection

TEACHER = "facebook/detr-resnet-50"
_SETS = ("pandaset", "udacity", "comma10k")
_OBSTACLES = {"person", "bicycle", "car", "motorcycle", "bus", "truck", "dog"}
_SIZE = (768, 432)
_SURE, _POSSIBLE = 0.85, 0.4  # between them, a box is neither taught nor faulted


def label_boxes(completed: Path) -> None:
    teacher = DetrForObjectDetection.from_pretrained(TEACHER, use_safetensors=True).eval()
    for source in _SETS:
        for example in open_dataset(completed / source):
            boxes = _find(teacher, example.colour())
            write_boxes(completed / source / "boxes" / f"{example.name}.json", boxes)


@torch.no_grad()
def _find(teacher: DetrForObjectDetection, colour: Colour) -> list[Detection]:
    pixels = torch.from_numpy(cv2.resize(colour, _SIZE))[None]
    answer = teacher(Presenter(FAST.presentation).colour(pixels))
    wanted = [int(n) for n, name in (teacher.config.id2label or {}).items() if name in _OBSTACLES]
    scores = answer.logits[0].softmax(1)[:, wanted].sum(1)
    centres, sides = answer.pred_boxes[0].split(2, 1)
    corners = torch.cat([centres - sides / 2, centres + sides / 2], 1).clamp(0, 1)
    # The camera's own bonnet or roof is a car too: wide, and wholly in the lower part.
    scores[(sides[:, 0] > 0.6) & (corners[:, 1] > 0.6)] = 0
    boxes = (corners * torch.tensor(size_of(colour) * 2)).round(decimals=1)
    return [
        Detection(tuple(boxes[index].tolist()), 1 if scores[index] > _SURE else IGNORE)
        for index in nms(boxes, scores, 0.6)
        if scores[index] > _POSSIBLE
    ]
