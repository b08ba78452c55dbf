"""Logistic regression on many sparse features."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def fit_logistic(matrix: "csr_array", truth: NDArray[np.bool_], penalty: float) -> NDArray[np.float64]:
    """A weight for each column of [example, feature]. `penalty` is that of the weights' squares."""
    from scipy.optimize import minimize
    from scipy.special import expit

    # Scaling each weight by its feature's frequency lets L-BFGS converge in a few dozen steps.
    scale = 1 / np.sqrt(0.1 * (matrix * matrix).sum(axis=0) + penalty * 2)

    def loss(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = scaled * scale
        logits = matrix @ weights
        value = (np.logaddexp(0, logits) - truth * logits).sum() + penalty * np.square(weights).sum()
        return value, (matrix.T @ (expit(logits) - truth) + 2 * penalty * weights) * scale

    result = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return np.asarray(result.x * scale)
