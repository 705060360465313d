"""What every back end does alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from threading import Lock

from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import Model
from inconseg_ros.sensing.arrays import Array

# Takes the graph's inputs by name, among other arrays; the outputs are the caller's to keep.
Runner = Callable[[Mapping[str, Array]], dict[str, Array]]


class Backend(ABC):
    """Runs a model's graphs, each compiled when it is first needed."""

    name: str
    device: str
    precision: Precision

    def __init__(self, model: Model) -> None:
        self.model = model
        self._runners: dict[str, Runner] = {}
        self._turn = Lock()

    @abstractmethod
    def compile(self, graph: str) -> Runner: ...

    def run(self, graph: str, feeds: Mapping[str, Array]) -> dict[str, Array]:
        with self._turn:
            try:
                if graph not in self._runners:
                    self._runners[graph] = self.compile(graph)
                return self._runners[graph](feeds)
            except RuntimeError as error:
                raise InconsegError(
                    f"the {self.name} back end failed: {one_line(error)}"
                ) from error
