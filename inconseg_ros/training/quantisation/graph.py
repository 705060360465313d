"""Rewrites an ONNX graph's convolutions in int8, as Q/DQ nodes whose zero points are all zero."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, helper

from inconseg_ros.runtime.backends.rewriting import CONVOLUTIONS, put_together, take_apart
from inconseg_ros.sensing.arrays import Array
from inconseg_ros.training.quantisation.calibration import Statistics

_THIN = 8  # channels; thinner layers carry pixels and logits, which cost little and matter most
_PEAK_QUANTILE = 0.9  # of the frames' peaks: one freak frame must not coarsen all the others
_TINY = 1e-8
_ALPHA = 0.5


class Scheme(NamedTuple):
    unsigned: bool  # whether values that cannot be negative use uint8
    weight_limit: int


SCHEMES = {
    # Without VNNI a CPU sums pairs of uint8 x int8 in 16 bits, which 8-bit weights would saturate.
    "openvino": Scheme(unsigned=True, weight_limit=63),
    "tensorrt": Scheme(unsigned=False, weight_limit=127),
}


def tensors_to_calibrate(model: onnx.ModelProto) -> list[str]:
    return list(dict.fromkeys(node.input[0] for node in _layers(*take_apart(model))))


def to_int8(
    model: onnx.ModelProto, statistics: Mapping[str, Statistics], scheme: Scheme
) -> onnx.ModelProto:
    nodes, weights = take_apart(model)
    layers = _layers(nodes, weights)
    for layer in layers:
        _own_weights(layer, weights)
    outputs = {output.name for output in model.graph.output}
    statistics = {
        tensor: seen if tensor in outputs else _equalise(tensor, seen, nodes, layers, weights)
        for tensor, seen in statistics.items()
    }
    unsigned = _never_negative(nodes) if scheme.unsigned else set()
    rounded = [
        _round_weights(layer, weights, statistics[layer.input[0]], scheme) for layer in layers
    ]
    for tensor in (port.name for port in model.graph.input if port.name in statistics):
        rounded += _round_values(tensor, weights, statistics[tensor], unsigned=False)
    for node in nodes:
        node.input[:] = [f"{name}/rounded" if name in statistics else name for name in node.input]
        rounded.append(node)
        for tensor in (name for name in node.output if name in statistics):
            rounded += _round_values(tensor, weights, statistics[tensor], tensor in unsigned)
    return put_together(model, rounded, weights)


def _layers(nodes: list[NodeProto], weights: Mapping[str, Array]) -> list[NodeProto]:
    def wide(node: NodeProto) -> bool:
        first, second = weights[node.input[1]].shape[:2]
        return min(first, second * _groups(node)) >= _THIN

    return [
        node
        for node in nodes
        if node.op_type in CONVOLUTIONS
        and node.input[1] in weights
        and (_groups(node) == 1 or _depthwise(node, weights))
        and wide(node)
    ]


def _groups(node: NodeProto) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == "group"), 1)


def _depthwise(node: NodeProto, weights: Mapping[str, Array]) -> bool:
    return node.op_type == "Conv" and weights[node.input[1]].shape[:2] == (_groups(node), 1)


def _input_axis(layer: NodeProto, weights: Mapping[str, Array]) -> int:
    return 0 if layer.op_type == "ConvTranspose" or _depthwise(layer, weights) else 1


def _along(axis: int, values: Array) -> Array:
    return values.reshape([-1 if each == axis else 1 for each in range(4)])


def _peaks_along(axis: int, kernel: Array) -> Array:
    return np.abs(kernel).max(tuple(each for each in range(4) if each != axis)).clip(min=_TINY)


def _own_weights(layer: NodeProto, weights: dict[str, Array]) -> None:
    """Layers may share weights, and each is about to change its own."""
    for index, part in enumerate(("kernel", "bias")[: len(layer.input) - 1], 1):
        weights[f"{layer.output[0]}/{part}"] = weights[layer.input[index]]
        layer.input[index] = f"{layer.output[0]}/{part}"


def _never_negative(nodes: list[NodeProto]) -> set[str]:
    found: set[str] = set()
    for node in nodes:
        keeps_sign = node.op_type in ("Add", "MaxPool", "Concat") and found.issuperset(node.input)
        if node.op_type == "Relu" or keeps_sign:
            found.add(node.output[0])
    return found


def _equalise(
    tensor: str,
    seen: Statistics,
    nodes: list[NodeProto],
    layers: list[NodeProto],
    weights: dict[str, Array],
) -> Statistics:
    """Evens out the channels of a tensor that passes only from one layer to another."""

    def maker(name: str) -> NodeProto | None:
        if sum(name in node.input for node in nodes) != 1:
            return None
        return next((node for node in nodes if name in node.output), None)

    source = maker(tensor)
    if source and source.op_type == "Relu":
        source = maker(source.input[0])
    if source is None or source.op_type != "Conv" or not any(source is each for each in layers):
        return seen
    target = next(layer for layer in layers if layer.input[0] == tensor)
    axis = _input_axis(target, weights)
    peaks = seen.peaks.max(0)
    factors = peaks.clip(min=max(peaks.max() / 32, _TINY))
    if not _depthwise(target, weights):
        kernel_peaks = _peaks_along(axis, weights[target.input[1]])
        factors = factors**_ALPHA / kernel_peaks.clip(min=kernel_peaks.max() / 32) ** (1 - _ALPHA)
    weights[target.input[1]] = weights[target.input[1]] * _along(axis, factors)
    weights[source.input[1]] = weights[source.input[1]] / _along(0, factors)
    if len(source.input) > 2:
        weights[source.input[2]] = weights[source.input[2]] / factors
    return Statistics(seen.peaks / factors, seen.means / factors)


def _round_weights(
    layer: NodeProto, weights: dict[str, Array], seen: Statistics, scheme: Scheme
) -> NodeProto:
    name, kernel = layer.input[1], weights.pop(layer.input[1])
    axis = int(layer.op_type == "ConvTranspose")  # the output channels'
    depthwise = _groups(layer) > 1
    scales = _peaks_along(axis, kernel) / np.float32(127 if depthwise else scheme.weight_limit)
    integers = np.rint(kernel / _along(axis, scales))
    if len(layer.input) > 2 and layer.op_type == "Conv":
        # Rounding shifts each channel's mean, and the bias can take that back.
        error = integers * _along(axis, scales) - kernel
        shift = (error * _along(0 if depthwise else 1, seen.means)).sum((1, 2, 3))
        weights[layer.input[2]] = weights[layer.input[2]] - shift
    parts = {
        f"{name}/int8": integers.astype(np.int8),
        f"{name}/scale": scales,
        f"{name}/zero": np.zeros(scales.shape, np.int8),
    }
    weights.update(parts)
    return helper.make_node("DequantizeLinear", list(parts), [name], axis=axis)


def _round_values(
    tensor: str, weights: dict[str, Array], seen: Statistics, unsigned: bool
) -> list[NodeProto]:
    integer = np.uint8 if unsigned else np.int8
    peak = max(float(np.quantile(seen.peaks.max(1), _PEAK_QUANTILE)), _TINY)
    scale, zero, integers = f"{tensor}/scale", f"{tensor}/zero", f"{tensor}/int8"
    weights[scale] = np.array(peak / np.iinfo(integer).max, np.float32)
    weights[zero] = np.zeros((), integer)
    return [
        helper.make_node("QuantizeLinear", [tensor, scale, zero], [integers]),
        helper.make_node("DequantizeLinear", [integers, scale, zero], [f"{tensor}/rounded"]),
    ]
