"""From a table of features to one symmetric matrix."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.shrinkage import graphical_lasso, ledoit_wolf_share, scaled_ledoit_wolf, shrink

_REGULARISE = "Set `shrinkage` to a share such as 0.01, or give a `ridge`."


def represent(table: Array, descriptor: Descriptor) -> tuple[Array, float]:
    """(d, d) from a (frames, d) table, with the divisor frames − 1; and Ledoit and Wolf's share, or 0."""
    centred = table - table.mean(axis=0)
    if descriptor.shrinkage == "scaled-ledoit-wolf" and descriptor.representation != "correlation":
        matrix, share = scaled_ledoit_wolf(centred)
        return _finish(matrix, "none", descriptor), share
    if descriptor.representation == "correlation":
        centred /= _deviations(np.einsum("ti,ti->i", centred, centred) / (len(table) - 1))
    if descriptor.representation == "kernel":
        matrix = kernel_matrix(table, descriptor.kernel_width)
    else:
        matrix = centred.T @ centred / (len(table) - 1)
    estimated = descriptor.shrinkage in ("ledoit-wolf", "scaled-ledoit-wolf")
    share = ledoit_wolf_share(centred) if estimated else 0.0
    return _finish(matrix, share if estimated else descriptor.shrinkage, descriptor), share


def convert(matrix: Array, descriptor: Descriptor) -> Array:
    """(d, d): a given covariance, regularised and in the representation asked for."""
    eps = np.finfo(matrix.dtype if matrix.dtype.kind == "f" else np.float64).eps
    matrix = matrix.astype(np.float64)
    if np.abs(matrix - matrix.T).max() > np.sqrt(eps) * np.abs(matrix).max():
        raise InputError("not symmetric. If that is noise, average each matrix with its transpose.")
    if descriptor.representation == "correlation":
        deviations = _deviations(np.diag(matrix))
        matrix /= np.outer(deviations, deviations)
    return _finish(matrix, descriptor.shrinkage, descriptor, eps)


def kernel_matrix(table: Array, width: float) -> Array:
    """Ker-RP-RBF (Wang et al., ICCV 2015): K = exp(−D²/2σ²).

    D_ij is the distance between columns i and j, and σ is ``width`` times the mean of all d² entries.
    """
    D = squareform(pdist(np.ascontiguousarray(table.T)))
    if not D.any():
        raise InputError("all features are equal, so the kernel has no width. Leave such samples out.")
    return np.exp(-0.5 * (D / (width * D.mean())) ** 2)


def _deviations(variances: Array) -> Array:
    if (variances <= 0).any():
        raise InputError(
            f"feature {(variances <= 0).argmax() + 1} (counted from 1) has no positive variance, so its "
            "correlations are undefined. Use a covariance, with a share as `shrinkage`."
        )
    return np.sqrt(variances)


def _finish(matrix: Array, shrinkage: str | float, descriptor: Descriptor, eps: float = 0) -> Array:
    if shrinkage == "graphical-lasso":
        _deviations(np.diag(matrix))
        matrix = graphical_lasso(matrix, descriptor.lasso_penalty)
    elif not isinstance(shrinkage, str):
        matrix = shrink(matrix, shrinkage)
    d = len(matrix)
    matrix = matrix + descriptor.ridge * np.eye(d)
    if descriptor.representation == "inverse-covariance":
        sizes = np.sqrt(np.outer(*[np.maximum(np.diag(matrix), 1e-150)] * 2))
        values, U = np.linalg.eigh(matrix / sizes)
        if values[0] <= max(d * np.finfo(np.float64).eps, np.sqrt(d) * eps) * values[-1]:
            raise InputError(
                f"the covariance is singular or indefinite, so it has no SPD inverse. {_REGULARISE}"
            )
        matrix = (U / values) @ U.T / sizes
    return (matrix + matrix.T) / 2
