"""What R-FCN looks at. A trunk gives one map for the proposals and one for the score maps."""

from collections.abc import Sequence

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from inconseg_ros.architectures import Backbone
from inconseg_ros.network.deployed import SHARED_OUTPUTS
from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.layers import normalised
from inconseg_ros.network.presentation import Presenter
from inconseg_ros.sensing.labels import Label


class Trunk(nn.Module):
    input_names: tuple[str, ...]
    stride: int
    channels: tuple[int, int]


class DilatedResNet(Trunk):
    """The published trunk: proposals from conv4, score maps from a dilated conv5."""

    input_names = ("colour",)
    stride = 16
    channels = (512, 1024)

    def __init__(self, backbone: Backbone, pretrained: bool = False) -> None:
        super().__init__()
        self.present = Presenter(backbone.presentation)
        self.encoder: nn.Module = timm.create_model(
            backbone.encoder, pretrained, features_only=True, out_indices=(3, 4), output_stride=16
        )
        for layer in self.encoder.get_submodule("layer4").modules():
            # timm leaves the first block undilated.
            if isinstance(layer, nn.Conv2d) and layer.kernel_size == (3, 3):
                layer.dilation = layer.padding = (2, 2)
        conv4, conv5 = self.encoder.feature_info.channels()  # type: ignore[union-attr, operator]
        self.propose = nn.Conv2d(conv4, self.channels[0], 3, padding=1)
        self.reduce = nn.Conv2d(conv5, self.channels[1], 1)

    def forward(self, colour: Tensor) -> tuple[Tensor, Tensor]:
        conv4, conv5 = self.encoder(self.present.colour(colour))
        return self.propose(conv4).relu(), self.reduce(conv5).relu()


class SharedTrunk(Trunk):
    """A few layers on what the segmenter has worked out already.

    The colour encoder tells one object from the next and still holds the faint potholes, the
    decoder adds what depth showed, and the mask places edges to a pixel or two.
    """

    input_names = SHARED_OUTPUTS
    stride = 8
    channels = (48, 48)
    roles: Tensor

    def __init__(self, network: InconSeg, labels: Sequence[Label]) -> None:
        super().__init__()
        encoded, decoded = network.colour.encoder_channels, network.architecture.widths
        width = self.channels[0]
        # By role, so that the trunk outlives a change of classes.
        roles = [[label.role == role for label in labels] for role in ("positive", "negative")]
        self.register_buffer("roles", torch.tensor(roles).float()[..., None, None], False)
        cell = self.stride // network.architecture.logit_stride
        self.from_mask = _layer(2, 16, cell, stride=cell)
        self.from_encoder = _layer(encoded[1], width, 1)
        self.fine = _layer(encoded[2] + decoded[2] + 16, width, 1)
        self.down = _layer(width, width, 3, stride=2)
        self.context = nn.ModuleList(_layer(width, width, 3, dilation=d) for d in (1, 2, 4))
        self.up = normalised(nn.ConvTranspose2d(width, width, 2, stride=2, bias=False))
        self.blend = _layer(width, width, 3)

    def forward(
        self, encoded16: Tensor, encoded8: Tensor, decoded8: Tensor, logits: Tensor
    ) -> tuple[Tensor, Tensor]:
        belief = functional.conv2d(logits.softmax(1), self.roles)
        fine = self.fine(torch.cat([encoded8, decoded8, self.from_mask(belief)], 1))
        coarse = self.from_encoder(encoded16) + self.down(fine)
        for layer in self.context:
            coarse = coarse + layer(coarse)
        features = self.blend(fine + self.up(coarse))
        return features, features


def _layer(source: int, target: int, kernel: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation if kernel == 3 else 0
    return normalised(nn.Conv2d(source, target, kernel, stride, padding, dilation, bias=False))
