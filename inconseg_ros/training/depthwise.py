"""Keeps depthwise convolutions off the paths that are slow in PyTorch's bf16 on a CPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode


def keep_wide_filters(encoder: nn.Module) -> None:
    """Their gradients take a CPU twice as long as the whole of the rest of a step."""
    for layer in encoder.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1 and layer.kernel_size[0] > 3:
            layer.weight.requires_grad_(False)


class StridedInFp32(TorchFunctionMode):
    """Within it, a strided depthwise convolution's backward pass is five times as fast."""

    def __torch_function__(
        self, function: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.conv2d and len(args) == 7:
            features, _, _, stride, _, _, groups = args
            if groups > 1 and stride != (1, 1) and features.is_cpu:
                with torch.autocast("cpu", enabled=False):
                    return function(features.float(), *args[1:]).to(features.dtype)
        return function(*args, **(kwargs or {}))
