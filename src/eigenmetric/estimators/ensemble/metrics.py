"""The metrics of an ensemble. Each is learned in closed form, and maps a sample's views to a point."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import unvectorize, vectorize

NOISE = 1e-12
"""A variance of views below this is rounding."""


class MemberMetric(Protocol):
    def embed(self, views: Any, /) -> Array:
        """(n, p): points whose Euclidean distances are those of the metric."""


@dataclass(frozen=True)
class OneView:
    """A view as it is, or with a weight for each entry."""

    field: str
    weights: Array | float = 1.0

    def embed(self, views: Any) -> Array:
        values = getattr(views, self.field)
        return values.reshape(len(values), -1) * self.weights


@dataclass(frozen=True)
class WithoutPower:
    """The tangent vector of the matrix scaled to a unit determinant: its shape, whatever its size."""

    def embed(self, views: Views) -> Array:
        diagonal, points = (
            np.flatnonzero(vectorize(np.eye(views.variances.shape[1] // 2))),
            views.tangent.copy(),
        )
        points[:, diagonal] -= points[:, diagonal].mean(axis=1, keepdims=True)
        return points


@dataclass(frozen=True)
class WeightedAxes:
    """S ↦ WᵀSW for the tangent matrix S, which is the map of LEML."""

    axes: Array

    def embed(self, views: Views) -> Array:
        tangent = views.tangent
        points = np.empty(
            (len(tangent), self.axes.shape[1] * (self.axes.shape[1] + 1) // 2),
            np.result_type(tangent, self.axes),
        )

        def fill(rows: slice) -> None:
            points[rows] = vectorize(self.axes.T @ unvectorize(tangent[rows]) @ self.axes)

        map_blocks(fill, len(tangent), matrices_per_block(len(self.axes)))
        return points


@dataclass(frozen=True)
class FilterPowers:
    """The logarithm of the variance along each of some spatial filters, as in common spatial patterns."""

    filters: Array

    def embed(self, views: Views) -> Array:
        forms = vectorize(self.filters[:, :, None] * self.filters[:, None, :])
        return np.log(np.maximum(views.whitened @ forms.T, np.finfo(float).tiny))


def class_means(points: Array, codes: Array) -> Array:
    """(classes, p), for codes without gaps."""
    counts = np.bincount(codes)
    members = csr_array((np.ones(len(codes), points.dtype), (codes, np.arange(len(codes)))))
    return members @ points / counts[:, None]


def tangent(views: Views, codes: Array) -> MemberMetric:
    return OneView("tangent")


def correlations(views: Views, codes: Array) -> MemberMetric:
    return OneView("correlations")


def variances(views: Views, codes: Array) -> MemberMetric:
    return OneView("variances")


def shape(views: Views, codes: Array) -> MemberMetric:
    return WithoutPower()


def discriminant_entries(views: Views, codes: Array) -> MemberMetric:
    """Weigh each entry by how far the classes differ in it, measured in its spread within them."""
    means = class_means(tangent := views.tangent, codes)
    residuals = means[codes]
    residuals -= tangent
    within = np.einsum("ij,ij->j", residuals, residuals) / len(codes)
    # A tenth of the mean is added to both, so that no entry is blown up or silenced by chance.
    within += 0.1 * within.mean() + NOISE
    ratios = means.var(axis=0) / within + NOISE
    weights = np.sqrt((ratios + 0.1 * ratios.mean()) / within)
    return OneView("tangent", weights / weights.max())


def discriminant_axes(views: Views, codes: Array) -> MemberMetric:
    """Weigh the directions in which the classes differ: W = (Σ D²)^¼ over their contrasts D.

    Classes often differ in a few sources, so that a contrast has a low rank, while its noise has not.
    """
    contrasts = _contrasts(views, codes)
    values, vectors = np.linalg.eigh((contrasts @ contrasts).sum(axis=0))
    values = np.maximum(values, NOISE)
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    return WeightedAxes(vectors * (values / values[-1]) ** 0.25)


def spatial_filters(views: Views, codes: Array) -> MemberMetric:
    """The eigenvectors along which a class lies furthest from the others: four a class, from 8 to 64."""
    contrasts = _contrasts(views, codes)
    # The contrast of the second of two classes repeats that of the first.
    values, vectors = np.linalg.eigh(contrasts[:1] if len(contrasts) == 2 else contrasts)
    strongest = np.argsort(-np.abs(values).ravel(), kind="stable")[: np.clip(4 * len(contrasts), 8, 64)]
    return FilterPowers(vectors.mT.reshape(-1, values.shape[1])[strongest])


def _contrasts(views: Views, codes: Array) -> Array:
    """(classes, d, d): how each class's mean tangent matrix departs from the mean of all classes."""
    means = class_means(views.tangent, codes)
    return unvectorize(means - means.mean(axis=0))
