"""The tuned CPU path."""

import sys
from collections.abc import Mapping

from inconseg_ros.runtime.backends.base import Backend, Runner
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.arrays import Array

# Importing OpenVINO reports to Intel unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402


class OpenVinoBackend(Backend):
    name = "openvino"
    device = "cpu"

    def __init__(self, model: Model, precision: str) -> None:
        super().__init__(model)
        self.precision = "fp32"

    def compile(self, graph: str) -> Runner:
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        compiled = openvino.Core().compile_model(self.model.file(f"{graph}.onnx"), "CPU", settings)
        request = compiled.create_infer_request()
        inputs = {port.any_name: request.get_tensor(port).data for port in compiled.inputs}
        outputs = {port.any_name: request.get_tensor(port).data for port in compiled.outputs}

        def run(feeds: Mapping[str, Array]) -> dict[str, Array]:
            for name, buffer in inputs.items():
                buffer[...] = feeds[name]
            request.infer(share_outputs=True)
            return {name: buffer.copy() for name, buffer in outputs.items()}

        return run
