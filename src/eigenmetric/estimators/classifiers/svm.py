"""A support vector machine on a Gaussian kernel of a distance, tuned inside its training data."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Natural, Positive
from eigenmetric.estimators.classifiers.base import Distance, DistanceClassifier
from eigenmetric.estimators.tuning.folds import Fold, validation_folds
from eigenmetric.estimators.tuning.grid import Grid, Settings, Several, listed, steadiest_of_best
from eigenmetric.estimators.tuning.search import search
from eigenmetric.estimators.tuning.weights import ClassWeight, weights_of
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress

Positives = Positive | Several[Positive]

_STEPS_PER_SAMPLE = 50
"""Where classes overlap, a large C takes libsvm minutes, and only fits the noise."""


class SVM(DistanceClassifier):
    """One-against-one SVM with the kernel exp(-gamma · d² / mean training d²).

    A tuple of values for ``gamma`` or ``C`` is searched by accuracy on up to five inner folds, which hold
    out whole groups where ``groups`` is given. Of equal scores, the one with the better neighbours in
    the grid wins. A value of ``C`` at which the solver needs more than 50 steps a sample is passed over, with
    the larger ones. The search takes at most 1,000 samples and 128 classes.

    Parameters
    ----------
    gamma, C : the kernel's inverse width and the penalty on slack.
    class_weight : "balanced" makes all classes count alike; a mapping gives a weight to some labels.
        Weights count in the fit and in the search. Without them, a rare class may never be predicted.
    metric, input : as for ``KNN``.
    random_state : seeds the inner folds.

    Attributes
    ----------
    gamma_, C_ : the values in use.
    validation_score_ : their accuracy on the inner folds, or None where nothing was searched.
    """

    def __init__(
        self,
        gamma: Positives = (0.01, 0.1, 0.3, 1.0, 3.0),
        C: Positives = (1.0, 10.0, 1e3, 1e5),
        *,
        class_weight: ClassWeight = None,
        metric: Distance = "log-euclidean",
        input: Form = "spd",
        random_state: Natural = 0,
    ):
        self.gamma = gamma
        self.C = C
        self.class_weight = class_weight
        self.metric = metric
        self.input = input
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose ``gamma`` and ``C``, then fit on all the samples. Memory grows as n².

        A sample's weight multiplies its ``C``, and one of 0 leaves it out.
        """
        samples, codes, group_codes = self._training_data(X, y, groups)
        weights = weights_of(self.classes_, codes, self.class_weight, sample_weight)
        squared, used = self._squared(samples), np.flatnonzero(weights)
        if len(used) < len(weights):
            squared, codes, weights = squared[np.ix_(used, used)], codes[used], weights[used]
            group_codes = None if group_codes is None else group_codes[used]
        self.scale_ = float(squared.sum() / (squared.size - len(squared))) or 1.0
        squared /= self.scale_
        self._search(squared, codes, weights, group_codes)
        squared *= -self.gamma_
        machine = _solve(np.exp(squared, out=squared), codes, weights, self.C_)
        # scikit-learn flips libsvm's sign for two classes.
        sign = -1.0 if len(self.classes_) == 2 else 1.0
        self.support_ = self._keep(samples, used[machine.support_])
        self.n_support_ = machine.n_support_
        self.dual_coef_ = sign * machine.dual_coef_
        self.intercept_ = sign * machine.intercept_
        return self

    @serial_blas()
    def decision_function(self, X: Any) -> Array:
        """For two classes (n,), the margin in favour of the second. Else (n, classes): the duels that each
        class won, plus less than a third of a vote that grows with its summed margins and breaks ties."""
        queries = self._queries(X)
        blocks = (
            self._squared(queries[at : at + 2048], self.support_) for at in range(0, len(queries), 2048)
        )
        return np.concatenate([self._decide(squared) for squared in blocks])

    def predict(self, X: Any) -> Array:
        """The class that ``decision_function`` favours."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _search(self, squared: Array, codes: Array, weights: Array, groups: Array | None) -> None:
        grid = Grid({"gamma": self.gamma, "C": sorted(listed(self.C))})
        gammas, penalties = (np.array(values, dtype=float) for values in grid.values.values())

        def count_hits(_: list[Settings], folds: list[Fold]) -> Array:
            counts = [
                _count_correct(squared, codes, weights, train, held_out, gammas, penalties)
                for train, held_out in progress(folds, "SVM search")
            ]
            return np.sum(counts, axis=0).ravel()

        folds = validation_folds(codes, groups, self.random_state) if len(grid.candidates) > 1 else []
        choice = search(grid, count_hits, folds, groups, prefer=steadiest_of_best, weights=weights)
        self.search_ = choice.account()
        self.gamma_, self.C_ = (float(value) for value in self.search_["chosen"].values())
        self.validation_score_ = self.search_["validation_score"]

    def _decide(self, squared: Array) -> Array:
        k = len(self.classes_)
        first, second = np.triu_indices(k, 1)
        ends = np.cumsum(self.n_support_)
        members = [slice(end - size, end) for end, size in zip(ends, self.n_support_, strict=True)]

        def decide(rows: slice) -> Array:
            kernel = np.exp(squared[rows] * (-self.gamma_ / self.scale_))
            # libsvm keeps, for each support vector, one coefficient against each other class.
            parts = np.stack([self.dual_coef_[:, support] @ kernel[:, support].T for support in members])
            margins = parts[first, second - 1] + parts[second, first] + self.intercept_[:, None]
            if k == 2:
                return -margins[0]
            duels = np.zeros((k, k, len(kernel)))
            duels[first, second], duels[second, first] = margins, -margins
            total = duels.sum(axis=1)
            return ((duels > 0).sum(axis=1) + total / (3 * (np.abs(total) + 1))).T

        return np.concatenate(map_blocks(decide, len(squared), max(1, 1_000_000 // (k * k))))

    def fit_summary(self) -> dict[str, Any]:
        return dict(self.search_)


def _solve(kernel: Array, codes: Array, weights: Array, C: float, max_iter: int = -1) -> SVC:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return SVC(kernel="precomputed", C=C, max_iter=max_iter).fit(kernel, codes, weights)


def _count_correct(
    squared: Array,
    codes: Array,
    weights: Array,
    train: Array,
    held_out: Array,
    gammas: Array,
    penalties: Array,
) -> Array:
    """(gammas, penalties): the weight of the held-out samples that each setting labels rightly."""
    within, across = squared[np.ix_(train, train)], squared[np.ix_(held_out, train)]

    def row(which: slice) -> list[float]:
        gamma = gammas[which.start]
        kernel, test_kernel = np.exp(-gamma * within), np.exp(-gamma * across)
        counts: list[float] = []
        solved_at = largest = np.inf
        for C in penalties:
            # A solution that no bound on its coefficients touched is also that of every larger C.
            if largest < solved_at <= C:
                counts.append(counts[-1])
                continue
            most_steps = _STEPS_PER_SAMPLE * len(train) if counts else -1
            machine = _solve(kernel, codes[train], weights[train], C, most_steps)
            if machine.fit_status_:
                return counts + [0.0] * (len(penalties) - len(counts))
            solved_at, largest = C, (np.abs(machine.dual_coef_) / weights[train][machine.support_]).max()
            counts.append(weights[held_out] @ (machine.predict(test_kernel) == codes[held_out]))
        return counts

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return np.array(map_blocks(row, len(gammas), 1))
