"""Whether a batch plainly lacks classes. Its own mean hides which it has, but not how far they lie apart."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.metrics import NOISE, class_means

_MOST_AXES, _LEAST_GAP = 8, 0.2


@dataclass(frozen=True)
class Coverage:
    axes: Array
    """(k, p): the directions in which the class means differ."""
    least: float
    """The spread below which a batch lacks classes. −∞ where the classes lie too close to tell."""

    def lacks_classes(self, points: Array) -> bool:
        return _spread(points @ self.axes.T) < self.least


def coverage_of(points: Array, codes: Array, domains: Array) -> Coverage:
    """``points`` are tangent vectors at each domain's own mean.

    The limit lies halfway between the narrowest domain and a usual single class, if nearly all of those are
    narrower than any domain.
    """
    means = class_means(points, codes)
    axes = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][
        : min(len(means) - 1, _MOST_AXES)
    ]
    along, cells = points @ axes.T, domains * len(means) + codes
    is_whole = np.bincount(np.unique(cells) // len(means)) == len(means)
    of_domains, of_classes = (
        [_spread(along[parts == one]) for one in wanted if np.count_nonzero(parts == one) > len(axes) + 1]
        for parts, wanted in ((domains, np.flatnonzero(is_whole)), (cells, np.unique(cells)))
    )
    if not (of_domains and of_classes) or min(of_domains) < np.quantile(of_classes, 0.9) + _LEAST_GAP:
        return Coverage(axes, -np.inf)
    return Coverage(axes, float(min(of_domains) + np.median(of_classes)) / 2)


def _spread(along: Array) -> float:
    """The mean logarithm of the principal variances, less the bias that a few samples give it."""
    (n, k), centred = along.shape, along - along.mean(axis=0)
    bias = digamma((n - 1 - np.arange(k)) / 2).mean() + np.log(2)
    return float(np.log(np.linalg.eigvalsh(centred.T @ centred).clip(NOISE)).mean() - bias)
