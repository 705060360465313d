"""The graph that every back end runs: pixels and metres in, class ids and confidence out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from inconseg_ros.network.inconseg import InconSeg, Outputs

SHARED_OUTPUTS = ("encoded16", "encoded8", "decoded8", "logits")


def shared_features(outputs: Outputs) -> tuple[Tensor, ...]:
    """What a detector head reads: the colour stream's maps at strides 16 and 8, and its logits."""
    maps = (*outputs.encoded[1:3], outputs.decoded[1], outputs.logits)
    return tuple(each.float() for each in maps)


class Deployed(nn.Module):
    """`integers` is the outputs' type; Torch-TensorRT cannot cast to uint8.

    With `sharing`, it also gives the features that a detector head reads.
    """

    input_names = ("colour", "depth")
    doubling: Tensor

    def __init__(
        self, network: InconSeg, integers: torch.dtype = torch.uint8, sharing: bool = False
    ) -> None:
        super().__init__()
        self.network = network
        self.integers = integers
        self.sharing = sharing
        self.output_names = ("mask", "confidence", *(SHARED_OUTPUTS if sharing else ()))
        self.register_buffer("doubling", _doubling(network.classes), False)

    def _mask(self, logits: Tensor) -> Tensor:
        if self.network.architecture.logit_stride == 1:
            return _argmax((logits[:, 1:] - logits[:, :1]).split(1, 1))
        margins = functional.conv2d(logits, self.doubling, padding=1)
        # Runtimes hold channels last, from where one transposition beats a split and a shuffle.
        count, _, height, width = logits.shape
        corners = margins.permute(0, 2, 3, 1).reshape(count * height, width, -1, 2, 2)
        planes = corners.permute(2, 0, 3, 1, 4).reshape(-1, 1, 2 * height, 2 * width)
        return _argmax(planes.split(int(count)))

    def forward(self, colour: Tensor, depth: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(colour, depth)
        mask = self._mask(outputs.logits)
        confidence = outputs.logits.softmax(1).amax(1, keepdim=True) * 255 + 0.5
        answers = mask.to(self.integers), confidence.clamp(max=255).to(self.integers)
        return answers + shared_features(outputs) if self.sharing else answers


def _doubling(classes: int) -> Tensor:
    """Kernels for each obstacle class's margin at the four pixels of a bilinear enlargement.

    Runtimes resize so few channels six times slower than they convolve them.
    """
    taps = torch.tensor([[0.25, 0.75, 0], [0, 0.75, 0.25]])
    corners = torch.einsum("ay,bx->abyx", taps, taps).reshape(4, 3, 3)
    margins = torch.eye(classes)[1:] - torch.eye(classes)[:1]
    return torch.einsum("mc,pyx->mpcyx", margins, corners).flatten(0, 1)


def _argmax(margins: Sequence[Tensor]) -> Tensor:
    """The winning class, from each obstacle class's margin over the background.

    Runtimes fuse these element-wise steps, whereas their ArgMax is a general, slow TopK.
    """
    winner, best = (margins[0] > 0).to(margins[0].dtype), margins[0].relu()
    for class_id, margin in enumerate(margins[1:], 2):
        winner = torch.maximum(winner, (margin > best).to(margin.dtype) * class_id)
        best = torch.maximum(best, margin)
    return winner
