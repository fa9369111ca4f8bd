"""Log-Euclidean metric learning (Huang, Wang, Shan, Li and Chen, ICML 2015)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Seed, draw_seed
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.constraints import Constraints, draw_pairs
from eigenmetric.estimators.tuning.grid import NonNegatives, Positives, Settings
from eigenmetric.estimators.tuning.search import SearchMixin, nearest_codes, search_by_predictions
from eigenmetric.geometry.kernels.projections import sweep_matrices
from eigenmetric.geometry.spectra import Spectra, symmetrize, vectorize
from eigenmetric.geometry.validation import Form, as_logs


class LEML(SearchMixin, MatrixLearner):
    """Learn a linear map of the matrix logarithms (log-Euclidean metric learning).

    The map is log X → Wᵀ log X W. It is learned from pairs of samples. Pairs from the same class should be
    nearer than one bound, and pairs from different classes farther apart than another. The bounds apply to
    tr(Q (log Xᵢ − log Xⱼ)²), where Q is the learned matrix and W = Q^¼.

    If ``eta`` or ``zeta`` is a tuple, ``fit`` tries each value, and keeps the best by cross-validated
    nearest-neighbour accuracy.

    Parameters
    ----------
    eta : float or tuple of float, default=(0.1, 3.0, 100.0)
        How strictly the bounds are enforced. Smaller values keep the metric closer to the log-Euclidean one.
    zeta : float or tuple of float, default=(0.5, 1.0, 2.0, 4.0)
        The two bounds lie this many standard deviations below and above the mean squared distance of the
        pairs.
    n_partners : int, default=2
        Each sample is paired with this many random samples of its own class, and with the same number from
        other classes.
    n_sweeps : int, default=2
        The number of passes over the pairs.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` returns SPD matrices or their logarithms. Logarithms work even if the matrices
        are too ill-conditioned for float64.
    random_state : int, RandomState instance or None, default=0
        The seed for drawing the pairs and the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    components_ : ndarray of shape (n_channels, n_channels)
        The matrix W, scaled so that its largest eigenvalue is 1. The scaling does not change the order of the
        distances, and keeps the output within the range of float64.
    level_ : float
        The mean log-eigenvalue of the training matrices. The map is applied to log X − level·I, and the level
        is then added back. A change of the input's units therefore changes the output's units in the same
        way. The level does not affect distances.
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
    LEITML : Learn from the same kind of pairs, but treat log X as a vector.

    References
    ----------
    .. [1] Z. Huang, R. Wang, S. Shan, X. Li and X. Chen, "Log-Euclidean metric learning on symmetric positive
       definite manifold with application to image set classification", ICML, 2015.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from eigenmetric import KNN, LEML, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = make_pipeline(LEML(zeta=1.0), KNN()).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> sorted(model[0].best_params_)
    ['eta', 'zeta']
    """

    def __init__(
        self,
        eta: Positives = (0.1, 3.0, 100.0),
        zeta: NonNegatives = (0.5, 1.0, 2.0, 4.0),
        *,
        n_partners: Count = 2,
        n_sweeps: Count = 2,
        input: Form = "spd",
        output: Form = "spd",
        random_state: Seed = 0,
    ):
        self.eta = eta
        self.zeta = zeta
        self.n_partners = n_partners
        self.n_sweeps = n_sweeps
        self.input = input
        self.output = output
        self.random_state = random_state

    def _prepare(self, X: Any) -> Array:
        # The map is linear in log X, so logarithms that are given need no decomposition.
        return as_logs(X, self.input)

    def _learn(self, logs: Array, codes: Array, groups: Array | None) -> None:
        seed = draw_seed(self.random_state)

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            # Single precision halves the cost of the search, and is ample for ranking candidates.
            centre = logs[train].mean(axis=0)
            known, queries = ((logs[rows] - centre).astype(np.float32) for rows in (train, held_out))
            for W in self._maps(known, codes[train], candidates, seed):
                yield nearest_codes(vectorize(W @ queries @ W), vectorize(W @ known @ W), codes[train])

        grid = {"eta": self.eta, "zeta": self.zeta}
        self.search_ = search_by_predictions(grid, predict, codes, groups, seed, "1-NN accuracy")
        (self.components_,) = self._maps(logs, codes, [self.best_params_], seed)
        self.level_ = float(np.diagonal(logs, axis1=1, axis2=2).mean())
        if np.array_equal(self.components_, np.eye(logs.shape[-1])) and logs.shape[-1] > 1:
            self._nothing_to_learn("every pair already meets its bound.")

    def _map(self, logs: Array) -> Array:
        W, level = self.components_, self.level_ * np.eye(len(self.components_))
        return symmetrize(W @ (logs - level) @ W) + level

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Array:
        if self.input == "log" or isinstance(X, Spectra):
            return self.fit(X, y, **params).transform(X)
        return super().fit_transform(X, y, **params)

    def _maps(self, logs: Array, codes: Array, candidates: list[Settings], seed: int) -> Iterator[Array]:
        pairs, signs, squared = draw_pairs(logs.reshape(len(logs), -1), codes, self.n_partners, seed)
        mean, deviation = (squared.mean(), squared.std()) if len(pairs) else (1.0, 0.0)
        for settings in candidates:
            margin = settings["zeta"] * deviation
            # A few outlying pairs could otherwise push the lower bound below zero.
            constraints = Constraints(signs, max(mean - margin, mean / 100), mean + margin, settings["eta"])
            values, vectors = np.linalg.eigh(solve_leml(logs, pairs, constraints, self.n_sweeps))
            yield (vectors * np.maximum(values / values[-1], 0.0) ** 0.25) @ vectors.T


def solve_leml(logs: Array, pairs: Array, constraints: Constraints, n_sweeps: int) -> Array:
    """(d, d): Q after cyclic projections. Each is exact where log Xᵢ − log Xⱼ has rank one, else partial."""
    Q = np.eye(logs.shape[-1], dtype=logs.dtype)
    logs, pairs = np.ascontiguousarray(logs), np.ascontiguousarray(pairs)
    for _ in range(n_sweeps):
        sweep_matrices(
            Q, logs, pairs, constraints.signs, constraints.bounds, constraints.duals, constraints.eta
        )
    return symmetrize(Q)
