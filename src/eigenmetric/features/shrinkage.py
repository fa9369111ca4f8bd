"""Ways to make an estimated matrix positive definite."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError

_LEAST_SHARE = 1e-6
_LASSO_TOLERANCE = 1e-6
_LASSO_STEPS = 5000


def shrink(matrix: Array, share: float) -> Array:
    """(1 − s) X + s · trace(X)/d · I."""
    d = len(matrix)
    return (1 - share) * matrix + share * np.trace(matrix) / d * np.eye(d)


def ledoit_wolf_share(centred: Array) -> float:
    """The share of Ledoit and Wolf (2004) for (frames, d) centred values, whatever their unit.

    It is at least 1e-6: the formula gives 0 for two frames, whose covariance has rank one. scikit-learn has
    the formula too, but importing it here would describe every sample anew at each of its upgrades.
    """
    n, d = centred.shape
    size = np.abs(centred).max()
    if size == 0:
        return 1.0
    values = centred / size
    S = values.T @ values / n
    spread = np.sum((S - np.trace(S) / d * np.eye(d)) ** 2)
    noise = (np.mean(np.einsum("ti,ti->t", values, values) ** 2) - np.sum(S**2)) / n
    return max(float(noise / spread), _LEAST_SHARE) if noise < spread else 1.0


def scaled_ledoit_wolf(centred: Array) -> tuple[Array, float]:
    """The covariance of (frames, d) centred values, with its correlations shrunk towards 0; and the share.

    Shrinking towards the identity would drown a channel whose unit makes its numbers small.
    """
    deviations = centred.std(axis=0, ddof=1)
    # A constant feature has no scale of its own.
    deviations[deviations == 0] = deviations[deviations > 0].min()
    standard = centred / deviations
    correlations = standard.T @ standard / (len(centred) - 1)
    share = ledoit_wolf_share(standard)
    return shrink(correlations, share) * np.outer(deviations, deviations), share


def graphical_lasso(matrix: Array, penalty: float) -> Array:
    """The covariance whose inverse Θ minimises tr(RΘ) − log det Θ + penalty · Σ_{i≠j} |Θ_ij|.

    R is ``matrix`` as correlations, and the result is scaled back. The solver is ADMM (Boyd et al. 2011,
    §6.5), whose every iterate is positive definite. Coordinate descent, as in scikit-learn, breaks down
    on the singular matrices for which this estimate is wanted.
    """
    scale = np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))
    R, identity = matrix / scale, np.eye(len(matrix))
    weights, rho = penalty * (1 - identity), penalty
    sparse, dual = identity, np.zeros_like(R)
    for _ in range(_LASSO_STEPS):
        values, U = np.linalg.eigh(rho * (sparse - dual) - R)
        roots = (values + np.sqrt(values**2 + 4 * rho)) / (2 * rho)
        precision = (U * roots) @ U.T
        before, target = sparse, precision + dual
        dual = np.clip(target, -weights / rho, weights / rho)
        sparse = target - dual
        if (
            max(np.abs(precision - sparse).max(), np.abs(sparse - before).max())
            < _LASSO_TOLERANCE * roots[-1]
        ):
            return (U / roots) @ U.T * scale
    raise InputError(
        "the graphical lasso does not converge. Raise `lasso_penalty`, or use another `shrinkage`."
    )
