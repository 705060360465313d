"""Builds TensorRT engines, from ONNX or through Torch-TensorRT."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import onnx

from inconseg_ros.runtime.backends.base import BackendError, onnx_name
from inconseg_ros.runtime.backends.half import to_half
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import Model

if find_spec("tensorrt") or not find_spec("tensorrt_rtx"):
    import tensorrt as trt
else:
    import tensorrt_rtx as trt


class Log(trt.ILogger):
    """TensorRT does not raise: it returns None, and says why only here."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def log(self, severity: Any, message: str) -> None:
        if int(severity) <= int(trt.ILogger.Severity.ERROR):
            self.errors.append(message)
        elif severity == trt.ILogger.Severity.WARNING:
            self.warnings.append(message)

    def clear(self) -> None:
        self.errors.clear()
        self.warnings.clear()

    def failure(self, action: str) -> BackendError:
        reason = " ".join(self.errors[0].split())[:300] if self.errors else "it gave no reason"
        self.clear()
        return BackendError(f"TensorRT could not {action} ({reason}): try another back end")


LOG = Log()  # TensorRT keeps the first logger that it is given, for the life of the process


def ways_to_build(
    model: Model, graph: str, precision: Precision, builder: str
) -> list[Callable[[], bytes]]:
    """In the order to try them."""
    if builder == "torch-tensorrt":
        return [partial(_through_torch, model, graph, precision)]
    name = onnx_name(model, graph, precision, "tensorrt")
    # NVIDIA calls strong typing complete only from 10.12. Weak typing is gone from 11 and RTX.
    styles = (
        [_strongly_typed, _weakly_typed] if hasattr(trt.BuilderFlag, "FP16") else [_strongly_typed]
    )
    return [partial(style, model, name, precision) for style in styles]


def _strongly_typed(model: Model, name: str, precision: Precision) -> bytes:
    graph = model.file(name).read_bytes()
    if precision == "half":
        graph = to_half(onnx.load_from_string(graph)).SerializeToString()
    return build_engine(graph)


def _weakly_typed(model: Model, name: str, precision: Precision) -> bytes:
    def allow_precision(network: Any, config: Any) -> None:
        if precision == "int8":
            config.set_flag(trt.BuilderFlag.INT8)
        elif precision == "half":
            config.set_flag(trt.BuilderFlag.FP16)
            config.set_flag(trt.BuilderFlag.PREFER_PRECISION_CONSTRAINTS)
            for layer in presentation_layers(network):
                layer.precision = trt.float32
                layer.set_output_type(0, trt.float32)

    return build_engine(model.file(name).read_bytes(), allow_precision)


def presentation_layers(network: Any) -> Iterator[Any]:
    """The layers that work on float inputs before any convolution."""
    inputs = (network.get_input(index) for index in range(network.num_inputs))
    reached = {tensor.name for tensor in inputs if tensor.dtype == trt.float32}
    for layer in (network.get_layer(index) for index in range(network.num_layers)):
        sources = (layer.get_input(index) for index in range(layer.num_inputs))
        if layer.type != trt.LayerType.CONVOLUTION and any(
            source is not None and source.name in reached for source in sources
        ):
            reached.add(layer.get_output(0).name)
            if layer.get_output(0).dtype == trt.float32:
                yield layer


def build_engine(graph: bytes, type_weakly: Callable[[Any, Any], None] | None = None) -> bytes:
    LOG.clear()
    builder = trt.Builder(LOG)
    strong = 1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED)
    network = builder.create_network(0 if type_weakly else strong)
    parser = trt.OnnxParser(network, LOG)
    parsed = parser.parse(graph)
    # With only a warning, the parser reads uint8 weights and zero points as int8.
    misread = [warning for warning in LOG.warnings if "uint8" in warning.lower()]
    if misread or not parsed:
        LOG.errors[:0] = misread or [parser.get_error(i).desc() for i in range(parser.num_errors)]
        raise LOG.failure("read the graph")
    config = builder.create_builder_config()
    if type_weakly:
        type_weakly(network, config)
    engine = builder.build_serialized_network(network, config)
    if engine is None:
        raise LOG.failure("build the engine")
    return bytes(engine)


def _through_torch(model: Model, graph: str, precision: Precision) -> bytes:
    if precision == "int8":
        raise BackendError("Torch-TensorRT builds no int8 engine: use --builder onnx")
    if not find_spec("torch_tensorrt"):
        raise BackendError("Torch-TensorRT is not installed: run `pip install torch-tensorrt`")
    import torch
    from torch_tensorrt.dynamo import convert_exported_program_to_serialized_trt_engine as convert

    from inconseg_ros.runtime.networks import load_graph

    module = load_graph(model, graph, integers=torch.int32).cuda()  # it cannot cast to uint8
    stored = model.reference(graph)
    inputs = tuple(torch.from_numpy(stored[name]).cuda() for name in module.input_names)
    program = torch.export.export(module.half() if precision == "half" else module, inputs)
    # Explicit typing is off by default in 2.8. From 2.13 it is the only way, and this is ignored.
    return bytes(convert(program, arg_inputs=inputs, use_explicit_typing=True))
