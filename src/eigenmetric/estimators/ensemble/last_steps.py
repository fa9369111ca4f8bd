"""The last steps of an ensemble. Each is fitted in closed form, and gives a point a score for each target."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem, exact_ridge
from eigenmetric.estimators.ensemble.fourier_ridge import Draw, fourier_ridge
from eigenmetric.estimators.ensemble.metrics import NOISE, class_means
from eigenmetric.estimators.ensemble.ridge import solve_ridge
from eigenmetric.estimators.tuning.weights import balancing

_MOST_EXACT = 4000
_TRIAL_DRAW = Draw(seed=0, share=0.1)


@dataclass(frozen=True)
class TrainingTargets:
    """The training labels, in the forms that the members need."""

    codes: Array
    """Classes from 0, without gaps. Numbers are divided into levels."""
    values: Array
    """(n, k), centred: what a ridge is to predict."""
    weights: Array


def class_targets(codes: Array) -> TrainingTargets:
    classes, codes = np.unique(codes, return_inverse=True)
    return TrainingTargets(codes, np.eye(len(classes))[codes] - 1 / len(classes), balancing(codes))


class LastStep(Protocol):
    def scores(self, points: Array) -> Array:
        """(n, k): a score for each of the k classes, or scales of the target."""


@dataclass(frozen=True)
class LinearScorer:
    centre: Array
    coefficients: Array
    intercepts: Array

    def scores(self, points: Array) -> Array:
        return (points - self.centre) @ self.coefficients + self.intercepts


def discriminant(
    points: Array, targets: TrainingTargets, draw: Draw | None, whitening: float | None
) -> LastStep:
    """The nearest class mean, after damping the scatter S within the classes by (I + c·S)^(−½).

    c is ``whitening`` · tr S / tr S². None takes Ledoit and Wolf's shrinkage, which gives the usual LDA.
    """
    means = class_means(points, targets.codes)
    residuals = means[targets.codes]
    np.subtract(points, residuals, out=residuals)
    centre = means.mean(axis=0)
    means -= centre
    n, p = residuals.shape
    lengths = np.einsum("ij,ij->i", residuals, residuals)
    directions = means.T
    if lengths.mean() > NOISE:
        gram = (residuals @ residuals.T if n < p else residuals.T @ residuals) / n
        total, squared_total = lengths.mean(), float(np.vdot(gram, gram))
        if whitening is None:
            noise = (np.mean(lengths**2) - squared_total) / n
            shrinkage = np.clip(noise / max(squared_total - total**2 / p, NOISE**2), 1e-3, 1.0)
            damping = (1 - shrinkage) / shrinkage * p / total
        else:
            damping = whitening * total / squared_total
        if n < p:
            directions = (
                directions
                - residuals.T @ solve_ridge(damping * gram, 1.0, residuals @ directions) * damping / n
            )
        else:
            directions = solve_ridge(damping * gram, 1.0, directions)
    # In units of the means' own spread, the scores of a fold are on the scale of those of the whole.
    lengths_of_means = np.einsum("ij,ji->i", means, directions)
    unit = max(lengths_of_means.mean(), NOISE)
    return LinearScorer(centre, directions / unit, -lengths_of_means / 2 / unit)


def kernel_ridge(
    points: Array,
    targets: TrainingTargets,
    draw: Draw | None,
    gamma: float,
    penalty: float,
    power: float = 1.0,
) -> LastStep:
    """Weighted ridge regression under the kernel 1 + exp(−(gamma · d² / mean d²)^power).

    With a ``draw``, random features stand in for the kernel, and no sample is kept. Without one, the kernel
    is exact unless the samples are many. That is faster, and serves for a model that is tried and dropped.
    """
    centre = points.mean(axis=0)
    centred = points - centre
    sharpness = gamma / max(2 * float(np.vdot(centred, centred)) / len(points), NOISE)
    problem = RidgeProblem(centre, centred, targets.values, targets.weights, sharpness, power, penalty)
    if draw is None and len(points) <= _MOST_EXACT:
        return exact_ridge(problem)
    return fourier_ridge(problem, draw or _TRIAL_DRAW)
