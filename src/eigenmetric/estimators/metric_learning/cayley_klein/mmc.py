"""Metric learning from all pairs, flat (after Xing et al.) and Cayley-Klein (Bi, Fan and Wu)."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Natural, NonNegative
from eigenmetric.estimators.metric_learning.cayley_klein.base import (
    CURVATURES,
    WHITENINGS,
    FoldCount,
    Geometry,
    Loss,
    NonNegatives,
    Shares,
    VectorMetricLearner,
)
from eigenmetric.estimators.metric_learning.cayley_klein.pair_sums import sum_over_pairs
from eigenmetric.estimators.tuning.grid import Settings
from eigenmetric.geometry.cayley_klein import arc_slopes, arcs

_PENALTIES = (0.02, 0.01, 0.005)


class MMC(VectorMetricLearner):
    """A Mahalanobis metric that spreads the pairs of different classes, for a given spread within them.

    MMC maximises Σ d over different-class pairs while Σ d over same-class pairs is at most 1. A change
    of unit meets that bound and alters no ranking, so this minimises

        mean d of same-class pairs / mean d of different-class pairs + penalty · ‖A − I‖²

    on vectors whitened in part and scaled to a root mean square norm of 1. A tuple for ``penalty`` or
    ``whitening`` is searched by top-5 precision on inner folds.

    Parameters
    ----------
    penalty : the pull towards the start, without which the map collapses to one or two directions.
    whitening : how far the start goes from the Euclidean metric (0) towards the inverse covariance (1).
    max_iter, tol : L-BFGS ends after ``max_iter`` steps, or once its steps gain on average less than the
        share ``tol`` of the objective.
    n_folds, random_state : the number of inner folds, and their seed.

    Attributes
    ----------
    charts_, chosen_, search_, validation_scores_, objective_, n_iter_, stop_reason_ : as for ``LMNN``.
    """

    _searchable: tuple[str, ...] = ("penalty", "whitening")

    def __init__(
        self,
        *,
        penalty: NonNegatives = _PENALTIES,
        whitening: Shares = WHITENINGS,
        max_iter: Count = 50,
        tol: NonNegative = 1e-4,
        n_folds: FoldCount = 3,
        random_state: Natural = 0,
    ) -> None:
        self.penalty = penalty
        self.whitening = whitening
        self.max_iter = max_iter
        self.tol = tol
        self.n_folds = n_folds
        self.random_state = random_state

    def _loss(self, X: Array, codes: Array) -> Loss:
        return SpreadLoss([np.flatnonzero(codes == code) for code in np.unique(codes)])


class CayleyKleinMMC(MMC):
    """``MMC`` with a Cayley-Klein distance for d, learned as the map z = Ax + t.

    A tuple for ``curvature``, ``elliptic_share``, ``penalty`` or ``whitening`` is searched by top-5
    precision on inner folds.

    Parameters
    ----------
    geometry : "elliptic", "hyperbolic", or "mixed": a weighted sum of the two, each learned alone. Only
        the elliptic one has a ``transform``; all have ``pairwise_distances``.
    curvature : the size of the curvature, 1/k²; 0 is flat.
    elliptic_share : the weight of the elliptic distance when mixed.
    penalty, whitening, max_iter, tol, n_folds, random_state : as for ``MMC``.

    Attributes
    ----------
    charts_ : as for ``LMNN``. When mixed there are two: the elliptic map, then the hyperbolic one.
    chosen_, search_, validation_scores_, objective_, n_iter_, stop_reason_ : as for ``LMNN``.
    """

    _searchable = ("curvature", "elliptic_share", "penalty", "whitening")

    def __init__(
        self,
        *,
        geometry: Geometry = "elliptic",
        curvature: NonNegatives = CURVATURES,
        elliptic_share: Shares = 0.5,
        penalty: NonNegatives = _PENALTIES,
        whitening: Shares = WHITENINGS,
        max_iter: Count = 50,
        tol: NonNegative = 1e-4,
        n_folds: FoldCount = 3,
        random_state: Natural = 0,
    ) -> None:
        super().__init__(
            penalty=penalty,
            whitening=whitening,
            max_iter=max_iter,
            tol=tol,
            n_folds=n_folds,
            random_state=random_state,
        )
        self.geometry = geometry
        self.curvature = curvature
        self.elliptic_share = elliptic_share


@dataclass(frozen=True)
class SpreadLoss:
    """The loss of ``MMC``: the mean distance within classes over the mean distance between them."""

    classes: list[Array]
    """The rows of each class."""

    def __call__(self, lifted: Array, curvature: float, setting: Settings) -> tuple[float, Array]:
        def terms(_: slice, q: Array) -> tuple[float, Array]:
            return arcs(q, curvature).sum(), arc_slopes(q, curvature)

        within, within_gradient = 0.0, np.empty_like(lifted)
        for rows in self.classes:
            value, within_gradient[rows] = sum_over_pairs(lifted[rows], curvature, terms)
            within += value
        total, total_gradient = sum_over_pairs(lifted, curvature, terms)
        between = total - within
        if between <= 0:
            return np.inf, np.zeros_like(lifted)
        n, squares = len(lifted), sum(len(rows) ** 2 for rows in self.classes)
        factor = (n * n - squares) / (squares - n) / between
        gradient = within_gradient - within / between * (total_gradient - within_gradient)
        return factor * within, factor * gradient
