"""Whether a batch plainly lacks classes. Its own mean hides which it has, but not how far they lie apart."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import polar
from scipy.special import digamma

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.metrics import NOISE, class_means
from eigenmetric.estimators.tuning.folds import inner_folds

_MOST_AXES, _LEAST_GAP = 8, 0.2


@dataclass(frozen=True)
class Coverage:
    axes: Array
    """(k, p): the directions in which the class means differ."""
    least: float
    """The spread below which a batch lacks classes. −∞ where the classes lie too close to tell."""

    def lacks_classes(self, points: Array) -> bool:
        error = np.sqrt(2 / len(self.axes) / max(len(points) - len(self.axes), 1))
        return _spread(points @ self.axes.T) < self.least - error


def coverage_of(points: Array, codes: Array, domains: Array) -> Coverage:
    """``points`` are tangent vectors at each domain's own mean.

    The limit lies halfway between the narrowest domain and a usual domain less one class, if nearly all of
    those are narrower than any whole domain. Failing that, the same goes for a single class.
    """
    means = class_means(points, codes)
    axes = _axes(means)
    along, cells = _held_out_along(axes, points, codes, domains), domains * len(means) + codes
    is_whole = np.bincount(np.unique(cells) // len(means)) == len(means)
    whole = [domains == one for one in np.flatnonzero(is_whole)]

    def spreads(parts: Iterable[Array]) -> list[float]:
        return [_spread(along[rows]) for rows in parts if rows.sum() > len(axes) + 1]

    narrowest = min(spreads(whole), default=-np.inf)
    less_one = (rows & (codes != code) for rows in whole for code in range(len(means)))
    for lacking in map(spreads, (less_one, (cells == one for one in np.unique(cells)))):
        if lacking and narrowest >= np.quantile(lacking, 0.9) + _LEAST_GAP:
            return Coverage(axes, float(narrowest + np.median(lacking)) / 2)
    return Coverage(axes, -np.inf)


def _axes(means: Array) -> Array:
    return np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][
        : min(len(means) - 1, _MOST_AXES)
    ]


def _held_out_along(axes: Array, points: Array, codes: Array, domains: Array) -> Array:
    """Each point on axes that were found without it. With many channels, any classes part on their own."""
    along = points @ axes.T
    for train, held_out in inner_folds(codes, domains, 5):
        if len(set(codes[train])) == len(set(codes)):
            own = _axes(class_means(points[train], codes[train]))
            along[held_out] = points[held_out] @ own.T @ polar(own @ axes.T)[0]
    return along


def _spread(along: Array) -> float:
    """The mean logarithm of the principal variances, less the bias that a few samples give it."""
    (n, k), centred = along.shape, along - along.mean(axis=0)
    bias = digamma((n - 1 - np.arange(k)) / 2).mean() + np.log(2)
    return float(np.log(np.linalg.eigvalsh(centred.T @ centred).clip(NOISE)).mean() - bias)
