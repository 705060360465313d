"""Measures the values that reach a graph's convolutions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from inconseg_ros.runtime.backends.openvino import compile_network, core
from inconseg_ros.sensing.arrays import Array

# A magnitude's bin is the top of its float's bits, so that no range need be known beforehand.
_DROPPED_BITS = 17
_BINS = 1 << (31 - _DROPPED_BITS)


class Statistics:
    """Of one tensor, over all the frames added."""

    def __init__(self) -> None:
        self.counts = np.zeros(_BINS, np.int64)
        self.means: Array = np.zeros((), np.float32)  # by channel
        self.products: Array = np.zeros((), np.float32)  # the mean product of each two channels
        self._frames = 0

    def add(self, maps: Array) -> None:
        rows = maps.reshape(maps.shape[1], -1)
        self._frames += 1
        self.means = self.means + (rows.mean(1) - self.means) / self._frames
        products = rows @ rows.T / rows.shape[1]
        self.products = self.products + (products - self.products) / self._frames
        bins = np.abs(rows).view(np.int32).ravel() >> _DROPPED_BITS
        self.counts += np.bincount(bins, minlength=_BINS)

    def reach(self, steps: int) -> float:
        """Where `steps` even steps should end, for clipping and rounding to lose least.

        A quantile would clip the depth stream wherever few frames have depth.
        """
        bins = np.flatnonzero(self.counts[1:]).astype(np.int32) + 1  # zeros lose nothing
        sizes = (bins << _DROPPED_BITS).view(np.float32).astype(np.float64)
        reaches = sizes.max(initial=0) * np.linspace(0.25, 1, 76)[:, None]
        losses = np.maximum(sizes - reaches, reaches / steps / 12**0.5) ** 2
        return float(reaches[np.argmin(losses @ self.counts[bins]), 0])


def calibrate(
    graph: Path, tensors: Sequence[str], frames: Iterable[Mapping[str, Array]]
) -> dict[str, Statistics]:
    network = core.read_model(graph)
    network.add_outputs(list(tensors))
    inputs = {name for port in network.inputs for name in port.names}
    run = compile_network(network, inputs.union(tensors))
    statistics = {name: Statistics() for name in tensors}
    for feeds in frames:
        for name, maps in run(feeds).items():
            statistics[name].add(maps)
    return statistics
