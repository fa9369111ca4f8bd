"""Scores and paired gains within one experiment, each with the interval that its protocol calls for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation import statistics
from eigenmetric.evaluation.results import Experiment, Fit, Results
from eigenmetric.evaluation.scores import row_values
from eigenmetric.evaluation.statistics import Estimate

REPEATED = {"random", "per-class", "random-groups", "group-combinations"}
"""The protocols whose splits test the same samples again."""
BY_GROUP = {"group-folds", "train-groups", "random-groups", "group-combinations", "leave-group-out", "given"}
"""The protocols that hold out whole groups."""


class Run(NamedTuple):
    """One way to classify."""

    method: str
    classifier: str = "knn1"
    variant: str = "default"


MAJORITY = Run("", "majority")
GROUP_MAJORITY = Run("", "group_majority")


@dataclass(frozen=True)
class Measurement:
    """A score or a gain, as a fraction."""

    estimate: Estimate
    unit: str
    """What was resampled: pair, split, group or sample."""
    n_units: int
    parts: dict[str, float]
    """The figure on each pair of classes, or on each split."""
    n_rows: int
    partial: bool
    """Whether it rests on fewer splits or test samples than the experiment has."""

    @property
    def scores(self) -> Array:
        """The values of ``parts``."""
        return np.array(list(self.parts.values()))


class Outcomes:
    """An experiment's predictions, indexed so that any two runs can be paired row by row.

    Wherever a ``task`` is asked for, None means the mean over all tasks, as for pairs of classes.
    """

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        tests, predictions = experiment.baselines.reset_index(drop=True), experiment.predictions
        self._task, self.tasks = _codes(tests["task"])
        self._split, self.splits = _codes(tests["split"])
        self._label, self.classes = _codes(tests["label"])
        self._sample, samples = _codes(tests["sample"])
        self._group, groups = _codes(tests["group"].fillna(""))
        self.n_samples, self.has_groups = len(samples), len(groups) > 1
        self._n_train = tests["n_train"].to_numpy(float)

        keys = ["task", "split", "sample"]
        rows = pd.MultiIndex.from_frame(tests[keys]).get_indexer(pd.MultiIndex.from_frame(predictions[keys]))
        values = row_values(predictions)
        by_run = predictions.groupby(list(Run._fields), sort=False, observed=True).indices
        self.runs = [Run(*key) for key in sorted(by_run, key=lambda key: by_run[key][0])]
        # One column a run over all the test rows, NaN where it did not run: pairing is then a subtraction.
        self._values: dict[Run, dict[str, Array]] = {}
        for run in self.runs:
            self._values[run] = {}
            for measure, column in values.items():
                if not np.isnan(column[by_run[run]]).all():
                    self._values[run][measure] = np.full(len(tests), np.nan)
                    self._values[run][measure][rows[by_run[run]]] = column[by_run[run]]
        if experiment.protocol == "leave-one-out":
            # Leaving a sample out of balanced classes makes its own class the rarest, which would score 0.
            commonest = tests.groupby("task", observed=True)["label"].transform(lambda y: y.mode().iloc[0])
            tests = tests.assign(majority=commonest)
        for run in MAJORITY, GROUP_MAJORITY:
            correct = (tests["label"].to_numpy(object) == tests[run.classifier].to_numpy(object)) * 1.0
            self._values[run] = {"accuracy": correct, "balanced_accuracy": correct}

    @property
    def is_pairs(self) -> bool:
        """Whether the tasks are pairs of classes, as opposed to representations of the same samples."""
        return len(self.tasks) > 1 and len(np.unique(self._label[self._task == 0])) < len(self.classes)

    @property
    def views(self) -> list[str | None]:
        """The tasks to report one by one: each representation, or all pairs of classes together."""
        return [None] if self.is_pairs else list(self.tasks)

    def baseline(self, classifier: str = "knn1") -> Run | None:
        """No learning with the same classifier, or else with the nearest neighbour."""
        unlearned = [run for run in self.runs if run.method in ("log-euclidean", "euclidean")]
        unlearned = [run for run in unlearned if run.variant == "default"]
        ranked = sorted(unlearned, key=lambda run: (run.classifier != classifier, run.classifier != "knn1"))
        return ranked[0] if ranked else None

    def score(
        self, run: Run | None, task: str | None, measure: str = "accuracy", on: Run | None = None
    ) -> Measurement | None:
        """A run's score, on just the rows of the run ``on`` if given. None if it has none."""
        return self._measure(self._column(run, measure, on), task, measure, is_gain=False)

    def gain(
        self,
        run: Run | None,
        over: Run | None,
        task: str | None,
        measure: str = "accuracy",
        on: Run | None = None,
    ) -> Measurement | None:
        """The score of ``run`` less that of ``over``, on just the rows that both have."""
        values = self._column(run, measure, on) - self._column(over, measure)
        return self._measure(values, task, measure, is_gain=True)

    def n_rows(self, run: Run, task: str | None, measure: str = "accuracy") -> int:
        """On how many test rows a run has that measure."""
        return int(np.count_nonzero(self._rows_of(task) & ~np.isnan(self._column(run, measure))))

    def class_sizes(self, task: str | None) -> Array:
        """The number of test rows of each class that has any."""
        return np.unique(self._label[self._rows_of(task)], return_counts=True)[1]

    def best_validated(self, method: str) -> Run | None:
        """A run that takes, in each fold, the method's classifier of the best validation score."""
        fits: dict[tuple[str, str], list[Fit]] = {}
        for fit in self.experiment.fits:
            if (fit.method, fit.variant) == (method, "default"):
                fits.setdefault((fit.task, fit.split), []).append(fit)
        correct = np.full(len(self._task), np.nan)
        for (task, split), own in fits.items():
            rows, start = np.flatnonzero(self._rows_of(task) & (self._split == self.splits.index(split))), 0
            for fit in own:
                # Pooled folds stand in order, and each tests all the samples that it does not train on.
                size = len(rows) - int(self._n_train[rows[start]]) * (len(own) > 1)
                fold, start = rows[start : start + size], start + size
                scores = {name: account.get("validation_score") for name, account in fit.classifiers.items()}
                if known := {name: score for name, score in scores.items() if score is not None}:
                    best = Run(method, max(known, key=known.__getitem__))
                    correct[fold] = self._column(best, "accuracy")[fold]
        if np.isnan(correct).all():
            return None
        run = Run(method, "validated")
        self._values[run] = {"accuracy": correct, "balanced_accuracy": correct}
        return run

    def _rows_of(self, task: str | None) -> Array:
        if task is None:
            return np.full(len(self._task), True)
        return self._task == (self.tasks.index(task) if task in self.tasks else -1)

    def _column(self, run: Run | None, measure: str, on: Run | None = None) -> Array:
        columns = {} if run is None else self._values.get(run, {})
        column = columns[measure] if measure in columns else np.full(len(self._task), np.nan)
        return column if on is None else np.where(np.isnan(self._column(on, "accuracy")), np.nan, column)

    def _measure(self, column: Array, task: str | None, measure: str, is_gain: bool) -> Measurement | None:
        wanted = self._rows_of(task)
        rows = np.flatnonzero(wanted & ~np.isnan(column))
        if not len(rows):
            return None
        values, protocol = column[rows], self.experiment.protocol
        strata = self._label[rows] if measure == "balanced_accuracy" else np.zeros(len(rows), int)
        over_tasks = len(np.unique(self._task[rows])) > 1
        part, names = (self._task[rows], self.tasks) if over_tasks else (self._split[rows], self.splits)
        parts = {
            names[code]: statistics.stratified_mean(values[part == code], strata[part == code])
            for code in np.unique(part)
        }
        scores = np.array(list(parts.values()))
        unit, units = self._independent_units(rows)
        if over_tasks:
            estimate, unit, n_units = statistics.paired_t(scores), "pair", len(scores)
        elif protocol in REPEATED and len(scores) > 1:
            ratio = len(rows) / len(scores) / self._n_train[rows].mean()
            estimate = statistics.overlapping_splits(scores, ratio, values, strata, units)
            unit, n_units = "split", len(scores)
        else:
            estimate, n_units = statistics.jackknife(values, strata, units), len(np.unique(units))
            if measure.endswith("accuracy") and is_gain:
                estimate = statistics.sign_floor(estimate, values)
            elif measure.endswith("accuracy"):
                estimate = statistics.widest(estimate, statistics.wilson(estimate.value, len(rows)))
        low, high = np.clip([estimate.low, estimate.high], -1.0 if is_gain else 0.0, 1.0)
        estimate = Estimate(estimate.value, float(low), float(high), estimate.p_value)
        return Measurement(estimate, unit, n_units, parts, len(rows), bool(len(rows) < wanted.sum()))

    def _independent_units(self, rows: Array) -> tuple[str, Array]:
        experiment = self.experiment
        # ADHD-200's given split shares its sites between training and test, so there the subject is the unit.
        shares_groups = experiment.protocol == "given" and experiment.dataset == "adhd200"
        if experiment.protocol in BY_GROUP and not shares_groups and len(np.unique(self._group[rows])) > 1:
            return "group", self._group[rows]
        return "sample", self._sample[rows]


def index_outcomes(results: Results) -> dict[str, Outcomes]:
    """The outcomes of each experiment that has predictions."""
    return {name: Outcomes(found) for name, found in results.experiments.items() if len(found.predictions)}


def _codes(column: pd.Series) -> tuple[Array, list[str]]:
    codes, names = pd.factorize(column)
    return codes, [str(name) for name in names]
