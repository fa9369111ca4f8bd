"""The classifier that follows a learner whose output is a score for each class."""

from typing import Any

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.geometry.validation import as_vectors


class LargestScore(BaseClassifier):
    """Predict the class of the largest column, as after ``CDL(variant="pls")``. Ties go to the first."""

    _input_ndim = (2,)

    def __init__(self) -> None:
        """There are no settings."""

    def _prepare(self, X: Any) -> Array:
        return as_vectors(X)

    def _learn(self, scores: Array, codes: Array, groups: Array | None) -> None:
        if scores.shape[1] != len(self.classes_):
            raise InputError(
                f"X has {scores.shape[1]} columns, but y has {len(self.classes_)} classes. "
                'LargestScore needs a score for each class, as CDL(variant="pls") gives.'
            )

    def decision_function(self, X: Any) -> Array:
        """The scores as they are. For two classes (n,), the lead of the second."""
        scores = self._queries(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        best = self._queries(X).argmax(axis=1)
        return self.classes_[best]
