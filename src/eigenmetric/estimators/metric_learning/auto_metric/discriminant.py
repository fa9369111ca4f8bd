"""A linear map of log-vectors, in closed form, that favours the directions in which the classes differ.

First the scatter S within the classes is damped, by (I + whitening · S / τ)^(−1/2), with τ = tr S² / tr S.
Then squared distances within the span of the class means are kept, and those across it multiplied by
``rest``. A whitening of 0 with a rest of 1 changes nothing; a large one with a rest of 0 is Fisher's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array


@dataclass(frozen=True)
class Discriminant:
    """Scale along the orthonormal rows ``axes`` by ``gains``, then across those of ``between`` by √rest."""

    axes: Array
    gains: Array
    between: Array
    rest: float

    def apply(self, points: Array) -> Array:
        """(n, p): the mapped points. No direction is stretched."""
        points = points + (points @ self.axes.T * (self.gains - 1)) @ self.axes
        kept = np.sqrt(self.rest)
        return kept * points + (1 - kept) * (points @ self.between.T) @ self.between


class Scatter:
    """The class means of centred (n, p) points, and the principal axes of the scatter about them."""

    def __init__(self, points: Array, codes: Array) -> None:
        classes, codes = np.unique(codes, return_inverse=True)
        means = np.array([points[codes == code].mean(axis=0) for code in range(len(classes))])
        self._points, self._means = points, means - means.mean(axis=0)
        self._noise = 1e-10 * float(np.vdot(points, points)) / len(points)
        values, self._axes = self._principal(points - means[codes])
        self._relative = values * values.sum() / (values @ values) if len(values) else values

    def discriminant(self, whitening: float, rest: float) -> Discriminant:
        """The map with these two settings."""
        used = slice(None if whitening else 0)
        axes, gains = self._axes[used], 1 / np.sqrt(1 + whitening * self._relative[used])
        means = self._means + (self._means @ axes.T * (gains - 1)) @ axes
        return Discriminant(axes, gains, self._principal(means)[1], rest)

    def distances(self, queries: Array, whitenings: Sequence[float]) -> Iterator[tuple[Array, Array]]:
        """For each whitening, the squared distances from ``queries`` to the points at a rest of 1, and of 0.

        Those at any other rest lie on the line between the two.
        """
        m, both = len(queries), np.vstack([queries, self._points])
        along = both @ self._axes.T
        across = both - along @ self._axes if len(self._axes) < both.shape[1] else both[:, :0]
        for whitening in whitenings:
            mapping = self.discriminant(whitening, 0.0)
            gains = mapping.gains if whitening else np.ones(len(self._axes))
            between = mapping.between.T
            within = both @ between + (along * (gains - 1)) @ (self._axes @ between)
            yield _squared(np.hstack([along * gains, across]), m), _squared(within, m)

    def _principal(self, rows: Array) -> tuple[Array, Array]:
        wide = len(rows) < rows.shape[1]
        values, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
        real = values > self._noise
        values, vectors = values[real], vectors[:, real]
        return values, (vectors / np.sqrt(values)).T @ rows if wide else vectors.T.copy()


def _squared(points: Array, m: int) -> Array:
    """Squared distances from the first ``m`` points to the others, by one product."""
    norms, ones = np.einsum("ij,ij->i", points, points), np.ones(len(points))
    queries = np.column_stack([-2 * points[:m], norms[:m], ones[:m]])
    return queries @ np.column_stack([points[m:], ones[m:], norms[m:]]).T
