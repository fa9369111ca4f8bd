"""The step for a learned metric that no vectors can stand for."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator


class LearnedDistances(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Map a sample to its distances from the training samples, under the metric that ``learner`` learns."""

    def __init__(self, learner: Any = None) -> None:
        self.learner = learner

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self.learner.fit(X, y, groups=groups)
        self.samples_ = np.asarray(X)
        return self

    def transform(self, X: Any) -> Array:
        return self.learner.pairwise_distances(X, self.samples_)

    def fit_summary(self) -> dict[str, Any]:
        return self.learner.fit_summary()
