"""Completes sparse and missing labels with a small head on frozen DINOv2 features."""

from collections.abc import Sequence

import cv2
import numpy as np
import timm
import timm.data
import torch
from torch import Tensor, nn
from torch.nn import functional

from inconseg_ros.sensing.arrays import Array, Colour, Mask, sample, size_of
from inconseg_ros.sensing.labels import IGNORE

ENCODER = "vit_small_patch14_reg4_dinov2.lvd142m"
_PATCH = 14
_CELLS = 4  # answers along each side of a patch
_SURE = 0.6


class Teacher:
    def __init__(self, classes: int) -> None:
        self._encoder = timm.create_model(ENCODER, pretrained=True, dynamic_img_size=True).eval()
        self._head = nn.Sequential(
            nn.Dropout2d(0.1),
            nn.Conv2d(384, 64, 1),
            nn.GELU(),
            nn.Conv2d(64, 64, 3, padding=1, padding_mode="replicate"),
            nn.GELU(),
            nn.Conv2d(64, classes * _CELLS**2, 1),
            nn.PixelShuffle(_CELLS),
        )

    @torch.no_grad()
    def describe(self, colour: Colour, scale: float) -> Tensor:
        """The frame's features, seen at `scale` times its size."""
        width, height = (max(1, round(side * scale / _PATCH)) * _PATCH for side in size_of(colour))
        pixels = cv2.resize(colour, (width, height), interpolation=cv2.INTER_AREA) / 255
        pixels = (pixels - timm.data.IMAGENET_DEFAULT_MEAN) / timm.data.IMAGENET_DEFAULT_STD
        batch = torch.from_numpy(pixels).float().permute(2, 0, 1)[None]
        return self._encoder.forward_intermediates(  # type: ignore[operator]
            batch, indices=1, norm=True, intermediates_only=True
        )[0]

    def fit(self, features: Sequence[Tensor], labels: Sequence[Mask], epochs: int = 8) -> None:
        lessons = []
        for seen, label in zip(features, labels, strict=True):
            target = sample(label, (seen.shape[3] * _CELLS, seen.shape[2] * _CELLS))
            if (target != IGNORE).any():
                lessons.append((seen, torch.from_numpy(target).long()[None]))
        optimiser = torch.optim.AdamW(self._head.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, epochs * len(lessons))
        self._head.train()
        for _ in range(epochs):
            for index in torch.randperm(len(lessons)).tolist():
                seen, truth = lessons[index]
                loss = functional.cross_entropy(
                    self._head(seen), truth, ignore_index=IGNORE, reduction="sum"
                )
                optimiser.zero_grad()
                # Per pixel of the frame, so that one labelled speck does not weigh as a street.
                (loss / truth.numel()).backward()
                optimiser.step()
                schedule.step()
        self._head.eval()

    @torch.no_grad()
    def complete(self, colour: Colour, features: Tensor, label: Mask, sparse: bool) -> Mask:
        """`label` with its gaps filled wherever the teacher is sure.

        `sparse` labels come from a lidar, which sees past the edges of near objects, so they
        count only as evidence.
        """
        coarse = self._head(features)[0].softmax(0).numpy()
        belief = np.stack([cv2.resize(plane, size_of(colour)) for plane in coarse])
        if sparse:
            votes = np.stack(
                [cv2.blur((label == n).astype(np.float32), (5, 5)) for n in range(len(belief))]
            )
            belief = (belief + 2 * votes) / (1 + 2 * votes.sum(0))
        belief = np.stack([_follow_edges(plane, colour) for plane in belief])
        answer = np.where(belief.max(0) > _SURE, belief.argmax(0), IGNORE).astype(np.uint8)
        return answer if sparse else np.where(label == IGNORE, answer, label)


def _follow_edges(belief: Array, colour: Colour) -> Array:
    """The guided filter of He, Sun and Tang."""
    guide = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255

    def mean(values: Array) -> Array:
        return cv2.blur(values, (7, 7))

    centre, level = mean(guide), mean(belief)
    slope = (mean(guide * belief) - centre * level) / (mean(guide**2) - centre**2 + 1e-3)
    return mean(slope) * guide + mean(level - slope * centre)
