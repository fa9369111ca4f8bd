"""Metric learning from all pairs, flat (after Xing et al.) and Cayley-Klein (Bi, Fan and Wu)."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative, Seed
from eigenmetric.estimators.metric_learning.cayley_klein.base import (
    CURVATURES,
    WHITENINGS,
    FoldCount,
    Geometry,
    Loss,
    Shares,
    VectorMetricLearner,
)
from eigenmetric.estimators.metric_learning.cayley_klein.pair_sums import sum_over_pairs
from eigenmetric.estimators.tuning.grid import NonNegatives, Settings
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
    penalty : float or tuple of float, default=(0.02, 0.01, 0.005)
        The strength of the pull towards the starting metric, without which the map collapses to one or two
        directions.
    whitening : float or tuple of float, default=(0.0, 0.3)
        How far the starting metric goes from the Euclidean one (0) towards the inverse covariance (1).
    max_iter : int, default=50
        The most steps of L-BFGS.
    tol : float, default=1e-4
        The solver stops once its steps gain on average less than this share of the objective.
    n_folds : int, default=3
        The number of inner folds.
    random_state : int, RandomState instance or None, default=0
        Seeds the inner folds. An int gives the same result at every fit.

    Attributes
    ----------
    charts_ : list of Chart
        The learned map z = A(x − m) + t, as ``matrix``, ``centre``, ``offset`` and ``curvature``.
    best_params_, chosen_ : dict
        The value in use of each setting that can be searched.
    best_score_ : float or None
        Their top-5 precision on the inner folds, or None where nothing was validated.
    validation_scores_ : list of dict
        Each combination that was searched, with its top-5 precision as "score".
    search_ : str
        A sentence that states the search.
    objective_ : ndarray of shape (n_steps + 1,)
        The objective at the start and after each step.
    n_iter_ : int
        The number of steps taken.
    stop_reason_ : str
        Why the solver stopped.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of features seen in ``fit``.

    See Also
    --------
    CayleyKleinMMC : The same loss, with a curved distance.
    LMNN : Learn from each sample's neighbours.

    References
    ----------
    .. [1] E. Xing, A. Ng, M. Jordan and S. Russell, "Distance metric learning with application to clustering
       with side-information", NIPS, 2002.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, MMC
    >>> X, y = np.random.default_rng(0).normal(size=(90, 3)) * [0.1, 3, 3], np.arange(90) % 2
    >>> X[:, 0] += y  # The class shows in the feature that varies least.
    >>> learner = MMC().fit(X[:60], y[:60])
    >>> Z = learner.transform(X)
    >>> KNN().fit(Z[:60], y[:60]).score(Z[60:], y[60:])
    1.0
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
        random_state: Seed = 0,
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
    geometry : {"elliptic", "hyperbolic", "mixed"}, default="elliptic"
        "mixed" is a weighted sum of the other two, each learned alone. All have ``pairwise_distances``, but
        only the elliptic one has a ``transform``, which gives n_features + 1 columns.
    curvature : float or tuple of float, default=(1.0, 3.0)
        The size of the curvature, 1/k². 0 is flat.
    elliptic_share : float or tuple of float, default=0.5
        The weight of the elliptic distance under "mixed".
    penalty : float or tuple of float, default=(0.02, 0.01, 0.005)
        The strength of the pull towards the starting metric, without which the map collapses to one or two
        directions.
    whitening : float or tuple of float, default=(0.0, 0.3)
        How far the starting metric goes from the Euclidean one (0) towards the inverse covariance (1).
    max_iter : int, default=50
        The most steps of L-BFGS.
    tol : float, default=1e-4
        The solver stops once its steps gain on average less than this share of the objective.
    n_folds : int, default=3
        The number of inner folds.
    random_state : int, RandomState instance or None, default=0
        Seeds the inner folds. An int gives the same result at every fit.

    Attributes
    ----------
    charts_ : list of Chart
        The learned map z = A(x − m) + t, as ``matrix``, ``centre``, ``offset`` and ``curvature``. Under
        "mixed" there are two: the elliptic map, then the hyperbolic one.
    best_params_, chosen_ : dict
        The value in use of each setting that can be searched.
    best_score_ : float or None
        Their top-5 precision on the inner folds, or None where nothing was validated.
    validation_scores_ : list of dict
        Each combination that was searched, with its top-5 precision as "score".
    search_ : str
        A sentence that states the search.
    objective_ : ndarray of shape (n_steps + 1,)
        The objective at the start and after each step.
    n_iter_ : int
        The number of steps taken.
    stop_reason_ : str
        Why the solver stopped.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of features seen in ``fit``.

    See Also
    --------
    MMC : The flat case, and the loss.

    References
    ----------
    .. [1] Y. Bi, B. Fan and F. Wu, "Beyond Mahalanobis metric: Cayley-Klein metric learning", CVPR, 2015.
    .. [2] E. Xing, A. Ng, M. Jordan and S. Russell, "Distance metric learning with application to clustering
       with side-information", NIPS, 2002.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, CayleyKleinMMC
    >>> X, y = np.random.default_rng(0).normal(size=(90, 3)) * [0.1, 3, 3], np.arange(90) % 2
    >>> X[:, 0] += y  # The class shows in the feature that varies least.
    >>> learner = CayleyKleinMMC(curvature=1.0).fit(X[:60], y[:60])
    >>> D = learner.pairwise_distances(X, X[:60])
    >>> KNN(metric="precomputed").fit(D[:60], y[:60]).score(D[60:], y[60:])
    1.0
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
        random_state: Seed = 0,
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
