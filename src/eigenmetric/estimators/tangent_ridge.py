"""Ridge regression in the tangent space (Sabbagh et al., 2019): the usual baseline for numbers."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator, Seed, draw_seed
from eigenmetric.estimators.tuning.folds import Fold, inner_folds
from eigenmetric.estimators.tuning.grid import Grid, Positives, Settings
from eigenmetric.estimators.tuning.levels import levels
from eigenmetric.estimators.tuning.search import SearchMixin, search
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.means import affine_invariant_mean, inverse_root
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form, as_spectra, as_vectors, sample_shape


class TangentRidge(SearchMixin, RegressorMixin, Estimator):
    """Minimise Σ error² + penalty · ‖w‖² on the tangent vectors at the training mean, or on given vectors.

    The penalty is relative to the vectors' mean squared length, so it does not depend on their unit.

    Parameters
    ----------
    penalty : a tuple is searched by the squared error on inner folds, which hold out whole groups.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the inner folds.
    """

    _input_ndim = (2, 3)

    def __init__(
        self,
        penalty: Positives = (1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0, 1e4),
        *,
        input: Form = "spd",
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.input = input
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self._check_settings()
        self.whitener_ = None
        if len(sample_shape(X)) == 2:
            X = as_spectra(X, self.input)
            self.whitener_ = inverse_root(affine_invariant_mean(X))
        points = self.embed(X)
        targets, groups = self._start_fit(X, len(points), y, groups)

        def explained(candidates: list[Settings], folds: list[Fold]) -> Array:
            """Each held-out sample counts 1, less its squared error as a share of the variance."""
            penalties, total = np.array([one["penalty"] for one in candidates]), np.zeros(len(candidates))
            for train, held_out in folds:
                slopes, intercepts = _fits(points[train], targets[train], penalties)
                errors = points[held_out] @ slopes + intercepts - targets[held_out, None]
                total += (1 - errors**2 / targets.var()).sum(axis=0)
            return total

        folds = list(inner_folds(levels(targets, 3), groups, 5, draw_seed(self.random_state)))
        self.search_ = search(Grid({"penalty": self.penalty}), explained, folds, groups, "R²").summary()
        slopes, intercepts = _fits(points, targets, np.array([self.best_params_["penalty"]]))
        self.coef_, self.intercept_ = slopes[:, 0], float(intercepts[0])
        return self

    @serial_blas()
    def predict(self, X: Any) -> Array:
        self._check_fitted_on(X)
        return self.embed(X) @ self.coef_ + self.intercept_

    def embed(self, X: Any) -> Array:
        if self.whitener_ is None:
            return as_vectors(X)
        whitened = congruence(as_spectra(X, self.input), self.whitener_)
        return whitened.embed(whitened.log_values)


def _fits(points: Array, targets: Array, penalties: Array) -> tuple[Array, Array]:
    """The slopes (p, penalties) and the intercepts, all from one decomposition."""
    span = span_of(points)
    scatters = np.square(span.coordinates).sum(axis=0)
    covariances = span.coordinates.T @ (targets - targets.mean())
    slopes = span.axes.T @ (
        covariances[:, None] / (scatters[:, None] + penalties * scatters.sum() / len(points))
    )
    return slopes, targets.mean() - span.centre @ slopes
