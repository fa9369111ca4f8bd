"""The frozen decoder for one subject that ``AutoDecoder.adapt`` gives."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.decoder.epochs import as_epochs
from eigenmetric.decoder.parts import joined
from eigenmetric.estimators.adaptive.adapted import AdaptedClassifier
from eigenmetric.estimators.adaptive.self_training import MetricLearner
from eigenmetric.estimators.ensemble.metrics import MemberMetric


class AdaptedDecoder(AdaptedClassifier):
    """Labels the epochs of one subject or session, each by itself. It keeps no sample.

    Parameters
    ----------
    sampling_rate : float
        In Hz.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    """

    input: Any = "series"

    def __init__(self, sampling_rate: float | None = None) -> None:
        self.sampling_rate = sampling_rate

    def _prepare(self, X: Any) -> Array:
        return as_epochs(X)

    @property
    def _others(self) -> Any:
        """The others' decoder, with this subject's means in the place of the training data's."""
        return self.voters_[0][1]

    def aligned(self, samples: Array) -> Array:
        return samples

    def views(self, aligned: Array) -> list[Any]:
        return self._others.features(aligned)

    def metrics(self, aligned: Array) -> tuple[MemberMetric, MetricLearner]:
        representations = [part.representation for part in self._others.parts_]
        weights = list(self._others.weights_.values())

        def learn(features: list[Any], beliefs: Array) -> MemberMetric:
            codes = np.unique(beliefs.argmax(axis=1), return_inverse=True)[1]
            pairs = zip(representations, features, strict=True)
            learned = [one.members[0].metric(own, codes) if codes.any() else one.plain for one, own in pairs]
            return joined(learned, weights, features)

        return joined([one.plain for one in representations], weights, self.views(aligned)), learn

    def unscaled_points(self, aligned: Array) -> Array:
        return self._others.parts_[0].representation.plain.embed(self.views(aligned)[0])
