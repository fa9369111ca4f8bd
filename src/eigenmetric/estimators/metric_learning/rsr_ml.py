"""Geometry-aware dimensionality reduction, RSR-ML (Harandi, Salzmann and Hartley, ECCV 2014)."""

from collections.abc import Iterator
from math import ceil
from typing import Any, Literal

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import laplacian

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Count, PositiveShare, Seed, draw_seed
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.descent import Descent, descend
from eigenmetric.estimators.tuning.grid import Counts, Settings, Several, listed
from eigenmetric.estimators.tuning.search import SearchMixin, search_by_predictions
from eigenmetric.geometry.distances import canonical_metric, pairwise_distances
from eigenmetric.geometry.euclidean import map_distance_blocks
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.means import inverse_root, log_euclidean_mean
from eigenmetric.geometry.pair_gradients import affine_invariant_sum, stein_sum
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form

Size = Count | PositiveShare
Graph = tuple[Array, Array]
"""Pairs (P, 2) and their affinities G."""

_SUMS = {"stein": stein_sum, "affine-invariant": affine_invariant_sum}


class RSRML(SearchMixin, MatrixLearner):
    """Reduce SPD matrices to smaller ones that separate the classes (RSR-ML).

    The map is X → WᵀXW. It brings neighbours from the same class closer together, and moves neighbours from
    different classes apart. W minimises Σ G_ij δ²(WᵀXᵢW, WᵀXⱼW), where δ is the distance set by ``metric``.
    G_ij is +1 for a sample and its nearest neighbours in the same class, and −1 for a sample and its nearest
    neighbours in other classes. Use the same ``metric`` in the classifier that follows.

    If ``n_components``, ``n_within`` or ``n_between`` is a tuple, ``fit`` tries each value, and keeps the
    best by cross-validated nearest-neighbour accuracy. This search always uses the Stein divergence, which is
    faster to compute.

    Parameters
    ----------
    n_components : int, float, tuple of those, or "auto", default="auto"
        The number of rows and columns of the output matrices. A float is a fraction of n_channels, rounded
        up. "auto" tries three sizes: min(0.7 · n_channels, 36), half of that, and a quarter of that. The size
        is capped because the time of a step grows with its cube.
    n_within : int or tuple of int, default=5
        How many neighbours of the same class each sample has.
    n_between : int or tuple of int, default=(1, 3, 6)
        How many neighbours of other classes each sample has.
    metric : {"stein", "affine-invariant"}, default="stein"
        The distance δ. pyRiemann's names "logdet" and "riemann" also work. With "affine-invariant", the
        solver first finds the Stein solution, and continues from there.
    max_iter : int, default=15
        The maximum number of steps with the Stein divergence. With ``metric="affine-invariant"``, up to a
        third as many steps follow with that distance.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` returns SPD matrices or their logarithms. Logarithms work even if the matrices
        are too ill-conditioned for float64.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    components_ : ndarray of shape (n_channels, n_components)
        The matrix W, which has orthonormal columns.
    history_ : ndarray of shape (n_steps + 1,)
        The objective under ``metric`` at the start and after each step.
    stop_reason_ : str
        Why the solver stopped.
    best_params_ : dict
        The value that the model uses for each searchable hyperparameter.
    best_score_ : float or None
        The cross-validated accuracy of ``best_params_``, or None if no search was run.
    search_ : dict
        A record of the hyperparameter search. The key "chosen" holds the chosen values, "validation_score"
        their score, and "search" a description of the search. "edges" lists the hyperparameters whose best
        value was the lowest or highest one tried.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    CDL : Reduce the matrices to short vectors.

    References
    ----------
    .. [1] M. Harandi, M. Salzmann and R. Hartley, "From manifold to manifold: geometry-aware dimensionality
       reduction for SPD matrices", ECCV, 2014.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from eigenmetric import KNN, RSRML, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = make_pipeline(RSRML(n_components=2), KNN(metric="stein")).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model[0].transform(X).shape
    (60, 2, 2)
    """

    def __init__(
        self,
        n_components: Size | Several[Size] | Literal["auto"] = "auto",
        *,
        n_within: Counts = 5,
        n_between: Counts = (1, 3, 6),
        metric: Literal["stein", "affine-invariant", "logdet", "riemann"] = "stein",
        max_iter: Count = 15,
        input: Form = "spd",
        output: Form = "spd",
        random_state: Seed = 0,
    ):
        self.n_components = n_components
        self.n_within = n_within
        self.n_between = n_between
        self.metric = metric
        self.max_iter = max_iter
        self.input = input
        self.output = output
        self.random_state = random_state

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        sizes, metric = self._sizes(spectra.d), canonical_metric(self.metric)
        # Neither distance changes when all samples are whitened, and the solver needs far fewer steps.
        whitener = inverse_root(log_euclidean_mean(spectra))
        whitened = congruence(spectra, whitener)
        matrices, points = whitened.matrices(), whitened.embed(whitened.log_values)

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            for W, _, _ in self._solve(matrices[train], points[train], codes[train], candidates):
                reduced = congruence(whitened[held_out], W), congruence(whitened[train], W)
                yield codes[train][pairwise_distances(*reduced, "stein").argmin(axis=1)]

        grid = {"n_components": sizes, "n_within": self.n_within, "n_between": self.n_between}
        self.search_ = search_by_predictions(
            grid, predict, codes, groups, draw_seed(self.random_state), "Stein 1-NN accuracy"
        )
        ((W, graph, descent),) = self._solve(matrices, points, codes, [self.best_params_])
        if metric != "stein":
            W, descent = _minimise(matrices, graph, W, metric, ceil(self.max_iter / 3))
        self.components_ = np.linalg.qr(whitener @ W)[0]
        self.history_, self.stop_reason_ = np.array(descent.history), descent.stop_reason

    def _sizes(self, d: int) -> tuple[int, ...]:
        asked: Any = self.n_components
        if isinstance(asked, str):
            largest = min(ceil(round(0.7 * d, 6)), 36)
            asked = (ceil(largest / 4), ceil(largest / 2), largest)
        sizes = {
            size if isinstance(size, int) else max(1, ceil(round(size * d, 6))) for size in listed(asked)
        }
        if max(sizes) > d:
            raise InputError(f"n_components={self.n_components} is above d = {d}. Lower it.")
        return tuple(sorted(sizes))

    def _solve(
        self, matrices: Array, points: Array, codes: Array, candidates: list[Settings]
    ) -> Iterator[tuple[Array, Graph, Descent]]:
        starts: dict[tuple[int, int], tuple[Graph, Array]] = {}
        for settings in candidates:
            size, counts = settings["n_components"], (settings["n_within"], settings["n_between"])
            if counts not in starts:
                graph = affinity_graph(points, codes, *counts)
                starts[counts] = graph, _flat_solution(points, graph)
            graph, axes = starts[counts]
            W, descent = _minimise(matrices, graph, axes[:, :size], "stein", self.max_iter)
            yield W, graph, descent

    def _map(self, spectra: Spectra) -> Array:
        reduced = congruence(spectra, self.components_)
        return reduced.compose(reduced.log_values)

    def fit_summary(self) -> dict[str, Any]:
        return {**self.search_, "n_iter": len(self.history_) - 1, "stop_reason": self.stop_reason_}


