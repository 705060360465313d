"""Rewrites an ONNX graph's convolutions in int8, as Q/DQ nodes whose zero points are all zero."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, helper

from inconseg_ros.runtime.backends.rewriting import CONVOLUTIONS, put_together, take_apart
from inconseg_ros.sensing.arrays import Array
from inconseg_ros.training.quantisation.calibration import Statistics
from inconseg_ros.training.quantisation.rounding import round_compensating

_THIN = 8  # channels; thinner layers carry pixels and logits, which cost little and matter most
_EARLY = 1  # layers; the first of the colour encoder carries the faint grain that marks a pothole
_TINY = 1e-8


class Scheme(NamedTuple):
    unsigned: bool  # whether values that cannot be negative use uint8
    weight_limit: int


SCHEMES = {
    # Without VNNI a CPU sums pairs of uint8 x int8 in 16 bits, which 8-bit weights would saturate.
    "openvino": Scheme(unsigned=True, weight_limit=63),
    "tensorrt": Scheme(unsigned=False, weight_limit=127),
}


def tensors_to_calibrate(model: onnx.ModelProto) -> list[str]:
    return list(dict.fromkeys(layer.input[0] for layer in _layers(*take_apart(model))))


def to_int8(
    model: onnx.ModelProto, statistics: Mapping[str, Statistics], scheme: Scheme
) -> onnx.ModelProto:
    nodes, weights = take_apart(model)
    unsigned = _never_negative(nodes, weights) if scheme.unsigned else set()
    rounded = [
        _round_weights(layer, weights, statistics[layer.input[0]], scheme)
        for layer in _layers(nodes, weights)
    ]
    for node in nodes:
        # Every reader takes the rounded values, so that runtimes need not keep the floats.
        node.input[:] = [f"{name}/rounded" if name in statistics else name for name in node.input]
        rounded.append(node)
        for tensor in (name for name in node.output if name in statistics):
            integer = np.dtype(np.uint8 if tensor in unsigned else np.int8)
            rounded += _round_values(tensor, weights, statistics[tensor], integer)
    return put_together(model, rounded, weights)


def _layers(nodes: list[NodeProto], weights: Mapping[str, Array]) -> list[NodeProto]:
    # A fusion joins maps of unlike ranges, and OpenVINO's int8 gets that concatenation wrong.
    sources = {name for node in nodes if node.op_type != "Concat" for name in node.output}

    def suits(layer: NodeProto) -> bool:
        first, second = weights[layer.input[1]].shape[:2]
        wide = min(first, second * _groups(layer)) >= _THIN
        return wide and (layer.op_type == "Conv" or _groups(layer) == 1)

    convolutions = (node for node in nodes if node.op_type in CONVOLUTIONS)
    return [
        layer
        for layer in convolutions
        if layer.input[0] in sources and layer.input[1] in weights and suits(layer)
    ][_EARLY:]


def _groups(layer: NodeProto) -> int:
    return next((attribute.i for attribute in layer.attribute if attribute.name == "group"), 1)


def _never_negative(nodes: list[NodeProto], weights: Mapping[str, Array]) -> set[str]:
    found: set[str] = set()
    for node in nodes:
        keeps_sign = node.op_type in ("Add", "MaxPool") and found.issuperset(node.input)
        floor = weights.get(node.input[1]) if node.op_type == "Clip" else None
        if node.op_type == "Relu" or keeps_sign or (floor is not None and floor >= 0):
            found.add(node.output[0])
    return found


def _round_weights(
    layer: NodeProto, weights: dict[str, Array], seen: Statistics, scheme: Scheme
) -> NodeProto:
    """Points the layer at weights of its own, since it may have shared them."""
    kernel, name = weights[layer.input[1]], f"{layer.output[0]}/kernel"
    axis = int(layer.op_type == "ConvTranspose")  # the output channels'
    depthwise = kernel.shape[1] == 1  # summed in 32 bits everywhere
    peaks = np.abs(kernel).max((1 - axis, 2, 3), keepdims=True).clip(min=_TINY)
    limit = 127 if depthwise else scheme.weight_limit
    scales = peaks / np.float32(limit)
    if _groups(layer) == 1:
        by_input = (kernel / scales).swapaxes(0, 1 - axis)
        integers = round_compensating(by_input, seen.products, limit).swapaxes(0, 1 - axis)
    else:
        integers = np.rint(kernel / scales)
    layer.input[1] = name
    if layer.op_type == "Conv" and len(layer.input) > 2:
        # Rounding shifts each channel's mean, and the bias can take that back.
        groups = _groups(layer)
        errors = (integers * scales - kernel).sum((2, 3)).reshape(groups, -1, kernel.shape[1])
        shifts = (errors @ seen.means.reshape(groups, -1, 1)).ravel()
        weights[f"{name}/bias"] = weights[layer.input[2]] - shifts
        layer.input[2] = f"{name}/bias"
    parts = {
        f"{name}/int8": integers.astype(np.int8),
        f"{name}/scale": scales.ravel(),
        f"{name}/zero": np.zeros(scales.size, np.int8),
    }
    weights.update(parts)
    return helper.make_node("DequantizeLinear", list(parts), [name], axis=axis)


def _round_values(
    tensor: str, weights: dict[str, Array], seen: Statistics, integer: np.dtype
) -> list[NodeProto]:
    scale, zero, integers = f"{tensor}/scale", f"{tensor}/zero", f"{tensor}/int8"
    steps = np.iinfo(integer).max
    weights[scale] = np.array(max(seen.reach(steps), _TINY) / steps, np.float32)
    weights[zero] = np.zeros((), integer)
    return [
        helper.make_node("QuantizeLinear", [tensor, scale, zero], [integers]),
        helper.make_node("DequantizeLinear", [integers, scale, zero], [f"{tensor}/rounded"]),
    ]
