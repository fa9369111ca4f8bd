"""A linear map of log-vectors, in closed form, that favours the directions in which the classes differ.

First the scatter S within the classes is damped, by (I + whitening · S / τ)^(−1/2), with τ = tr S² / tr S.
Then squared distances across the span of the class means are kept, and all others multiplied by ``rest``.
A whitening of 0 with a rest of 1 changes nothing; a large one with a rest of 0 is Fisher's discriminant.
"""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array


@dataclass(frozen=True)
class Discriminant:
    """Orthonormal rows ``axes`` are scaled by ``gains``, then all but the orthonormal rows ``between``."""

    axes: Array
    gains: Array
    between: Array
    rest: float

    def apply(self, points: Array) -> Array:
        """(n, p): the mapped points."""
        points = points + (points @ self.axes.T * (self.gains - 1)) @ self.axes
        kept = np.sqrt(self.rest)
        return kept * points + (1 - kept) * (points @ self.between.T) @ self.between


class Scatter:
    """The class means of some points, and the principal axes of the scatter about them."""

    def __init__(self, points: Array, codes: Array) -> None:
        _, codes = np.unique(codes, return_inverse=True)
        means = np.array([points[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
        self._floor = 1e-10 * np.square(points - points.mean(axis=0)).sum()
        values, self._axes = self._principal(points - means[codes])
        self._relative = values * values.sum() / (values @ values) if len(values) else values
        self._means = means - means.mean(axis=0)

    def discriminant(self, whitening: float, rest: float) -> Discriminant:
        """The map with these two settings."""
        used = slice(None if whitening else 0)
        axes, gains = self._axes[used], 1 / np.sqrt(1 + whitening * self._relative[used])
        means = self._means + (self._means @ axes.T * (gains - 1)) @ axes
        return Discriminant(axes, gains, self._principal(means, 1e-6)[1], rest)

    def _principal(self, rows: Array, scale: float = 1.0) -> tuple[Array, Array]:
        wide = len(rows) < rows.shape[1]
        values, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
        real = values > scale * self._floor
        values, vectors = values[real], vectors[:, real]
        return values, (vectors / np.sqrt(values)).T @ rows if wide else vectors.T.copy()
