"""Scores and paired gains within one experiment, each with the interval that its protocol calls for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import NEAREST, UNVARIED, Candidate
from eigenmetric.evaluation.results import ExperimentResult, Results
from eigenmetric.evaluation.scoring.scorers import SCORERS, RowMean
from eigenmetric.evaluation.statistics import intervals as statistics
from eigenmetric.evaluation.statistics.intervals import Estimate

MAJORITY = Candidate("", "majority")
GROUP_MAJORITY = Candidate("", "group_majority")


@dataclass(frozen=True)
class Measurement:
    """A score, or a gain, which is positive where the score is the better."""

    estimate: Estimate
    unit: str
    """What was resampled: pair, split, group or sample."""
    n_units: int
    parts: dict[str, float]
    """The figure on each pair of classes, or on each split."""
    n_rows: int
    partial: bool
    """Whether it rests on fewer splits or test samples than the experiment has."""
    is_share: bool = True
    """Whether it is a fraction, and not in the targets' unit."""

    @property
    def scores(self) -> Array:
        """The values of ``parts``."""
        return np.array(list(self.parts.values()))


class Outcomes:
    """An experiment's predictions, indexed so that any two candidates can be paired row by row.

    Wherever a ``task`` is asked for, None means the mean over all tasks, as for pairs of classes.
    """

    def __init__(self, experiment: ExperimentResult) -> None:
        self.experiment = experiment
        tests, predictions = experiment.baselines.reset_index(drop=True), experiment.predictions
        self._task, self.tasks = _codes(tests["task"])
        self.splits = _codes(tests["split"])[1]
        self._draw, self._draws = _codes(tests["draw"])
        self._seed, self.seeds = _codes(tests["seed"])
        self._label, self.classes = _codes(tests["label"])
        self._sample, samples = _codes(tests["sample"])
        self._group, groups = _codes(tests["group"].fillna(""))
        self.n_samples, self.has_groups = len(samples), len(groups) > 1
        self._n_train = tests["n_train"].to_numpy(float)
        self._means = {
            name: measure.function
            for name, measure in SCORERS.items()
            if isinstance(measure.function, RowMean)
        }

        keys = ["task", "split", "sample"]
        rows = pd.MultiIndex.from_frame(tests[keys]).get_indexer(pd.MultiIndex.from_frame(predictions[keys]))
        values = {name: mean.of_each(predictions) for name, mean in self._means.items()}
        places = predictions.groupby(list(Candidate._fields), sort=False, observed=True).indices
        self.candidates = [Candidate(*key) for key in sorted(places, key=lambda key: places[key][0])]
        # A column over all the test rows, NaN where the candidate did not run: pairing is then a subtraction.
        self._values: dict[Candidate, dict[str, Array]] = {}
        for candidate in self.candidates:
            self._values[candidate] = {}
            for measure, column in values.items():
                if not np.isnan(column[places[candidate]]).all():
                    self._values[candidate][measure] = np.full(len(tests), np.nan)
                    self._values[candidate][measure][rows[places[candidate]]] = column[places[candidate]]
        if SCORERS[experiment.measure].is_share:
            # Chance is one constant guess. The commonest class of each training part would not do: holding
            # samples out makes their own class rarer there, so that guess can score far below chance.
            commonest = tests.groupby("task", observed=True)["label"].transform(lambda y: y.mode().iloc[0])
            tests = tests.assign(majority=commonest)
        for dummy in MAJORITY, GROUP_MAJORITY:
            guessed = tests.assign(predicted=tests[dummy.classifier])
            self._values[dummy] = {name: mean.of_each(guessed) for name, mean in self._means.items()}

    @property
    def is_pairs(self) -> bool:
        """Whether the tasks are pairs of classes, as opposed to representations of the same samples."""
        return len(self.tasks) > 1 and len(np.unique(self._label[self._task == 0])) < len(self.classes)

    @property
    def views(self) -> list[str | None]:
        """The tasks to report one by one: each representation, or all pairs of classes together."""
        return [None] if self.is_pairs else list(self.tasks)

    def baseline(self, classifier: str = NEAREST) -> Candidate | None:
        """No learning with the same classifier, or else with the nearest neighbour, or else with any.

        An experiment that has a sole baseline gives that one for every classifier.
        """
        methods = self.experiment.info.baseline_methods
        if sole := self.experiment.info.sole_baseline:
            methods, classifier = [sole.method], sole.classifier
        unlearned = [
            candidate
            for candidate in self.candidates
            if candidate.method in methods and candidate.variant == UNVARIED
        ]
        for wanted in classifier, NEAREST:
            for candidate in unlearned:
                if candidate.classifier == wanted:
                    return candidate
        return unlearned[0] if unlearned else None

    def score(
        self,
        candidate: Candidate | None,
        task: str | None,
        measure: str = "accuracy",
        on: Candidate | None = None,
    ) -> Measurement | None:
        """A candidate's score, on just the rows of the candidate ``on`` if given. None if it has none."""
        column = self._column(candidate, measure, on)
        if candidate == MAJORITY and self._means[measure].by_class:
            # A constant guess would score more, or nothing, on a split that tests only some of the classes.
            n_classes = pd.Series(self._label).groupby(self._task).transform("nunique").to_numpy()
            column = np.where(np.isnan(column), np.nan, 1 / np.maximum(n_classes, 2))
        return self._measure(column, task, measure, is_gain=False)

    def score_under_seed(
        self, candidate: Candidate, task: str | None, measure: str, seed: str
    ) -> Measurement | None:
        """Its score on the splits of one of the ``seeds``."""
        column = np.where(self._seed == self.seeds.index(seed), self._column(candidate, measure), np.nan)
        return self._measure(column, task, measure, is_gain=False)

    def gain(
        self,
        candidate: Candidate | None,
        over: Candidate | None,
        task: str | None,
        measure: str = "accuracy",
        on: Candidate | None = None,
    ) -> Measurement | None:
        """The score of ``candidate`` less that of ``over``, on just the rows that both have."""
        values = self._column(candidate, measure, on) - self._column(over, measure)
        return self._measure(
            -values if SCORERS[measure].lower_is_better else values, task, measure, is_gain=True
        )

    def n_rows(self, candidate: Candidate, task: str | None, measure: str | None = None) -> int:
        """On how many test rows a candidate has that measure, or the experiment's."""
        column = self._column(candidate, measure or self.experiment.measure)
        return int(np.count_nonzero(self._rows_of(task) & ~np.isnan(column)))

    def side_by_side(self, candidates: list[Candidate], task: str | None) -> tuple[Array, Array, Array]:
        """(candidates, rows): the measure of each row that all have. Also each row's stratum and its unit."""
        measure = self.experiment.measure
        values = np.array([self._column(candidate, measure) for candidate in candidates])
        rows = np.flatnonzero(self._rows_of(task) & ~np.isnan(values).any(axis=0))
        strata = self._label[rows] if self._means[measure].by_class else np.zeros(len(rows), int)
        return values[:, rows], strata, self._independent_units(rows)[1]

    @property
    def unit_column(self) -> str:
        """The column of the predictions that names the independent units: "group" or "sample"."""
        return self._independent_units(np.arange(len(self._task)))[0]

    def _rows_of(self, task: str | None) -> Array:
        if task is None:
            return np.full(len(self._task), True)
        return self._task == (self.tasks.index(task) if task in self.tasks else -1)

    def _column(self, candidate: Candidate | None, measure: str, on: Candidate | None = None) -> Array:
        columns = {} if candidate is None else self._values.get(candidate, {})
        column = columns[measure] if measure in columns else np.full(len(self._task), np.nan)
        return (
            column
            if on is None
            else np.where(np.isnan(self._column(on, self.experiment.measure)), np.nan, column)
        )

    def _measure(self, column: Array, task: str | None, measure: str, is_gain: bool) -> Measurement | None:
        wanted = self._rows_of(task)
        rows = np.flatnonzero(wanted & ~np.isnan(column))
        if not len(rows):
            return None
        values, mean = column[rows], self._means[measure]
        strata = self._label[rows] if mean.by_class else np.zeros(len(rows), int)
        over_tasks = len(np.unique(self._task[rows])) > 1
        part, names = (self._task[rows], self.tasks) if over_tasks else (self._draw[rows], self._draws)
        parts = {
            names[code]: statistics.stratified_mean(values[part == code], strata[part == code])
            for code in np.unique(part)
        }
        scores = np.array(list(parts.values()))
        unit, units = self._independent_units(rows)
        if over_tasks:
            estimate, unit, n_units = statistics.paired_t(scores), "pair", len(scores)
        elif self.experiment.design.retests_samples and len(scores) > 1:
            n_tested = len(np.unique(part * self.n_samples + self._sample[rows]))
            ratio = n_tested / len(scores) / self._n_train[rows].mean()
            estimate = statistics.overlapping_splits(scores, ratio, values, strata, units)
            unit, n_units = "split", len(scores)
        else:
            estimate, n_units = statistics.jackknife(values, strata, units), len(np.unique(units))
            if mean.counts_hits:
                estimate = self._floored(estimate, values, self._sample[rows], is_gain)
        is_share = SCORERS[measure].is_share
        most = 1.0 if is_share else np.inf
        low, high = np.clip([estimate.low, estimate.high], -most if is_gain else 0.0, most)
        estimate = Estimate(estimate.value, float(low), float(high), estimate.p_value)
        return Measurement(
            estimate, unit, n_units, parts, len(rows), bool(len(rows) < wanted.sum()), is_share
        )

    def _floored(self, estimate: Estimate, hits: Array, samples: Array, is_gain: bool) -> Estimate:
        """No narrower than for independent samples. A sample that several seeds test counts once."""
        samples = np.unique(samples, return_inverse=True)[1]
        of_samples = np.bincount(samples, hits) / np.bincount(samples)
        if is_gain:
            return statistics.sign_floor(estimate, of_samples)
        return statistics.widest(estimate, statistics.wilson(estimate.value, len(of_samples)))

    def _independent_units(self, rows: Array) -> tuple[str, Array]:
        if self.experiment.design.groups_are_independent and len(np.unique(self._group[rows])) > 1:
            return "group", self._group[rows]
        return "sample", self._sample[rows]


def index_outcomes(results: Results) -> dict[str, Outcomes]:
    """The outcomes of each experiment that has predictions."""
    return {name: Outcomes(found) for name, found in results.experiments.items() if len(found.predictions)}


def _codes(column: pd.Series) -> tuple[Array, list[str]]:
    codes, names = pd.factorize(column)
    return codes, [str(name) for name in names]
