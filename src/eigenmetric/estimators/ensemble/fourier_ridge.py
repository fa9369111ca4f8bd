"""Kernel ridge regression that keeps no training sample, because random features stand in for the kernel.

The features add noise to the scores, and its variance goes with samples / frequencies.
"""

from math import ceil, erf
from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.random_features import (
    N_QUANTILES,
    ROWS_IN_CACHE,
    FourierFeatures,
    FourierScorer,
    blocks,
    fourier_features,
)
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge

_FREQUENCIES_PER_SAMPLE, _FEWEST_SAMPLES = 24, 700
_MOST_WORK, _ALWAYS_AFFORDABLE = 3e11, 4096
"""A fit costs frequencies · samples², or frequencies² · samples if that is less."""
_FEWEST_FREQUENCIES = (512, 2048)
"""For a member with a small share: as many as a point has entries, within these bounds."""
_LEAST_REACH = 2.0
"""A Gaussian kernel is too narrow to matter if it falls below exp(−this) at a typical nearest neighbour."""
_N_PROBES, _ROWS_OF_A_PRODUCT = 200, 4096


class Draw(NamedTuple):
    """What decides a member's random features."""

    seed: int
    share: float = 1.0
    """Its share in the ensemble."""


def fourier_ridge(
    points: Array, values: Array, weights: Array, sharpness: float, power: float, penalty: float, draw: Draw
) -> FourierScorer:
    """Weighted ridge regression under the kernel 1 + exp(−(sharpness · d²)^power), for a power of 1 or ½."""
    n, centre = len(points), points.mean(axis=0)
    count, gap = _n_frequencies(draw.share, *points.shape), sharpness * _squared_gap(points - centre)

    # A kernel too narrow to reach a neighbour adds to the diagonal alone, as a penalty does. Its frequencies
    # would add only noise to the score of a new point.
    dropped = 0.0 if power == 1 else erf((gap / _LEAST_REACH) ** 0.5 / 2)
    features = fourier_features(centre, sharpness, power, draw.seed, count, dropped)
    # With about as many features as samples, a small penalty would let the fit magnify their noise.
    noise = np.expm1(-(gap**power)) ** 2 * n / (2 * count)
    penalty = float((penalty + dropped) / (1 - dropped) + noise)

    roots = np.sqrt(weights).astype(np.float32)[:, None]
    wanted = (values * roots).astype(precision_for(2 * weights.sum(), penalty))
    solve = _solve_for_samples if n <= 2 * count else _solve_for_features
    return FourierScorer(features, *solve(features, points, roots, wanted, penalty))


def _n_frequencies(share: float, n: int, p: int) -> int:
    """An ensemble's noise goes with Σ share² / frequencies, so its members divide them by their shares."""
    affordable = _MOST_WORK / n**2
    of_all = min(_FREQUENCIES_PER_SAMPLE * max(n, _FEWEST_SAMPLES), max(affordable, 2 * _ALWAYS_AFFORDABLE))
    wanted = max(min(share * of_all, max(affordable, _ALWAYS_AFFORDABLE)), np.clip(p, *_FEWEST_FREQUENCIES))
    return N_QUANTILES * ceil(wanted / N_QUANTILES)


def _squared_gap(centred: Array) -> float:
    """The median squared distance from a point to its nearest neighbour."""
    lengths, probes = np.einsum("ij,ij->i", centred, centred), slice(0, None, ceil(len(centred) / _N_PROBES))
    squared = lengths[probes, None] + lengths - 2 * (centred[probes] @ centred.T)
    neighbour = min(1, len(centred) - 1)  # The nearest of all is the point itself.
    return max(float(np.median(np.partition(squared, neighbour)[:, neighbour])), 0.0)


def _terms(features: FourierFeatures, points: Array, scales: Array) -> Array:
    terms = np.empty((len(points), 2 * len(features.radii)), np.float32)
    for rows in blocks(len(points), ROWS_IN_CACHE):
        np.multiply(features.of(points[rows]), scales[rows], out=terms[rows])
    return terms


def _solve_for_samples(
    features: FourierFeatures, points: Array, roots: Array, wanted: Array, penalty: float
) -> tuple[Array, Array]:
    """The coefficients and intercepts, from a system with one unknown for each sample."""
    scales = roots * len(features.radii) ** -0.5
    gram = np.outer(roots, roots).astype(wanted.dtype, copy=False)
    for part in features.parts:
        terms = _terms(part, points, scales)
        gram += terms @ terms.T
    solved, k = solve_ridge(gram, penalty, wanted), wanted.shape[1]
    of_parts = [(_terms(part, points, scales).T @ solved).reshape(2, -1, k) for part in features.parts]
    return np.concatenate(of_parts, axis=1).reshape(-1, k), roots[:, 0] @ solved


def _solve_for_features(
    features: FourierFeatures, points: Array, roots: Array, wanted: Array, penalty: float
) -> tuple[Array, Array]:
    """The same, from a system with one unknown for each feature and one for the constant."""
    scales, size = roots * len(features.radii) ** -0.5, 2 * len(features.radii) + 1
    gram, right = np.zeros((size, size), wanted.dtype), np.zeros((size, wanted.shape[1]))
    for rows in blocks(len(points), _ROWS_OF_A_PRODUCT):
        terms = np.hstack([_terms(features, points[rows], scales[rows]), roots[rows]])
        gram += terms.T @ terms
        right += terms.T @ wanted[rows]
    solved = solve_ridge(gram, penalty, right)
    return solved[:-1], solved[-1]
