"""Kernel ridge regression that keeps no training sample, because random features stand in for the kernel.

With f frequencies, the features add noise to a score: the sum of the squared coefficients, times 1 / 2f.
There are two ways to find the coefficients, and a member takes the one with less noise.

- Fitting them to the samples cancels the noise near the samples, but many frequencies are costly.
- Translating an exact fit cancels none, but affords far more frequencies.
"""

from dataclasses import replace
from math import ceil, erf
from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem, exact_ridge
from eigenmetric.estimators.ensemble.masking import mask_variances, secret_noise
from eigenmetric.estimators.ensemble.random_features import (
    N_QUANTILES,
    ROWS_IN_CACHE,
    FourierFeatures,
    FourierScorer,
    blocks,
    fourier_features,
)
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge

# The limits on the frequencies of a whole ensemble.
_PER_SAMPLE, _FEWEST_SAMPLES = 64, 250
_MOST_FOR_TARGETS = 4e6
"""Frequencies · targets, which sets the size of the model."""
_MOST_TRANSLATED, _MOST_FITTED = 1.5e9, 1.5e10
"""Frequencies · samples, and frequencies · samples², which set the time of either way."""
_ALWAYS_AFFORDABLE = 5120
# The limits on the frequencies of one member.
_FEWEST, _ALWAYS_FITTED = 512, 2048

_LEAST_REACH = 2.0
"""A Gaussian kernel is too narrow to matter if it falls below exp(−this) at a typical nearest neighbour."""
_N_PROBES, _ROWS_OF_A_PRODUCT, _MOST_SOLVED_TOGETHER = 200, 4096, 8192


class Draw(NamedTuple):
    """What decides a member's random features."""

    seed: int
    share: float = 1.0
    """Its share in the ensemble, above 0."""


def fourier_ridge(problem: RidgeProblem, draw: Draw) -> FourierScorer:
    """The solution of ``problem`` in random features, with the noise that masks the samples."""
    gap, masks = problem.sharpness * _squared_gap(problem.centred), mask_variances(problem, draw.share)
    # Fitting leaves about this part of the noise: what the nearest neighbour does not tell about a point.
    unexplained, mask = -np.expm1(-2 * gap**problem.power), float(np.median(masks))
    n_fitted, n_translated = _n_frequencies(len(problem.values), len(masks), draw.share, mask)
    is_fitted = unexplained * (mask + 0.5 / n_fitted) <= mask + 0.5 / n_translated
    count = n_fitted if is_fitted else n_translated

    # A kernel too narrow to reach a neighbour adds to the diagonal alone, as a penalty does. Its frequencies
    # would add only noise to the score of a new point.
    dropped = 0.0 if problem.power == 1 else erf((gap / _LEAST_REACH) ** 0.5 / 2)
    origin = np.zeros_like(problem.centre)
    features = fourier_features(origin, problem.sharpness, problem.power, draw.seed, count, dropped)
    noise = secret_noise(problem, draw.seed, 2 * count)
    if is_fitted:
        penalty = (problem.penalty + dropped) / (1 - dropped)
        solved, noise = _fitted(replace(problem, penalty=penalty), features, noise)
    else:
        solved, noise = _translated(problem, features, draw.seed), np.pad(noise, ((0, 1), (0, 0)))
        solved[:-1] *= 1 - dropped
    solved += noise * np.sqrt(masks * np.square(solved[:-1], dtype=float).sum(axis=0))
    return FourierScorer(replace(features, centre=problem.centre), solved[:-1], solved[-1])


def _n_frequencies(n: int, k: int, share: float, mask: float) -> tuple[int, int]:
    """To fit, and to translate. An ensemble's noise is least if its members divide them by their shares.

    More frequencies are of no use once the noise of the ``mask`` far outweighs theirs.
    """
    wanted = min(share * _PER_SAMPLE * max(n, _FEWEST_SAMPLES), share * _MOST_FOR_TARGETS / k, 2 / mask)
    fitted, translated = (
        min(wanted, share * max(affordable, _ALWAYS_AFFORDABLE))
        for affordable in (_MOST_FITTED / n**2, _MOST_TRANSLATED / n)
    )
    return _rounded_up(min(fitted, max(_MOST_FITTED / n**2, _ALWAYS_FITTED))), _rounded_up(translated)


