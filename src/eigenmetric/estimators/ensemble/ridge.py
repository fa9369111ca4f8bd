"""The linear system of a ridge regression."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from eigenmetric.arrays import Array


def solve_ridge(matrix: Array, diagonal: Array | float, right: Array) -> Array:
    """(matrix + diag)⁻¹ right. The symmetric ``matrix`` is overwritten."""
    matrix[np.diag_indices_from(matrix)] += diagonal
    return cho_solve(cho_factor(matrix.T, overwrite_a=True, check_finite=False), right, check_finite=False)
