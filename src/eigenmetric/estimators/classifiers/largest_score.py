"""The classifier that follows a learner whose output is a score for each class."""

from typing import Any, Self

from sklearn.base import ClassifierMixin

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator
from eigenmetric.geometry.validation import as_vectors


class LargestScore(ClassifierMixin, Estimator):
    """Predict the class of the largest column, as after ``CDL(variant="pls")``. Ties go to the first."""

    def __init__(self) -> None:
        """There are no settings."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Note the classes. ``X`` has a column for each, in sorted order."""
        scores = as_vectors(X)
        self._start_fit(scores, len(scores), y, groups)
        if scores.shape[1] != len(self.classes_):
            raise InputError(
                f"X has {scores.shape[1]} columns, but y has {len(self.classes_)} classes. "
                'LargestScore needs a score for each class, as CDL(variant="pls") gives.'
            )
        return self

    def decision_function(self, X: Any) -> Array:
        """The scores as they are. For two classes (n,), the lead of the second."""
        self._check_fitted_on(X)
        scores = as_vectors(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """The class with the largest score."""
        self._check_fitted_on(X)
        return self.classes_[as_vectors(X).argmax(axis=1)]
