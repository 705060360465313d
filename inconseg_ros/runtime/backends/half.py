"""Puts half precision into an ONNX graph, where strongly typed TensorRT looks for it."""

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper

from inconseg_ros.runtime.backends.rewriting import CONVOLUTIONS, put_together, take_apart


def to_half(model: onnx.ModelProto) -> onnx.ModelProto:
    """Converts the convolutions and what lies between them.

    The rest stays in fp32: before them, depth's presentation takes differences of nearly equal
    numbers; after them come sums and coordinates. Inputs and outputs keep their types.
    """
    nodes, weights = take_apart(model)
    floats = _float_tensors(model)
    trunk = _trunk(nodes)
    wanted_in_fp32 = {output.name for output in model.graph.output}
    wanted_in_fp32 |= {name for node in nodes if node.output[0] not in trunk for name in node.input}
    converted: list[NodeProto] = []
    halved: set[str] = set()

    def half_of(name: str) -> str:
        if name in weights:
            weights[_half(name)] = weights[name].astype(np.float16)
        elif name not in halved:
            converted.append(_cast(name, _half(name), TensorProto.FLOAT16))
            halved.add(name)
        return _half(name)

    for node in nodes:
        if node.output[0] not in trunk:
            converted.append(node)
            continue
        data = node.input[:1] if node.op_type == "Resize" else node.input[:]  # scales are fp32
        node.input[: len(data)] = [half_of(name) if name in floats else name for name in data]
        made = [name for name in node.output if name in floats]
        if node.op_type == "Cast" and made:
            node.attribute[0].i = TensorProto.FLOAT16
        node.output[:] = [_half(name) if name in made else name for name in node.output]
        halved.update(made)
        converted.append(node)
        converted += [
            _cast(_half(name), name, TensorProto.FLOAT) for name in made if name in wanted_in_fp32
        ]
    return put_together(model, converted, weights)


def _half(name: str) -> str:
    return f"{name}/half"


def _cast(source: str, target: str, to: int) -> NodeProto:
    return helper.make_node("Cast", [source], [target], f"{target}/cast", to=to)


def _float_tensors(model: onnx.ModelProto) -> set[str]:
    graph = onnx.shape_inference.infer_shapes(model).graph
    described = (*graph.input, *graph.output, *graph.value_info)
    types = {each.name: each.type.tensor_type.elem_type for each in described}
    types |= {weight.name: weight.data_type for weight in graph.initializer}
    return {name for name, element in types.items() if element == TensorProto.FLOAT}


def _trunk(nodes: list[NodeProto]) -> set[str]:
    """The outputs of the nodes that are convolutions, or both follow and feed one."""
    following: set[str] = set()
    for node in nodes:
        if node.op_type in CONVOLUTIONS or following.intersection(node.input):
            following.update(node.output)
    feeding: set[str] = set()
    for node in reversed(nodes):
        if node.op_type in CONVOLUTIONS or feeding.intersection(node.output):
            feeding.update(node.input, node.output)
    return following & feeding
