"""TensorRT 10.3 to 11, and TensorRT-RTX."""

import hashlib
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from inconseg_ros.runtime.backends import builders, half, rewriting
from inconseg_ros.runtime.backends.base import Backend, Runner
from inconseg_ros.runtime.backends.builders import LOG, trt, ways_to_build
from inconseg_ros.runtime.backends.cache import cached_engine
from inconseg_ros.runtime.backends.cuda import CudaRunner, gpu_name
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.arrays import Array


class TensorRtBackend(Backend):
    """Serves the cached engines, whichever builder made them; naming one replaces them."""

    name = "tensorrt"
    supported = cached = ("fp32", "half", "int8")
    accelerated = ("int8", "half")

    def __init__(self, model: Model, builder: str | None = None) -> None:
        super().__init__(model)
        self.device = gpu_name()
        self._builder = builder

    def compile(self, graph: str, precision: Precision) -> Runner:
        def load(engine: bytes) -> Runner:
            stored = self.model.reference(graph)
            return self.checked(lambda: load_engine(engine, stored), graph, precision)

        gpu = torch.cuda.get_device_properties(torch.cuda.current_device())
        described = f"{gpu.name}, sm {gpu.major}.{gpu.minor} x {gpu.multi_processor_count}"
        return cached_engine(
            engine_key(self.model, graph, precision, described),
            ways_to_build(self.model, graph, precision, self._builder or "onnx"),
            load,
            afresh=self._builder is not None,
            notice="building a TensorRT engine, which can take minutes",
        )


def engine_key(model: Model, graph: str, precision: Precision, gpu: str) -> dict[str, object]:
    # The builders' source stands for their options, so that no change to them can be forgotten.
    recipe = b"".join(
        Path(str(module.__file__)).read_bytes() for module in (builders, half, rewriting)
    )
    return {
        "files": model.manifest.checksums,
        "graph": graph,
        "precision": precision,
        "recipe": hashlib.sha256(recipe).hexdigest(),
        "library": f"{trt.__name__} {trt.__version__}",
        "platform": f"{platform.system()} {platform.machine()}",
        "gpu": gpu,
    }


def load_engine(serialised: bytes, stored: Mapping[str, Array]) -> Runner:
    engine = _Engine(serialised, list(stored))
    return CudaRunner(engine, list(engine.inputs), stored)


class _Engine:
    """Launches an engine on fixed buffers. `names` are the graph's inputs, then its outputs."""

    def __init__(self, serialised: bytes, names: Sequence[str]) -> None:
        LOG.clear()
        self._runtime = trt.Runtime(LOG)  # must outlive the engine, and that its context
        self._engine = engine = self._runtime.deserialize_cuda_engine(serialised)
        self._context: Any = None if engine is None else engine.create_execution_context()
        if self._context is None:
            raise LOG.failure("load the engine")
        ports = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]
        inputs = [port for port in ports if engine.get_tensor_mode(port) == trt.TensorIOMode.INPUT]
        outputs = [port for port in ports if port not in inputs]
        self.inputs = match_ports(inputs, names[: len(inputs)])
        self._outputs = {}
        for name, port in match_ports(outputs, names[-len(outputs) :]).items():
            self._outputs[name] = _buffer(engine, port)
            self._context.set_tensor_address(port, self._outputs[name].data_ptr())

    def __call__(self, inputs: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        for name, port in self.inputs.items():
            self._context.set_tensor_address(port, inputs[name].data_ptr())
        if not self._context.execute_async_v3(torch.cuda.current_stream().cuda_stream):
            raise LOG.failure("run the engine")
        return self._outputs


def match_ports(ports: list[str], names: Sequence[str]) -> dict[str, str]:
    """Each name's port. Torch-TensorRT keeps the order of the ports, but not their names."""
    return dict(zip(ports if set(ports) == set(names) else names, ports, strict=True))


def _buffer(engine: Any, port: str) -> Tensor:
    dtype = trt.nptype(engine.get_tensor_dtype(port))
    return torch.from_numpy(np.zeros(tuple(engine.get_tensor_shape(port)), dtype)).cuda()
