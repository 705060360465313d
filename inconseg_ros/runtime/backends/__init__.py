"""Chooses a back end and a precision. Each back end's library is imported on first use."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from inconseg_ros.errors import InconsegError, one_line
from inconseg_ros.runtime.backends.base import ALL_CORES, Backend, BackendError, Cores
from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.runtime.model import Model

MAX_THREADS = 1024
MAX_LANES = 16

_ON_GPU = ("tensorrt", "torch")  # fastest first
_EXTRAS = {"tensorrt": "[tensorrt]", "torch": "[train]", "openvino": ""}
_CUDA_STUB_LIBRARY, _CUDA_NO_DEVICE = 34, 100


def open_backend(
    model: Model,
    name: str = "auto",
    precision: str = "auto",
    builder: str | None = None,
    cores: Cores = ALL_CORES,
) -> tuple[Backend, list[str]]:
    """A back end that is ready to serve, and what the user should be warned of.

    Naming a `builder` has TensorRT build its engines afresh with that one.
    """
    _check_choice("backend", name, tuple(_EXTRAS))
    _check_choice("precision", precision, get_args(Precision))
    cores = _checked(cores)
    if name != "auto":
        return _prepared(_create(model, name, builder, cores=cores), precision)
    refusals = []
    for candidate in _ON_GPU if has_gpu() else ():
        try:
            backend, warnings = _prepared(_create(model, candidate, builder, True), precision)
        except BackendError as error:
            refusals.append(str(error))
        else:
            return backend, [*(f"using {candidate}: {why}" for why in refusals), *warnings]
    backend, warnings = _prepared(_create(model, "openvino", cores=cores), precision)
    if refusals:
        reasons = "; ".join(dict.fromkeys(refusals))
        warnings.insert(0, f"running on the CPU although this machine has a GPU: {reasons}")
    return backend, warnings


def has_gpu() -> bool:
    """Asks the driver, as PyTorch takes seconds to import. A GPU whose driver is faulty counts."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return driver.cuInit(0) not in (_CUDA_STUB_LIBRARY, _CUDA_NO_DEVICE)


def _check_choice(setting: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in ("auto", *choices):
        raise InconsegError(f"{value!r} is no {setting}: choose auto, {', '.join(choices)}")


def _checked(cores: Cores) -> Cores:
    threads, lanes = cores
    if threads not in range(MAX_THREADS + 1):
        raise InconsegError(f"threads is {threads!r}: give 1 to {MAX_THREADS}, or 0 for every core")
    if lanes not in range(1, MAX_LANES + 1):
        raise InconsegError(f"lanes is {lanes!r}: give 1 to {MAX_LANES}")
    return Cores(int(threads), int(lanes))


def _create(
    model: Model,
    name: str,
    builder: str | None = None,
    gpu_only: bool = False,
    cores: Cores = ALL_CORES,
) -> Backend:
    with _needing_libraries(name):
        if name == "tensorrt":
            from inconseg_ros.runtime.backends.tensorrt import TensorRtBackend

            return TensorRtBackend(model, builder)
        if name == "torch":
            from inconseg_ros.runtime.backends.torch import TorchBackend

            return TorchBackend(model, gpu_only)
        from inconseg_ros.runtime.backends.openvino import OpenVinoBackend

        return OpenVinoBackend(model, cores)


@contextmanager
def _needing_libraries(name: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, OSError, RuntimeError) as error:  # the last two: mismatched binaries
        raise BackendError(
            f"the {name} back end cannot load its libraries ({one_line(error)}): "
            f"run `pip install '.{_EXTRAS[name]}'` in the clone"
        ) from error


def _prepared(backend: Backend, precision: str) -> tuple[Backend, list[str]]:
    tolerated = backend.model.manifest.precisions
    warnings = []
    if precision == "auto":
        for candidate in (each for each in backend.accelerated if each in tolerated):
            try:
                backend.prepare(candidate)
            except BackendError as error:
                warnings.append(f"not using {candidate}: {error}")
            else:
                return backend, warnings
        precision = "fp32"
    backend.prepare(precision)
    if precision not in ("fp32", *tolerated):
        warnings.append(
            f"{backend.model.name} is not known to tolerate {precision}: "
            "`inconseg quantize` measures what it loses"
        )
    return backend, warnings
