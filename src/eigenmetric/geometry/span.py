"""Coordinates within the span of some points, which keep every distance between them."""

from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array


class Span(NamedTuple):
    """Principal axes of n points in p dimensions. There are r < n of them, and none if all are equal."""

    centre: Array
    """(p,)"""
    axes: Array
    """(r, p), orthonormal."""
    coordinates: Array
    """(n, r): the points themselves. The columns are orthogonal."""

    def locate(self, points: Array) -> Array:
        """(m, r): the coordinates of the projections of other points."""
        return (points - self.centre) @ self.axes.T


def span_of(points: Array, centre: Array | None = None) -> Span:
    """The span of (n, p) ``points`` about ``centre`` or their mean, from the smaller Gram matrix."""
    n, p = points.shape
    centre = points.mean(axis=0) if centre is None else centre
    centred = points - centre
    values, vectors = np.linalg.eigh(centred @ centred.T if n < p else centred.T @ centred)
    noise = max(n, p) * np.finfo(float).eps
    real = values > noise * max(values.max(initial=0.0), noise * (centre @ centre))
    lengths, vectors = np.sqrt(values[real]), vectors[:, real]
    if n < p:
        return Span(centre, (vectors / lengths).T @ centred, vectors * lengths)
    return Span(centre, np.ascontiguousarray(vectors.T), centred @ vectors)
