"""Whitening by the training mean, X ↦ G^(−1/2) X G^(−1/2), which makes the mean the identity.

Log-Euclidean distances near the identity are close to affine-invariant ones, so this undoes a mixing of
the channels that all samples share.
"""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra


def mean_whitener(spectra: Spectra) -> Array:
    """(d, d): G^(−1/2), for G the arithmetic mean of the matrices, each scaled to the same determinant.

    Like the affine-invariant mean, G follows any mixing of the channels, and a few samples of great power
    do not make it up. Unlike that mean, it takes no further decomposition of the samples.
    """
    level = spectra.log_values.mean(axis=1, keepdims=True)
    shapes = np.exp(spectra.log_values - level)
    totals = map_blocks(
        lambda rows: spectra[rows].compose(shapes[rows]).sum(axis=0),
        len(spectra),
        matrices_per_block(spectra.d),
    )
    values, vectors = np.linalg.eigh(np.sum(totals, axis=0) / len(spectra))
    values = np.maximum(values, np.finfo(float).eps * values[-1])
    return (vectors / np.sqrt(values)) @ vectors.T * np.exp(-level.mean() / 2)


def recentre(spectra: Spectra, whitener: Array | None) -> Spectra:
    """The spectra of A X Aᵀ, for A the ``whitener``. None changes nothing."""
    return spectra if whitener is None else congruence(spectra, whitener.T)
