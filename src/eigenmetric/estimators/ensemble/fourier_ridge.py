"""Kernel ridge regression that keeps no training sample, because random features stand in for the kernel.

With f frequencies, the features add noise to a score: the sum of the squared coefficients, times 1 / 2f.
There are two ways to find the coefficients, and a member takes the one with less noise.

- Fitting them to the samples cancels the noise near the samples, but many frequencies are costly.
- Translating an exact fit cancels none, but affords far more frequencies.

Where the kernel adds little to a linear regression, the model leans on that instead, which has no noise.
"""

from dataclasses import replace
from math import ceil, erf
from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem, exact_ridge
from eigenmetric.estimators.ensemble.linear_part import held_out_variances, linear_ridge
from eigenmetric.estimators.ensemble.masking import mask_variances, secret_generator
from eigenmetric.estimators.ensemble.metrics import NOISE
from eigenmetric.estimators.ensemble.random_features import (
    N_QUANTILES,
    ROWS_IN_CACHE,
    FourierFeatures,
    FourierScorer,
    fourier_features,
)
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge
from eigenmetric.geometry.parallel import blocks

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
_WEIGHT_OF_NOISE = 0.25
"""Below the 1 of the least squared error, because the stack is calibrated on scores that are not shrunk."""
_N_PROBES, _ROWS_OF_A_PRODUCT, _MOST_SOLVED_TOGETHER = 200, 4096, 8192


class Draw(NamedTuple):
    """What decides a member's random features."""

    seed: int
    share: float = 1.0
    """Its share in the ensemble, above 0."""


def fourier_ridge(problem: RidgeProblem, draw: Draw) -> FourierScorer:
    """The solution of ``problem`` in random features, with the noise that masks the samples."""
    (n, k), held_out = problem.values.shape, held_out_variances(problem, draw.seed)
    dropped = _too_narrow(problem)
    unexplained = max(held_out.unexplained - dropped, 0.0) / (1 - dropped)
    masks = mask_variances(problem, draw.share)
    mask = float(np.median(masks))
    n_fitted, n_translated = _n_frequencies(n, k, draw.share, mask)
    is_fitted = unexplained * (2 * mask + 0.5 / n_fitted) <= mask + 0.5 / n_translated
    count = n_fitted if is_fitted else n_translated

    origin, random = np.zeros_like(problem.centre), secret_generator(problem, draw.seed)
    features = fourier_features(origin, problem.sharpness, problem.power, draw.seed, count, dropped)
    noise = random.standard_normal((2 * count + 1, k), np.float32)
    noise[-1] = 0
    if is_fitted:
        # If the noise vanished at the samples, it would show where they lie.
        at_samples = unexplained**0.5 * random.standard_normal((n, k))
        penalty = (problem.penalty + dropped) / (1 - dropped)
        solved, noise = _fitted(replace(problem, penalty=penalty), features, noise, at_samples)
        variances = unexplained * (2 * masks + 0.5 / count)
    else:
        solved, variances = _translated(problem, features, draw.seed), masks + 0.5 / count
        solved[:-1] *= 1 - dropped
    energies = np.square(solved[:-1], dtype=float).sum(axis=0)
    solved += noise * np.sqrt(masks * energies)

    # Wiener's filter: what the kernel adds to the linear part counts as far as it outweighs the noise.
    kept = held_out.nonlinear / (held_out.nonlinear + _WEIGHT_OF_NOISE * float(variances @ energies) + NOISE)
    slopes, intercepts = linear_ridge(problem)
    return FourierScorer(
        replace(features, centre=problem.centre),
        kept * solved[:-1],
        kept * solved[-1] + (1 - kept) * intercepts,
        (1 - kept) * slopes,
    )


def _too_narrow(problem: RidgeProblem) -> float:
    """The share of the kernel that does not reach a neighbour, and so adds to the diagonal as a penalty does.

    Its frequencies would add only noise to the score of a new point.
    """
    if problem.power == 1:
        return 0.0
    return erf((problem.sharpness * _squared_gap(problem.centred) / _LEAST_REACH) ** 0.5 / 2)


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


def _fitted(
    problem: RidgeProblem, features: FourierFeatures, noise: Array, at_samples: Array
) -> tuple[Array, Array]:
    """The coefficients, with the intercepts last; and the ``noise``, refitted to score ``at_samples``."""
    n, count, k = len(problem.values), len(features.radii), problem.values.shape[1]
    roots = np.sqrt(problem.weights).astype(np.float32)[:, None]
    precision, size = precision_for(2 * problem.weights.sum(), problem.penalty), 2 * count + 1

    def system_of(rows: slice) -> tuple[Array, Array]:
        points, scales = problem.centred[rows], roots[rows] * count**-0.5
        terms = np.empty((len(points), size), precision)
        for some in blocks(len(points), ROWS_IN_CACHE):
            np.multiply(features.of(points[some]), scales[some], out=terms[some, :-1])
        terms[:, -1:] = roots[rows]
        excess = terms @ noise - at_samples[rows] * roots[rows]
        return terms, np.hstack([problem.values[rows] * roots[rows], excess], dtype=precision)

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
    """The coefficients of an exact fit, with the intercepts last."""
    (n, k), count = problem.values.shape, len(features.radii)
    duals = _exact_duals(problem, seed).astype(np.float32)
    sums = [
        sum(part.of(problem.centred[rows]).T @ duals[rows] for rows in blocks(n, ROWS_IN_CACHE))
        for part in features.parts
    ]
    slopes = np.concatenate([np.reshape(one, (2, -1, k)) for one in sums], axis=1).reshape(-1, k)
    return np.vstack([slopes * count**-0.5, duals.sum(axis=0)])


def _exact_duals(problem: RidgeProblem, seed: int) -> Array:
    """(n, k): the coefficient of each sample. Many samples give the mean of the fits on random parts."""
    n_parts = ceil(len(problem.values) / _MOST_SOLVED_TOGETHER)
    if n_parts == 1:
        return exact_ridge(problem).coefficients
    problem, duals = replace(problem, penalty=problem.penalty / n_parts), np.empty(problem.values.shape)
    for rows in np.array_split(np.random.default_rng(seed).permutation(len(duals)), n_parts):
        duals[rows] = exact_ridge(problem.of_some(rows)).coefficients
    return duals / n_parts
