"""What every back end does alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from threading import Semaphore
from typing import NamedTuple

import cv2

from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.runtime.backends.reference import disagreement
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import SEGMENTER, Model
from inconseg_ros.sensing.arrays import Array

# Takes the graph's inputs by name, among other arrays; the outputs are the caller's to keep.
Runner = Callable[[Mapping[str, Array]], dict[str, Array]]

# An int8 graph is NAME.SUFFIX.onnx. CPUs want unsigned activations; TensorRT takes only signed.
INT8_SUFFIXES = {"openvino": "int8-cpu", "tensorrt": "int8-gpu"}
_REFERENCE = ".reference.npz"


class Cores(NamedTuple):
    """How a back end uses the CPU."""

    threads: int = 0  # in all; 0 is one for each core
    lanes: int = 1  # the calls that share them, instead of taking turns


ALL_CORES = Cores()


class BackendError(InconsegError):
    """This back end or precision does not work here, though another may."""


class Backend(ABC):
    """Runs a model's graphs by name, once `prepare` has compiled and checked them."""

    name: str
    device: str
    precision: Precision
    supported: tuple[Precision, ...]
    accelerated: tuple[Precision, ...]  # those that beat fp32 on this device, fastest first
    cached: tuple[Precision, ...] = ()  # those whose engines are kept on disk

    def __init__(self, model: Model, lanes: int = 1) -> None:
        self.model = model
        self._runners: dict[str, Runner] = {}
        self._turn = Semaphore(lanes)

    @abstractmethod
    def compile(self, graph: str, precision: Precision) -> Runner: ...

    def prepare(self, wanted: str) -> None:
        precision = next((each for each in self.supported if each == wanted), None)
        if precision is None:
            raise BackendError(
                f"the {self.name} back end has no {wanted} on this {self.device}: "
                f"set precision to auto or {' or '.join(self.supported)}"
            )
        runners: dict[str, Runner] = {}
        for graph in graphs_of(self.model):
            # Heads stay in fp32: they are small, and do arithmetic on coordinates.
            used: Precision = "fp32" if runners else precision
            runners[graph] = self.checked(partial(self.compile, graph, used), graph, used)
        self._runners, self.precision = runners, precision

    def checked(self, make: Callable[[], Runner], graph: str, precision: Precision) -> Runner:
        """What `make` returns, once it has given the stored answer."""
        stored = self.model.reference(graph)
        with self.reporting_failure():
            runner = make()
            fault = disagreement(runner(stored), stored, precision)
        if fault:
            raise BackendError(
                f"{self.name} in {precision} does not give {self.model.name}'s stored answer "
                f"({graph}: {fault}): choose another precision or back end"
            )
        return runner

    def claim_cores(self) -> None:
        """For our own programs, as it changes a setting of the whole process."""
        if self.device == "cpu":
            cv2.setNumThreads(1)  # its idle threads spin, and stall the network's

    def run(self, graph: str, feeds: Mapping[str, Array]) -> dict[str, Array]:
        with self._turn, self.reporting_failure():
            return self._runners[graph](feeds)

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except InconsegError:
            raise
        except Exception as error:  # the libraries' errors have no other base in common
            raise BackendError(f"the {self.name} back end failed: {one_line(error)}") from error


def graphs_of(model: Model) -> list[str]:
    """The graph that takes the frame, then any heads."""
    files = model.manifest.checksums
    named = [name.removesuffix(_REFERENCE) for name in files if name.endswith(_REFERENCE)]
    return sorted(named, key=lambda graph: graph != SEGMENTER) or [SEGMENTER]


def onnx_name(model: Model, graph: str, precision: Precision, backend: str) -> str:
    """The file to compile. Half precision is derived from the fp32 graph."""
    if precision != "int8":
        return f"{graph}.onnx"
    name = f"{graph}.{INT8_SUFFIXES[backend]}.onnx"
    if not model.has(name):
        raise BackendError(
            f"{model.name} has no int8 graph: make one with `inconseg quantize`, "
            "or choose another precision"
        )
    return name
