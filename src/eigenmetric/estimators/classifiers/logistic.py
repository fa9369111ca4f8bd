"""Logistic regression, tuned inside its training data."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Seed, draw_seed
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.tuning.folds import class_subsample
from eigenmetric.estimators.tuning.grid import Positives, Settings
from eigenmetric.estimators.tuning.search import SearchMixin, search_by_predictions
from eigenmetric.estimators.tuning.weights import ClassWeight, weights_of
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form, as_points

_CURVATURE = 0.2
"""What is usually left, near the optimum, of the curvature that the loss has at 0."""


class Logistic(SearchMixin, BaseClassifier):
    """Minimise C · Σ log-loss + ½‖W‖² on vectors, or on the log-vectors of matrices.

    The vectors are first centred and scaled, all by one factor, to a mean squared length of 1. So C does not
    depend on their units. The optimum is that of scikit-learn's ``LogisticRegression``.

    Parameters
    ----------
    C : the weight of the loss. A tuple is searched by accuracy on inner folds, of at most 128 classes.
    class_weight : as for ``SVM``.
    input : "log" where X holds matrix logarithms.
    random_state : seeds the inner folds.

    Attributes
    ----------
    coef_, intercept_ : as scikit-learn's, for the vectors as given.
    search_ : the chosen settings, and how they were chosen.
    """

    _input_ndim = (2, 3)

    def __init__(
        self,
        C: Positives = (1.0, 10.0, 100.0, 1e3, 1e4),
        *,
        class_weight: ClassWeight = None,
        input: Form = "spd",
        random_state: Seed = 0,
    ):
        self.C = C
        self.class_weight = class_weight
        self.input = input
        self.random_state = random_state

    def _prepare(self, X: Any) -> Array:
        return as_points(X, self.input)

    def _learn(self, points: Array, codes: Array, groups: Array | None) -> None:
        seed = draw_seed(self.random_state)
        span, weights = span_of(points), weights_of(self.classes_, codes, self.class_weight)
        scale = np.linalg.norm(span.coordinates) / np.sqrt(len(points)) or 1.0
        scaled, rows = span.coordinates / scale, class_subsample(codes, seed)

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> list[Array]:
            train, held_out = rows[train], rows[held_out]
            inner, found = span_of(scaled[train]), {}
            classes, known = np.unique(codes[train], return_inverse=True)
            queries, fitted = _padded(inner.locate(scaled[held_out])), None
            # Each fit starts from that of the next lower C.
            for C in sorted(settings["C"] for settings in candidates):
                fitted = _fit(inner.coordinates, known, weights[train], C, 1e-4, fitted)
                found[C] = classes[(queries @ fitted.T).argmax(axis=1)]
            return [found[settings["C"]] for settings in candidates]

        of_rows = None if groups is None else groups[rows]
        self.search_ = search_by_predictions(
            {"C": self.C}, predict, codes[rows], of_rows, seed, weights=weights[rows]
        )
        fitted = _fit(scaled, codes, weights, self.search_["chosen"]["C"], 1e-7)
        fitted = fitted[1:] - fitted[:1] if len(fitted) == 2 else fitted
        self.coef_ = fitted[:, 1:] @ span.axes / scale
        self.intercept_ = fitted[:, 0] - self.coef_ @ span.centre

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the probability of each class."""
        scores = self._queries(X) @ self.coef_.T + self.intercept_
        return softmax(np.pad(scores, ((0, 0), (len(self.classes_) - len(self.coef_), 0))), axis=1)


def _fit(
    coordinates: Array, codes: Array, weights: Array, C: float, tol: float, start: Array | None = None
) -> Array:
    """(classes, 1 + r): the intercepts and slopes, on centred ``coordinates`` with orthogonal columns.

    Each column is scaled by about the root of the loss's curvature along it, which spares most of the steps.
    """
    terms, n_classes, shares = _padded(coordinates), codes.max() + 1, weights / weights.sum()
    # With two classes, one vector of slopes is penalised, and it is the difference of these two.
    penalties = np.append(0.0, np.full(coordinates.shape[1], (1 + (n_classes == 2)) / C / weights.sum()))
    steps = (_CURVATURE / n_classes * (shares @ terms**2) + penalties) ** -0.5
    terms, penalties = terms * steps, penalties * steps**2
    of_truth = (shares * (codes == np.arange(n_classes)[:, None])) @ terms

    def loss(flat: Array) -> tuple[float, Array]:
        slopes = flat.reshape(n_classes, -1)
        logits = slopes @ terms.T
        top = logits.max(axis=0)
        odds = np.exp(np.subtract(logits, top, out=logits), out=logits)
        total, drawn = odds.sum(axis=0), penalties * slopes
        odds *= shares / total
        value = shares @ (top + np.log(total)) + np.vdot(slopes, drawn / 2 - of_truth)
        return float(value), (odds @ terms - of_truth + drawn).ravel()

    start = np.zeros(of_truth.shape) if start is None else start / steps
    options = {"gtol": tol, "ftol": 1e-14, "maxiter": 2000}
    return (
        minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(start.shape)
        * steps
    )


def _padded(coordinates: Array) -> Array:
    """With a first column of ones, for the intercept."""
    return np.column_stack([np.ones(len(coordinates)), coordinates])
