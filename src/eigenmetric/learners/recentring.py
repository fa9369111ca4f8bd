"""Whitening by the training mean, X ↦ G^(−1/2) X G^(−1/2), which makes the mean the identity.

Log-Euclidean distances near the identity are close to affine-invariant ones, so this undoes a mixing of
the channels that all samples share.
"""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra, from_eigenvalues

_STEPS = 2
_MOST_SAMPLES = 512


def mean_whitener(spectra: Spectra) -> Array:
    """(d, d): G^(−1/2), for G a few steps from the arithmetic mean towards the affine-invariant one."""
    spectra = spectra[:: -(-len(spectra) // _MOST_SAMPLES)]
    e = spectra.log_values
    # Equal determinants, so that a few samples of great power do not make up the mean.
    level = e.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(spectra.compose(np.exp(e - level)).mean(axis=0))
    values = np.maximum(values, np.finfo(float).eps * values[-1])
    whitener = vectors.T / np.sqrt(values)[:, None] * np.exp(-level.mean() / 2)
    for _ in range(_STEPS):
        whitened = recentre(spectra, whitener)
        values, vectors = np.linalg.eigh(whitened.compose(whitened.log_values).mean(axis=0))
        whitener = (vectors * np.exp(-values / 2)).T @ whitener
    _, stretch, axes = np.linalg.svd(whitener)
    return (axes.T * stretch) @ axes


def recentre(spectra: Spectra, whitener: Array | None) -> Spectra:
    """The spectra of A X Aᵀ, for A the ``whitener``. None changes nothing."""
    if whitener is None:
        return spectra
    values, vectors = np.empty(spectra.log_values.shape), np.empty(spectra.shape)

    def fill(rows: slice) -> None:
        factor = whitener @ (spectra.vectors[rows] * np.exp(spectra.log_values[rows, None, :] / 2))
        w, U = np.linalg.eigh(factor @ factor.mT)
        w, U = w[:, ::-1], U[:, :, ::-1]
        # The product squares the factor's condition number; where that costs too many digits, avoid it.
        lost = w[:, -1] < 1e-9 * w[:, 0]
        if lost.any():
            U[lost], singular, _ = np.linalg.svd(factor[lost])
            w[lost] = singular**2
        values[rows], vectors[rows] = w, U

    map_blocks(fill, len(spectra), matrices_per_block(spectra.d))
    return from_eigenvalues(values, vectors)
