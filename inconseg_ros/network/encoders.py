"""Encoders that give one feature map for each decoder stage, finest first."""

from collections.abc import Sequence
from itertools import pairwise

import timm
from torch import Tensor, nn

from inconseg_ros.network.layers import normalised


class PlainEncoder(nn.ModuleList):
    """One strided convolution a level: the shapes in depth need no deep encoder."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__(
            normalised(nn.Conv2d(source, target, 3, stride=2, padding=1, bias=False))
            for source, target in pairwise(channels)
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        pyramid = []
        for level in self:
            features = level(features)
            pyramid.append(features)
        return pyramid


def make_encoder(
    name: str, in_channels: int, widths: Sequence[int], pretrained: bool
) -> tuple[nn.Module, list[int]]:
    """The encoder and its maps' channel counts, coarsest first like `widths`."""
    if name == "plain":
        return PlainEncoder([in_channels, *reversed(widths)]), list(widths)
    encoder = timm.create_model(
        name,
        pretrained=pretrained,
        features_only=True,
        in_chans=in_channels,
        out_indices=tuple(range(5 - len(widths), 5)),
    )
    return encoder, encoder.feature_info.channels()[::-1]  # type: ignore[union-attr, operator]
