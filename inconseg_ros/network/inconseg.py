"""InconSeg (Feng et al., RA-L 2023): two streams, fused in the decoder."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from torch import Tensor, nn

from inconseg_ros.architectures import Architecture
from inconseg_ros.network.encoders import make_encoder
from inconseg_ros.network.layers import DecoderStage, Guidance, ResidualGuidedFusion
from inconseg_ros.network.presentation import Presenter

GUIDED_STAGES = 3


class Outputs(NamedTuple):
    logits: Tensor
    depth_logits: Tensor
    guidance: list[Guidance]  # coarsest first
    encoded: list[Tensor]  # the colour encoder's maps, from stride 32 down
    decoded: list[Tensor]  # the colour decoder's fused maps, from stride 16 down


class Stream(nn.Module):
    """An encoder and the decoder stages that it feeds."""

    def __init__(
        self,
        encoder: nn.Module,
        channels: Sequence[int],
        architecture: Architecture,
        convolutions: int,
        classes: int,
    ) -> None:
        super().__init__()
        widths, kernel = architecture.widths, architecture.skip_kernel
        self.encoder = encoder
        self.encoder_channels = list(channels)
        self.skips = nn.ModuleList(
            nn.Identity() if source == width else nn.Conv2d(source, width, kernel, 1, kernel // 2)
            for source, width in zip(channels, widths, strict=True)
        )
        stage = partial(DecoderStage, convolutions=convolutions, gated=architecture.channel_gates)
        self.stages = nn.ModuleList(stage(*pair, rectified=True) for pair in pairwise(widths))
        self.stages.append(stage(widths[-1], classes, rectified=architecture.rectified_logits))

    def decode(self, stage: int, features: Tensor | None, pyramid: list[Tensor]) -> Tensor:
        features = self.stages[stage](self.skips[0](pyramid[0]) if features is None else features)
        if stage + 1 == len(pyramid):
            return features
        return features + self.skips[stage + 1](pyramid[stage + 1])


class InconSeg(nn.Module):
    def __init__(self, architecture: Architecture, classes: int, pretrained: bool = False) -> None:
        super().__init__()
        self.architecture = architecture
        self.classes = classes
        self.present = Presenter(architecture.presentation)

        def stream(encoder: str, in_channels: int, convolutions: int) -> Stream:
            made = make_encoder(encoder, in_channels, architecture.widths, pretrained)
            return Stream(*made, architecture, convolutions, classes)

        self.colour = stream(architecture.colour_encoder, 3, architecture.colour_convolutions)
        self.depth = stream(
            architecture.depth_encoder, self.present.depth_channels, architecture.depth_convolutions
        )
        self.fusions = nn.ModuleList(
            ResidualGuidedFusion(width, classes, on_logits=False)
            for width in architecture.widths[1 - GUIDED_STAGES :]
        )
        self.fusions.append(ResidualGuidedFusion(classes, classes, on_logits=True))

    def forward(self, pixels: Tensor, metres: Tensor) -> Outputs:
        """`pixels` is uint8 NxHxWx3; `metres` is Nx1xHxW, with 0 for no reading."""
        colour_pyramid = self.colour.encoder(self.present.colour(pixels))[::-1]
        depth_pyramid = self.depth.encoder(self.present.depth(metres))[::-1]
        first_guided = len(colour_pyramid) - GUIDED_STAGES
        decoded: list[Tensor] = []
        guidance = []
        colour = depth = None
        for stage in range(len(colour_pyramid)):
            depth = self.depth.decode(stage, depth, depth_pyramid)
            colour = self.colour.decode(stage, colour, colour_pyramid)
            if stage < first_guided:
                colour = colour + depth
            else:
                colour, guided = self.fusions[stage - first_guided](colour, depth)
                guidance.append(guided)
            decoded.append(colour)
        assert depth is not None
        return Outputs(decoded[-1], depth, guidance, colour_pyramid, decoded[:-1])
