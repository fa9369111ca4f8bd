"""The linear system of a ridge regression."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from eigenmetric.arrays import Array

_MOST_SINGLE_CONDITION = 1e6


def precision_for(trace: float, penalty: Array | float) -> type[np.floating]:
    """Single precision, which is twice as fast, wherever the ``penalty`` far outweighs its rounding."""
    return np.float32 if trace <= _MOST_SINGLE_CONDITION * np.min(penalty) else np.float64


def solve_ridge(matrix: Array, diagonal: Array | float, right: Array) -> Array:
    """(matrix + diag)⁻¹ right, in the precision of the symmetric ``matrix``, which is overwritten."""
    matrix[np.diag_indices_from(matrix)] += diagonal
    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right.astype(matrix.dtype, copy=False), check_finite=False)
