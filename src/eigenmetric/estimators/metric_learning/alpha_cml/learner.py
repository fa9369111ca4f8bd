"""α-CML: learn one power for each eigenvalue, so that log-Euclidean neighbours share a class."""

from copy import copy
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import clone

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative, Positive
from eigenmetric.estimators.metric_learning.alpha_cml.course import measure_step
from eigenmetric.estimators.metric_learning.alpha_cml.max_margin import (
    LineSearch,
    Loss,
    Solution,
    SolverSettings,
    solve,
)
from eigenmetric.estimators.metric_learning.alpha_cml.neighbours import solve_neighbours
from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_folds, mine_triplets
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.spectral.soft_solver import NO_NEIGHBORS
from eigenmetric.estimators.tuning.folds import separating_groups
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress

_NO_TRIPLETS = (
    "no sample has one of another class nearer than its neighbours in its own, so there are no triplets."
)


class AlphaCML(MatrixLearner):
    """Map X = U diag(λ) Uᵀ to X(α) = U diag(λ^α) Uᵀ, with α from Algorithm 1 of the α-CML paper.

    The defaults follow the paper, errors included: its objective also falls when distances merely shrink,
    and never sees the triplets that start satisfied. So it can lower accuracy as well as raise it.
    ``stop="accuracy"`` guards against that, and ``objective="neighbours"`` replaces the objective.

    Parameters
    ----------
    n_neighbors : the paper's t: how many neighbours in its own class each sample makes triplets with.
    penalty : the paper's λ, the weight of the hinge loss against the margin r.
    objective : "triplets" is the paper's. "neighbours" learns the same powers so that a soft nearest
        neighbour has the right class. Of the solver's settings it takes only ``scale`` and ``max_iter``.
    stop : "objective" keeps the last step. "accuracy" keeps the step, or the start, at which 1-NN on the
        training data does best, leaving out one sample or one group at a time.
    loss : whether λ multiplies the "sum" of the hinge losses or their "mean".
    scale : a factor on all matrices, applied first; α depends on the units. "auto" makes the geometric
        mean of the training eigenvalues 1, and so the result independent of them.
    line_search : whether a step is judged "after" or "before" the projection to rank one.
    n_rounds : how often to mine triplets and solve. Each further round mines under the α learned so far.
    max_iter, tol : a round ends after ``max_iter`` steps, or once a step changes the objective by less
        than the share ``tol``.
    max_triplets : beyond this many, each pair of anchor and positive keeps only its nearest negatives.
    input, output : whether matrices come and go as SPD matrices ("spd") or as their logarithms ("log").

    Attributes
    ----------
    alpha_ : (d,) the powers, largest eigenvalue first. Their root mean square is 1 and their sum is not
        negative. All ones is the log-Euclidean metric. Tied eigenvalues take the mean of their powers.
    log_scale_ : the natural logarithm of the factor that ``scale`` gave.
    margin_, objective_ : r, and the objective at the start of each round and after each step, both for α
        of unit length. Under "neighbours", r is 0 and the objective starts after the first step.
    n_triplets_, n_iter_, stop_reason_ : the triplets of the first round, the steps of all rounds, and why
        the last one ended.
    accuracy_, triplet_loss_, best_step_ : with ``stop="accuracy"``: that accuracy and the mined triplets'
        hinge loss at r = 0, at the start and after each step; and the step that was kept.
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

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn α from (n, d, d) matrices and their labels.

        Only ``stop="accuracy"`` makes use of ``groups``.
        """
        spectra, codes, group_codes = self._training_data(X, y, groups)
        self._learn([self], spectra, codes, group_codes, [np.arange(len(codes))], None)
        return self

    @serial_blas()
    def fit_folds(
        self, spectra: Spectra, y: Any, groups: Any, folds: list[Array], triplets: list[Array] | None = None
    ) -> list[Self]:
        """A clone fitted on each fold of training indices, as by ``fit``, with the common work shared.

        ``triplets`` are those of ``mine_folds`` with this estimator's ``n_neighbors`` and ``max_triplets``.
        """
        blank = clone(self)
        everything = copy(blank)
        _, codes, group_codes = everything._training_data(spectra, y, groups)
        models = [copy(blank) for _ in folds]
        for model, fold in zip(models, folds, strict=True):
            model._start_fit(spectra, len(fold), everything.classes_[codes[fold]], None)
        self._learn(models, spectra, codes, group_codes, folds, triplets)
        return models

    def _learn(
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
                apart = None if groups is None else separating_groups(codes[fold], groups[fold])
                model._keep_best_step(spectra[fold], codes[fold], apart, mined)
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
        """Of equally accurate steps, the earliest."""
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
