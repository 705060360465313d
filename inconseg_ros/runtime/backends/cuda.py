"""The CUDA plumbing that TensorRT and PyTorch share: pinned buffers, a stream, a CUDA graph."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from inconseg_ros.runtime.backends.base import BackendError
from inconseg_ros.sensing.arrays import Array

# Queues the work on the current stream, and returns the tensors that will hold its outputs.
Launch = Callable[[Mapping[str, Tensor]], Mapping[str, Tensor]]

_WARM_UP_LAUNCHES = 3  # libraries allocate and pick kernels at first, which cannot be captured


def gpu_name() -> str:
    if not torch.cuda.is_available():
        raise BackendError(
            f"PyTorch {torch.__version__} finds no CUDA GPU: check `nvidia-smi`, and install the "
            "PyTorch that is built for its CUDA, or set backend to openvino"
        )
    return torch.cuda.get_device_name()


class CudaRunner:
    """Replays `launch` as a CUDA graph. `examples` has the inputs and the outputs, by name."""

    def __init__(self, launch: Launch, inputs: list[str], examples: Mapping[str, Array]) -> None:
        self._launch = launch  # owns the weights that the graph reads
        self._stream = torch.cuda.Stream()
        self._pinned = {name: torch.tensor(array).pin_memory() for name, array in examples.items()}
        self._arrays = {name: tensor.numpy() for name, tensor in self._pinned.items()}
        self._inputs = {name: self._pinned[name].cuda() for name in inputs}
        torch.cuda.synchronize()
        with torch.no_grad():
            with torch.cuda.stream(self._stream):
                for _ in range(_WARM_UP_LAUNCHES):
                    launch(self._inputs)
            self._stream.synchronize()
            self._graph = torch.cuda.CUDAGraph()
            # thread_local: another model may be at work in another thread.
            with torch.cuda.graph(
                self._graph, stream=self._stream, capture_error_mode="thread_local"
            ):
                self._outputs = {
                    name: output.to(self._pinned[name].dtype).contiguous()
                    for name, output in launch(self._inputs).items()
                }

    def __call__(self, feeds: Mapping[str, Array]) -> dict[str, Array]:
        with torch.cuda.stream(self._stream):
            for name, tensor in self._inputs.items():
                self._arrays[name][...] = feeds[name]
                tensor.copy_(self._pinned[name], non_blocking=True)
            self._graph.replay()
            for name, tensor in self._outputs.items():
                self._pinned[name].copy_(tensor, non_blocking=True)
        self._stream.synchronize()
        return {name: self._arrays[name].copy() for name in self._outputs}
