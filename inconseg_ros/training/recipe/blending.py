"""Takes the deepest layers of a trained colour encoder part of the way back to ImageNet's weights.

Trained on so few photographs, they forget the look of things that those lack, and take a dark wall
for an obstacle. The shallower layers are kept whole, for they have learnt the look of potholes.
"""

from pathlib import Path

import torch

from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.runtime.model import Model
from inconseg_ros.runtime.networks import load_network
from inconseg_ros.training.saving import save_model
from inconseg_ros.training.start import from_scratch

_AT_STRIDE_32 = ("blocks.5.", "blocks.6.")


@torch.no_grad()
def blend_encoder(model: Model, out: Path, share: float) -> None:
    """`share` is ImageNet's. The normalisation keeps the statistics of our own data."""
    network = load_network(model)
    original = from_scratch(network.architecture, network.classes, pretrained=True)
    encoders = (_deepest(each) for each in (network, original))
    for trained, pretrained in zip(*encoders, strict=True):
        trained.lerp_(pretrained, share)
    provenance = "public road and COCO frames, and generated scenes: see the model card"
    save_model(network, model.manifest.model_copy(update={"trained_on": provenance}), out)


def _deepest(network: InconSeg) -> list[torch.Tensor]:
    named = network.colour.encoder.named_parameters()
    return [parameter for name, parameter in named if name.startswith(_AT_STRIDE_32)]
