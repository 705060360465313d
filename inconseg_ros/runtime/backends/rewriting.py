"""Takes an ONNX graph apart, and puts it together again."""

from collections.abc import Mapping

import onnx
from onnx import NodeProto, helper, numpy_helper

from inconseg_ros.sensing.arrays import Array

CONVOLUTIONS = ("Conv", "ConvTranspose")


def take_apart(model: onnx.ModelProto) -> tuple[list[NodeProto], dict[str, Array]]:
    """Copies of the nodes, in order, and the weights and constants by name."""
    weights = {weight.name: numpy_helper.to_array(weight) for weight in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            weights[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type == "Identity" and node.input[0] in weights:
            # The exporter stores equal weights once, and gives them their other names this way.
            weights[node.output[0]] = weights[node.input[0]]
        elif node.op_type == "Cast" and node.input[0] in weights:
            element = helper.tensor_dtype_to_np_dtype(helper.get_node_attr_value(node, "to"))
            weights[node.output[0]] = weights[node.input[0]].astype(element)
        else:
            nodes.append(NodeProto.FromString(node.SerializeToString()))
    return nodes, weights


def put_together(
    model: onnx.ModelProto, nodes: list[NodeProto], weights: Mapping[str, Array]
) -> onnx.ModelProto:
    """`model`'s inputs and outputs around other nodes, with those of the weights that they read."""
    read = {name for node in nodes for name in node.input}
    kept = [numpy_helper.from_array(array, name) for name, array in weights.items() if name in read]
    graph = helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
