"""Kernel ridge regression that keeps no training sample, by random Fourier features (Rahimi and Recht, 2007).

The frequencies are rows of random rotations, each made of three cosine transforms between random signs (Yu et
al., 2016). Being orthogonal, they get the kernel's linear part right, and no matrix of them is ever held.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct, next_fast_len
from scipy.special import gammaincinv, ndtri

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.ridge import solve_ridge

N_FREQUENCIES = 2048
_SHORTEST_ROTATION = 64
_BLOCK = 1024


@dataclass(frozen=True)
class FourierFeatures:
    """Cosines and sines whose inner products come close to a kernel."""

    centre: Array
    signs: Array
    """(3, rotations, length)"""
    radii: Array
    """(frequencies,)"""

    def of(self, points: Array) -> Array:
        """(n, 2 · frequencies), in single precision."""
        rotated = np.zeros((len(points), *self.signs.shape[1:]), np.float32)
        rotated[:, :, : points.shape[1]] = (points - self.centre)[:, None]
        for signs in self.signs:
            rotated *= signs
            rotated = dct(rotated, norm="ortho", overwrite_x=True)
        phases = rotated.reshape(len(points), -1)[:, : len(self.radii)] * self.radii
        features = np.empty((len(points), 2, len(self.radii)), np.float32)
        np.cos(phases, out=features[:, 0])
        np.sin(phases, out=features[:, 1])
        features *= len(self.radii) ** -0.5
        return features.reshape(len(points), -1)


@dataclass(frozen=True)
class FourierScorer:
    features: FourierFeatures
    coefficients: Array
    intercepts: Array

    def scores(self, points: Array) -> Array:
        blocks = (points[start : start + _BLOCK] for start in range(0, len(points), _BLOCK))
        return np.concatenate([self.features.of(one) @ self.coefficients for one in blocks]) + self.intercepts


def fourier_features(centre: Array, sharpness: float, power: float, seed: int) -> FourierFeatures:
    """For the kernel exp(−(sharpness · d²)^power), with a ``power`` of 1 or ½."""
    random, length = (
        np.random.default_rng(seed),
        next_fast_len(max(len(centre), _SHORTEST_ROTATION), real=True),
    )

    def quantiles() -> Array:
        return (random.permutation(N_FREQUENCIES) + 0.5) / N_FREQUENCIES

    # A Gaussian kernel has Gaussian frequencies. Those of its root are divided by a half-normal number.
    radii = np.sqrt(2 * gammaincinv(length / 2, quantiles()) * sharpness)
    radii *= np.sqrt(2) if power == 1 else 1 / ndtri((1 + quantiles()) / 2)
    signs = random.choice(np.array([-1, 1], np.int8), (3, -(-N_FREQUENCIES // length), length))
    return FourierFeatures(centre, signs, radii.astype(np.float32))


def fourier_ridge(
    features: FourierFeatures, points: Array, values: Array, weights: Array, penalty: float
) -> FourierScorer:
    """Weighted ridge regression on the features and a constant 1."""
    roots, size = np.sqrt(weights)[:, None], 2 * len(features.radii) + 1

    def rows_of(rows: slice) -> Array:
        return np.pad(features.of(points[rows]), ((0, 0), (0, 1)), constant_values=1) * roots[rows].astype(
            "f4"
        )

    if len(points) <= size:
        terms = rows_of(slice(None))
        solved = solve_ridge((terms @ terms.T).astype(float), penalty, values * roots)
        solved = terms.T @ solved
    else:
        gram, right = np.zeros((size, size)), np.zeros((size, values.shape[1]))
        for rows in (slice(start, start + _BLOCK) for start in range(0, len(points), _BLOCK)):
            terms = rows_of(rows)
            gram += terms.T @ terms
            right += terms.T @ (values[rows] * roots[rows])
        solved = solve_ridge(gram, penalty, right)
    return FourierScorer(features, solved[:-1], solved[-1])
