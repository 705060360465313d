"""InconSeg's eight cross-entropies, and an overlap loss for rare classes."""

import torch
from torch import Tensor
from torch.nn import functional

from inconseg_ros.network.inconseg import Outputs
from inconseg_ros.sensing.labels import IGNORE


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
    """One minus the soft Dice score of each obstacle class, pooled over the batch.

    Potholes cover under 1% of the pixels, so cross-entropy alone learns them slowly.
    """
    belief = enlarge(logits.float(), labels.shape[1:]).softmax(1)[:, 1:]
    belief = belief * (labels != IGNORE)[:, None]
    classes = torch.arange(1, logits.shape[1], device=labels.device)
    truth = labels[:, None] == classes[:, None, None]
    shared, total = ((each).sum((0, 2, 3)) for each in (belief * truth, belief + truth))
    smoothing = labels.numel() / 1000
    return (1 - (2 * shared + smoothing) / (total + smoothing)).mean()