def affinity_graph(points: Array, codes: Array, n_within: int, n_between: int) -> Graph:
    """Each pair, once, of which one is among the other's nearest in its class (+1) or outside it (−1)."""
    n = len(codes)

    def edges(rows: slice, squared: Array) -> Array:
        anchors, found = np.arange(n)[rows], []
        squared[anchors - rows.start, anchors] = np.inf
        same = codes[rows, None] == codes
        for allowed, k in ((same, n_within), (~same, n_between)):
            columns, values = smallest(np.where(allowed, squared, np.inf), min(k, n))
            keys = np.minimum(anchors[:, None], columns) * n + np.maximum(anchors[:, None], columns)
            found.append(keys[np.isfinite(values)])
        return np.concatenate(found)

    i, j = np.divmod(np.unique(np.concatenate(map_distance_blocks(edges, points, points))), n)
    return np.column_stack([i, j]), np.where(codes[i] == codes[j], 1.0, -1.0)


def objective(W: Array, matrices: Array, graph: Graph, metric: str) -> tuple[float, Array]:
    """Σ G_ij δ²(WᵀXᵢW, WᵀXⱼW) and its gradient. Both depend on W through its span alone."""
    n, d, _ = matrices.shape
    r, WX = W.shape[1], (W.T @ matrices).reshape(-1, d)
    value, gradients = _SUMS[metric]((WX @ W).reshape(n, r, r), *graph)
    if not np.isfinite(value):
        return np.inf, np.zeros(W.shape)
    return value, 2 * WX.T @ gradients.reshape(-1, r)


def _minimise(
    matrices: Array, graph: Graph, start: Array, metric: str, max_iter: int
) -> tuple[Array, Descent]:
    def flat(w: Array) -> tuple[float, Array]:
        value, gradient = objective(w.reshape(start.shape), matrices, graph, metric)
        return value, gradient.ravel()

    descent = descend(flat, start.ravel(), max_iter, 1e-5, "RSR-ML")
    return np.linalg.qr(descent.point.reshape(start.shape))[0], descent


def _flat_solution(points: Array, graph: Graph) -> Array:
    """(d, d): the eigenvectors of Σ G_ij (log Xᵢ − log Xⱼ)², lowest first, from which the solver starts."""
    pairs, affinities = graph
    G = coo_array((affinities, tuple(pairs.T)), shape=(len(points),) * 2)
    logs, pulled = unvectorize(points), unvectorize(laplacian(G + G.T).tocsr() @ points)
    d = logs.shape[-1]
    return np.linalg.eigh(logs.reshape(-1, d).T @ pulled.reshape(-1, d))[1]
