"""Compares a compiled graph's answer on the reference frame with the stored fp32 answer."""

from collections.abc import Mapping

import numpy as np

from inconseg_ros.runtime.manifest import Precision
from inconseg_ros.sensing.arrays import Array

# Of `_error`. These tell rounding from a wrong engine; `inconseg quantize` judges accuracy.
_TOLERANCES = {"fp32": 0.03, "half": 0.2, "int8": 0.45}


def disagreement(
    answer: Mapping[str, Array], stored: Mapping[str, Array], precision: Precision
) -> str | None:
    """What is wrong with the answer, if anything is."""
    if not answer:
        return "there is no output"
    for name, found in answer.items():
        expected = stored[name]
        if (found.shape, found.dtype) != (expected.shape, expected.dtype):
            return f"{name} is {found.dtype} {found.shape}, not {expected.dtype} {expected.shape}"
        error = _error(found.astype(np.float32), expected.astype(np.float32))
        if not error <= _TOLERANCES[precision]:
            return (
                f"{name} is off by {error:.0%}" if np.isfinite(error) else f"{name} is not finite"
            )
    return None


def _error(found: Array, expected: Array) -> float:
    """The mean error over the expected values' own spread: near 1 for a blank answer."""
    if 0 < expected.ndim < 4:  # a list of regions, whose order rounding can change
        axis = int(np.argmax(expected.shape))
        found, expected = np.sort(found, axis), np.sort(expected, axis)
    spread = np.abs(expected - np.median(expected)).mean()
    # The floor keeps a nearly constant answer from magnifying its rounding.
    floor = 0.01 * max(float(np.abs(expected).max()), 1.0)
    return float(np.abs(found - expected).mean() / (spread + floor))
