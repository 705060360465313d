"""The tuned CPU path. Import OpenVINO from here, so that its telemetry stays off."""

import io
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from inconseg_ros.runtime.backends.base import (
    ALL_CORES,
    Backend,
    BackendError,
    Cores,
    Runner,
    onnx_name,
)
from inconseg_ros.runtime.backends.cache import cached_engine
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.arrays import Array

# Importing OpenVINO reports to Intel unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
from openvino import opset13  # noqa: E402

core = openvino.Core()
CPU_INFO = Path("/proc/cpuinfo")


class OpenVinoBackend(Backend):
    name = "openvino"
    device = "cpu"
    cached: tuple[Precision, ...] = ("int8",)  # the slowest to compile

    def __init__(self, model: Model, cores: Cores = ALL_CORES) -> None:
        super().__init__(model, cores.lanes)
        self._cores = cores
        bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        half: tuple[Precision, ...] = ("half",) if bf16 else ()
        self.supported = ("fp32", *half, "int8")
        # int8 gains with AVX2 alone. On Arm, OpenVINO's support for it is experimental.
        self.accelerated = ("int8", *half) if "avx2" in CPU_INFO.read_text() else half

    def compile(self, graph: str, precision: Precision) -> Runner:
        path = self.model.file(onnx_name(self.model, graph, precision, self.name))
        names = set(self.model.reference(graph))
        if precision in self.cached:
            with suppress(BackendError):  # as when the cache is read-only
                return self._through_cache(path, graph, names)
            self.cached = ()
        network = core.read_model(path)
        if precision == "half":
            return compile_mixed(network, names, "bf16", self._cores)
        return compile_network(network, names, cores=self._cores)

    def _through_cache(self, path: Path, graph: str, names: set[str]) -> Runner:
        settings = _settings("f32", self._cores)
        key = {
            "file": self.model.manifest.checksums[path.name],
            "settings": _settings("f32", ALL_CORES),  # the cores are chosen anew on importing
            "library": openvino.get_version(),
            "cpu": re.findall(r"^(?:flags|Features).*", CPU_INFO.read_text(), re.MULTILINE)[:1],
        }

        def build() -> bytes:
            compiled = core.compile_model(core.read_model(path), "CPU", settings)
            compiled.export_model(engine := io.BytesIO())
            return engine.getvalue()

        def imported(engine: bytes) -> Runner:
            compiled = core.import_model(io.BytesIO(engine), "CPU", settings)
            return _runner(compiled, names, self._cores.lanes)

        def load(engine: bytes) -> Runner:
            return self.checked(lambda: imported(engine), graph, "int8")

        return cached_engine(key, [build], load)


def compile_network(
    network: openvino.Model, names: set[str], floats: str = "f32", cores: Cores = ALL_CORES
) -> Runner:
    """`names` has the inputs' and outputs' own, since OpenVINO gives a tensor several."""
    compiled = core.compile_model(network, "CPU", _settings(floats, cores))
    return _runner(compiled, names, cores.lanes)


def _settings(floats: str, cores: Cores) -> dict[str, object]:
    return {
        "PERFORMANCE_HINT": "LATENCY",
        "ENABLE_CPU_PINNING": False,  # a pinned thread cannot step aside for the robot's other work
        "INFERENCE_PRECISION_HINT": floats,
        "INFERENCE_NUM_THREADS": cores.threads,
        "NUM_STREAMS": cores.lanes,
    }


def _runner(compiled: openvino.CompiledModel, names: set[str], lanes: int) -> Runner:
    idle = [_lane(compiled, names) for _ in range(lanes)]

    def run(feeds: Mapping[str, Array]) -> dict[str, Array]:
        lane = idle.pop()  # `Backend.run` admits no more callers than there are lanes
        try:
            return lane(feeds)
        finally:
            idle.append(lane)

    return run


def _lane(compiled: openvino.CompiledModel, names: set[str]) -> Runner:
    request = compiled.create_infer_request()
    inputs, outputs = (
        {name: request.get_tensor(port).data for port in ports for name in port.names & names}
        for ports in (compiled.inputs, compiled.outputs)
    )

    def run(feeds: Mapping[str, Array]) -> dict[str, Array]:
        for name, buffer in inputs.items():
            buffer[...] = feeds[name]
        request.infer(share_outputs=True)
        return {name: buffer.copy() for name, buffer in outputs.items()}

    return run


def compile_mixed(
    network: openvino.Model, names: set[str], floats: str, cores: Cores = ALL_CORES
) -> Runner:
    """Runs in `floats`, except what is worked out from float inputs before any convolution.

    That is depth's presentation, which takes differences of nearly equal numbers: bf16's eight
    bits would drown a pothole. OpenVINO has one precision for a network, so this makes two.
    """
    entries = _entries_from_floats(network)
    if not entries:
        return compile_network(network, names, floats, cores)
    presented = [entry.get_source_output() for entry in entries]
    seams = [f"presented_{index}" for index in range(len(entries))]
    front = openvino.Model(presented, network.get_parameters()).clone()
    for name, entry, result in zip(seams, entries, front.outputs, strict=True):
        result.get_tensor().set_names({name})
        parameter = opset13.parameter(entry.get_partial_shape(), entry.get_element_type())
        parameter.output(0).get_tensor().set_names({name})
        entry.replace_source_output(parameter.output(0))
        network.add_parameters([parameter])
    names = names.union(seams)
    present = compile_network(front, names, cores=cores)
    infer = compile_network(network, names, floats, cores)
    return lambda feeds: infer({**feeds, **present(feeds)})


def _entries_from_floats(network: openvino.Model) -> list[openvino.Input]:
    """The inputs of the first convolutions on each path from a float input."""
    reached = {each.name for each in network.get_parameters() if each.element_type.is_real()}
    convolved: set[str] = set()
    entries = []
    for node in network.get_ordered_ops():
        sources = {source.get_node().name for source in node.input_values()}
        if sources & convolved:
            convolved.add(node.name)
        elif "Convolution" in node.get_type_name():
            convolved.add(node.name)
            if sources & reached:
                entries.append(node.input(0))
        elif sources & reached:
            reached.add(node.name)
    return entries
