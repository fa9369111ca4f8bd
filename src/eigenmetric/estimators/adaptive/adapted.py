"""The frozen classifier for one subject that ``AdaptiveClassifier.adapt`` gives."""

from typing import Any

import numpy as np
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.adaptive.self_training import MetricLearner, discriminant_axes
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.ensemble.members import Member
from eigenmetric.estimators.ensemble.metrics import MemberMetric, OneView
from eigenmetric.estimators.ensemble.views import views_of
from eigenmetric.estimators.preprocessing.align import Align
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import Form

_FLOOR = 0.05
"""Added to the probabilities over all classes, so that the subject's own samples can overrule any of them."""
Voter = tuple[float, BaseClassifier, Array]
"""A model with its weight, and offsets for its logits."""


class AdaptedClassifier(BaseClassifier):
    """Labels the samples of one subject, session or site, each by itself. It keeps no sample.

    Parameters
    ----------
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    """

    align_: Align
    voters_: list[Voter]
    """The others' model, and any of the subject's labels."""
    members_: list[tuple[float, Member]]
    offsets_: Array
    sharpness_: float

    def __init__(self, *, input: Form = "spd") -> None:
        self.input = input

    def fit(self, X: Any, y: Any, groups: Any = None) -> Any:
        raise InputError("An adapted classifier is frozen. Call adapt on the AdaptiveClassifier again.")

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """Estimate the probability of each class, were all classes equally common.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Samples of the subject.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        aligned = self.aligned(self._queries(X))
        views = self.views(aligned) if self.members_ else None
        logits = votes(self.voters_, aligned) + self.offsets_
        for factor, member in self.members_:
            logits += factor * member.scores(views)
        return softmax(self.sharpness_ * logits, axis=1)

    def aligned(self, samples: Any) -> Any:
        """What the voters take."""
        return self.align_.spectra(samples)

    def views(self, aligned: Any) -> Any:
        """What the members take."""
        return views_of(aligned, np.eye(aligned.d))

    def metrics(self, aligned: Any) -> tuple[MemberMetric, MetricLearner]:
        """For self-training: one that needs no labels, and what learns one."""
        return OneView("tangent"), discriminant_axes

    def unscaled_points(self, aligned: Any) -> Array:
        """Those in which a lack of classes shows."""
        return self.align_.unscaled_points(aligned)


def log_probabilities(model: BaseClassifier, aligned: Any) -> Array:
    return np.log(np.maximum(model.predict_proba(aligned), 1e-300))


def floored(logits: Array) -> Array:
    return np.log(softmax(logits, axis=1) + _FLOOR / logits.shape[1])


def votes(voters: list[Voter], aligned: Any) -> Array:
    """(n, classes): the weighted sum of the voters' logits."""
    return np.sum(
        [weight * floored(log_probabilities(model, aligned) + offsets) for weight, model, offsets in voters],
        axis=0,
    )
