"""A support vector machine on a Gaussian kernel of a distance, tuned inside its training data."""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Seed, draw_seed
from eigenmetric.estimators.classifiers.base import Distance, DistanceClassifier
from eigenmetric.estimators.tuning.folds import Fold, validation_folds
from eigenmetric.estimators.tuning.grid import Grid, Positives, Settings, listed, steadiest_of_best
from eigenmetric.estimators.tuning.search import search
from eigenmetric.estimators.tuning.weights import ClassWeight, weights_of
from eigenmetric.geometry.kernels.support_vectors import count_votes
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress

_STEPS_PER_SAMPLE = 50
"""Where classes overlap, a large C takes the solver minutes, and only fits the noise."""


class SVM(DistanceClassifier):
    """Classify with a support vector machine whose kernel is a Gaussian function of a distance.

    The kernel is exp(−gamma · d² / m), where d is the distance between two samples and m is the mean of d²
    over the training data. One machine is trained for each pair of classes (one-vs-one).

    If ``gamma`` or ``C`` is a tuple, ``fit`` tries each value, and keeps the best by cross-validated
    accuracy. The search uses up to five folds, and at most 1,000 samples and 128 classes. If you pass
    ``groups`` (such as subjects) to ``fit``, the cross-validation holds out whole groups.

    If candidates tie, the one whose neighbours in the grid score best wins. A slow candidate, for which the
    solver needs more than 50 steps per sample, is chosen only if it is clearly better than the fast ones.

    Parameters
    ----------
    gamma : float or tuple of float, default=(0.01, 0.1, 0.3, 1.0, 3.0)
        The kernel's inverse width.
    C : float or tuple of float, default=(1.0, 10.0, 1e3, 1e5)
        The penalty on samples that violate the margin. Larger values mean less regularisation.
    class_weight : "balanced", dict or None, default=None
        "balanced" gives all classes the same total weight. A dict maps labels to weights, and need not list
        every label. The weights apply both in the search and in the final fit. Without weights, a rare class
        may never be predicted.
    metric : str, default="log-euclidean"
        Any metric that ``pairwise_distances`` accepts, including pyRiemann's names, or "precomputed". With
        "precomputed", ``X`` holds the distances to the training samples. With "log-euclidean" or "euclidean",
        ``X`` may also hold vectors of shape (n_samples, n_features), which are compared by Euclidean
        distance.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds. An int makes fits repeatable.

    Attributes
    ----------
    gamma_, C_ : float
        The values of ``gamma`` and ``C`` that the model uses.
    best_params_ : dict
        The same two values, under the keys "gamma" and "C".
    best_score_, validation_score_ : float or None
        The cross-validated accuracy of ``best_params_``, or None if no search was run.
    search_ : dict
        A record of the hyperparameter search. The key "chosen" holds the chosen values, "validation_score"
        their score, and "search" a description of the search. "edges" lists the hyperparameters whose best
        value was the lowest or highest one tried.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels or features seen in ``fit``.

    See Also
    --------
    KNN : Classify by the nearest samples, under the same metrics.

    References
    ----------
    .. [1] S. Jayasumana, R. Hartley, M. Salzmann, H. Li and M. Harandi, "Kernel methods on the Riemannian
       manifold of symmetric positive definite matrices", CVPR, 2013.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import SVM, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = SVM(gamma=0.3, C=(1.0, 10.0)).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model.best_params_["gamma"], model.best_score_
    (0.3, 1.0)
    """

    def __init__(
        self,
        gamma: Positives = (0.01, 0.1, 0.3, 1.0, 3.0),
        C: Positives = (1.0, 10.0, 1e3, 1e5),
        *,
        class_weight: ClassWeight = None,
        metric: Distance = "log-euclidean",
        input: Form = "spd",
        random_state: Seed = 0,
    ):
        self.gamma = gamma
        self.C = C
        self.class_weight = class_weight
        self.metric = metric
        self.input = input
        self.random_state = random_state

    @property
    def best_params_(self) -> Settings:
        """The values of ``gamma`` and ``C`` that the model uses."""
        return {"gamma": self.gamma_, "C": self.C_}

    @property
    def best_score_(self) -> float | None:
        """The cross-validated accuracy of ``best_params_``, or None if no search was run."""
        return self.validation_score_

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose ``gamma`` and ``C``, and then fit on all the samples.

        Memory use grows with the square of the number of samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels), or of two axes
            The training samples: SPD matrices, or a 2D array of vectors or distances (see ``metric``).
        y : array-like of shape (n_samples,)
            The class of each sample.
        groups : array-like of shape (n_samples,), default=None
            The subject or site of each sample. The search holds out whole groups.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each sample, which multiplies ``C``. A weight of 0 leaves the sample out.

        Returns
        -------
        self : object
            The fitted classifier.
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
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svc = SVC(kernel="precomputed", C=self.C_).fit(np.exp(squared, out=squared), codes, weights)
        # scikit-learn flips libsvm's sign for two classes.
        sign = -1.0 if len(self.classes_) == 2 else 1.0
        self.support_ = self._keep(samples, used[svc.support_])
        self.n_support_ = svc.n_support_
        self.dual_coef_ = sign * svc.dual_coef_
        self.intercept_ = sign * svc.intercept_
        return self

    @serial_blas()
    def decision_function(self, X: Any) -> Array:
        """Compute a score for each class from the one-vs-one machines.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Samples of the same kind and size as in ``fit``.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
            The number of votes for each class, plus a term that breaks ties. This term grows with the sum of
            the class's margins, and is less than a third of a vote. With two classes, the score is the signed
            margin, and a positive value favours ``classes_[1]``.
        """
        queries = self._queries(X)
        blocks = (
            self._squared(queries[at : at + 2048], self.support_) for at in range(0, len(queries), 2048)
        )
        return np.concatenate([self._decide(squared) for squared in blocks])

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _search(self, squared: Array, codes: Array, weights: Array, groups: Array | None) -> None:
        grid = Grid({"gamma": self.gamma, "C": sorted(listed(self.C))})
        gammas, penalties = (np.array(values, dtype=float) for values in grid.values.values())

        def count_hits(_: list[Settings], folds: list[Fold]) -> Array:
            return _hits_of_grid(squared, codes, weights, folds, gammas, penalties).ravel()

        seed = draw_seed(self.random_state)
        folds = validation_folds(codes, groups, seed) if len(grid.candidates) > 1 else []
        result = search(grid, count_hits, folds, groups, prefer=steadiest_of_best, weights=weights)
        self.search_ = result.summary()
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
            one_vs_one = np.zeros((k, k, len(kernel)))
            one_vs_one[first, second], one_vs_one[second, first] = margins, -margins
            total = one_vs_one.sum(axis=1)
            return ((one_vs_one > 0).sum(axis=1) + total / (3 * (np.abs(total) + 1))).T

        return np.concatenate(map_blocks(decide, len(squared), max(1, 1_000_000 // (k * k))))

    def fit_summary(self) -> dict[str, Any]:
        return dict(self.search_)


def _hits_of_grid(
    squared: Array, codes: Array, weights: Array, folds: list[Fold], gammas: Array, penalties: Array
) -> Array:
    """(gammas, penalties): the weight of the held-out samples that each setting labels rightly.

    The first fold shows which settings are slow to solve. Such a one must lead there to be tried on the other
    folds, and must lead by two standard errors in the end. Otherwise it gets no hits.
    """
    hits, held_weights = np.zeros((len(gammas), len(penalties))), np.zeros(0)
    tried, quick = np.ones(hits.shape, bool), None
    for train, held_out in progress(folds, "SVM search"):
        wanted = [penalties[: np.flatnonzero(row)[-1] + 1] for row in tried]
        rows = _hits(squared, codes, weights, train, held_out, gammas, wanted)
        for at, (found, _) in enumerate(rows):
            hits[at, : len(found)] += found
        held_weights = np.append(held_weights, weights[held_out])
        if quick is None:
            quick = np.arange(len(penalties)) < np.array([[n_solved] for _, n_solved in rows])
            tried = quick | (hits > hits[quick].max())
    total, best = held_weights.sum(), hits[quick].max()
    error = np.sqrt(max(best / total * (1 - best / total), 0) * np.square(held_weights).sum())
    return np.where(quick | tried & (hits > best + 2 * error), hits, 0)


def _hits(
    squared: Array,
    codes: Array,
    weights: Array,
    train: Array,
    held_out: Array,
    gammas: Array,
    penalties: list[Array],
) -> list[tuple[Array, int]]:
    """For each gamma on one fold: the hits at each of its penalties, and how many of those were solved."""
    train = train[codes[train].argsort(kind="stable")]
    classes, counts = np.unique(codes[train], return_counts=True)
    ends, both = np.append(0, np.cumsum(counts)), np.concatenate([train, held_out])
    squared = squared.take(train, axis=0).take(both, axis=1).astype(np.float32)

    def of_gamma(which: slice) -> tuple[Array, int]:
        kernel = squared * np.float32(-gammas[which.start])
        np.exp(kernel, out=kernel)
        votes, n_solved = count_votes(kernel, ends, weights[train], penalties[which.start], _STEPS_PER_SAMPLE)
        return (classes[votes.argmax(axis=1)] == codes[held_out]) @ weights[held_out], n_solved

    return map_blocks(of_gamma, len(gammas), 1)
