"""InconSeg's eight cross-entropies, and an overlap loss for rare classes."""

import torch
from torch import Tensor
from torch.nn import functional

from inconseg_ros.network.inconseg import Outputs
from inconseg_ros.sensing.labels import IGNORE

_MISS = 0.6  # the weight of a missed pixel; a false alarm has the rest
_LEAST_PIXELS = 20


def enlarge(logits: Tensor, shape: tuple[int, ...]) -> Tensor:
    if logits.shape[2:] == shape:
        return logits
    return functional.interpolate(logits, size=shape, mode="bilinear")


def _shrink(labels: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(labels[:, None].float(), size=like.shape[2:])[:, 0].long()


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    total = functional.cross_entropy(logits.float(), labels, ignore_index=IGNORE, reduction="sum")
    # The mean of no labelled pixels would be NaN.
    return total / (labels != IGNORE).sum().clamp(min=1)


def eight_losses(outputs: Outputs, labels: Tensor) -> dict[str, Tensor]:
    """The paper's terms, which it sums unweighted. `labels` is int64 NxHxW."""
    losses = {
        "logits": _cross_entropy(enlarge(outputs.logits, labels.shape[1:]), labels),
        "depth": _cross_entropy(outputs.depth_logits, _shrink(labels, outputs.depth_logits)),
    }
    for number, (prediction, residual) in enumerate(reversed(outputs.guidance), 1):
        truth = _shrink(labels, prediction)
        missed = torch.where(prediction.max(1).indices == truth, 0, truth)
        losses[f"prediction{number}"] = _cross_entropy(prediction, truth)
        losses[f"residual{number}"] = _cross_entropy(residual, missed)
    return losses


def overlap_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """One minus the soft Tversky score of each obstacle class, over the batch and in each image.

    Potholes cover under 1% of the pixels, so cross-entropy alone learns them slowly. Over the
    batch alone, one near car would drown every small object.
    """
    # By way of the logarithm, whose gradient a CPU works out far faster.
    belief = enlarge(logits.float(), labels.shape[1:]).log_softmax(1)[:, 1:].exp()
    belief = belief * (labels != IGNORE)[:, None]
    classes = torch.arange(1, logits.shape[1], device=labels.device)
    truth = labels[:, None] == classes[:, None, None]
    right, said, true = (each.sum((2, 3)) for each in (belief * truth, belief, truth))
    total = _MISS * true + (1 - _MISS) * said
    smoothing = labels.numel() / 2000
    pooled = 1 - (right.sum(0) + smoothing) / (total.sum(0) + smoothing)
    present = true >= _LEAST_PIXELS
    alone = (1 - right / total.clamp(min=1)) * present
    return pooled.mean() + alone.sum() / present.sum().clamp(min=1) / 2
