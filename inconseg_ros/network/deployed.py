"""The graph that every back end runs: pixels and metres in, class ids and confidence out."""

import torch
from torch import Tensor, nn

from inconseg_ros.network.inconseg import InconSeg
from inconseg_ros.network.losses import enlarge


class Deployed(nn.Module):
    """`integers` is the outputs' type; Torch-TensorRT cannot cast to uint8."""

    input_names = ("colour", "depth")

    def __init__(self, network: InconSeg, integers: torch.dtype = torch.uint8) -> None:
        super().__init__()
        self.network = network
        self.integers = integers
        self.output_names: tuple[str, ...] = ("mask", "confidence")

    def forward(self, colour: Tensor, depth: Tensor) -> tuple[Tensor, ...]:
        logits = self.network(colour, depth).logits
        # Plane by plane: runtimes keep channels last, where so few of them resize slowly.
        margins = (logits[:, 1:] - logits[:, :1]).split(1, 1)
        mask = _argmax([enlarge(margin, colour.shape[1:3]) for margin in margins])
        confidence = logits.softmax(1).amax(1, keepdim=True) * 255 + 0.5
        return mask.to(self.integers), confidence.clamp(max=255).to(self.integers)


def _argmax(margins: list[Tensor]) -> Tensor:
    """The winning class, from each obstacle class's margin over the background.

    Runtimes fuse these element-wise steps, whereas their ArgMax is a general, slow TopK.
    """
    winner, best = (margins[0] > 0).to(margins[0].dtype), margins[0].relu()
    for class_id, margin in enumerate(margins[1:], 2):
        winner = torch.maximum(winner, (margin > best).to(margin.dtype) * class_id)
        best = torch.maximum(best, margin)
    return winner
