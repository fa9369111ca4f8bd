"""Random Fourier features (Rahimi and Recht, 2007), which stand in for a kernel and its training samples.

The frequencies are rows of random rotations, each made of three cosine transforms between random signs (Yu et
al., 2016). Being orthogonal, they get the kernel's linear part right, and no matrix of them is stored.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.fft import dct, next_fast_len
from scipy.special import gammaincinv, ndtri

from eigenmetric.arrays import Array
from eigenmetric.geometry.parallel import blocks

N_QUANTILES = 256
"""The frequencies take this many lengths, each equally often if their number is a multiple of it."""
ROWS_IN_CACHE, _FREQUENCIES_IN_CACHE = 64, 2048
_LONGEST_MULTIPLIED = 128
"""Up to this length of a point, a product with the frequencies is faster than the cosine transforms."""
_SHORTEST_ROTATION = 64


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
    def parts(self) -> list["FourierFeatures"]:
        """The same features, a few rotations at a time, which bounds the memory of the work on them."""
        rotations, length = self.signs.shape[1:]
        return [
            FourierFeatures(
                self.centre, self.signs[:, some], self.radii[some.start * length : some.stop * length]
            )
            for some in blocks(rotations, -(-_FREQUENCIES_IN_CACHE // length))
        ]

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
    """(2 · frequencies, k): first those of all the cosines, then those of all the sines."""
    intercepts: Array
    slopes: Array | None = None
    """(p, k): those of a linear part, which needs no features."""

    def scores(self, points: Array) -> Array:
        scores = np.tile(self.intercepts.astype(float), (len(points), 1))
        if self.slopes is not None:
            scores += (points - self.features.centre).astype(float, copy=False) @ self.slopes
        for part, factors in zip(self.features.parts, self._factors, strict=True):
            for rows in blocks(len(points), ROWS_IN_CACHE):
                scores[rows] += part.of(points[rows]) @ factors
        return scores

    @cached_property
    def _factors(self) -> list[Array]:
        """Of each part. The ``coefficients`` are those of features whose inner products are the kernel."""
        count, k = len(self.features.radii), len(self.intercepts)
        # In double precision, lest the size of a batch show in the rounding of the sums.
        factors = self.coefficients.astype(float).reshape(2, count, k) * count**-0.5
        return [factors[:, some].reshape(-1, k) for some in blocks(count, len(self.features.parts[0].radii))]


def fourier_features(
    centre: Array, sharpness: float, power: float, seed: int, count: int, dropped: float = 0.0
) -> FourierFeatures:
    """``count`` frequencies for the kernel exp(−(sharpness · d²)^power), with a ``power`` of 1 or ½.

    The second is the mean of exp(−sharpness · d² / 2u²) over a half-normal u. The share ``dropped`` of these
    Gaussian kernels, the narrowest, gets no frequencies.
    """
    random = np.random.default_rng(seed)
    length = next_fast_len(max(len(centre), _SHORTEST_ROTATION), real=True)
    radii = np.sqrt(2 * random.permutation(np.resize(_gamma_quantiles(length / 2), count)) * sharpness)
    if power == 1:
        radii *= np.sqrt(2)
    else:
        radii /= ndtri((1 + dropped + (1 - dropped) * random.permutation(_even_shares(count))) / 2)
    signs = random.choice(np.array([-1, 1], np.int8), (3, -(-count // length), length))
    return FourierFeatures(centre, signs, radii.astype(np.float32))


def _even_shares(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


@cache
def _gamma_quantiles(shape: float) -> Array:
    return gammaincinv(shape, _even_shares(N_QUANTILES))
