"""Cov-J_H-SVM, on covariances in the feature space of a kernel (Harandi et al., CVPR 2014)."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator, Seed, draw_seed
from eigenmetric.estimators.classifiers.svm import SVM
from eigenmetric.estimators.tuning.grid import Counts, Grid, Positives, Settings
from eigenmetric.estimators.tuning.search import SearchMixin, choose
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.validation import as_vectors
from eigenmetric.progress import progress

Kernel = Callable[[Array, Array], Array]


class CovJHSVM(SearchMixin, ClassifierMixin, Estimator):
    """Classify series of frames by the Jeffreys divergence of their covariances in a Gaussian feature space.

    ``X`` is a list of (time, feature) arrays, of any lengths. A tuple is searched by accuracy on inner folds.

    Parameters
    ----------
    width : the frames' kernel is exp(−d² / (width · mean training d²)).
    rank : how many leading directions of each covariance are kept.
    gamma, C : as for ``SVM``, whose kernel is exp(−gamma · divergence / mean training divergence).
    max_frames : a longer series is thinned evenly to this length. Time grows with its square.
    random_state : seeds the inner folds.
    """

    _input_ndim = (3,)

    def __init__(
        self,
        width: Positives = (1.0, 4.0, 16.0),
        rank: Counts = (5, 15, 30),
        *,
        gamma: Positives = (0.01, 0.1, 1.0, 3.0),
        C: Positives = (1.0, 10.0, 1e3, 1e5),
        max_frames: Annotated[int, Field(ge=2)] = 100,
        random_state: Seed = 0,
    ):
        self.width = width
        self.rank = rank
        self.gamma = gamma
        self.C = C
        self.max_frames = max_frames
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the settings, then fit on all the series. The search holds out whole ``groups``."""
        self._check_settings()
        series = self._series(X)
        codes, groups = self._start_fit(np.stack([table[0] for table in series]), len(series), y, groups)
        frames = np.concatenate(series)
        self.centre_, self.scale_ = frames.mean(axis=0), float(np.sqrt(2 * frames.var(axis=0).sum())) or 1.0
        self.series_ = [(table - self.centre_) / self.scale_ for table in series]
        ranks, seed = np.atleast_1d(self.rank).tolist(), draw_seed(self.random_state)

        @lru_cache(maxsize=1)
        def distances(width: float) -> Array:
            return np.sqrt(divergences(self.series_, None, _gaussian(width), ranks))

        svms: dict[tuple[float, int], SVM] = {}

        def fitted_svm(width: float, rank: int) -> SVM:
            if (width, rank) not in svms:
                svm = SVM(self.gamma, self.C, metric="precomputed", random_state=seed)
                svms[width, rank] = svm.fit(distances(width)[ranks.index(rank)], codes, groups)
            return svms[width, rank]

        def score(candidates: list[Settings]) -> list[float | None]:
            for settings in progress(sorted(candidates, key=lambda each: each["width"]), "Cov-J_H search"):
                fitted_svm(**settings)
            return [fitted_svm(**settings).validation_score_ for settings in candidates]

        criterion = (
            f"accuracy on up to five inner folds, with gamma in {self.gamma} and C in {self.C} for each"
        )
        self.search_ = choose(Grid({"width": self.width, "rank": self.rank}), score, criterion).summary()
        self.svm_ = fitted_svm(**self.search_["chosen"])
        return self

    def decision_function(self, X: Any) -> Array:
        """As for ``SVM``."""
        distances = self._distances(X)
        return self.svm_.decision_function(distances)

    def predict(self, X: Any) -> Array:
        """The class of each series."""
        distances = self._distances(X)
        return self.classes_[self.svm_.predict(distances)]

    @serial_blas()
    def _distances(self, X: Any) -> Array:
        check_is_fitted(self)
        series, chosen = self._series(X), self.search_["chosen"]
        self._check_fitted_on(series[0])
        queries = [(table - self.centre_) / self.scale_ for table in series]
        (squared,) = divergences(queries, self.series_, _gaussian(chosen["width"]), [chosen["rank"]])
        return np.sqrt(squared)

    def _series(self, X: Any) -> list[Array]:
        if not isinstance(X, Sequence | np.ndarray) or not len(X):
            raise InputError(
                'CovJHSVM takes a list of (time, feature) arrays: use the representation "frames".'
            )
        series = [as_vectors(table, f"Sample {index} of X") for index, table in enumerate(X)]
        for index, table in enumerate(series):
            if len(table) < 2 or table.shape[1] != series[0].shape[1]:
                raise InputError(
                    f"Sample {index} of X has shape {table.shape}. Each needs two frames or more, "
                    f"and the {series[0].shape[1]} features of sample 0."
                )
        return [
            t[np.linspace(0, len(t) - 1, min(len(t), self.max_frames)).round().astype(int)] for t in series
        ]

    @property
    def best_params_(self) -> Settings:
        return super().best_params_ | self.svm_.best_params_

    @property
    def best_score_(self) -> float | None:
        return self.svm_.best_score_

    def fit_summary(self) -> dict[str, Any]:
        inner = self.svm_.fit_summary()
        searched = self.search_["validation_score"] is not None
        return {
            "chosen": self.best_params_,
            "search": self.search_["search"] if searched else inner["search"],
            "validation_score": self.best_score_,
            "edges": [*self.search_["edges"], *inner["edges"]],
        }


