"""The linear regression that a kernel ridge resembles, and how much the kernel adds to it.

With few samples in many dimensions the two nearly agree (El Karoui, 2010). The linear one depends on the
samples only through sums of their products, so it needs neither random features nor a mask.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem, Similarity, exact_ridge
from eigenmetric.estimators.ensemble.ridge import solve_ridge

_MOST_HELD_OUT, _MOST_TRAINING = 100, 1500


class HeldOutVariances(NamedTuple):
    """What a kernel ridge does at new points."""

    nonlinear: float
    """The mean squared difference from the linear regression, summed over the targets."""
    unexplained: float
    """What the training points leave of the variance of a Gaussian process under the kernel, from 0 to 1."""


def linear_ridge(problem: RidgeProblem) -> tuple[Array, Array]:
    """The slopes, (p, k), and the intercepts. The kernel is replaced by its tangent at the mean distance."""
    spread = problem.spread
    exponent = (2 * problem.sharpness * spread) ** problem.power
    linear = problem.power * exponent * np.exp(-exponent)
    weights = linear / spread / (-np.expm1(-exponent) - linear + problem.penalty / problem.weights)
    points = problem.centred
    mean, level = weights @ points / weights.sum(), weights @ problem.values / weights.sum()
    # The points may be large, so their products are centred and not a copy of them.
    if len(points) < len(mean):
        shifts = points @ mean - mean @ mean / 2
        gram = points @ points.T - shifts - shifts[:, None]
        slopes = points.T @ solve_ridge(gram.astype(float), 1 / weights, problem.values - level)
    else:
        gram = (points.T * weights) @ points - weights.sum() * np.outer(mean, mean)
        slopes = solve_ridge(gram, 1.0, points.T @ (weights[:, None] * (problem.values - level)))
    return slopes, level - mean @ slopes


def held_out_variances(problem: RidgeProblem, seed: int) -> HeldOutVariances:
    """From one random split of the samples."""
    (n, k), order = problem.values.shape, np.random.default_rng(seed).permutation(len(problem.values))
    n_held_out = min(n // 4 + 1, _MOST_HELD_OUT)
    train = problem.of_some(order[n_held_out:][:_MOST_TRAINING] if n > 1 else order)
    queries = problem.centred[order[:n_held_out]]
    kernel = Similarity(train.centre, train.centred, train.sharpness, train.power).of_centred(queries, float)
    solved = exact_ridge(replace(train, values=np.hstack([train.values, kernel.T]))).coefficients
    slopes, intercepts = linear_ridge(train)
    differences = kernel @ solved[:, :k] - queries @ slopes - intercepts
    unexplained = 2 - np.einsum("ij,ji->i", kernel, solved[:, k:]).mean()
    # Each training sample adds to the difference, so it is scaled up to their full number.
    nonlinear = np.square(differences).sum(axis=1).mean() * n / len(train.values)
    return HeldOutVariances(float(nonlinear), float(np.clip(unexplained, 0, 1)))
