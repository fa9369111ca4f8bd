"""Large margin nearest neighbour learning, flat (Weinberger and Saul) and Cayley-Klein (Bi, Fan and Wu)."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative, Positive, Seed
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
from eigenmetric.estimators.tuning.grid import NonNegatives, Positives, Settings
from eigenmetric.geometry.cayley_klein import arc_slopes, arcs, squared_chord_of
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.kernels.impostors import find_impostors, sum_hinges
from eigenmetric.geometry.ranking import others_than_self

_PENALTIES = (0.1, 0.03, 0.01)


class LMNN(VectorMetricLearner):
    """Learn a Mahalanobis distance between vectors by the large-margin nearest-neighbour method.

    Each sample has a few target neighbours in its own class. Training tries to bring them nearer than any
    sample of another class. It minimises the mean, over samples i and their target neighbours j, of

    d_ij + push_weight · Σ_l max(0, margin + d_ij − d_il)

    plus ``penalty`` · ‖A − I‖². The sum runs over the samples l whose class differs from that of i. Here d is
    the learned distance, and A is the learned linear map. Before learning, the vectors are partly whitened,
    and scaled to a root mean square norm of 1.

    If ``margin``, ``penalty`` or ``whitening`` is a tuple, ``fit`` tries each value, and keeps the best by
    cross-validated top-5 precision. That score is the fraction of a sample's five nearest neighbours that
    have its class.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number of target neighbours of each sample. These are the nearest samples of its own class, found
        before learning. If the class is too small, all its other samples are used.
    margin : float or tuple of float, default=0.3
        How much farther than a target neighbour a sample of another class should be.
    penalty : float or tuple of float, default=(0.1, 0.03, 0.01)
        The regularisation strength. Larger values keep the metric closer to the starting metric.
    whitening : float or tuple of float, default=(0.0, 0.3)
        How strongly the vectors are whitened before learning, which sets the starting metric. 0 starts from
        the Euclidean metric, and 1 from the inverse covariance of the training vectors.
    push_weight : float, default=1.0
        The weight μ of the hinge losses, which push samples of other classes away.
    squared : bool, default=False
        Whether the loss uses squared distances, as Weinberger and Saul do.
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
    CayleyKleinLMNN : The same loss, with a curved distance.
    MMC : Learn from all pairs.

    References
    ----------
    .. [1] K. Q. Weinberger and L. K. Saul, "Distance metric learning for large margin nearest neighbor
       classification", Journal of Machine Learning Research 10, 207–244, 2009.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, LMNN
    >>> X, y = np.random.default_rng(0).normal(size=(90, 3)) * [0.1, 3, 3], np.arange(90) % 2
    >>> X[:, 0] += y  # The class shows in the feature that varies least.
    >>> learner = LMNN().fit(X[:60], y[:60])
    >>> Z = learner.transform(X)
    >>> KNN().fit(Z[:60], y[:60]).score(Z[60:], y[60:])
    1.0
    """

    _searchable: tuple[str, ...] = ("margin", "penalty", "whitening")

    def __init__(
        self,
        *,
        n_neighbors: Count = 3,
        margin: Positives = 0.3,
        penalty: NonNegatives = _PENALTIES,
        whitening: Shares = WHITENINGS,
        push_weight: Positive = 1.0,
        squared: bool = False,
        max_iter: Count = 50,
        tol: NonNegative = 1e-4,
        n_folds: FoldCount = 3,
        random_state: Seed = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.margin = margin
        self.penalty = penalty
        self.whitening = whitening
        self.push_weight = push_weight
        self.squared = squared
        self.max_iter = max_iter
        self.tol = tol
        self.n_folds = n_folds
        self.random_state = random_state

    def _loss(self, X: Array, codes: Array) -> Loss:
        return MarginLoss(
            codes, target_neighbours(X, codes, self.n_neighbors), self.push_weight, self.squared
        )


class CayleyKleinLMNN(LMNN):
    """Learn a curved (Cayley-Klein) distance between vectors, with the loss of ``LMNN``.

    A Cayley-Klein distance is measured in a space of constant curvature, such as a sphere. The model learns
    an affine map z = Ax + t, and measures this distance between the mapped vectors.

    If ``curvature``, ``elliptic_share``, ``margin``, ``penalty`` or ``whitening`` is a tuple, ``fit`` tries
    each value, and keeps the best by cross-validated top-5 precision. That score is the fraction of a
    sample's five nearest neighbours that have its class.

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
    n_neighbors : int, default=3
        The number of target neighbours of each sample. These are the nearest samples of its own class, found
        before learning. If the class is too small, all its other samples are used.
    margin : float or tuple of float, default=0.3
        How much farther than a target neighbour a sample of another class should be.
    penalty : float or tuple of float, default=(0.1, 0.03, 0.01)
        The regularisation strength. Larger values keep the metric closer to the starting metric.
    whitening : float or tuple of float, default=(0.0, 0.3)
        How strongly the vectors are whitened before learning, which sets the starting metric. 0 starts from
        the Euclidean metric, and 1 from the inverse covariance of the training vectors.
    push_weight : float, default=1.0
        The weight μ of the hinge losses, which push samples of other classes away.
    squared : bool, default=False
        Whether the loss uses squared distances, as Weinberger and Saul do.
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
    LMNN : The same method without curvature. Its description defines the loss.

    References
    ----------
    .. [1] Y. Bi, B. Fan and F. Wu, "Beyond Mahalanobis metric: Cayley-Klein metric learning", CVPR, 2015.
    .. [2] K. Q. Weinberger and L. K. Saul, "Distance metric learning for large margin nearest neighbor
       classification", Journal of Machine Learning Research 10, 207–244, 2009.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, CayleyKleinLMNN
    >>> X, y = np.random.default_rng(0).normal(size=(90, 3)) * [0.1, 3, 3], np.arange(90) % 2
    >>> X[:, 0] += y  # The class shows in the feature that varies least.
    >>> learner = CayleyKleinLMNN(curvature=1.0).fit(X[:60], y[:60])
    >>> D = learner.pairwise_distances(X, X[:60])
    >>> KNN(metric="precomputed").fit(D[:60], y[:60]).score(D[60:], y[60:])
    1.0
    """

    _searchable = ("curvature", "elliptic_share", "margin", "penalty", "whitening")

    def __init__(
        self,
        *,
        geometry: Geometry = "elliptic",
        curvature: NonNegatives = CURVATURES,
        elliptic_share: Shares = 0.5,
        n_neighbors: Count = 3,
        margin: Positives = 0.3,
        penalty: NonNegatives = _PENALTIES,
        whitening: Shares = WHITENINGS,
        push_weight: Positive = 1.0,
        squared: bool = False,
        max_iter: Count = 50,
        tol: NonNegative = 1e-4,
        n_folds: FoldCount = 3,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(
            n_neighbors=n_neighbors,
            margin=margin,
            penalty=penalty,
            whitening=whitening,
            push_weight=push_weight,
            squared=squared,
            max_iter=max_iter,
            tol=tol,
            n_folds=n_folds,
            random_state=random_state,
        )
        self.geometry = geometry
        self.curvature = curvature
        self.elliptic_share = elliptic_share


def target_neighbours(X: Array, codes: Array, k: int) -> Array:
    """(n, at most k): each sample's nearest others of its class, and −1 where the class has too few."""
    targets = np.full((len(X), min(k, np.bincount(codes).max() - 1)), -1)
    for code in np.unique(codes):
        members = np.flatnonzero(codes == code)
        count = min(k, len(members) - 1)
        found, _ = nearest(X[members], X[members], count + 1)
        targets[members, :count] = members[np.take_along_axis(found, others_than_self(found), axis=1)]
    return targets