def divergences(X: list[Array], Y: list[Array] | None, kernel: Kernel, ranks: list[int]) -> Array:
    """(ranks, len(X), len(Y)): tr Λₓ + tr Λ_y − tr(ZᵀΛₓ⁻¹Z) − tr(ZΛ_y⁻¹Zᵀ). None compares X with itself.

    Z_ab is √(λ_a λ_b) times the cosine between directions a and b of the two covariances, so both traces
    together are Σ cos²·(λ_a + λ_b), and one table of cosines serves every rank.
    """
    left = [_directions(table, kernel, max(ranks)) for table in X]
    right = left if Y is None else [_directions(table, kernel, max(ranks)) for table in Y]
    others = X if Y is None else Y
    frames, ends = np.concatenate(others), np.cumsum([0, *map(len, others)])
    out = np.zeros((len(ranks), len(X), len(others)))

    def fill(rows: slice) -> None:
        first = rows.start if Y is None else 0
        a = np.stack([values for values, _ in left[rows]])
        along = np.vstack(
            [
                W.T @ kernel(table, frames[ends[first] :])
                for table, (_, W) in zip(X[rows], left[rows], strict=True)
            ]
        )
        for column in range(first, len(others)):
            b, W = right[column]
            cosines = along[:, ends[column] - ends[first] : ends[column + 1] - ends[first]] @ W
            shared = np.square(cosines).reshape(*a.shape, -1) * (a[:, :, None] + b)
            for place, r in enumerate(ranks):
                out[place, rows, column] = (
                    a[:, :r].sum(axis=1) + b[:r].sum() - shared[:, :r, :r].sum(axis=(1, 2))
                )

    map_blocks(fill, len(X), 16)
    if Y is None:
        out = np.triu(out, 1) + np.triu(out, 1).mT
    return np.maximum(out, 0.0)


def _directions(table: Array, kernel: Kernel, rank: int) -> tuple[Array, Array]:
    """The covariance's leading variances (rank,), and the frames' weights (time, rank) in its unit axes.

    Both are zero beyond the covariance's own rank.
    """
    m, K = len(table), kernel(table, table)
    J = (np.eye(m) - 1 / m) / np.sqrt(m)
    rising, V = np.linalg.eigh(J @ K @ J)
    kept = np.flatnonzero(rising > 1e-12 * np.abs(K).max())[::-1][:rank]
    values, weights = np.zeros(rank), np.zeros((m, rank))
    values[: len(kept)], weights[:, : len(kept)] = rising[kept], J @ V[:, kept] / np.sqrt(rising[kept])
    return values, weights


def _gaussian(width: float) -> Kernel:
    def kernel(A: Array, B: Array) -> Array:
        exponents = (A * (2 / width)) @ B.T
        exponents -= np.einsum("ij,ij->i", A, A)[:, None] / width
        exponents -= np.einsum("ij,ij->i", B, B) / width
        return np.exp(exponents, out=exponents)

    return kernel
