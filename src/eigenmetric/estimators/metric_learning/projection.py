"""Linear projections of vectors, or of the log-vectors of SPD matrices: PCA and shrinkage LDA."""

from typing import Any, Literal, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Count, PositiveShare
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form, as_points

_EPS = float(np.finfo(np.float64).eps)


class Projection(Embedding):
    """The map x → ``components_`` (x − ``mean_``). Subclasses write ``_learn``."""

    mean_: Array
    components_: Array
    _input_ndim = (2, 3)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _prepare(self, X: Any) -> Array:
        return as_points(X, self.input)

    def _embed(self, points: Array) -> Array:
        return (points - self.mean_) @ self.components_.T


class PrincipalComponents(Projection):
    """The leading principal components of the training samples, not whitened.

    Parameters
    ----------
    n_components : a whole number keeps that many, or all if the rank is lower. A fraction keeps that share
        of the rank, rounded up; so 1 is one component and 1.0 is all.
    input : "log" where X holds matrix logarithms. Vectors are taken as they are.
    """

    _requires_y = False

    def __init__(self, n_components: Count | PositiveShare = 100, input: Form = "spd") -> None:
        self.n_components = n_components
        self.input = input

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        return super().fit(X, y, groups)

    def _learn(self, points: Array, codes: Array, groups: Array | None) -> None:
        self.mean_ = points.mean(axis=0)
        _, axes = principal_axes(points - self.mean_)
        self.rank_ = len(axes)
        if not np.ptp(points, axis=0).any():
            raise InputError(f"X has no principal component: its {len(points)} sample(s) do not differ.")
        size = self.n_components
        if not isinstance(size, int | np.integer):
            size = max(1, int(np.ceil(round(size * self.rank_, 6))))
        self.components_ = axes[:size].copy()

    def fit_summary(self) -> dict[str, Any]:
        return {"n_components": len(self.components_), "rank": self.rank_}


class ShrinkageLDA(Projection):
    """Fisher's discriminants, at most one fewer than the classes, for a shrunk within-class covariance.

    The covariance S becomes (1 − s)·S + s·trace(S)/p·I, and is the identity after the projection.

    Parameters
    ----------
    shrinkage : the share s, or "ledoit-wolf" for Ledoit and Wolf's estimate of the best one.
    input : "log" where X holds matrix logarithms. Vectors are taken as they are.
    """

    def __init__(
        self, shrinkage: Literal["ledoit-wolf"] | PositiveShare = "ledoit-wolf", input: Form = "spd"
    ) -> None:
        self.shrinkage = shrinkage
        self.input = input

    def _learn(self, points: Array, codes: Array, groups: Array | None) -> None:
        n, p = points.shape
        self.mean_ = points.mean(axis=0)
        centred = points - self.mean_
        means = np.stack([centred[codes == code].mean(axis=0) for code in range(len(self.classes_))])
        residuals = centred - means[codes]
        variances, axes = principal_axes(residuals)
        if variances.sum() <= _EPS * np.vdot(centred, centred) / n:
            self._nothing_to_learn("no class has two different samples.")
            self.shrinkage_, floor = 1.0, 1.0
        else:
            estimate = isinstance(self.shrinkage, str)
            self.shrinkage_ = _ledoit_wolf(residuals, variances) if estimate else float(self.shrinkage)
            floor = self.shrinkage_ * variances.sum() / p
        gains = ((1 - self.shrinkage_) * variances + floor) ** -0.5

        def whiten(vectors: Array) -> Array:
            """Times the inverse root of the shrunk covariance, without a p × p matrix."""
            along = vectors @ axes.T
            return (along * gains) @ axes + (vectors - along @ axes) * floor**-0.5

        _, directions = principal_axes(whiten(means * np.sqrt(np.bincount(codes))[:, None]))
        if not len(directions):
            raise InputError("Every class has the same mean, so X has no discriminant. Use another learner.")
        self.components_ = whiten(directions[: len(means) - 1])

    def fit_summary(self) -> dict[str, Any]:
        return {"chosen": {"shrinkage": self.shrinkage_}, "n_components": len(self.components_)}


def principal_axes(centred: Array) -> tuple[Array, Array]:
    """Variances (r,), largest first, and unit axes (r, p) of (n, p) vectors of rank r.

    The largest entry of each axis is positive.
    """
    span = span_of(centred, np.zeros(centred.shape[1]))
    variances, axes = np.mean(span.coordinates**2, axis=0)[::-1], span.axes[::-1]
    largest = np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1)
    return variances, axes * np.sign(largest)


def _ledoit_wolf(residuals: Array, variances: Array) -> float:
    """Ledoit and Wolf's share, from the spectrum: scikit-learn's takes p²n steps, and p can be 80,000."""
    n, p = residuals.shape
    squares = variances @ variances
    error = (np.mean(np.einsum("ij,ij->i", residuals, residuals) ** 2) - squares) / n
    spread = squares - variances.sum() ** 2 / p
    # The estimate is 0 when all residuals are ± one vector, which would leave the covariance singular.
    return float(max(error / spread, 1e-6)) if error < spread and spread > 0 else 1.0
