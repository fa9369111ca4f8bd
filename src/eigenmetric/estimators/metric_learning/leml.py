"""Log-Euclidean metric learning (Huang, Wang, Shan, Li and Chen, ICML 2015)."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, Natural, NonNegative, Positive
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.constraints import Constraints, draw_pairs
from eigenmetric.estimators.tuning.grid import Settings, Several
from eigenmetric.estimators.tuning.search import nearest_codes, search_by_predictions
from eigenmetric.geometry.kernels.projections import sweep_matrices
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra, symmetrize, vectorize
from eigenmetric.geometry.validation import Form, as_logs, exponentiate


class LEML(MatrixLearner):
    """Learn the map log X → Wᵀ log X W from pairs that should be near and pairs that should be far.

    The constraints are on tr(Q (log Xᵢ − log Xⱼ)²), and W is Q^¼. A tuple for ``eta`` or ``zeta`` is
    searched by 1-NN accuracy on inner folds.

    Parameters
    ----------
    eta : the weight of the constraints against staying near the log-Euclidean metric.
    zeta : the bounds lie this many standard deviations below and above the pairs' mean squared distance.
    n_partners : each sample is paired with this many of its own class, and as many of others.
    n_sweeps : how often each pair is projected onto.
    input, output : "log" where matrices come, or should go, as logarithms.
    random_state : seeds the pairs and the inner folds.

    Attributes
    ----------
    components_ : (d, d) W, scaled to a norm of 1. The scale changes no ranking, and keeps the output
        within what float64 can hold.
    level_ : the mean log-eigenvalue. The map acts on log X − level·I, so that it commutes with a change
        of units; no distance depends on this.
    search_ : the chosen settings, and how they were chosen.
    """

    def __init__(
        self,
        eta: Positive | Several[Positive] = (0.1, 3.0, 100.0),
        zeta: NonNegative | Several[NonNegative] = (0.5, 1.0, 2.0, 4.0),
        *,
        n_partners: Count = 2,
        n_sweeps: Count = 2,
        input: Form = "spd",
        output: Form = "spd",
        random_state: Natural = 0,
    ):
        self.eta = eta
        self.zeta = zeta
        self.n_partners = n_partners
        self.n_sweeps = n_sweeps
        self.input = input
        self.output = output
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn W from (n, d, d) matrices and their labels. A search holds out whole ``groups``."""
        self._check_settings()
        logs = as_logs(X, self.input)
        codes, group_codes = self._start_fit(logs, len(logs), y, groups)

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            # Single precision halves the cost of the search, and is ample for ranking candidates.
            centre = logs[train].mean(axis=0)
            known, queries = ((logs[rows] - centre).astype(np.float32) for rows in (train, held_out))
            for W in self._maps(known, codes[train], candidates):
                yield nearest_codes(vectorize(W @ queries @ W), vectorize(W @ known @ W), codes[train])

        grid = {"eta": self.eta, "zeta": self.zeta}
        self.search_ = search_by_predictions(
            grid, predict, codes, group_codes, self.random_state, "1-NN accuracy"
        )
        (self.components_,) = self._maps(logs, codes, [self.search_["chosen"]])
        self.level_ = float(np.diagonal(logs, axis1=1, axis2=2).mean())
        if np.array_equal(self.components_, np.eye(logs.shape[-1])) and logs.shape[-1] > 1:
            self._nothing_to_learn("every pair already meets its bound.")
        return self

    @serial_blas()
    def transform(self, X: Any) -> Array:
        """Map (n, d, d) matrices to SPD matrices, or with ``output="log"`` to their logarithms."""
        self._check_fitted_on(X)
        W, level = self.components_, self.level_ * np.eye(len(self.components_))
        # The map is linear in log X, so logarithms that are given need no decomposition.
        logs = symmetrize(W @ (as_logs(X, self.input) - level) @ W) + level
        return logs if self.output == "log" else exponentiate(logs)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Array:
        """``fit``, then ``transform``, with no matrix decomposed twice."""
        if self.input == "log" or isinstance(X, Spectra):
            return self.fit(X, y, **params).transform(X)
        return super().fit_transform(X, y, **params)

    def _maps(self, logs: Array, codes: Array, candidates: list[Settings]) -> Iterator[Array]:
        pairs, signs, squared = draw_pairs(
            logs.reshape(len(logs), -1), codes, self.n_partners, self.random_state
        )
        mean, deviation = (squared.mean(), squared.std()) if len(pairs) else (1.0, 0.0)
        for settings in candidates:
            margin = settings["zeta"] * deviation
            # A few outlying pairs could otherwise push the lower bound below zero.
            constraints = Constraints(signs, max(mean - margin, mean / 100), mean + margin, settings["eta"])
            values, vectors = np.linalg.eigh(solve_leml(logs, pairs, constraints, self.n_sweeps))
            yield (vectors * np.maximum(values / values[-1], 0.0) ** 0.25) @ vectors.T

    def fit_summary(self) -> dict[str, Any]:
        return dict(self.search_)


def solve_leml(logs: Array, pairs: Array, constraints: Constraints, n_sweeps: int) -> Array:
    """(d, d): Q after cyclic projections. Each is exact where log Xᵢ − log Xⱼ has rank one, else partial."""
    Q = np.eye(logs.shape[-1], dtype=logs.dtype)
    logs, pairs = np.ascontiguousarray(logs), np.ascontiguousarray(pairs)
    for _ in range(n_sweeps):
        sweep_matrices(
            Q, logs, pairs, constraints.signs, constraints.bounds, constraints.duals, constraints.eta
        )
    return symmetrize(Q)
