"""Kernel ridge regression as it is defined. Its model holds the training samples."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.metrics import NOISE
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge
from eigenmetric.geometry.parallel import blocks

_BLOCK, _ROWS_IN_CACHE = 4096, 64


@dataclass(frozen=True)
class RidgeProblem:
    """Weighted ridge regression under the kernel 1 + exp(−(sharpness · d²)^power), for a power of 1 or ½."""

    centre: Array
    centred: Array
    """(n, p): the points less the centre."""
    values: Array
    """(n, k)"""
    weights: Array
    sharpness: float
    power: float
    penalty: float

    @property
    def spread(self) -> float:
        """The mean squared distance from the centre."""
        return max(float(np.vdot(self.centred, self.centred)) / len(self.centred), NOISE)

    def of_some(self, rows: Array) -> "RidgeProblem":
        return replace(self, centred=self.centred[rows], values=self.values[rows], weights=self.weights[rows])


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
        for rows in blocks(len(queries), max(_ROWS_IN_CACHE, queries.shape[1])):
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
        scores = [
            self.similarity.of(points[rows], precision) @ self.coefficients
            for rows in blocks(len(points), _BLOCK)
        ]
        return np.concatenate(scores, dtype=float)


def exact_ridge(problem: RidgeProblem) -> KernelScorer:
    similarity = Similarity(problem.centre, problem.centred, problem.sharpness, problem.power)
    penalties = problem.penalty / problem.weights
    kernel = similarity.of_centred(problem.centred, precision_for(2 * len(penalties), penalties))
    return KernelScorer(similarity, solve_ridge(kernel, penalties, problem.values))
