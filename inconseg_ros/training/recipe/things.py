"""Finds each obstacle in a photograph with DETR, and outlines it with SAM 2."""

from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor
from torchvision.ops import nms
from transformers import DetrForObjectDetection, Sam2Model

from inconseg_ros.architectures import FAST
from inconseg_ros.network.presentation import Presenter
from inconseg_ros.sensing.arrays import Colour, Mask, Size, size_of
from inconseg_ros.training.loop import make_accelerator
from inconseg_ros.training.recipe.outlines import Thing

FINDER, OUTLINER = "facebook/detr-resnet-50", "facebook/sam2.1-hiera-tiny"
_ANIMALS = ("dog", "cat", "horse", "sheep", "cow", "bear", "zebra", "elephant")
_KINDS = {
    "people": ("person",),
    "vehicles": ("car",),
    "heavy": ("bus", "truck", "train"),
    "creatures": ("bicycle", "motorcycle", *_ANIMALS),
}
_FINDER_WIDTH, _OUTLINER_SIZE = 768, (1024, 1024)
_SURE, _POSSIBLE = 0.85, 0.4  # between them, a thing is neither taught nor faulted


class Spotter:
    def __init__(self) -> None:
        self._finder = DetrForObjectDetection.from_pretrained(FINDER, use_safetensors=True).eval()
        self._outliner = Sam2Model.from_pretrained(OUTLINER, use_safetensors=True).eval()
        self._accelerator = make_accelerator()
        for network in (self._finder, self._outliner):
            network.to(self._accelerator.device)
        names = self._finder.config.id2label or {}
        self._kinds = {
            int(n): kind for n, name in names.items() for kind in _KINDS if name in _KINDS[kind]
        }

    @torch.no_grad()
    def find(self, colour: Colour, from_a_car: bool) -> list[Thing]:
        width, height = size_of(colour)
        scale = _FINDER_WIDTH / max(width, height)
        with self._accelerator.autocast():
            answer = self._finder(self._shown(colour, (int(scale * width), int(scale * height))))
        beliefs = answer.logits[0].float().cpu().softmax(1)[:, list(self._kinds)]
        scores, kinds = beliefs.sum(1), np.array(list(self._kinds.values()))[beliefs.argmax(1)]
        centres, sides = answer.pred_boxes[0].float().cpu().split(2, 1)
        corners = torch.cat([centres - sides / 2, centres + sides / 2], 1).clamp(0, 1)
        if from_a_car:  # its own bonnet or roof is a car too: wide, and wholly in the lower part
            scores[(sides[:, 0] > 0.6) & (corners[:, 1] > 0.6)] = 0
        boxes = (corners * torch.tensor((width, height) * 2)).round(decimals=1)
        return [
            Thing(str(kinds[n]), tuple(boxes[n].tolist()), bool(scores[n] > _SURE))
            for n in nms(boxes, scores, 0.6)
            if scores[n] > _POSSIBLE
        ]

    @torch.no_grad()
    def outline(self, colour: Colour, things: list[Thing]) -> list[Thing]:
        """The same things, those that are sure with their outlines."""
        sure, size = [thing for thing in things if thing.sure], size_of(colour)
        if not sure:
            return things
        boxes = np.array([thing.box for thing in sure]) * np.divide(_OUTLINER_SIZE * 2, size * 2)
        with self._accelerator.autocast():
            answer = self._outliner(
                self._shown(colour, _OUTLINER_SIZE),
                input_boxes=torch.from_numpy(boxes).float()[None].to(self._accelerator.device),
                multimask_output=False,
            )
        planes = answer.pred_masks[0, :, 0].float().cpu().numpy()
        return [
            replace(thing, outline=_tidied(cv2.resize(plane, size) > 0, thing.kind))
            for thing, plane in zip(sure, planes, strict=True)
        ] + [thing for thing in things if not thing.sure]

    def _shown(self, colour: Colour, size: Size) -> Tensor:
        pixels = torch.from_numpy(cv2.resize(colour, size))[None]
        return Presenter(FAST.presentation).colour(pixels).to(self._accelerator.device)


def _tidied(inside: Mask, kind: str) -> Mask:
    """Without specks, and with a vehicle's windows."""
    outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    least = max(map(cv2.contourArea, outlines), default=0) / 20
    large = [each for each in outlines if cv2.contourArea(each) > least]
    filled = cv2.drawContours(np.zeros(inside.shape, np.uint8), large, -1, 1, cv2.FILLED) > 0
    return filled if kind in ("vehicles", "heavy") else filled & inside
