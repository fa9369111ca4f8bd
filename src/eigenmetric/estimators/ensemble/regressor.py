"""A regressor that needs no settings."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.stats import skew, yeojohnson
from sklearn.base import RegressorMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble import metrics
from eigenmetric.estimators.ensemble.base import Blend
from eigenmetric.estimators.ensemble.last_steps import Lesson, kernel_ridge
from eigenmetric.estimators.ensemble.members import Blueprint, described, held_out_scores, weighing_folds
from eigenmetric.estimators.ensemble.stacking import weigh_regressors
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.estimators.tuning.levels import levels
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.progress import progress

_N_LEVELS = 3
_SKEWED = 0.5
_LINEAR = partial(kernel_ridge, gamma=0.01, penalty=1e-4)
_DAMPED = partial(kernel_ridge, gamma=0.1, penalty=0.2)
_SMOOTH = partial(kernel_ridge, gamma=0.5, penalty=0.3)
_LOCAL = partial(kernel_ridge, gamma=2.0, penalty=0.1)

BLUEPRINTS = (
    Blueprint("tangent space, nearly linear", metrics.tangent, _LINEAR),
    Blueprint("tangent space, damped", metrics.tangent, _DAMPED),
    Blueprint("tangent space, smooth kernel", metrics.tangent, _SMOOTH),
    Blueprint("tangent space, local kernel", metrics.tangent, _LOCAL),
    Blueprint("telling axes, smooth kernel", metrics.telling_axes, _SMOOTH),
    Blueprint("telling entries, smooth kernel", metrics.telling_entries, _SMOOTH),
    Blueprint("spatial filters, nearly linear", metrics.spatial_filters, _LINEAR),
    Blueprint("variances, smooth kernel", metrics.variances, _SMOOTH),
    Blueprint("correlations, smooth kernel", metrics.correlations, _SMOOTH),
)


@dataclass(frozen=True)
class TargetScale:
    """A rising map of the training targets, given by its values. Without any, it is the identity."""

    targets: Array | None = None
    images: Array | None = None

    def there(self, targets: Array) -> Array:
        if self.targets is None or self.images is None:
            return targets
        return np.interp(targets, self.targets, self.images)

    def back(self, images: Array) -> Array:
        if self.targets is None or self.images is None:
            return images
        return np.interp(images, self.images, self.targets)


class AutoRegressor(RegressorMixin, Blend):
    """Predict a number from an SPD matrix, by a blend of kernel ridge regressions under several metrics.

    The members are weighed on folds of the training data, which hold out whole ``groups`` where those are
    given. Where none predicts the held-out samples, the blend stays near the training mean. Skewed targets
    are learned on a scale that makes them symmetric, if that lowers the absolute error on those folds.
    Predictions are then nearer to a median than to a mean, and stay within the training range.

    Parameters
    ----------
    input : "log" where X holds matrix logarithms.
    random_state : seeds the folds.

    Attributes
    ----------
    weights_ : by name, each member's share in the blend.
    search_ : a sentence that says how they were found.
    """

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, a number for each and, if known, their subjects or sites."""
        self._check_settings()
        spectra = as_spectra(X, self.input)
        targets, groups = self._start_regression(spectra, len(spectra), y, groups)
        views = self._training_views(spectra)
        folds = weighing_folds(levels(targets, _N_LEVELS), groups, self.random_state)
        self.scale_, shares = _validated(views, targets, folds)
        self.search_ = described(folds, groups)
        images = self.scale_.there(targets)[:, None]
        self.intercept_ = images.mean(axis=0)
        self._keep(BLUEPRINTS, shares, shares, views, _lesson(images))
        return self

    def predict(self, X: Any) -> Array:
        """(n,): the number for each matrix."""
        blended = self._blended(X)
        return self.scale_.back(blended[:, 0])


def _lesson(images: Array) -> Lesson:
    """From the targets on one or more scales, (n, scales)."""
    return Lesson(levels(images[:, 0], _N_LEVELS), images - images.mean(axis=0), np.ones(len(images)))


def _scales(targets: Array) -> list[TargetScale]:
    """The identity; and for skewed targets, Yeo and Johnson's power of the standardised values."""
    standard = (targets - targets.mean()) / targets.std()
    distinct, first = np.unique(targets, return_index=True)
    if abs(skew(standard)) < _SKEWED or len(distinct) <= _N_LEVELS:
        return [TargetScale()]
    return [TargetScale(), TargetScale(distinct, yeojohnson(standard)[0][first])]


def _validated(views: Views, targets: Array, folds: list[Fold]) -> tuple[TargetScale, Array]:
    """The scale with the least absolute error on the folds, and the members' shares on it."""
    if not folds:
        return TargetScale(), np.full(len(BLUEPRINTS), 1 / len(BLUEPRINTS))
    scales = _scales(targets)
    images = np.column_stack([scale.there(targets) for scale in scales])
    found = [
        held_out_scores(BLUEPRINTS, views[train], _lesson(images[train]), views[held_out])
        for train, held_out in progress(folds, "AutoRegressor")
    ]
    predictions, rows = np.concatenate(found, axis=1), np.concatenate([held_out for _, held_out in folds])
    means = np.vstack([np.tile(images[train].mean(axis=0), (len(held_out), 1)) for train, held_out in folds])
    shares, errors = [], []
    for place, scale in enumerate(scales):
        shares.append(weigh_regressors(predictions[:, :, place], images[rows, place] - means[:, place]))
        blended = scale.back(means[:, place] + shares[-1] @ predictions[:, :, place])
        errors.append(np.abs(blended - targets[rows]).mean())
    best = int(np.argmin(errors))
    return scales[best], shares[best]
