"""Samples that are unlike all the others, as after a failed preprocessing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.nesting import codes_of
from eigenmetric.evaluation.screening.points import points_of
from eigenmetric.geometry.spectra import Spectra

_FAR, _DEVIATIONS = 2.0, 5.0
"""An anomalous sample lies so many times as far out as the median one, and so many robust deviations."""
_FEWEST_FOR_A_CENTRE = 10
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Anomalies:
    distances: Array
    """Of each sample from the median of its subject or site, as a multiple of the median such distance."""
    is_anomalous: Array


def find_anomalies(X: Any, pools: Array, strata: Array) -> Anomalies:
    """Where most of a class lies far out, that is its effect, and no anomaly."""
    points = points_of(X)
    rest = points - np.median(points, axis=0)
    for pool in np.flatnonzero(np.bincount(pools) >= _FEWEST_FOR_A_CENTRE):
        rest[pools == pool] -= np.median(rest[pools == pool], axis=0)
    distances = np.linalg.norm(rest, axis=1)
    distances /= np.median(distances) or 1
    spread = 1.4826 * np.median(np.abs(np.log(np.maximum(distances, 1e-9))))
    is_far = distances > max(_FAR, np.exp(_DEVIATIONS * spread))
    is_far &= pd.Series(is_far).groupby(codes_of(strata)).transform("mean").to_numpy() < 0.5
    return Anomalies(distances, is_far | _breaks_the_diagonal(X))


def _breaks_the_diagonal(X: Any) -> Array:
    """Whether a matrix lacks the diagonal that nearly all have, as that of correlations."""
    if not isinstance(X, Spectra):
        return np.full(len(X), False)
    diagonals = np.einsum("nij,nij,nj->ni", X.vectors, X.vectors, np.exp(X.log_values))
    is_usual = np.isclose(diagonals, np.median(diagonals, axis=0), rtol=1e-4, atol=0)
    return ~is_usual[:, is_usual.mean(axis=0) >= _NEARLY_ALL].all(axis=1)
