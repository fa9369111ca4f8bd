"""The compiled loops of ``estimators.metric_learning.constraints`` and of LEML."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.compiler import compiled


@compiled
def project_pair(signs: Array, bounds: Array, duals: Array, eta: float, pair: int, p: float) -> float:
    """Update a pair that is at squared distance p = tr(QA). Return β for Q ← Q + β·QAQ."""
    if p <= 0:
        return 0.0
    delta, xi = signs[pair], bounds[pair]
    a = min(duals[pair], delta * eta / (eta + 1) * (1 / p - 1 / xi))
    duals[pair] -= a
    bounds[pair] = eta * xi / (eta + delta * a * xi)
    return delta * a / (1 - delta * a * p)


@compiled
def sweep_matrices(
    Q: Array, logs: Array, pairs: Array, signs: Array, bounds: Array, duals: Array, eta: float
) -> None:
    """Project Q onto each pair in turn, with A = D² for the pair's difference D of ``logs``."""
    D, DQ, step = np.empty_like(Q), np.empty_like(Q), np.empty_like(Q)
    flat_Q, flat_D, flat_DQ, flat_step = Q.ravel(), D.ravel(), DQ.ravel(), step.ravel()
    for pair in range(len(pairs)):
        first, second = logs[pairs[pair, 0]].ravel(), logs[pairs[pair, 1]].ravel()
        for k in range(Q.size):
            flat_D[k] = first[k] - second[k]
        np.dot(D, Q, DQ)
        beta = project_pair(signs, bounds, duals, eta, pair, float(np.dot(flat_DQ, flat_D)))
        if beta:
            # BLAS multiplies small matrices twice as fast where the second one is not transposed.
            np.dot(DQ.T, DQ, step)
            for k in range(Q.size):
                flat_Q[k] += beta * flat_step[k]
