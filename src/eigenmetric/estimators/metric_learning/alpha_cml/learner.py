"""α-CML: learn one power for each eigenvalue, so that log-Euclidean neighbours share a class."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import clone

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative, Positive
from eigenmetric.estimators.metric_learning.alpha_cml.max_margin import (
    LineSearch,
    Loss,
    Solution,
    SolverSettings,
    solve,
)
from eigenmetric.estimators.metric_learning.alpha_cml.neighbours import solve_neighbours
from eigenmetric.estimators.metric_learning.alpha_cml.step_scores import measure_step
from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_folds, mine_triplets
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.spectral.soft_solver import NO_NEIGHBORS
from eigenmetric.estimators.tuning.folds import usable_groups
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress

_NO_TRIPLETS = (
    "no sample has one of another class nearer than its neighbours in its own, so there are no triplets."
)


class AlphaCML(MatrixLearner):
    """Learn a distance between SPD matrices by raising each eigenvalue to a learned power (α-CML).

    A matrix X = U diag(λ) Uᵀ becomes X(α) = U diag(λ^α) Uᵀ. The powers α are learned from triplets, by
    Algorithm 1 of the α-CML paper. A triplet consists of a sample (the anchor), a neighbour from the same
    class (the positive), and a sample from another class (the negative) that is nearer to the anchor than the
    positive is. Training tries to move the negative farther away than the positive, by a margin r.

    The defaults follow the paper, and can lower accuracy as well as raise it. The paper's objective has two
    flaws: it also falls when all distances merely shrink, and it ignores neighbours that are ranked correctly
    at the start. To guard against a loss of accuracy, set ``stop="accuracy"``. To replace the objective, set
    ``objective="neighbours"``.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number of neighbours from its own class with which each sample forms triplets (t in the paper).
    penalty : float, default=1.0
        The weight of the triplets' hinge loss, relative to the margin r (λ in the paper).
    objective : {"triplets", "neighbours"}, default="triplets"
        "triplets" is the paper's objective. "neighbours" learns the powers with the soft nearest-neighbour
        loss of ``SpectralMetric``. With "neighbours", the only solver settings that apply are ``scale`` and
        ``max_iter``.
    stop : {"objective", "accuracy"}, default="objective"
        Which step's powers to keep. "objective" keeps the last step. "accuracy" keeps the step with the best
        nearest-neighbour accuracy on the training data, which may be the starting point. That accuracy leaves
        out one sample at a time. It leaves out one group at a time if you pass ``groups``, and most samples
        belong to a class that occurs in several groups. ``groups`` has no other effect.
    loss : {"sum", "mean"}, default="sum"
        Whether ``penalty`` multiplies the sum of the hinge losses or their mean.
    scale : float or "auto", default=1.0
        A factor by which all matrices are multiplied first. It matters because α depends on the units of the
        input. "auto" scales the training eigenvalues to a geometric mean of 1, which makes the result
        independent of the units.
    line_search : {"after", "before"}, default="after"
        Each step of the solver ends with a projection to rank one. This sets whether the line search compares
        step sizes after or before that projection.
    n_rounds : int, default=1
        The number of rounds of finding triplets and solving for α. Each round after the first finds its
        triplets with the α learned so far.
    max_iter : int, default=100
        The maximum number of steps in each round.
    tol : float, default=1e-5
        A round ends when a step changes the objective by less than this fraction of its value.
    max_triplets : int, default=1_000_000
        The maximum number of triplets. If there are more, each pair of anchor and positive keeps only its
        nearest negatives.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` returns SPD matrices or their logarithms. Logarithms work even if the matrices
        are too ill-conditioned for float64.

    Attributes
    ----------
    alpha_ : ndarray of shape (n_channels,)
        The powers, largest eigenvalue first. Their root mean square is 1, and their sum is not negative. If
        all the powers are 1, the metric is log-Euclidean. Equal eigenvalues of a matrix share the mean of
        their powers.
    log_scale_ : float
        The natural logarithm of the factor by which the matrices are multiplied (see ``scale``).
    margin_ : float
        The margin r, with α scaled to unit length. It is 0 with ``objective="neighbours"``.
    objective_ : list of float
        The objective at the start of each round and after each step, with α scaled to unit length. With
        ``objective="neighbours"``, the list starts after the first step.
    n_triplets_ : int
        The number of triplets in the first round.
    n_iter_ : int
        The number of steps in all rounds.
    stop_reason_ : str
        Why the last round ended.
    accuracy_, triplet_loss_ : list of float
        Set only with ``stop="accuracy"``. The nearest-neighbour accuracy, and the hinge loss of the triplets
        at r = 0. Each has a value for the start and for every step.
    best_step_ : int
        Set only with ``stop="accuracy"``. The step that was kept.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    SpectralMetric : Learn a more flexible map of the eigenvalues, with a smooth loss.
    AutoMetric : Use a learned metric only if cross-validation shows a gain.

    References
    ----------
    .. [1] L. Zhou, L. Wang, J. Zhang, Y. Shi and Y. Gao, "Revisiting metric learning for SPD matrix based
       visual representation", CVPR, 2017.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, AlphaCML
    >>> random, y = np.random.default_rng(0), np.arange(80) % 2
    >>> series = random.normal(size=(80, 4, 400))
    >>> series[:, 0] *= np.exp(random.uniform(1, 8, size=(80, 1)))  # The largest eigenvalue is noise,
    >>> series[y == 1, 3] *= 0.75  # and the smallest shows the class.
    >>> X = series @ series.mT / 400
    >>> Z = AlphaCML().fit(X[:60], y[:60]).transform(X)
    >>> KNN().fit(Z[:60], y[:60]).score(Z[60:], y[60:]) > KNN().fit(X[:60], y[:60]).score(X[60:], y[60:])
    True
    """

    def __init__(
        self,
        n_neighbors: Count = 3,
        penalty: Positive = 1.0,
        *,
        objective: Literal["triplets", "neighbours"] = "triplets",
        stop: Literal["objective", "accuracy"] = "objective",
        loss: Loss = "sum",
        scale: Positive | Literal["auto"] = 1.0,
        line_search: LineSearch = "after",
        n_rounds: Count = 1,
        max_iter: Count = 100,
        tol: NonNegative = 1e-5,
        max_triplets: Count = 1_000_000,
        input: Form = "spd",
        output: Form = "spd",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.penalty = penalty
        self.objective = objective
        self.stop = stop
        self.loss = loss
        self.scale = scale
        self.line_search = line_search
        self.n_rounds = n_rounds
        self.max_iter = max_iter
        self.tol = tol
        self.max_triplets = max_triplets
        self.input = input
        self.output = output

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self._learn_folds([self], spectra, codes, groups, [np.arange(len(codes))], None)

    @serial_blas()
    def fit_folds(
        self, X: Any, y: Any, groups: Any, trains: Sequence[Array], triplets: Sequence[Array] | None = None
    ) -> list[Self]:
        """Fit a copy of this estimator on each of several training sets, such as cross-validation folds.

        Computations that the training sets have in common are done only once.

        Parameters
        ----------
        X, y, groups : array-like
            All the samples, as for ``fit``.
        trains : sequence of ndarray of int
            The indices of the samples in each training set.
        triplets : sequence of ndarray of shape (n_triplets, 3), default=None
            The triplets of each training set, if ``mine_folds`` has already found them with this estimator's
            settings.

        Returns
        -------
        models : list of AlphaCML
            One fitted model for each training set. It equals the result of ``fit``, up to rounding errors.
        """
        blank = clone(self)
        everything = copy(blank)
        spectra, codes, group_codes = everything._training_data(X, y, groups)
        folds = list(trains)
        models = [copy(blank) for _ in folds]
        for model, fold in zip(models, folds, strict=True):
            model._start_fit(spectra, len(fold), everything.classes_[codes[fold]], None)
        self._learn_folds(
            models, spectra, codes, group_codes, folds, None if triplets is None else list(triplets)
        )
        return models

    def _learn_folds(
        self,
        models: list[Self],
        spectra: Spectra,
        codes: Array,
        groups: Array | None,
        folds: list[Array],
        triplets: list[Array] | None,
    ) -> None:
        """Fit each of ``models`` on its fold. Any ``triplets`` are numbered within it."""
        if triplets is None and self.objective == "neighbours" and self.stop == "objective":
            triplets = [np.empty((0, 3), dtype=int) for _ in folds]
        elif triplets is None:
            triplets = mine_folds(spectra, codes, folds, self.n_neighbors, self.max_triplets)
        for model, fold, mined in zip(models, folds, triplets, strict=True):
            model._start(spectra.log_values[fold], len(mined))
        if self.objective == "triplets":
            self._run_algorithm_1(models, spectra, codes, folds, triplets)
        else:
            self._fit_neighbours(models, spectra, codes, folds)
        for model, fold, mined in zip(models, folds, triplets, strict=True):
            if self.stop == "accuracy":
                of_fold = None if groups is None else usable_groups(codes[fold], groups[fold])
                model._keep_best_step(spectra[fold], codes[fold], of_fold, mined)
            del model._path

    def _run_algorithm_1(
        self, models: list[Self], spectra: Spectra, codes: Array, folds: list[Array], triplets: list[Array]
    ) -> None:
        for model in models:
            if not model.n_triplets_:
                model._stay_unlearned("no triplets", _NO_TRIPLETS)
        work = list(zip(models, folds, triplets, strict=True))
        for round_ in range(self.n_rounds):
            if round_:
                work = [(model, fold, model._mine(spectra[fold], codes[fold])) for model, fold, _ in work]
            work = [(model, fold, mined) for model, fold, mined in work if len(mined)]
            # Forms depend on the scale, so only fits of one scale can share them.
            by_scale: dict[float, list[tuple[Self, Array]]] = {}
            for model, fold, mined in work:
                by_scale.setdefault(model.log_scale_, []).append((model, np.asarray(fold)[mined]))
            for log_scale, fits in progress(by_scale.items(), "α-CML"):
                solutions = solve(
                    replace(spectra, log_values=spectra.log_values + log_scale),
                    codes,
                    [mined for _, mined in fits],
                    [model.alpha_ / np.sqrt(spectra.d) for model, _ in fits],
                    SolverSettings(self.penalty, self.loss, self.line_search, self.max_iter, self.tol),
                )
                for (model, _), solution in zip(fits, solutions, strict=True):
                    model._adopt(solution)

    def _start(self, log_values: Array, n_triplets: int) -> None:
        self.log_scale_ = float(-log_values.mean() if self.scale == "auto" else np.log(self.scale))
        self.alpha_ = np.ones(log_values.shape[1])
        self.margin_, self.n_iter_, self.n_triplets_ = 0.0, 0, n_triplets
        self.objective_: list[float] = []
        self.reason_ = ""
        # α at the start and after each step, while the fit lasts.
        self._path = [self.alpha_]

    def _stay_unlearned(self, stop_reason: str, reason: str) -> None:
        self.stop_reason_, self.reason_ = stop_reason, reason
        self._nothing_to_learn(reason)

    def _fit_neighbours(self, models: list[Self], spectra: Spectra, codes: Array, folds: list[Array]) -> None:
        solutions = solve_neighbours(
            spectra, [model.log_scale_ for model in models], codes, folds, self.max_iter
        )
        for model, solution in zip(models, solutions, strict=True):
            if solution is None:
                model._stay_unlearned("nothing to learn", NO_NEIGHBORS)
            else:
                model._adopt(solution)

    def _adopt(self, solution: Solution) -> None:
        self._path += [alpha * np.copysign(np.sqrt(len(alpha)), alpha.sum()) for alpha in solution.path]
        self.alpha_, self.n_iter_ = self._path[-1], len(self._path) - 1
        self.objective_ += solution.objective
        self.margin_, self.stop_reason_ = solution.margin, solution.stop_reason

    def _keep_best_step(self, spectra: Spectra, codes: Array, groups: Array | None, triplets: Array) -> None:
        """Keep the α with the best leave-one-out accuracy: of equally good ones, the earliest."""
        self.triplet_loss_, self.accuracy_ = [], []
        for alpha in progress(self._path, "Accuracy of each step"):
            points = spectra.embed(spectra.average_ties(alpha) * (spectra.log_values + self.log_scale_))
            loss, accuracy = measure_step(points, codes, groups, triplets)
            self.triplet_loss_.append(loss / spectra.d)
            self.accuracy_.append(accuracy)
        self.best_step_ = int(np.argmax(self.accuracy_))
        self.alpha_ = self._path[self.best_step_]

    def _mine(self, spectra: Spectra, codes: Array) -> Array:
        return mine_triplets(
            spectra.embed(self._powered(spectra)), codes, self.n_neighbors, self.max_triplets
        )

    def _powered(self, spectra: Spectra) -> Array:
        """(n, d): the log-eigenvalues of X(α), as in Eq. 2."""
        return spectra.average_ties(self.alpha_) * (spectra.log_values + self.log_scale_)

    def _map(self, spectra: Spectra) -> Array:
        return spectra.compose(self._powered(spectra))

    def fit_summary(self) -> dict[str, Any]:
        summary = {
            "alpha": self.alpha_.tolist(),
            "log_scale": self.log_scale_,
            "objective": self.objective_,
            "stop_reason": self.stop_reason_,
            "n_iter": self.n_iter_,
            "n_triplets": self.n_triplets_,
        }
        if self.stop == "accuracy":
            summary |= {"accuracy": self.accuracy_, "triplet_loss": self.triplet_loss_}
        return summary | {"reason": self.reason_} if self.reason_ else summary
