"""Runs a model at precisions that this machine may lack, to measure what they lose."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import onnx
import torch
from torch import nn

from inconseg_ros.runtime.backends.base import Backend, Runner
from inconseg_ros.runtime.backends.openvino import compile_network, core
from inconseg_ros.runtime.backends.rewriting import put_together, take_apart
from inconseg_ros.runtime.backends.torch import cpu_runner
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.runtime.networks import load_graph


class Trial(Backend):
    """One way to run the segmenter, under a name for the report."""

    device = "cpu"

    def __init__(
        self, model: Model, name: str, precision: Precision, make: Callable[[], Runner]
    ) -> None:
        super().__init__(model)
        self.name, self.precision, self._make = name, precision, make
        self._runners = {SEGMENTER: self.compile(SEGMENTER, precision)}

    def compile(self, graph: str, precision: Precision) -> Runner:
        with self.reporting_failure():
            return self._make()


def trials(model: Model, int8: Mapping[str, onnx.ModelProto]) -> Iterator[Trial]:
    """fp32 first. Each is compiled only when it is reached, as a large model fills memory."""
    names = set(model.reference(SEGMENTER))

    def compiled(graph: bytes) -> Runner:
        return compile_network(core.read_model(graph), names)

    whole = model.file(f"{SEGMENTER}.onnx")
    yield Trial(model, "fp32", "fp32", lambda: compiled(whole.read_bytes()))
    yield Trial(model, "fp16 (GPU)", "half", lambda: rounding(model, torch.float16))
    yield Trial(model, "bf16 (CPU)", "half", lambda: rounding(model, torch.bfloat16))
    on_gpu = in_floats(int8["tensorrt"])
    yield Trial(model, "int8 (GPU)", "int8", lambda: compiled(on_gpu.SerializeToString()))
    yield Trial(model, "int8 (CPU)", "int8", lambda: compiled(int8["openvino"].SerializeToString()))


def rounding(model: Model, dtype: torch.dtype) -> Runner:
    """Rounds each layer's weights, input and output, and sums in fp32 as the hardware does."""

    def rounded(values: torch.Tensor) -> torch.Tensor:
        return values.to(dtype).float()

    module = load_graph(model, SEGMENTER).to(memory_format=torch.channels_last)
    for layer in module.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
            layer.weight.data = rounded(layer.weight.data)
            layer.register_forward_pre_hook(lambda _, inputs: rounded(inputs[0]))
            layer.register_forward_hook(lambda _, __, output: rounded(output))
    return cpu_runner(module)


def in_floats(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same rounding with fp32 kernels, which cannot saturate as a CPU's int8 ones can."""
    nodes, weights = take_apart(model)
    for node in nodes:
        if node.op_type == "DequantizeLinear" and node.input[0] in weights:
            integers, scales = weights[node.input[0]], weights[node.input[1]]
            others = tuple(axis for axis in range(4) if axis != node.attribute[0].i)
            weights[node.output[0]] = integers * np.expand_dims(scales, others)
    return put_together(model, [node for node in nodes if node.output[0] not in weights], weights)
