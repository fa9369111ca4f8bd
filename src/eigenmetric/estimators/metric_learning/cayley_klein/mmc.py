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
    """Learn a Mahalanobis distance between vectors that is small within classes and large between them.

    The original MMC (Mahalanobis metric for clustering) maximises the sum of the distances between classes,
    while the sum within classes is at most 1. Rescaling all distances meets that constraint without changing
    their order. This class therefore minimises a ratio instead:

    mean d of same-class pairs / mean d of different-class pairs + penalty · ‖A − I‖²

    Here d is the learned distance, and A is the learned linear map. Before learning, the vectors are partly
    whitened, and scaled to a root mean square norm of 1.

    If ``penalty`` or ``whitening`` is a tuple, ``fit`` tries each value, and keeps the best by
    cross-validated top-5 precision. That score is the fraction of a sample's five nearest neighbours that
    have its class.

    Parameters
    ----------
    penalty : float or tuple of float, default=(0.02, 0.01, 0.005)
        The regularisation strength. Larger values keep the metric closer to the starting metric. Without the
        penalty, the map collapses onto one or two directions.
    whitening : float or tuple of float, default=(0.0, 0.3)
        How strongly the vectors are whitened before learning, which sets the starting metric. 0 starts from
        the Euclidean metric, and 1 from the inverse covariance of the training vectors.
    max_iter : int, default=50
        The maximum number of steps of the L-BFGS solver.
    tol : float, default=1e-4
        The solver stops when its recent steps lower the objective, on average, by less than this fraction of
        its value.
    n_folds : int, default=3
        The number of cross-validation folds in the hyperparameter search.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    charts_ : list of Chart
        The learned map z = A(x − m) + t. The list has one entry, with the attributes ``matrix`` (A),
        ``centre`` (m), ``offset`` (t) and ``curvature``.
    best_params_, chosen_ : dict
        The value that the model uses for each searchable hyperparameter.
    best_score_ : float or None
        The cross-validated top-5 precision of ``best_params_``, or None if no search was run.
    validation_scores_ : list of dict
        Each combination of hyperparameters that was tried, with its top-5 precision under the key "score".
    search_ : str
        A sentence that describes the hyperparameter search.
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
    """Learn a curved (Cayley-Klein) distance between vectors, with the loss of ``MMC``.

    A Cayley-Klein distance is measured in a space of constant curvature, such as a sphere. The model learns
    an affine map z = Ax + t, and measures this distance between the mapped vectors.

    If ``curvature``, ``elliptic_share``, ``penalty`` or ``whitening`` is a tuple, ``fit`` tries each value,
    and keeps the best by cross-validated top-5 precision. That score is the fraction of a sample's five
    nearest neighbours that have its class.

    Parameters
    ----------
    geometry : {"elliptic", "hyperbolic", "mixed"}, default="elliptic"
        "elliptic" has positive curvature, like a sphere, and "hyperbolic" has negative curvature. "mixed" is
        a weighted sum of the two distances, which are learned separately. ``pairwise_distances`` works with
        all three. ``transform`` works only with "elliptic", and returns n_features + 1 columns.
    curvature : float or tuple of float, default=(1.0, 3.0)
        The magnitude of the curvature, 1/k², where k is the radius of the curved space. 0 gives a flat
        (Mahalanobis) metric.
    elliptic_share : float or tuple of float, default=0.5
        The weight of the elliptic distance when ``geometry="mixed"``.
    penalty : float or tuple of float, default=(0.02, 0.01, 0.005)
        The regularisation strength. Larger values keep the metric closer to the starting metric. Without the
        penalty, the map collapses onto one or two directions.
    whitening : float or tuple of float, default=(0.0, 0.3)
        How strongly the vectors are whitened before learning, which sets the starting metric. 0 starts from
        the Euclidean metric, and 1 from the inverse covariance of the training vectors.
    max_iter : int, default=50
        The maximum number of steps of the L-BFGS solver.
    tol : float, default=1e-4
        The solver stops when its recent steps lower the objective, on average, by less than this fraction of
        its value.
    n_folds : int, default=3
        The number of cross-validation folds in the hyperparameter search.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    charts_ : list of Chart
        The learned map z = A(x − m) + t, with the attributes ``matrix`` (A), ``centre`` (m), ``offset`` (t)
        and ``curvature``. With ``geometry="mixed"``, the list has two entries: the elliptic map, then the
        hyperbolic one.
    best_params_, chosen_ : dict
        The value that the model uses for each searchable hyperparameter.
    best_score_ : float or None
        The cross-validated top-5 precision of ``best_params_``, or None if no search was run.
    validation_scores_ : list of dict
        Each combination of hyperparameters that was tried, with its top-5 precision under the key "score".
    search_ : str
        A sentence that describes the hyperparameter search.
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
    MMC : The same method without curvature. Its description defines the loss.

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
