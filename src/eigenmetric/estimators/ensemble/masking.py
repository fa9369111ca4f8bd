"""Noise that keeps the training samples from being rebuilt out of the coefficients of random features.

Those coefficients are a weighted sum of the samples' features. Where they outnumber the samples' entries,
a least-squares fit would find the samples. Noise on them is a Gaussian process under the same kernel, as in
Hall, Rinaldo and Wasserman (2013), but here it is far too weak for differential privacy.
"""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem

LEAST_ERROR = 0.5
"""Of any estimate of a typical sample, relative to its distance from the mean. From this bound on, a
least-squares fit comes hardly closer to the samples than their mean is."""
_N_SUMS, _STEPS = 8, 100


def mask_variances(problem: RidgeProblem, share: float) -> Array:
    """(k,): the noise on each coefficient of a target, relative to the sum of their squares.

    It makes the Cramér-Rao bound on a sample equal to ``LEAST_ERROR``. What members tell adds up, so each may
    tell only its ``share``.
    """
    (n, p), squares = problem.centred.shape, np.square(problem.values - problem.values.mean(axis=0))
    squares = squares / np.maximum(squares.max(axis=0), np.finfo(float).tiny) + 1e-12
    # The target of a rare class rests on its few samples, each of which then shows more.
    n_carrying = squares.sum(axis=0) ** 2 / np.square(squares).sum(axis=0)
    steepness = 1 + 2 * problem.sharpness * problem.spread
    # In few dimensions the samples lie close together, and a smaller error confuses one with the next.
    crowding = n ** (-2 / p)
    return LEAST_ERROR**2 * crowding * steepness / (n_carrying * p * share)


def secret_generator(problem: RidgeProblem, seed: int) -> np.random.Generator:
    """The source of the noise. The model keeps ``seed``, so the samples seed it as well.

    They do so through coarse inner products, which neither rounding nor a change of units alters.
    """
    sums = np.stack([problem.centred[start::_N_SUMS].sum(axis=0) for start in range(_N_SUMS)])
    products = sums @ sums.T
    steps = np.rint(_STEPS * products / max(products.diagonal().mean(), np.finfo(float).tiny))
    return np.random.default_rng([seed, *(steps.astype(int).ravel() + _STEPS * _N_SUMS).tolist()])
