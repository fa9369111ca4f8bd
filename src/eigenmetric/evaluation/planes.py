"""Held-out samples in two dimensions, before and after learning, for the report to draw."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.last_steps import TrainingTargets, discriminant
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.geometry.span import span_of

_ENOUGH_SHOWN, _MOST_SHOWN, _MOST_TRAINED = 150, 600, 1000


@dataclass(frozen=True)
class Planes:
    """Held-out samples in two dimensions."""

    before: Array
    after: Array
    targets: Array


def fold_to_draw(folds: list[Fold], strata: Array) -> Fold:
    """The first test parts together, as many as fill a picture while most of the training part is left."""
    train, test = folds[0]
    for other_train, other_test in folds[1:]:
        left = np.intersect1d(train, other_train)
        if len(test) >= _ENOUGH_SHOWN or len(left) < 0.7 * len(folds[0][0]):
            break
        if len(set(strata[left])) == len(set(strata[train])):
            train, test = left, np.union1d(test, other_test)
    random = np.random.default_rng(0)
    thinned = np.sort(random.permutation(train)[:_MOST_TRAINED])
    enough = len(set(strata[thinned])) > 1
    return thinned if enough else train, np.sort(random.permutation(test)[:_MOST_SHOWN])


def principal_plane(train: Array, test: Array) -> Array:
    """(test, 2): along the two directions in which the training points vary most."""
    span = span_of(train)
    leading = (test - span.centre) @ span.axes[::-1][:2].T
    return np.pad(leading, ((0, 0), (0, 2 - leading.shape[1])))


def discriminant_plane(train: Array, strata: Array, test: Array) -> Array:
    """(test, 2): along the two that part the training classes best. Two classes have only one such."""
    codes = np.unique(strata, return_inverse=True)[1]
    scorer = discriminant(train, TrainingTargets(codes, np.empty(0), np.empty(0)), draw=None, whitening=None)
    if codes.max() > 1:
        return principal_plane(scorer.scores(train), scorer.scores(test))
    leads = [scorer.scores(points) @ [-1, 1] for points in (train, test)]
    centred = leads[0] - leads[0].mean()
    slopes = centred @ train / (centred @ centred or 1)
    rest = [points - np.outer(lead, slopes) for points, lead in zip((train, test), leads, strict=True)]
    return np.column_stack([leads[1], principal_plane(*rest)[:, 0]])
