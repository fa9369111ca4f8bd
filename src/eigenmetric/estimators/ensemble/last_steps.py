"""The last steps of an ensemble. Each is fitted in closed form, and gives a point a score for each target."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.fourier_ridge import Draw, fourier_ridge
from eigenmetric.estimators.ensemble.metrics import NOISE, class_means
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge
from eigenmetric.estimators.tuning.weights import balancing

_MOST_EXACT = 4000
_TRIAL_DRAW = Draw(seed=0, share=0.1)
_BLOCK, _ROWS_IN_CACHE = 4096, 64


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


@dataclass(frozen=True)
class Similarity:
    """The kernel 1 + exp(−(sharpness · d²)^power) between points and landmarks. The 1 is the intercept."""

    centre: Array
    landmarks: Array
    """Centred."""
    sharpness: float
    power: float

    def of(self, points: Array, precision: DTypeLike) -> Array:
        return self.of_centred(points - self.centre, precision)

    def of_centred(self, queries: Array, precision: DTypeLike) -> Array:
        landmarks = self.landmarks.astype(float, copy=False)
        # The small constant keeps a root from magnifying the rounding of distances near 0.
        of_queries = (np.einsum("ij,ij->i", queries, queries) + 1e-6 / self.sharpness) / 2
        of_landmarks = np.einsum("ij,ij->i", landmarks, landmarks) / 2
        kernel = np.empty((len(queries), len(landmarks)), precision)
        size = max(_ROWS_IN_CACHE, queries.shape[1])
        for rows in (slice(start, start + size) for start in range(0, len(queries), size)):
            products, block = queries[rows] @ landmarks.T, kernel[rows]
            products -= of_landmarks
            block[:] = np.subtract(products, of_queries[rows, None], out=products)
            block *= -2 * self.sharpness
            if self.power != 1:
                block **= self.power
            np.exp(np.negative(block, out=block), out=block)
            block += 1.0
        return kernel


@dataclass(frozen=True)
class KernelScorer:
    similarity: Similarity
    coefficients: Array

    def scores(self, points: Array) -> Array:
        precision = self.coefficients.dtype
        blocks = (points[start : start + _BLOCK] for start in range(0, len(points), _BLOCK))
        return np.concatenate(
            [self.similarity.of(block, precision) @ self.coefficients for block in blocks], dtype=float
        )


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
    if draw is not None or len(points) > _MOST_EXACT:
        del centred
        values, weights = targets.values, targets.weights
        return fourier_ridge(points, values, weights, sharpness, power, penalty, draw or _TRIAL_DRAW)
    similarity = Similarity(centre, centred, sharpness, power)
    penalties = penalty / targets.weights
    kernel = similarity.of_centred(centred, precision_for(2 * len(points), penalties))
    return KernelScorer(similarity, solve_ridge(kernel, penalties, targets.values))
