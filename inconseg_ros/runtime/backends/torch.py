"""PyTorch: for a GPU without TensorRT, and on the CPU the reference."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from inconseg_ros.runtime.backends.base import Backend, Runner
from inconseg_ros.runtime.backends.cuda import CudaRunner, Launch, gpu_name
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import Model
from inconseg_ros.runtime.networks import load_graph
from inconseg_ros.sensing.arrays import Array

_TENSOR_CORES = (7, 0)  # the first compute capability that has them


class TorchBackend(Backend):
    name = "torch"

    def __init__(self, model: Model, gpu_only: bool = False) -> None:
        super().__init__(model)
        self.device, self.supported, self.accelerated = "cpu", ("fp32",), ()
        if gpu_only or torch.cuda.is_available():
            self.device, self.supported = gpu_name(), ("fp32", "half")
            if torch.cuda.get_device_capability() >= _TENSOR_CORES:
                self.accelerated = ("half",)

    def compile(self, graph: str, precision: Precision) -> Runner:
        module = load_graph(self.model, graph)
        if self.device == "cpu":
            return cpu_runner(module)
        if precision == "half":
            # Inputs keep their types, so depth is still presented in fp32.
            module = module.half().to(memory_format=torch.channels_last)
        stored = self.model.reference(graph)
        return CudaRunner(_by_name(module.cuda()), list(module.input_names), stored)


def cpu_runner(module: Any) -> Runner:
    launch = _by_name(module)

    @torch.no_grad()
    def run(feeds: Mapping[str, Array]) -> dict[str, Array]:
        outputs = launch({name: torch.tensor(feeds[name]) for name in module.input_names})
        return {name: output.numpy() for name, output in outputs.items()}

    return run


def _by_name(module: Any) -> Launch:
    def launch(inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        outputs = module(*(inputs[name] for name in module.input_names))
        return dict(zip(module.output_names, outputs, strict=True))

    return launch
