"""Measures the values that reach a graph's convolutions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inconseg_ros.runtime.backends.openvino import compile_network, core
from inconseg_ros.sensing.arrays import Array


class Statistics(NamedTuple):
    # Of all frames: a quantile would clip the depth stream wherever few frames have depth.
    peak: float
    means: Array  # by channel


def calibrate(
    graph: Path, tensors: Sequence[str], frames: Iterable[Mapping[str, Array]]
) -> dict[str, Statistics]:
    network = core.read_model(graph)
    network.add_outputs(list(tensors))
    inputs = {name for port in network.inputs for name in port.names}
    run = compile_network(network, inputs.union(tensors))
    peaks = dict.fromkeys(tensors, 0.0)
    means: dict[str, list[Array]] = {name: [] for name in tensors}
    for feeds in frames:
        for name, values in run(feeds).items():
            peaks[name] = max(peaks[name], float(np.abs(values).max()))
            means[name].append(values.mean((0, 2, 3)))
    return {name: Statistics(peaks[name], np.mean(means[name], 0)) for name in tensors}
