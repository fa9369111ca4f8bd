"""Logistic regression, tuned inside its training data."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator, Natural, Positive
from eigenmetric.estimators.tuning.folds import of_some_classes
from eigenmetric.estimators.tuning.grid import Settings, Several
from eigenmetric.estimators.tuning.search import search_by_predictions
from eigenmetric.estimators.tuning.weights import ClassWeight, weights_of
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.span import span_of
from eigenmetric.geometry.validation import Form, as_points


class Logistic(ClassifierMixin, Estimator):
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

    def __init__(
        self,
        C: Positive | Several[Positive] = (1.0, 10.0, 100.0, 1e3, 1e4),
        *,
        class_weight: ClassWeight = None,
        input: Form = "spd",
        random_state: Natural = 0,
    ):
        self.C = C
        self.class_weight = class_weight
        self.input = input
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose ``C``, then fit on all the samples. The search holds out whole ``groups``."""
        self._check_settings()
        points = as_points(X, self.input)
        codes, group_codes = self._start_fit(X, len(points), y, groups)
        span, weights = span_of(points), weights_of(self.classes_, codes, self.class_weight)
        scale = np.linalg.norm(span.coordinates) / np.sqrt(len(points)) or 1.0
        scaled, rows = span.coordinates / scale, of_some_classes(codes, self.random_state)

        def predict(train: Array, held_out: Array, candidates: list[Settings]) -> list[Array]:
            train, held_out = rows[train], rows[held_out]
            inner, regression, found = span_of(scaled[train]), _regression(1.0, 1e-5), {}
            known, queries = _padded(inner.coordinates), _padded(inner.locate(scaled[held_out]))
            # Each fit starts from that of the next lower C.
            for C in sorted(settings["C"] for settings in candidates):
                regression.set_params(**_strength(C)).fit(known, codes[train], weights[train])
                found[C] = regression.predict(queries)
            return [found[settings["C"]] for settings in candidates]

        apart = None if group_codes is None else group_codes[rows]
        self.search_ = search_by_predictions(
            {"C": self.C}, predict, codes[rows], apart, self.random_state, weights=weights[rows]
        )
        regression = _regression(self.search_["chosen"]["C"], 1e-6).fit(_padded(scaled), codes, weights)
        self.coef_ = regression.coef_[:, 1:] @ span.axes / scale
        self.intercept_ = regression.intercept_ - self.coef_ @ span.centre
        return self

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the probability of each class."""
        self._check_fitted_on(X)
        scores = as_points(X, self.input) @ self.coef_.T + self.intercept_
        return softmax(np.pad(scores, ((0, 0), (len(self.classes_) - len(self.coef_), 0))), axis=1)

    def predict(self, X: Any) -> Array:
        """The class with the largest entry of ``predict_proba``."""
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def fit_summary(self) -> dict[str, Any]:
        return dict(self.search_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _regression(C: float, tol: float) -> LogisticRegression:
    return LogisticRegression(**_strength(C), tol=tol, max_iter=2000, warm_start=True)


def _strength(C: float) -> dict[str, float]:
    """From version 1.10, scikit-learn takes 1/C under the name alpha."""
    return {"alpha": 1 / C} if "alpha" in LogisticRegression().get_params() else {"C": C}


def _padded(coordinates: Array) -> Array:
    """With a first column of zeros, since equal samples have no coordinates and scikit-learn needs one."""
    return np.pad(coordinates, ((0, 0), (1, 0)))
