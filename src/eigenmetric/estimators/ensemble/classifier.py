"""A classifier that needs no settings."""

from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble import metrics
from eigenmetric.estimators.ensemble.base import Blend
from eigenmetric.estimators.ensemble.last_steps import Lesson, discriminant, kernel_ridge
from eigenmetric.estimators.ensemble.members import Blueprint, described, held_out_scores, weighing_folds
from eigenmetric.estimators.ensemble.stacking import Weighing, weigh_classifiers
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold, separating_groups
from eigenmetric.estimators.tuning.weights import balancing
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.progress import progress

_LDA = partial(discriminant, whitening=None)
_MEAN = partial(discriminant, whitening=3.0)
_SMOOTH = partial(kernel_ridge, gamma=1.0, penalty=1.0)
_LOCAL = partial(kernel_ridge, gamma=3.0, penalty=0.3)
_CLOSE = partial(kernel_ridge, gamma=1.0, penalty=0.01)
_SHARP = partial(kernel_ridge, gamma=1.0, penalty=0.1, power=0.5)

BLUEPRINTS = (
    Blueprint("tangent space, LDA", metrics.tangent, _LDA),
    Blueprint("tangent space, local kernel", metrics.tangent, _LOCAL),
    Blueprint("tangent space, close fit", metrics.tangent, _CLOSE),
    Blueprint("telling axes, nearest mean", metrics.telling_axes, _MEAN),
    Blueprint("telling axes, smooth kernel", metrics.telling_axes, _SMOOTH),
    Blueprint("telling axes, sharp kernel", metrics.telling_axes, _SHARP),
    Blueprint("telling entries, nearest mean", metrics.telling_entries, _MEAN),
    Blueprint("telling entries, sharp kernel", metrics.telling_entries, _SHARP),
    Blueprint("spatial filters, LDA", metrics.spatial_filters, _LDA),
    Blueprint("shape, smooth kernel", metrics.shape, _SMOOTH),
    Blueprint("variances, smooth kernel", metrics.variances, _SMOOTH),
    Blueprint("correlations, smooth kernel", metrics.correlations, _SMOOTH),
)


class AutoClassifier(ClassifierMixin, Blend):
    """Calibrated probabilities from a blend of twelve classifiers, each a metric with a last step.

    The members are calibrated and weighed on folds of the training data, which hold out whole ``groups``
    where those are given. All classes count alike, however many samples they have: the probabilities are
    those for equally common classes. Nothing depends on the unit of the input or the order of the channels.

    Parameters
    ----------
    input : "log" where X holds matrix logarithms.
    random_state : seeds the folds.

    Attributes
    ----------
    classes_ : the sorted labels, in the order of the columns of ``predict_proba``.
    weights_ : by name, each member's share in the blend.
    search_ : a sentence that says how they were found.
    """

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, their labels and, if known, their subjects or sites."""
        self._check_settings()
        spectra = as_spectra(X, self.input)
        codes, groups = self._start_fit(spectra, len(spectra), y, groups)
        views, groups = self._training_views(spectra), separating_groups(codes, groups)
        folds, log_sizes = weighing_folds(codes, groups, self.random_state), np.log(np.bincount(codes))
        weighing = _weighing(views, codes, folds, log_sizes)
        self.search_ = described(folds, groups)
        self.intercept_ = weighing.bias * log_sizes
        self._keep(BLUEPRINTS, weighing.shares, weighing.factors, views, _lesson(codes))
        return self

    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the probability of each class, were all classes equally common."""
        return softmax(self._blended(X), axis=1)

    def predict(self, X: Any) -> Array:
        """The class with the largest entry of ``predict_proba``."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]


def _lesson(codes: Array) -> Lesson:
    classes, codes = np.unique(codes, return_inverse=True)
    return Lesson(codes, np.eye(len(classes))[codes] - 1 / len(classes), balancing(codes))


def _weighing(views: Views, codes: Array, folds: list[Fold], log_sizes: Array) -> Weighing:
    if not folds:
        shares = np.full(len(BLUEPRINTS), 1 / len(BLUEPRINTS))
        return Weighing(shares, shares, 0.0)
    scores = []
    for train, held_out in progress(folds, "AutoClassifier"):
        found = held_out_scores(BLUEPRINTS, views[train], _lesson(codes[train]), views[held_out])
        # A class that the training part lacks gets the lowest score.
        of_all = np.repeat(found.min(axis=2, keepdims=True), len(log_sizes), axis=2)
        of_all[:, :, np.unique(codes[train])] = found
        scores.append(of_all)
    rows = np.concatenate([held_out for _, held_out in folds])
    return weigh_classifiers(np.concatenate(scores, axis=1), codes[rows], log_sizes)
