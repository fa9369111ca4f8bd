"""The permutation test against chance.

It scores a few ridge models that are fixed beforehand, and takes the best, for the true labels and for each
shuffle alike. So it does not depend on which methods a run compares, or on which of them wins. A ridge's
predictions are linear in its training labels, so all the shuffles share one fit for each fold.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.ridge import precision_for, solve_ridge
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.permutations import Exchangeability, p_values

LEVEL = 0.05
_SCORES_AT_ONCE = 10_000_000


@dataclass(frozen=True)
class ChanceTest:
    measure: str
    observed: float
    shuffled: Array
    p_value: float
    scheme: str
    n_samples: int
    n_views: int = 0
    """The models on raw epochs, besides the three on the matrices."""

    @property
    def is_passed(self) -> bool:
        return self.p_value < LEVEL


def against_chance(
    points: Array,
    nuisance: Array,
    targets: Array,
    exchange: Exchangeability,
    folds: list[Fold],
    count: int,
    random: np.random.Generator,
    without_drift: Callable[[Array], Array] = np.asarray,
    views: Iterable[Array] = (),
) -> ChanceTest:
    """Neither ``points`` nor ``folds`` may depend on the labels. Each fold regresses the ``nuisance`` out.

    ``without_drift`` is what was done to the points, and is done to numeric labels too. ``views`` are other
    points for the same samples, each of which gets one more model.
    """
    numeric = targets.dtype.kind == "f"
    labels = np.concatenate(list(exchange.dealt(targets, count, random)))
    if numeric:
        labels = _left_to_predict(without_drift(labels.T), nuisance).T
    gram, further = _gram(points), list(map(_gram, views))
    # Both are (models, shuffles, classes).
    total, tested = np.zeros(1), np.zeros(1)
    for train, test in folds:
        hats = _hats(gram, further, nuisance, train, test)
        of_fold = (_errors if numeric else _hits)(hats, labels, train, test)
        total, tested = total + of_fold[0], tested + of_fold[1]
    scores = (total / np.maximum(tested, 1)).sum(axis=2) / (tested > 0).sum(axis=2)
    sign = -1 if numeric else 1
    best = (sign * scores).max(axis=0)
    return ChanceTest(
        "mean_absolute_error" if numeric else "balanced_accuracy",
        float(sign * best[0]),
        sign * best[1:],
        float(p_values(best[0], best[1:])),
        exchange.scheme,
        len(targets),
        len(further),
    )


def _left_to_predict(labels: Array, nuisance: Array) -> Array:
    """(n, shuffles): less the ``nuisance``, and each as spread out as the truth, which comes first.

    Units differ in size, so a shuffle can have a smaller spread, and with that a smaller error.
    """
    terms = np.column_stack([np.ones(len(labels)), nuisance])
    labels = labels - terms @ (np.linalg.pinv(terms, rtol=1e-8) @ labels)
    spreads = np.abs(labels).mean(axis=0)
    return labels * spreads[0] / np.maximum(spreads, 1e-300)


def _gram(points: Array) -> Array:
    centred = points - points.mean(axis=0)
    return centred @ centred.T


def _hats(gram: Array, further: list[Array], nuisance: Array, train: Array, test: Array) -> Array:
    """(models, test, train): what each training target adds to each prediction."""
    rows, n = np.concatenate([train, test]), len(train)
    linear = _residual(gram[np.ix_(rows, rows)], nuisance[rows], n)
    lengths = np.diag(linear)
    gaussian = _residual(np.exp(linear - (lengths[:, None] + lengths) / 2), nuisance[rows, :0], n)
    # The heavy penalty gives about the nearest class mean, which suits a weak signal.
    models = [(linear, 1.0), (linear, n / 4), (gaussian, 0.3)]
    models += [(_residual(one[np.ix_(rows, rows)], nuisance[rows], n), n / 20) for one in further]
    hats = []
    for kernel, penalty in models:
        within = kernel[:n, :n].astype(precision_for(n, penalty))
        hats.append(solve_ridge(within, penalty, kernel[:n, n:]).T)
    return np.stack(hats)


def _residual(kernel: Array, nuisance: Array, n: int) -> Array:
    """The kernel less a fit to the mean and the ``nuisance`` on its first ``n`` rows, at a unit scale."""
    terms = np.column_stack([np.ones(len(kernel)), nuisance])
    fit, before = np.linalg.pinv(terms[:n], rtol=1e-8), np.diag(kernel).mean()
    fitted = fit @ kernel[:n]
    fitted -= (fitted[:, :n] @ fit.T) @ terms.T / 2
    kernel = kernel - np.hstack([terms, fitted.T]) @ np.vstack([fitted, terms.T])
    # Where nothing is left, rounding must not be blown up.
    kernel /= max(np.diag(kernel)[:n].mean(), 1e-3 * np.diag(kernel).mean(), 1e-8 * before, 1e-300)
    return kernel


def _hits(hats: Array, labels: Array, train: Array, test: Array) -> tuple[Array, Array]:
    """For each class, how many of its test samples are labelled rightly, and how many it has."""
    k, columns = labels.max() + 1, np.ascontiguousarray(hats.reshape(-1, len(train)).T, dtype=np.float32)
    size, hits = max(1, _SCORES_AT_ONCE // (k * columns.shape[1])), []
    for start in range(0, len(labels), size):
        batch = labels[start : start + size]
        # A row for each shuffle and class averages that class's training samples, so classes count alike.
        row = (batch[:, train] + k * np.arange(len(batch))[:, None]).ravel()
        shares = (1 / np.bincount(row)[row]).astype(np.float32)
        places = row, np.tile(np.arange(len(train)), len(batch))
        scores = csr_array((shares, places), shape=(len(batch) * k, len(train))) @ columns
        predicted = scores.reshape(len(batch), k, len(hats), len(test)).argmax(axis=1)
        hits.append(predicted.swapaxes(0, 1) == batch[:, test])
    cells = (labels[:, test] + k * np.arange(len(labels))[:, None]).ravel()
    counts = [np.bincount(cells, one.ravel(), len(labels) * k) for one in np.concatenate(hits, axis=1)]
    sizes = np.bincount(cells, minlength=len(labels) * k)
    return np.reshape(counts, (len(hats), -1, k)), sizes.reshape(1, -1, k)


def _errors(hats: Array, labels: Array, train: Array, test: Array) -> tuple[Array, Array]:
    """The sum of the absolute errors and their number, as for one class."""
    means = labels[:, train].mean(axis=1, keepdims=True)
    predicted = (labels[:, train] - means) @ hats.mT + means
    return np.abs(predicted - labels[:, test]).sum(axis=2, keepdims=True), np.full((1, 1, 1), len(test))
