"""Measures the values that reach a graph's convolutions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inconseg_ros.runtime.backends.openvino import compile_network, core
from inconseg_ros.sensing.arrays import Array


class Statistics(NamedTuple):
    peaks: Array  # frames x channels: the largest magnitude
    means: Array  # channels


def calibrate(
    graph: Path, tensors: Sequence[str], frames: Iterable[Mapping[str, Array]]
) -> dict[str, Statistics]:
    network = core.read_model(graph)
    network.add_outputs(list(tensors))
    inputs = {name for port in network.inputs for name in port.names}
    run = compile_network(network, inputs.union(tensors))
    peaks: dict[str, list[Array]] = {name: [] for name in tensors}
    means: dict[str, list[Array]] = {name: [] for name in tensors}
    for feeds in frames:
        for name, values in run(feeds).items():
            planes = values.reshape(values.shape[1], -1)
            peaks[name].append(np.abs(planes).max(1))
            means[name].append(planes.mean(1))
    return {name: Statistics(np.array(peaks[name]), np.mean(means[name], 0)) for name in tensors}
