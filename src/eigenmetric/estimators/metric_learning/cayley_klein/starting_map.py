"""The map from which the vector learners start, and towards which their penalty pulls."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.projection import principal_axes
from eigenmetric.geometry.cayley_klein import Chart

_LEAST_RIDGE = 1e-6
"""Keeps the gain finite where full whitening meets a direction without variance."""


@dataclass(frozen=True)
class StartingMap:
    """Centre, whiten in part, and scale to a root mean square norm of 1.

    No gradient leaves the span of the training vectors, so learning takes place on its r axes: r² unknowns
    in place of p², with the same result.
    """

    centre: Array
    axes: Array
    """(r, p): orthonormal rows that span the centred training vectors."""
    gains: Array
    """(r,): the factor along each axis."""
    gain_elsewhere: float

    def coordinates(self, X: Array) -> Array:
        """(n, r): the mapped vectors, on the axes."""
        return (X - self.centre) @ self.axes.T * self.gains

    def chart(self, weights: Array, curvature: float) -> Chart:
        """This map and then z = Au + t on the axes, from the (r + 1, r) rows of Aᵀ and then t."""
        on_axes = weights[:-1].T * self.gains - self.gain_elsewhere * np.eye(len(self.axes))
        matrix = self.axes.T @ on_axes @ self.axes
        matrix[np.diag_indices_from(matrix)] += self.gain_elsewhere
        return Chart(self.centre, matrix, weights[-1] @ self.axes, curvature)


def starting_map(X: Array, whitening: float) -> StartingMap:
    """The map whose metric is the inverse of w·C + (1 − w)·c·I, for ``whitening`` w.

    C is the covariance of the (n, p) vectors ``X``, and c the mean of its eigenvalues that are not zero.
    """
    centre = X.mean(axis=0)
    variances, axes = principal_axes(X - centre)
    if not len(axes):
        return StartingMap(centre, axes, variances, 1.0)
    ridge = max(1 - whitening, _LEAST_RIDGE) * variances.mean()
    shrunk = whitening * variances + ridge
    unit = (variances / shrunk).sum()
    return StartingMap(centre, axes, (unit * shrunk) ** -0.5, float((unit * ridge) ** -0.5))
