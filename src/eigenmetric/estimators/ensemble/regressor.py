"""A regressor that needs no settings."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import skew, yeojohnson
from sklearn.base import RegressorMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import draw_seed
from eigenmetric.estimators.ensemble import metrics
from eigenmetric.estimators.ensemble.base import Ensemble
from eigenmetric.estimators.ensemble.last_steps import TrainingTargets, kernel_ridge
from eigenmetric.estimators.ensemble.members import (
    MemberSpec,
    describe_stacking,
    held_out_scores,
    stacking_folds,
)
from eigenmetric.estimators.ensemble.stacking import stack_regressors
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.estimators.tuning.levels import levels
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.progress import progress

_N_LEVELS = 3
_SKEWED, _GRID = 0.5, 512
_LINEAR = partial(kernel_ridge, gamma=0.01, penalty=1e-4)
_DAMPED = partial(kernel_ridge, gamma=0.1, penalty=0.2)
_SMOOTH = partial(kernel_ridge, gamma=0.5, penalty=0.3)
_LOCAL = partial(kernel_ridge, gamma=2.0, penalty=0.1)

MEMBERS = (
    MemberSpec("tangent space, nearly linear", metrics.tangent, _LINEAR),
    MemberSpec("tangent space, damped", metrics.tangent, _DAMPED),
    MemberSpec("tangent space, smooth kernel", metrics.tangent, _SMOOTH),
    MemberSpec("tangent space, local kernel", metrics.tangent, _LOCAL),
    MemberSpec("telling axes, smooth kernel", metrics.discriminant_axes, _SMOOTH),
    MemberSpec("telling entries, smooth kernel", metrics.discriminant_entries, _SMOOTH),
    MemberSpec("spatial filters, nearly linear", metrics.spatial_filters, _LINEAR),
    MemberSpec("variances, smooth kernel", metrics.variances, _SMOOTH),
    MemberSpec("correlations, smooth kernel", metrics.correlations, _SMOOTH),
)


@dataclass(frozen=True)
class TargetScale:
    """A rising map of the training targets, given by its values. Without any, it is the identity."""

    targets: Array | None = None
    images: Array | None = None

    def transform(self, targets: Array) -> Array:
        if self.targets is None or self.images is None:
            return targets
        return np.interp(targets, self.targets, self.images)

    def inverse_transform(self, images: Array) -> Array:
        if self.targets is None or self.images is None:
            return images
        return np.interp(images, self.images, self.targets)


class AutoRegressor(RegressorMixin, Ensemble):
    """Predict a number from an SPD matrix with an ensemble that needs no tuning.

    The members of the ensemble are kernel ridge regressions that use several different metrics. ``fit``
    weights them by cross-validation on the training data, which is known as stacking. If you pass ``groups``
    (such as subjects) to ``fit``, the cross-validation holds out whole groups. If no member can predict the
    held-out samples, the predictions stay near the mean of the training targets. The fitted model stores no
    training samples.

    Skewed targets are transformed to a symmetric scale, if that lowers the cross-validated absolute error.
    The model then predicts something closer to a median than a mean, and stays within the range of the
    training targets.

    Parameters
    ----------
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds and the random features. An int makes fits repeatable.

    Attributes
    ----------
    weights_ : dict of str to float
        The weight of each member in the ensemble, keyed by the member's name.
    search_ : str
        A sentence that says how the weights were found.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AutoClassifier : The same approach for classes.

    References
    ----------
    .. [1] L. Breiman, "Stacked regressions", Machine Learning 24, 49–64, 1996.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import AutoRegressor, Covariances
    >>> random = np.random.default_rng(0)
    >>> series, y = random.normal(size=(80, 4, 200)), random.uniform(1, 3, size=80)
    >>> series[:, 0] *= y[:, None]  # The target is the amplitude of the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> AutoRegressor().fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9
    True
    """

    def _learn(self, spectra: Spectra, targets: Array, groups: Array | None) -> None:
        views, seed = self._training_views(spectra), draw_seed(self.random_state)
        folds = stacking_folds(levels(targets, _N_LEVELS), groups, seed)
        self.scale_, shares = _validated(views, targets, folds)
        self.search_ = describe_stacking(folds, groups)
        images = self.scale_.transform(targets)[:, None]
        self.intercept_ = images.mean(axis=0)
        unit = float(images.std())  # The members work in single precision, whose range is small.
        self._keep(MEMBERS, shares, shares * unit, views, _training_targets(images / unit), seed)

    def predict(self, X: Any) -> Array:
        """Predict the target value of each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The predicted values.
        """
        combined = self._combined_scores(X)
        return self.scale_.inverse_transform(combined[:, 0])


def _training_targets(images: Array) -> TrainingTargets:
    """What the members learn from, given the targets on one or more scales, (n, scales)."""
    return TrainingTargets(
        levels(images[:, 0], _N_LEVELS), images - images.mean(axis=0), np.ones(len(images))
    )


def _scales(targets: Array) -> list[TargetScale]:
    """The identity; and for skewed targets, Yeo and Johnson's power of the standardised values."""
    standard = (targets - targets.mean()) / targets.std()
    if abs(skew(standard)) < _SKEWED or len(np.unique(targets)) <= _N_LEVELS:
        return [TargetScale()]
    # An even grid, since the targets themselves are the subjects' data.
    grid = np.linspace(standard.min(), standard.max(), _GRID)
    images = yeojohnson(grid, yeojohnson(standard)[1])
    return [TargetScale(), TargetScale(targets.mean() + targets.std() * grid, images)]


def _validated(views: Views, targets: Array, folds: list[Fold]) -> tuple[TargetScale, Array]:
    """The scale with the least absolute error on the folds, and the members' shares on it."""
    if not folds:
        return TargetScale(), np.full(len(MEMBERS), 1 / len(MEMBERS))
    scales = _scales(targets)
    images = np.column_stack([scale.transform(targets) for scale in scales])
    units = images.std(axis=0)
    found = [
        held_out_scores(MEMBERS, views[train], _training_targets(images[train] / units), views[held_out])
        * units
        for train, held_out in progress(folds, "AutoRegressor")
    ]
    predictions, rows = np.concatenate(found, axis=1), np.concatenate([held_out for _, held_out in folds])
    means = np.vstack([np.tile(images[train].mean(axis=0), (len(held_out), 1)) for train, held_out in folds])
    shares, errors = [], []
    for place, scale in enumerate(scales):
        shares.append(stack_regressors(predictions[:, :, place], images[rows, place] - means[:, place]))
        combined = scale.inverse_transform(means[:, place] + shares[-1] @ predictions[:, :, place])
        errors.append(np.abs(combined - targets[rows]).mean())
    best = int(np.argmin(errors))
    return scales[best], shares[best]
