"""Logistic regression, tuned inside its training data."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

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


class Logistic(SearchMixin, BaseClassifier):
    """Minimise C · Σ log-loss + ½‖W‖² on vectors, or on the log-vectors of matrices.

    The vectors are first centred and scaled, all by one factor, to a mean squared length of 1. So C does not
    depend on their units. The fit is scikit-learn's, within the span of the training samples.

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
            inner, regression, found = span_of(scaled[train]), _regression(1.0, 1e-5), {}
            known, queries = _padded(inner.coordinates), _padded(inner.locate(scaled[held_out]))
            # Each fit starts from that of the next lower C.
            for C in sorted(settings["C"] for settings in candidates):
                regression.set_params(**_strength(C)).fit(known, codes[train], weights[train])
                found[C] = regression.predict(queries)
            return [found[settings["C"]] for settings in candidates]

        of_rows = None if groups is None else groups[rows]
        self.search_ = search_by_predictions(
            {"C": self.C}, predict, codes[rows], of_rows, seed, weights=weights[rows]
        )
        regression = _regression(self.search_["chosen"]["C"], 1e-6).fit(_padded(scaled), codes, weights)
        self.coef_ = regression.coef_[:, 1:] @ span.axes / scale
        self.intercept_ = regression.intercept_ - self.coef_ @ span.centre

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the probability of each class."""
        scores = self._queries(X) @ self.coef_.T + self.intercept_
        return softmax(np.pad(scores, ((0, 0), (len(self.classes_) - len(self.coef_), 0))), axis=1)


def _regression(C: float, tol: float) -> LogisticRegression:
    return LogisticRegression(**_strength(C), tol=tol, max_iter=2000, warm_start=True)


def _strength(C: float) -> dict[str, float]:
    """From version 1.10, scikit-learn takes 1/C under the name alpha."""
    return {"alpha": 1 / C} if "alpha" in LogisticRegression().get_params() else {"C": C}


def _padded(coordinates: Array) -> Array:
    """With a first column of zeros, since equal samples have no coordinates and scikit-learn needs one."""
    return np.pad(coordinates, ((0, 0), (1, 0)))
