"""Kernel ridge regression that keeps no training sample, by random Fourier features (Rahimi and Recht, 2007).

The frequencies are rows of random rotations, each made of three cosine transforms between random signs (Yu et
al., 2016). Being orthogonal, they get the kernel's linear part right, and no matrix of them is stored.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.fft import dct, next_fast_len
from scipy.special import gammaincinv, ndtri

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge

MOST_FREQUENCIES = 2048
_LONGEST_MULTIPLIED = 128
"""Up to this length of a point, a product with the frequencies is faster than the cosine transforms."""
_SHORTEST_ROTATION = 64
_ROWS_IN_CACHE, _ROWS_OF_A_PRODUCT = 64, 8192


@dataclass(frozen=True)
class FourierFeatures:
    """Cosines and sines whose inner products come close to a kernel."""

    centre: Array
    signs: Array
    """(3, rotations, length)"""
    radii: Array
    """(frequencies,)"""

    def of(self, points: Array) -> Array:
        """(n, 2 · frequencies), in single precision. Each has a mean square of ½."""
        centred, is_short = points - self.centre, len(self.centre) <= _LONGEST_MULTIPLIED
        # BLAS rounds by the size of the batch, which single precision would let show.
        phases = (centred @ self._frequencies).astype(np.float32) if is_short else self._phases(centred)
        features = np.empty((len(points), 2, len(self.radii)), np.float32)
        np.cos(phases, out=features[:, 0])
        np.sin(phases, out=features[:, 1])
        return features.reshape(len(points), -1)

    @cached_property
    def _frequencies(self) -> Array:
        return self._phases(np.eye(len(self.centre))).astype(float)

    def _phases(self, centred: Array) -> Array:
        rotated = np.zeros((len(centred), *self.signs.shape[1:]), np.float32)
        rotated[:, :, : centred.shape[1]] = centred[:, None]
        for signs in self.signs:
            rotated *= signs
            rotated = dct(rotated, norm="ortho", overwrite_x=True)
        return rotated.reshape(len(centred), -1)[:, : len(self.radii)] * self.radii


@dataclass(frozen=True)
class FourierScorer:
    features: FourierFeatures
    coefficients: Array
    intercepts: Array

    def scores(self, points: Array) -> Array:
        parts = [
            self.features.of(points[rows]) @ self._slopes for rows in _blocks(len(points), _ROWS_IN_CACHE)
        ]
        return np.concatenate(parts) + self.intercepts

    @cached_property
    def _slopes(self) -> Array:
        """The ``coefficients`` are those of features whose inner products are the kernel."""
        return self.coefficients * len(self.features.radii) ** -0.5


def fourier_features(
    centre: Array, sharpness: float, power: float, seed: int, count: int = MOST_FREQUENCIES
) -> FourierFeatures:
    """``count`` frequencies for the kernel exp(−(sharpness · d²)^power), with a ``power`` of 1 or ½."""
    random, length = (
        np.random.default_rng(seed),
        next_fast_len(max(len(centre), _SHORTEST_ROTATION), real=True),
    )

    # A Gaussian kernel has Gaussian frequencies. Those of its root are divided by a half-normal number.
    radii = np.sqrt(2 * random.permutation(_gamma_quantiles(length / 2, count)) * sharpness)
    radii *= np.sqrt(2) if power == 1 else 1 / ndtri((1 + random.permutation(_even_shares(count))) / 2)
    signs = random.choice(np.array([-1, 1], np.int8), (3, -(-count // length), length))
    return FourierFeatures(centre, signs, radii.astype(np.float32))


def _blocks(n: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, n, size)]


def _even_shares(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


@cache
def _gamma_quantiles(shape: float, count: int) -> Array:
    return gammaincinv(shape, _even_shares(count))


def fourier_ridge(
    features: FourierFeatures, points: Array, values: Array, weights: Array, penalty: float
) -> FourierScorer:
    """Weighted ridge regression on the features and a constant 1."""
    count, roots = len(features.radii), np.sqrt(weights).astype(np.float32)[:, None]
    precision, size = precision_for(2 * weights.sum(), penalty), 2 * count + 1

    def terms_of(rows: slice) -> Array:
        terms = np.empty((len(points[rows]), size), np.float32)
        own, scales = points[rows], roots[rows] * count**-0.5
        for some in _blocks(len(own), _ROWS_IN_CACHE):
            np.multiply(features.of(own[some]), scales[some], out=terms[some, :-1])
        terms[:, -1:] = roots[rows]
        return terms

    wanted = (values * roots).astype(precision)
    if len(points) <= size:
        terms = terms_of(slice(None))
        solved = terms.T @ solve_ridge((terms @ terms.T).astype(precision, copy=False), penalty, wanted)
    else:
        gram, right = np.zeros((size, size), precision), np.zeros((size, values.shape[1]))
        for rows in _blocks(len(points), _ROWS_OF_A_PRODUCT):
            terms = terms_of(rows)
            gram += terms.T @ terms
            right += terms.T @ wanted[rows]
        solved = solve_ridge(gram, penalty, right)
    return FourierScorer(features, solved[:-1], solved[-1])
