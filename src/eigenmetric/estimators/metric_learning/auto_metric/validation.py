"""How well the nearest neighbour does under each candidate metric, on folds of the training data."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.special import expit

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.auto_metric.discriminant import Scatter
from eigenmetric.estimators.tuning.folds import balanced_subsample, inner_folds
from eigenmetric.geometry.kernels.nearest_of_class import nearest_under_blends
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.span import span_of

WHITENINGS = (0.0, 1.0, 10.0, 100.0)
RESTS = (1.0, 0.3, 0.1, 0.01)
SETTINGS = tuple(product(WHITENINGS, RESTS))
"""The discriminants that are tried. The first changes nothing."""

_MOST_SAMPLES = 4000
_ENOUGH_SCORED = 800
"""Without groups, no further fold is used once the score is as steady as a mean over this many samples."""
_SOFTNESS = 0.2
"""The width of the step from wrong to right, as a share of the median margin."""


def validation_rows(codes: Array, seed: int) -> Array:
    """The samples to validate on. No class is given up: the best discriminant depends on their number."""
    return balanced_subsample(codes, _MOST_SAMPLES, seed)


class Validation:
    """Folds of some samples, and each sample's weight in a score, in which every class counts alike."""

    def __init__(self, codes: Array, groups: Array | None, seed: int) -> None:
        self._codes = codes
        self.folds: list[tuple[Array, Array]] = []
        self._scored = np.zeros(len(codes), dtype=bool)
        for train, held_out in inner_folds(codes, groups, 5 if len(codes) <= 600 else 4, seed):
            # No metric can label a sample whose class the training part lacks.
            self._scored[held_out] = np.isin(codes[held_out], codes[train])
            if self._scored[held_out].any():
                self.folds.append((train, held_out))
            if groups is None and self.folds and np.square(self.weights).sum() < 1 / _ENOUGH_SCORED:
                break
        self.n_classes = len(np.unique(codes[self._scored]))

    @property
    def weights(self) -> Array:
        """One for each scored sample. They sum to 1."""
        _, classes, counts = np.unique(self._codes[self._scored], return_inverse=True, return_counts=True)
        return 1 / (counts[classes] * len(counts))

    def margins(self, points: Array, folds: list[tuple[Array, Array]]) -> Array:
        """(settings, n): from −1 to 1, how much nearer a held-out sample is to its class than to any other.

        Samples that ``folds`` do not hold out get 0, so the results for several sets of folds add up.
        """
        wide, codes = len(points) < points.shape[1], self._codes
        points = span_of(points).coordinates if wide else points - points.mean(axis=0)
        margins = np.zeros((len(SETTINGS), len(codes)))
        # Below this, a squared distance is rounding.
        noise = max(1e-9 * float(np.vdot(points, points)) / len(points), 1e-20)

        def fill(which: slice) -> None:
            train, held_out = folds[which.start]
            held_out = held_out[self._scored[held_out]]
            train = train[codes[train].argsort(kind="stable")]
            of_class = [np.searchsorted(codes[train], codes[held_out], side) for side in ("left", "right")]
            distances = Scatter(points[train], codes[train]).distances(points[held_out], WHITENINGS)
            found = [nearest_under_blends(*two, np.array(RESTS), *of_class) for two in distances]
            to_own_class, other = np.maximum(np.concatenate(found, axis=1), noise)
            margins[:, held_out] = (other - to_own_class) / (other + to_own_class)

        map_blocks(fill, len(folds), 1)
        return margins

    def cross_fitted_margins(self, learn: Callable[[Array], Array], n_parts: int) -> Array:
        """``margins`` under a learned map. ``learn(rows)`` fits it on those and gives every sample's point.

        The folds are dealt into ``n_parts``, and each part's map sees no sample that the part holds out.
        """
        margins = np.zeros((len(SETTINGS), len(self._codes)))
        for part in range(n_parts):
            folds = self.folds[part::n_parts]
            hidden = np.concatenate([held_out for _, held_out in folds])
            margins += self.margins(learn(np.setdiff1d(np.arange(len(self._codes)), hidden)), folds)
        return margins

    def soft_hits(self, margins: Array) -> Array:
        """(settings, scored samples): near 1 where the nearest neighbour is right, and near 0 where not.

        A close call gets about a half, so a mean of these varies less than an accuracy does.
        """
        margins = margins[:, self._scored]
        width = _SOFTNESS * np.median(np.abs(margins), axis=1, keepdims=True)
        return expit(margins / np.maximum(width, 1e-6))

    def score(self, values: Array) -> float:
        """The weighted mean of one value for each scored sample."""
        return float(self.weights @ values)

    def standard_error(self, values: Array) -> float:
        """The standard error of ``score``, were the samples independent."""
        return float(np.linalg.norm(self.weights * (values - self.score(values))))
