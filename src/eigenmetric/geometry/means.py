"""Means of SPD matrices. Each is returned as a ``Spectra`` of one matrix."""

import warnings
from typing import Literal

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning

from eigenmetric.arrays import Array
from eigenmetric.geometry.distances import canonical_metric
from eigenmetric.geometry.eigen import eigh_descending
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra, from_eigenvalues, from_logarithms, symmetrize
from eigenmetric.progress import progress

MeanMetric = Literal["affine-invariant", "log-euclidean", "euclidean", "riemann", "logeuclid", "euclid"]
"""The metrics whose mean is implemented, under our names and pyRiemann's."""

_MAX_PASSES = 50


def frechet_mean(spectra: Spectra, metric: MeanMetric) -> Spectra:
    """The matrix with the least sum of squared distances under ``metric``."""
    match canonical_metric(metric):
        case "affine-invariant":
            return affine_invariant_mean(spectra)
        case "log-euclidean":
            return log_euclidean_mean(spectra)
    return from_eigenvalues(*eigh_descending(spectra.matrices().mean(axis=0, keepdims=True)))


def log_euclidean_mean(spectra: Spectra) -> Spectra:
    """exp(mean of log X)."""
    return from_logarithms(_mean_logarithm(spectra)[None])


def inverse_root(mean: Spectra) -> Array:
    """(d, d): M^(−½), whose congruence takes the one matrix M to the identity."""
    return mean.compose(np.exp(-mean.log_values / 2))[0]


def affine_invariant_mean(spectra: Spectra, tol: float = 0.02, start: Spectra | None = None) -> Spectra:
    """The matrix with the least sum of squared affine-invariant distances (the Karcher mean).

    Newton's method, from ``start`` or else the log-Euclidean mean. A pass decomposes every matrix, which
    costs more than a product with the Hessian. The last step is the first one shorter than ``tol`` times the
    samples' spread (their root mean squared distance, kept between 0.01 and 10). Convergence is quadratic, so
    the error that remains is some hundred times smaller than that step.
    """
    whitener = accepted = inverse_root(start or log_euclidean_mean(spectra))
    step, least = np.zeros_like(whitener), np.inf
    for _ in progress(range(_MAX_PASSES), "Affine-invariant mean"):
        whitened = congruence(spectra, whitener)
        pull = _mean_logarithm(whitened)
        strength = float(np.linalg.norm(pull))
        if strength < least:
            accepted, least, step = whitener, strength, _newton_step(whitened, pull)
        else:
            step /= 2
        whitener = accepted @ inverse_root(from_logarithms(step[None]))
        spread = np.linalg.norm(whitened.log_values) / np.sqrt(len(spectra))
        if np.linalg.norm(step) < tol * np.clip(spread, 0.01, 10):
            break
    else:
        message = f"The affine-invariant mean is found only to within a distance of {least:.2g}."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    axes, stretch, _ = np.linalg.svd(whitener)
    return from_eigenvalues(stretch[None, ::-1] ** -2, axes[None, :, ::-1].copy())


def _mean_logarithm(spectra: Spectra) -> Array:
    def total(rows: slice) -> Array:
        U = spectra.vectors[rows]
        return ((U * spectra.log_values[rows, None, :]) @ U.mT).sum(axis=0)

    totals = map_blocks(total, len(spectra), matrices_per_block(spectra.d))
    return symmetrize(np.sum(totals, axis=0)) / len(spectra)


def _newton_step(whitened: Spectra, pull: Array) -> Array:
    """Solve Hessian · step = pull, at the identity.

    In a sample's eigenvectors, its Hessian multiplies entry (a, b) by x·coth x, with x = (e_a − e_b)/2.
    Single precision will do: the next pass mends whatever this step misses.
    """
    n, d = len(whitened), whitened.d
    U, e = whitened.vectors.astype(np.float32), whitened.log_values.astype(np.float32)
    gains = np.maximum(np.abs(e[:, :, None] - e[:, None, :]) / 2, 1e-6)
    gains /= np.tanh(gains)

    def product(flat: Array) -> Array:
        V = flat.reshape(d, d).astype(np.float32)

        def total(rows: slice) -> Array:
            return (U[rows] @ (gains[rows] * (U[rows].mT @ V @ U[rows])) @ U[rows].mT).sum(axis=0)

        return np.sum(map_blocks(total, n, matrices_per_block(d)), axis=0, dtype=float).ravel() / n

    hessian = LinearOperator((d * d, d * d), product, dtype=float)
    step, _ = cg(hessian, pull.ravel(), rtol=1e-3, maxiter=20)
    return symmetrize(step.reshape(d, d))
