"""The samples as plain vectors, for checks that use no label."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra


def points_of(X: Any) -> Array:
    """(n, p): the logarithms of spectra, or else the values of epochs."""
    if isinstance(X, Spectra):
        return X.embed(X.log_values)
    return np.asarray(X, dtype=float).reshape(len(X), -1)


def sketch(points: Array, n_directions: int) -> Array:
    """Along a few random directions, which keep the distances roughly."""
    return points @ np.random.default_rng(0).normal(size=(points.shape[1], n_directions))