@dataclass(frozen=True)
class MarginLoss:
    """The loss of ``LMNN``. Every impostor is found anew at each call, so the value is exact."""

    codes: Array
    targets: Array
    push_weight: float
    squared: bool

    def __call__(self, lifted: Array, curvature: float, setting: Settings) -> tuple[float, Array]:
        margin, power = setting["margin"], 2 if self.squared else 1

        def measure(q: Array) -> tuple[Array, Array]:
            """d or d², and its derivative by q."""
            d, slopes = arcs(q, curvature), arc_slopes(q, curvature)
            return (d * d, 2 * d * slopes) if self.squared else (d, slopes)

        def terms(rows: slice, q: Array) -> tuple[float, Array]:
            targets = self.targets[rows]
            present = targets >= 0
            near, near_slopes = measure(np.take_along_axis(q, targets, axis=1))
            limits = np.where(present, near + margin, 0.0)
            # Comparing chords spares the arc of every pair that is too far apart to matter.
            reach = squared_chord_of(limits.max(axis=1) ** (1 / power), curvature)
            places, starts = find_impostors(q, reach, self.codes[rows], self.codes)
            far, far_slopes = measure(q.take(places))
            push, per_target, per_impostor = sum_hinges(limits, far, starts)
            q.fill(0)
            q.ravel()[places] = -self.push_weight * per_impostor * far_slopes
            pulls = (1 + self.push_weight * per_target) * near_slopes
            q[np.nonzero(present)[0], targets[present]] = pulls[present]
            return near[present].sum() + self.push_weight * push, q

        value, gradient = sum_over_pairs(lifted, curvature, terms)
        n_pairs = np.count_nonzero(self.targets >= 0)
        return value / n_pairs, gradient / n_pairs
