"""InconSeg's decoder stage and its residual-guided fusion."""

from collections import OrderedDict
from typing import NamedTuple

import torch
from torch import Tensor, nn


def normalised(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(
        OrderedDict(conv=layer, norm=nn.BatchNorm2d(layer.out_channels), relu=nn.ReLU(inplace=True))
    )


class ChannelGate(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.squeeze = nn.Linear(channels, channels // 2)
        self.norm = nn.BatchNorm1d(channels // 2)
        self.excite = nn.Linear(channels // 2, channels)

    def forward(self, features: Tensor) -> Tensor:
        gate = self.excite(self.norm(self.squeeze(features.mean((2, 3)))).relu()).sigmoid()
        return features * gate[:, :, None, None]


class DecoderStage(nn.Module):
    """Halves the channels, then doubles the resolution."""

    def __init__(
        self, channels: int, out_channels: int, convolutions: int, gated: bool, rectified: bool
    ) -> None:
        super().__init__()
        half = channels // 2
        sources = [channels] + [half] * (convolutions - 1)
        self.body = nn.Sequential(*(normalised(nn.Conv2d(c, half, 3, padding=1)) for c in sources))
        self.shortcut = normalised(nn.Conv2d(channels, half, 1))
        self.gate = ChannelGate(half) if gated else nn.Identity()
        up = nn.ConvTranspose2d(half, out_channels, 2, stride=2, bias=not rectified)
        # Its four taps start alike, or masks come out as a chequerboard.
        up.weight.data[:] = up.weight.data[..., :1, :1].clone()
        self.up = normalised(up) if rectified else up

    def forward(self, features: Tensor) -> Tensor:
        return self.up(self.gate(self.body(features) + self.shortcut(features)))


class Guidance(NamedTuple):
    """What a fusion is trained on: colour's own answer, and depth's correction to it."""

    prediction: Tensor
    residual: Tensor


class ResidualGuidedFusion(nn.Module):
    """Lets depth supply only what colour missed."""

    def __init__(self, channels: int, classes: int, on_logits: bool) -> None:
        super().__init__()

        def project(source: int, target: int) -> nn.Module:
            return nn.Identity() if on_logits else nn.Conv2d(source, target, 1)

        self.predict = project(channels, classes)
        self.compare = project(channels, classes)
        self.refine = nn.Conv2d(classes, classes, 3, padding=1)
        self.expand = project(classes, channels)
        self.merge = nn.Conv2d(3 * channels, channels, 1)
        nn.init.dirac_(self.merge.weight)  # at first, colour passes through unchanged

    def forward(self, colour: Tensor, depth: Tensor) -> tuple[Tensor, Guidance]:
        difference = self.compare(depth - colour)
        residual = difference + self.refine(difference)
        feedback = self.expand(residual)
        fused = self.merge(torch.cat([colour, colour * feedback, feedback], 1))
        return fused, Guidance(self.predict(colour), residual)
