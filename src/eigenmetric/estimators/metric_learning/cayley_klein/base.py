"""What LMNN, MMC and their Cayley-Klein forms share: the map that is learned, the search, the metric.

The training vectors are centred, whitened in part, and scaled to a root mean square norm of 1, which is
the unit of ``margin`` and ``curvature``. From (A, t) = (I, 0) a learner then minimises

    loss(z = Ax + t) + penalty · (‖A − I‖² + |t|²)

The flat learners are the case of curvature 0, in which t has no effect.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Seed, Share, draw_seed
from eigenmetric.estimators.metric_learning.cayley_klein.starting_map import starting_map
from eigenmetric.estimators.metric_learning.descent import Descent, descend
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.estimators.tuning.folds import Fold, inner_folds
from eigenmetric.estimators.tuning.grid import Grid, Settings, Several, first_of_best, listed
from eigenmetric.estimators.tuning.search import search
from eigenmetric.geometry.cayley_klein import (
    Chart,
    clip_to_domain,
    distance,
    lift,
    lift_gradient,
    outside_domain,
)
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.validation import as_vectors
from eigenmetric.progress import progress

Geometry = Literal["elliptic", "hyperbolic", "mixed"]
Shares = Share | Several[Share]
FoldCount = Annotated[int, Field(ge=2)]

Loss = Callable[[Array, float, Settings], tuple[float, Array]]
"""From lifted points, their curvature and a setting: the loss, and its gradient for those points."""

CURVATURES = (1.0, 3.0)
WHITENINGS = (0.0, 0.3)
_RETRIEVED = 5


class VectorMetricLearner(Embedding):
    """Subclasses write ``_loss`` and name in ``_searchable`` the settings that may be tuples."""

    max_iter: int
    tol: float
    n_folds: int
    random_state: Seed
    _searchable: tuple[str, ...]
    _input_ndim = (2,)

    def _loss(self, X: Array, codes: Array) -> Loss:
        raise NotImplementedError

    @property
    def _geometry(self) -> str:
        return getattr(self, "geometry", "flat")

    @property
    def _n_features_out(self) -> int:
        size = len(self.charts_[0].matrix)
        return size if self._geometry == "flat" else size + 1

    @property
    def gives_vectors(self) -> bool:
        """Whether ``transform`` works for this geometry. If not, use ``pairwise_distances``."""
        return self._geometry in ("flat", "elliptic")

    @property
    def best_params_(self) -> Settings:
        """The value that the model uses for each searchable hyperparameter."""
        return dict(self.chosen_)

    @property
    def best_score_(self) -> float | None:
        """The cross-validated top-5 precision of ``best_params_``, or None if no search was run."""
        return max((settings["score"] for settings in self.validation_scores_), default=None)

    def _prepare(self, X: Any) -> Array:
        return as_vectors(X)

    def _learn(self, X: Array, codes: Array, groups: Array | None) -> None:
        self.reason_ = _why_nothing_to_learn(X, codes)
        if self.reason_:
            self._nothing_to_learn(self.reason_)
        self._search(X, codes, groups)
        self.charts_, descents = self._solve(X, codes, self.chosen_, type(self).__name__)
        self.n_iter_ = max(len(descent.history) for descent in descents) - 1
        histories = [np.pad(d.history, (0, self.n_iter_ + 1 - len(d.history)), "edge") for d in descents]
        self.objective_ = np.sum(histories, axis=0)
        self.stop_reason_ = "; ".join(dict.fromkeys(descent.stop_reason for descent in descents))

    def _embed(self, X: Array) -> Array:
        if not self.gives_vectors:
            raise InputError(
                f"No vectors rank as the {self._geometry} metric does, so there is no transform. "
                'Pass pairwise_distances(X, Y) to a classifier with metric="precomputed".'
            )
        (chart,) = self.charts_
        Z = chart.coordinates(X)
        return Z if self._geometry == "flat" else lift(Z, chart.curvature)

    @serial_blas()
    def pairwise_distances(self, X: Any, Y: Any = None) -> Array:
        """Measure the learned distance between vectors.

        Parameters
        ----------
        X : array-like of shape (n_samples_X, n_features)
            Vectors.
        Y : array-like of shape (n_samples_Y, n_features), default=None
            Other vectors. None compares ``X`` with itself.

        Returns
        -------
        distances : ndarray of shape (n_samples_X, n_samples_Y)
            The distance from each row of ``X`` to each row of ``Y``.
        """
        X = self._checked(X, "X")
        Y = None if Y is None else self._checked(Y, "Y")
        total = np.zeros((len(X), len(X if Y is None else Y)))
        for chart, share in zip(self.charts_, self._shares(self.chosen_), strict=True):
            Z = chart.coordinates(X)
            total += share * distance(Z, Z if Y is None else chart.coordinates(Y), chart.curvature)
        return total

    def _checked(self, X: Any, name: str) -> Array:
        vectors = as_vectors(X, name)
        self._check_fitted_on(X)
        return vectors

    def _shares(self, setting: Settings) -> list[float]:
        """The weight of each chart in the metric."""
        return (
            [setting["elliptic_share"], 1 - setting["elliptic_share"]] if self._geometry == "mixed" else [1]
        )

    def _curvatures(self, setting: Settings, X: Array) -> list[float]:
        """The signed curvature of each chart, for standardised training vectors ``X``."""
        size = setting.get("curvature", 0.0)
        # k² is widened by the largest squared norm, so that the start lies inside the domain.
        negative = -size / (1 + size * float(np.einsum("ij,ij->i", X, X).max()))
        return {"hyperbolic": [negative], "mixed": [size, negative]}.get(self._geometry, [size])

    def _solve(
        self, X: Array, codes: Array, setting: Settings, label: str | None = None
    ) -> tuple[list[Chart], list[Descent]]:
        """Fit each chart of the geometry under one setting."""
        first = starting_map(X, setting["whitening"])
        standard = first.coordinates(X)
        rank = standard.shape[1]
        start = np.eye(rank + 1, rank).ravel()
        reason = _why_nothing_to_learn(X, codes)
        charts, descents = [], []
        for curvature in self._curvatures(setting, standard):
            if reason:
                descent = Descent(start, [0.0], "nothing to learn")
            else:
                objective = penalised(self._loss(standard, codes), standard, curvature, setting)
                descent = descend(objective, start, self.max_iter, self.tol, label)
            charts.append(first.chart(descent.point.reshape(rank + 1, rank), curvature))
            descents.append(descent)
        return charts, descents

    def _search(self, X: Array, codes: Array, groups: Array | None) -> None:
        """Find the best setting on inner folds, and keep how it was found."""
        grid = Grid(
            {
                name: [float(value) for value in listed(getattr(self, name))]
                for name in self._searchable
                if name != "elliptic_share" or self._geometry == "mixed"
            }
        )

        def count_hits(candidates: list[Settings], folds: list[Fold]) -> Array:
            hits = np.zeros(len(candidates))
            for train, held_out in progress(folds, f"{type(self).__name__}: search"):
                hits += self._validate(candidates, X, codes, train, held_out)
            return hits

        folds = list(inner_folds(codes, groups, self.n_folds, draw_seed(self.random_state)))
        result = search(grid, count_hits, folds, groups, f"top-{_RETRIEVED} precision", first_of_best)
        scored = zip(grid.candidates, result.scores, strict=False)
        self.chosen_, self.search_, self.edges_ = result.chosen, result.description, result.edges
        self.validation_scores_ = [settings | {"score": score} for settings, score in scored]

    def _validate(
        self, candidates: list[Settings], X: Array, codes: Array, train: Array, held_out: Array
    ) -> list[float]:
        """For each setting, the top-5 precision among ``train``, summed over the queries ``held_out``."""

        def score(index: slice) -> float:
            (setting,) = candidates[index]
            charts, _ = self._solve(X[train], codes[train], setting)
            points = [clip_to_domain(c.coordinates(X), c.curvature, warn=False) for c in charts]

            def block(rows: slice) -> float:
                queries = held_out[rows]
                distances = sum(
                    share * distance(Z[queries], Z[train], chart.curvature)
                    for share, Z, chart in zip(self._shares(setting), points, charts, strict=True)
                )
                found, _ = smallest(np.asarray(distances), min(_RETRIEVED, len(train)))
                return float((codes[train][found] == codes[queries, None]).sum())

            return sum(map_blocks(block, len(held_out), 256)) / min(_RETRIEVED, len(train))

        return map_blocks(score, len(candidates), 1)

    def fit_summary(self) -> dict[str, Any]:
        return {
            "chosen": self.chosen_,
            "search": self.search_,
            "edges": self.edges_,
            "objective": self.objective_.tolist(),
            "stop_reason": self.stop_reason_,
            "n_iter": self.n_iter_,
            **({"reason": self.reason_} if self.reason_ else {}),
        }


def penalised(
    loss: Loss, X: Array, curvature: float, setting: Settings
) -> Callable[[Array], tuple[float, Array]]:
    """Value and gradient of the whole objective, for the rows of Aᵀ and then t, in one vector."""
    p = X.shape[1]
    homogeneous = np.column_stack([X, np.ones(len(X))])
    start = np.eye(p + 1, p).ravel()

    def objective(point: Array) -> tuple[float, Array]:
        Z = homogeneous @ point.reshape(p + 1, p)
        if curvature < 0 and outside_domain(Z, curvature).any():
            return np.inf, np.zeros_like(point)
        value, gradient = loss(lift(Z, curvature), curvature, setting)
        gradient = (homogeneous.T @ lift_gradient(Z, curvature, gradient)).ravel()
        moved = point - start
        gradient += 2 * setting["penalty"] * moved
        return value + setting["penalty"] * float(moved @ moved), gradient

    return objective


def _why_nothing_to_learn(X: Array, codes: Array) -> str:
    if not np.ptp(X, axis=0).any():
        return "all samples are equal."
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    if np.array_equal(X, X[first[place]]):
        return "no class has two different samples."
    return ""
