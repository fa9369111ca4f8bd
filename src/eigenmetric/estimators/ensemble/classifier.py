"""A classifier that needs no settings."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import draw_seed
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.ensemble import metrics
from eigenmetric.estimators.ensemble.base import Ensemble
from eigenmetric.estimators.ensemble.last_steps import class_targets, discriminant, kernel_ridge
from eigenmetric.estimators.ensemble.members import (
    MemberSpec,
    describe_stacking,
    scores_on_folds,
    stacking_folds,
)
from eigenmetric.estimators.ensemble.stacking import StackingWeights, stack_classifiers
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold, usable_groups
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.progress import progress

_LDA = partial(discriminant, whitening=None)
_MEAN = partial(discriminant, whitening=3.0)
_SMOOTH = partial(kernel_ridge, gamma=1.0, penalty=1.0)
_LOCAL = partial(kernel_ridge, gamma=3.0, penalty=0.3)
_CLOSE = partial(kernel_ridge, gamma=1.0, penalty=0.01)
_SHARP = partial(kernel_ridge, gamma=1.0, penalty=0.1, power=0.5)

# The names are keys of ``weights_`` in stored models, where "telling" stands for discriminant.
MEMBERS = (
    MemberSpec("tangent space, LDA", metrics.tangent, _LDA),
    MemberSpec("tangent space, local kernel", metrics.tangent, _LOCAL),
    MemberSpec("tangent space, close fit", metrics.tangent, _CLOSE),
    MemberSpec("telling axes, nearest mean", metrics.discriminant_axes, _MEAN),
    MemberSpec("telling axes, smooth kernel", metrics.discriminant_axes, _SMOOTH),
    MemberSpec("telling axes, sharp kernel", metrics.discriminant_axes, _SHARP),
    MemberSpec("telling entries, nearest mean", metrics.discriminant_entries, _MEAN),
    MemberSpec("telling entries, sharp kernel", metrics.discriminant_entries, _SHARP),
    MemberSpec("spatial filters, LDA", metrics.spatial_filters, _LDA),
    MemberSpec("shape, smooth kernel", metrics.shape, _SMOOTH),
    MemberSpec("variances, smooth kernel", metrics.variances, _SMOOTH),
    MemberSpec("correlations, smooth kernel", metrics.correlations, _SMOOTH),
)


class AutoClassifier(BaseClassifier, Ensemble):
    """Classify SPD matrices with an ensemble that needs no tuning and gives calibrated probabilities.

    The ensemble has twelve members. Each combines a metric (a way to compare matrices) with a linear or
    kernel classifier. ``fit`` calibrates and weights the members by cross-validation on the training data,
    which is known as stacking. If you pass ``groups`` (such as subjects) to ``fit``, the cross-validation
    holds out whole groups, provided that most samples belong to a class that occurs in several groups.

    All classes have the same weight, however many samples they have. The probabilities therefore assume that
    all classes are equally common. The result does not depend on the units of the input or on the order of
    the channels. The fitted model stores no training samples, because it approximates the kernels with random
    features [2]_, whose weights it masks with noise.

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
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AutoRegressor : The same approach for numeric targets.
    Align : Put it before this classifier if new samples will come from new subjects.

    References
    ----------
    .. [1] D. H. Wolpert, "Stacked generalization", Neural Networks 5(2), 241–259, 1992.
    .. [2] A. Rahimi and B. Recht, "Random features for large-scale kernel machines", NIPS, 2007.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import AutoClassifier, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = AutoClassifier().fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model.predict_proba(X[40:]).shape
    (20, 2)
    """

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        views, groups = self._training_views(spectra), usable_groups(codes, groups)
        seed = draw_seed(self.random_state)
        folds = stacking_folds(codes, groups, seed)
        log_sizes = np.log(np.bincount(codes))
        stack = _stack(views, codes, folds, log_sizes)
        self.search_ = describe_stacking(folds, groups)
        self.intercept_ = stack.bias * log_sizes
        self._keep(MEMBERS, stack.shares, stack.factors, views, class_targets(codes), seed)

    def predict_proba(self, X: Any) -> Array:
        """Estimate the probability of each class, assuming that all classes are equally common.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class, in the order of ``classes_``. The probabilities were calibrated on
            held-out training samples, so they are reliable only for similar samples.
        """
        return softmax(self._combined_scores(X), axis=1)


def _stack(views: Views, codes: Array, folds: list[Fold], log_sizes: Array) -> StackingWeights:
    if not folds:
        shares = np.full(len(MEMBERS), 1 / len(MEMBERS))
        return StackingWeights(shares, shares, 0.0)
    rows = np.concatenate([held_out for _, held_out in folds])
    scores = scores_on_folds(MEMBERS, views, codes, progress(folds, "AutoClassifier"))
    return stack_classifiers(scores, codes[rows], log_sizes)
