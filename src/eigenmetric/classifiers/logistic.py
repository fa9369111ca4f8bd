"""Multinomial logistic regression, tuned inside its training data."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning

from eigenmetric.arrays import Array
from eigenmetric.classifiers.search import Settings, Several, search
from eigenmetric.estimator import Estimator, Natural, Positive
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form, as_points

_MAX_ITER = 1000


class Logistic(ClassifierMixin, Estimator):
    """Minimise C · Σ log-loss + ½‖W‖² on vectors, or on the log-vectors of matrices.

    The vectors are first centred and scaled, all by one factor, to a mean squared length of 1. So C does not
    depend on their units.

    Parameters
    ----------
    C : the weight of the loss. A tuple is searched by accuracy on inner folds.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the inner folds.

    Attributes
    ----------
    coef_, intercept_ : (classes, p) and (classes,), for the vectors as given.
    search_ : the chosen settings, and how they were chosen.
    """

    def __init__(
        self,
        C: Positive | Several[Positive] = (1.0, 10.0, 100.0, 1e3, 1e4),
        *,
        input: Form = "spd",
        random_state: Natural = 0,
    ):
        self.C = C
        self.input = input
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose ``C``, then fit on all the samples. The search holds out whole ``groups``."""
        self._check_settings()
        points = as_points(X, self.input)
        codes, group_codes = self._start_fit(X, len(points), y, groups)
        span = span_of(points)
        scale = np.linalg.norm(span.coordinates) / np.sqrt(len(points)) or 1.0
        scaled = span.coordinates / scale

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> Iterator[Array]:
            inner = span_of(scaled[train])
            present, labels = np.unique(codes[train], return_inverse=True)
            queries = inner.locate(scaled[held_out])
            for settings in candidates:
                W = _solve(inner.coordinates, labels, settings["C"])
                yield present[(queries @ W[:-1] + W[-1]).argmax(axis=1)]

        self.search_ = search({"C": self.C}, predict, codes, group_codes, self.random_state)
        W = _solve(scaled, codes, self.search_["chosen"]["C"])
        self.coef_ = W[:-1].T @ span.axes / scale
        self.intercept_ = W[-1] - self.coef_ @ span.centre
        return self

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the probability of each class."""
        self._check_fitted_on(X)
        return softmax(as_points(X, self.input) @ self.coef_.T + self.intercept_, axis=1)

    def predict(self, X: Any) -> Array:
        """The class with the largest entry of ``predict_proba``."""
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def _summary(self) -> dict[str, Any]:
        return dict(self.search_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _solve(points: Array, codes: Array, C: float) -> Array:
    """(r + 1, classes): weights, then intercepts, for points whose columns are orthogonal.

    On such points a diagonal scaling nearly whitens the Hessian. That saves most of the steps that
    scikit-learn's solver, which cannot be given one, takes on log-vectors.
    """
    n, k = len(points), codes.max() + 1
    design = np.column_stack([points, np.ones(n)])
    penalties = np.append(np.full(points.shape[1], 1 / C), 0.0)
    gains = (np.square(design).sum(axis=0) / (k * (4 + np.sqrt(C))) + penalties) ** -0.5
    design *= gains
    penalties = (penalties * gains**2)[:, None]
    truth = np.arange(n), codes

    def loss(flat: Array) -> tuple[float, Array]:
        W = flat.reshape(-1, k)
        logs = log_softmax(design @ W, axis=1)
        errors = np.exp(logs)
        errors[truth] -= 1
        return np.vdot(W, penalties * W) / 2 - logs[truth].sum(), (design.T @ errors + penalties * W).ravel()

    options = {"maxiter": _MAX_ITER, "ftol": 1e-6, "maxcor": 5}
    result = minimize(loss, np.zeros(len(gains) * k), jac=True, method="L-BFGS-B", options=options)
    if result.nit >= _MAX_ITER:
        warnings.warn(f"Logistic did not converge at C={C:g}. Lower C.", ConvergenceWarning, stacklevel=2)
    return result.x.reshape(-1, k) * gains[:, None]
