"""The least time in which this device could do a network's arithmetic in fp32."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from inconseg_ros.benchmarks.lines import Line, timed
from inconseg_ros.sensing.arrays import Array

_WIDE = 256  # channels, rows and columns of a convolution that keeps every multiplier busy
_RUNS = 5


def arithmetic_limit(network: nn.Module, feeds: Mapping[str, Array], device: str) -> Iterator[Line]:
    work = _gigaflops(network, *map(torch.from_numpy, feeds.values()))
    rate = _peak_rate(device)
    yield Line("its arithmetic", work, "GFLOP")
    yield Line("one wide convolution in fp32", rate, "GFLOP/s")
    yield Line("its arithmetic at that rate", 1000 * work / rate)


@torch.no_grad()
def _gigaflops(network: nn.Module, *inputs: Tensor) -> float:
    with FlopCounterMode(display=False) as counter:
        network(*inputs)
    return counter.get_total_flops() / 1e9


@torch.no_grad()
def _peak_rate(device: str) -> float:
    layer = nn.Conv2d(_WIDE, _WIDE, 3, padding=1, bias=False, device=device)
    maps = torch.rand(1, _WIDE, _WIDE, _WIDE, device=device).to(memory_format=torch.channels_last)
    # Reading a value waits for a GPU to finish.
    milliseconds = timed("", lambda _: layer(maps)[0, 0, 0, 0].item(), _RUNS).value
    return 1000 * _gigaflops(layer, maps) / milliseconds
