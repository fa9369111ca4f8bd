"""The frozen classifier for one subject that ``AdaptiveClassifier.adapt`` gives."""

from typing import Any

import numpy as np
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.ensemble.classifier import AutoClassifier
from eigenmetric.estimators.ensemble.members import Member
from eigenmetric.estimators.ensemble.views import Views, views_of
from eigenmetric.estimators.preprocessing.align import Align
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form

_FLOOR = 0.05
"""Added to the probabilities over all classes, so that the subject's own samples can overrule any of them."""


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
    voters_: list[tuple[float, AutoClassifier, Array]]
    """The others' model and any of the subject's labels, each with its weight and offsets for its logits."""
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
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices of the subject.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        aligned = self.align_.spectra(self._queries(X))
        views = plain_views(aligned)
        logits = votes(self.voters_, aligned) + self.offsets_
        logits += sum(factor * member.scores(views) for factor, member in self.members_)
        return softmax(self.sharpness_ * logits, axis=1)


def plain_views(aligned: Spectra) -> Views:
    return views_of(aligned, np.eye(aligned.d))


def log_probabilities(model: AutoClassifier, aligned: Spectra) -> Array:
    return np.log(np.maximum(model.predict_proba(aligned), 1e-300))


def floored(logits: Array) -> Array:
    return np.log(softmax(logits, axis=1) + _FLOOR / logits.shape[1])


def votes(voters: list[tuple[float, AutoClassifier, Array]], aligned: Spectra) -> Array:
    """(n, classes): the weighted sum of the voters' logits."""
    return np.sum(
        [weight * floored(log_probabilities(model, aligned) + offsets) for weight, model, offsets in voters],
        axis=0,
    )
