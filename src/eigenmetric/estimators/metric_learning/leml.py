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
    """Learn the map log X → Wᵀ log X W from pairs that should be near and pairs that should be far.

    The constraints are on tr(Q (log Xᵢ − log Xⱼ)²), and W is Q^¼. A tuple for ``eta`` or ``zeta`` is
    searched by 1-NN accuracy on inner folds.

    Parameters
    ----------
    eta : float or tuple of float, default=(0.1, 3.0, 100.0)
        The weight of the constraints against staying near the log-Euclidean metric.
    zeta : float or tuple of float, default=(0.5, 1.0, 2.0, 4.0)
        The bounds lie this many standard deviations below and above the pairs' mean squared distance.
    n_partners : int, default=2
        Each sample is paired with this many of its own class, and as many of others.
    n_sweeps : int, default=2
        The number of passes over the pairs.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` gives SPD matrices or their logarithms. Logarithms suit any condition number.
    random_state : int, RandomState instance or None, default=0
        Seeds the pairs and the inner folds. An int gives the same result at every fit.

    Attributes
    ----------
    components_ : ndarray of shape (n_channels, n_channels)
        W, scaled to a norm of 1. The scale changes no ranking, and keeps the output within what float64 can
        hold.
    level_ : float
        The mean log-eigenvalue. The map acts on log X − level·I, so that it commutes with a change of units.
        No distance depends on this.
    best_params_ : dict
        The value in use of each setting that can be searched.
    best_score_ : float or None
        Their accuracy on the inner folds, or None where nothing was validated.
    search_ : dict
        The record of the search. "chosen" and "validation_score" hold its outcome, "search" is a sentence
        that states it, and "edges" lists the settings that did best at an end of their range.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    LEITML : The same constraints, for a metric on the vectors of log X.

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
