"""Writes a module as an ONNX graph of fixed shapes, with its answer on a reference input."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from inconseg_ros.sensing.arrays import Array

OPSET = 17  # the newest that TensorRT 10.3 supports in full


def export_graph(
    module: nn.Module, feeds: Mapping[str, Array], output_names: Sequence[str], stem: Path
) -> dict[str, Array]:
    """Writes STEM.onnx and STEM.reference.npz, and returns the outputs."""
    inputs = tuple(torch.from_numpy(feed) for feed in feeds.values())
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's, about shapes that are meant to be fixed
        answers = module.eval()(*inputs)
        torch.onnx.export(
            module,
            inputs,
            f"{stem}.onnx",
            input_names=list(feeds),
            output_names=list(output_names),
            opset_version=OPSET,
            dynamo=False,
        )
    outputs = {name: answer.numpy() for name, answer in zip(output_names, answers, strict=True)}
    np.savez_compressed(f"{stem}.reference.npz", **feeds, **outputs)  # type: ignore[arg-type]
    return outputs
