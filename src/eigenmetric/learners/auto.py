"""A metric that needs no settings."""

from typing import Any, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimator import Natural, inner_folds
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form
from eigenmetric.learners.auto_discriminant import Scatter
from eigenmetric.learners.base import MatrixLearner

_SETTINGS = ((0.0, 1.0), (0.0, 0.1), (1.0, 0.1), (10.0, 0.1))


class AutoMetric(MatrixLearner):
    """Choose a metric by the accuracy of the nearest neighbour on folds of the training data.

    Attributes
    ----------
    chosen_, reason_, scores_ : the name of the metric, why it won, and each candidate's validation score.
    """

    def __init__(self, *, input: Form = "spd", output: Form = "spd", random_state: Natural = 0) -> None:
        self.input = input
        self.output = output
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, their labels and, if known, their subjects or sites."""
        spectra, codes, groups = self._training_data(X, y, groups)
        self.level_ = float(spectra.log_values.mean())
        points = spectra.embed(spectra.log_values - self.level_)
        right = np.zeros(len(_SETTINGS))
        for train, held_out in inner_folds(codes, groups, 3, self.random_state):
            scatter = Scatter(points[train], codes[train])
            for index, settings in enumerate(_SETTINGS):
                mapped = scatter.discriminant(*settings).apply(points)
                found = nearest(mapped[held_out], mapped[train], 1)[0][:, 0]
                right[index] += np.sum(codes[train][found] == codes[held_out])
        names = [f"whitening {whitening:g}, rest {rest:g}" for whitening, rest in _SETTINGS]
        self.scores_ = dict(zip(names, (right / len(codes)).tolist(), strict=True))
        self.chosen_ = names[right.argmax()]
        self.reason_ = "It has the best accuracy on the inner folds."
        self.discriminant_ = Scatter(points, codes).discriminant(*_SETTINGS[right.argmax()])
        return self

    def _map(self, spectra: Spectra) -> Array:
        points = self.discriminant_.apply(spectra.embed(spectra.log_values - self.level_))
        return unvectorize(points) + self.level_ * np.eye(spectra.d)

    def _summary(self) -> dict[str, Any]:
        return {"chosen": self.chosen_, "reason": self.reason_, "scores": self.scores_}