def _rounded_up(count: float) -> int:
    return N_QUANTILES * ceil(max(count, _FEWEST) / N_QUANTILES)


def _squared_gap(centred: Array) -> float:
    """The median squared distance from a point to its nearest neighbour."""
    probes = centred[:: ceil(len(centred) / _N_PROBES)]
    neighbour = min(1, len(centred) - 1)  # The nearest of all is the point itself.
    lengths, nearest = np.einsum("ij,ij->i", centred, centred), np.empty((len(probes), 0))
    for rows in blocks(len(centred), _ROWS_OF_A_PRODUCT):
        found = np.hstack([nearest, lengths[rows] - 2 * (probes @ centred[rows].T)])
        nearest = np.partition(found, neighbour)[:, : neighbour + 1]
    return max(float(np.median(nearest[:, neighbour] + np.einsum("ij,ij->i", probes, probes))), 0.0)


def _fitted(problem: RidgeProblem, features: FourierFeatures, noise: Array) -> tuple[Array, Array]:
    """The coefficients, with the intercepts last; and the ``noise`` less what shows at the samples."""
    n, count, k = len(problem.values), len(features.radii), problem.values.shape[1]
    roots, noise = np.sqrt(problem.weights).astype(np.float32)[:, None], np.pad(noise, ((0, 1), (0, 0)))
    precision, size = precision_for(2 * problem.weights.sum(), problem.penalty), 2 * count + 1

    def system_of(rows: slice) -> tuple[Array, Array]:
        points, scales = problem.centred[rows], roots[rows] * count**-0.5
        terms = np.empty((len(points), size), precision)
        for some in blocks(len(points), ROWS_IN_CACHE):
            np.multiply(features.of(points[some]), scales[some], out=terms[some, :-1])
        terms[:, -1:] = roots[rows]
        return terms, np.hstack([problem.values[rows] * roots[rows], terms @ noise], dtype=precision)

    if n <= size:
        terms, wanted = system_of(slice(None))
        solved = terms.T @ solve_ridge(terms @ terms.T, problem.penalty, wanted)
    else:
        gram, right = np.zeros((size, size), precision), np.zeros((size, 2 * k))
        for terms, wanted in map(system_of, blocks(n, _ROWS_OF_A_PRODUCT)):
            gram += terms.T @ terms
            right += terms.T @ wanted
        solved = solve_ridge(gram, problem.penalty, right)
    return solved[:, :k].copy(), noise - solved[:, k:]


def _translated(problem: RidgeProblem, features: FourierFeatures, seed: int) -> Array:
    """The coefficients, with the intercepts last. Many samples give the mean of the fits on random parts."""
    (n, k), count = problem.values.shape, len(features.radii)
    n_parts, duals = ceil(n / _MOST_SOLVED_TOGETHER), np.empty((n, k), np.float32)
    for rows in np.array_split(np.random.default_rng(seed).permutation(n), n_parts):
        some = {name: getattr(problem, name)[rows] for name in ("centred", "values", "weights")}
        duals[rows] = exact_ridge(replace(problem, **some, penalty=problem.penalty / n_parts)).coefficients
    duals /= n_parts
    sums = [
        sum(part.of(problem.centred[rows]).T @ duals[rows] for rows in blocks(n, ROWS_IN_CACHE))
        for part in features.parts
    ]
    slopes = np.concatenate([np.reshape(one, (2, -1, k)) for one in sums], axis=1).reshape(-1, k)
    return np.vstack([slopes * count**-0.5, duals.sum(axis=0)])
