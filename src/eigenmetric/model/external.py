"""The adapter that lets any object with ``fit`` and ``transform`` or ``predict`` be a step."""

from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import config_context
from sklearn.base import ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator, numbers_of_samples
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form, exponentiate
from eigenmetric.model.external_errors import as_input_error
from eigenmetric.notes import listing


def labels_samples(estimator: Any) -> bool:
    """Whether it is a classifier or a regressor. A transformer such as KMeans has a ``predict`` too."""
    if isinstance(estimator, TransformerMixin):
        return isinstance(estimator, ClassifierMixin | RegressorMixin)
    return hasattr(estimator, "predict")


def _scores_each_class(outside: Any) -> bool:
    """scikit-learn's SVMs can be asked for a score for each pair of classes instead."""
    by_pairs = getattr(outside.estimator, "decision_function_shape", None) == "ovo"
    return hasattr(outside.estimator, "decision_function") and not by_pairs


class External(Estimator):
    """Give a user's estimator plain arrays, and check what it gives back.

    It gets a copy of the samples, and classes as text or targets as numbers. Each of its methods that has
    an argument ``groups`` gets those too.

    Parameters
    ----------
    estimator : the user's object. It is fitted in place, as the steps of a ``Pipeline`` are.
    input : "log" where the step before gives matrix logarithms.
    time_first : for an estimator that takes (time, channel), the number of channels. Series that have so many
        rows are turned.
    """

    __metadata_request__transform: ClassVar[dict[str, bool]] = {"groups": True}
    __metadata_request__predict: ClassVar[dict[str, bool]] = {"groups": True}
    __metadata_request__predict_proba: ClassVar[dict[str, bool]] = {"groups": True}
    __metadata_request__decision_function: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, estimator: Any = None, input: Form = "spd", time_first: int | None = None) -> None:
        self.estimator = estimator
        self.input = input
        self.time_first = time_first

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self.classes_ = self.labels_ = np.unique(y)
        if hasattr(X, "shape"):
            self.sample_shape_ = tuple(X.shape[1:])
        self._call("fit", X, np.array(y), groups=groups)
        return self

    def fit_transform(self, X: Any, y: Any, groups: Any = None) -> Array:
        """Not the estimator's own ``fit_transform``, which could part the saved model from the scored."""
        return self.fit(X, y, groups).transform(X, groups)

    def alone(self, X: Any) -> Array:
        """Fit without labels, if it has a ``fit``, and transform."""
        if hasattr(self.estimator, "fit"):
            self._call("fit", X, None, groups=None)
        return self.transform(X)

    def transform(self, X: Any, groups: Any = None) -> Array:
        return self._one_each("transform", X, groups)

    def predict(self, X: Any, groups: Any = None) -> Array:
        predicted = self._one_each("predict", X, groups)
        if self.labels_.dtype.kind == "f":
            return numbers_of_samples(predicted.ravel(), len(X), f"The result of {self._name}.predict")
        predicted = predicted.astype(str)
        known = self.labels_.astype(str)
        strange = predicted[:1].tolist() if predicted.ndim > 1 else np.setdiff1d(predicted, known).tolist()
        if strange:
            raise InputError(
                f"{self._name}.predict gave {strange[0]!r}, which is not one of the training labels "
                f"({listing(known, 5)}). It must give one of those for each sample."
            )
        order = known.argsort()
        return self.classes_[order[np.searchsorted(known, predicted, sorter=order)]]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any, groups: Any = None) -> Array:
        return self._by_class(self._one_each("predict_proba", X, groups))

    @available_if(_scores_each_class)
    def decision_function(self, X: Any, groups: Any = None) -> Array:
        return self._by_class(self._one_each("decision_function", X, groups))

    @property
    def _name(self) -> str:
        return type(self.estimator).__name__

    def _by_class(self, scores: Array) -> Array:
        """Scores in the order of our classes, which need not be that of the estimator's ``classes_``."""
        theirs = np.asarray(getattr(self.estimator, "classes_", self.labels_)).astype(str)
        if scores.ndim == 1 and len(theirs) == 2:
            return scores if theirs[0] == str(self.labels_[0]) else -scores
        if scores.shape[1:] != theirs.shape or set(theirs) != set(self.labels_.astype(str)):
            return scores
        return scores[:, [theirs.tolist().index(label) for label in self.labels_.astype(str)]]

    def _one_each(self, method: str, X: Any, groups: Any) -> Array:
        result = np.asarray(self._call(method, X, groups=groups))
        if result.shape[:1] != (len(X),):
            raise InputError(
                f"{self._name}.{method} must return an array with an entry for each of the {len(X)} "
                f"samples, but gave the shape {result.shape}."
            )
        return result

    def _call(self, method: str, X: Any, *others: Any, groups: Any) -> Any:
        if not hasattr(self.estimator, method):
            raise InputError(
                f"{self._name} has no method {method}. A step needs fit and transform; the last may have "
                "fit and predict instead."
            )
        function, samples = getattr(self.estimator, method), self._plain(X)
        told = {"groups": np.array(groups)} if groups is not None and _takes_groups(function) else {}
        # Routing is ours to use; the estimator may pass its own arguments on in the older way.
        with as_input_error(f"{self._name}.{method}"), config_context(enable_metadata_routing=False):
            return function(samples, *others, **told)

    def _plain(self, X: Any) -> Any:
        if isinstance(X, Spectra):
            return X.matrices()
        if self.time_first and np.ndim(X[0]) == 2 and len(X[0]) == self.time_first:
            return [np.array(sample.T) for sample in X]
        if isinstance(X, list):
            return [np.array(sample) for sample in X]
        return exponentiate(X) if self.input == "log" else np.array(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _takes_groups(function: Any) -> bool:
    return "groups" in signature(function).parameters
