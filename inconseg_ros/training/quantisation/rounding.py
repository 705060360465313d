"""Rounds a layer's weights so that its output changes least, in the manner of GPTQ."""

import numpy as np

from inconseg_ros.sensing.arrays import Array

_DAMPING = 0.01  # of the mean square; keeps a few frames' correlations from being trusted fully


def round_compensating(weights: Array, products: Array, limit: int) -> Array:
    """Whole numbers within ±`limit`. Input channels come first; `products` is their second moment.

    Channels are rounded in turn, and each makes up for the errors of those that it resembles.
    """
    damping = _DAMPING * products.diagonal().mean() or 1.0
    factor = np.linalg.cholesky(products.astype(np.float64) + damping * np.eye(len(products)))
    shares = np.ascontiguousarray((factor / factor.diagonal()).T, np.float32)
    exact = weights.reshape(len(weights), -1)
    errors, rounded = np.zeros_like(exact, order="C"), np.empty_like(exact, order="C")
    for channel in reversed(range(len(exact))):
        owed = shares[channel, channel + 1 :] @ errors[channel + 1 :]
        rounded[channel] = np.rint(exact[channel] + owed).clip(-limit, limit)
        errors[channel] = exact[channel] - rounded[channel]
    return rounded.reshape(weights.shape)
