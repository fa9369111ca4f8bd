"""Scores and paired gains within one experiment, each with the interval that its protocol calls for."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.results import ExperimentResult, Results
from eigenmetric.evaluation.scoreboard import GROUP_MAJORITY, MAJORITY, Score, Scoreboard, ScoreKey, closest
from eigenmetric.evaluation.scoring.scorers import SCORERS, RowMean, stratified_mean
from eigenmetric.evaluation.statistics import intervals as statistics

ROW_MEANS = {name: one.function for name, one in SCORERS.items() if isinstance(one.function, RowMean)}
"""The measures that can be paired row by row, and so have intervals."""


class PairedPredictions(Scoreboard):
    """An experiment's predictions, indexed so that any two candidates can be paired row by row.

    It is a scoreboard that computes a score when that is first asked for, and keeps it.
    """

    def __init__(self, experiment: ExperimentResult, n_neighbors: dict[str, int]) -> None:
        self.experiment = experiment
        tests, predictions = experiment.baselines.reset_index(drop=True), experiment.predictions
        self._task, tasks = _codes(tests["task"])
        self._draw, self._draws = _codes(tests["draw"])
        self._seed, seeds = _codes(tests["seed"])
        self._label, classes = _codes(tests["label"])
        self._sample, samples = _codes(tests["sample"])
        self._group, groups = _codes(tests["group"].fillna(""))
        self._unit_noun, self._unit = _independent_units(experiment, tests, self._group, self._sample)
        self._n_train = tests["n_train"].to_numpy(float)
        places = experiment.rows_by_candidate
        candidates = list(places)
        super().__init__(
            measure=experiment.measure,
            tasks=tasks,
            is_pairs=len(tasks) > 1 and len(np.unique(self._label[self._task == 0])) < len(classes),
            splits=_codes(tests["split"])[1],
            seeds=seeds,
            n_samples=len(samples),
            n_classes=len(classes),
            has_groups=len(groups) > 1,
            candidates=candidates,
            baselines=_baselines(experiment, candidates),
            n_neighbors=n_neighbors,
            scores={},
        )

        keys = ["task", "split", "sample"]
        tested = pd.MultiIndex.from_frame(tests[keys])
        # A column over all the test rows, NaN where the candidate did not run: pairing is then a subtraction.
        self._values: dict[Candidate, dict[str, Array]] = {}
        for candidate in self.candidates:
            own, self._values[candidate] = predictions.take(places[candidate]), {}
            rows = tested.get_indexer(pd.MultiIndex.from_frame(own[keys]))
            for measure, mean in ROW_MEANS.items():
                if not np.isnan(column := mean.of_each(own)).all():
                    self._values[candidate][measure] = np.full(len(tests), np.nan)
                    self._values[candidate][measure][rows] = column
        if SCORERS[experiment.measure].is_share:
            # Chance is one constant guess. The commonest class of each training part would not do: holding
            # samples out makes their own class rarer there, so that guess can score far below chance.
            commonest = tests.groupby("task", observed=True)["label"].transform(lambda y: y.mode().iloc[0])
            tests = tests.assign(majority=commonest)
        for dummy in MAJORITY, GROUP_MAJORITY:
            guessed = tests.assign(predicted=tests[dummy.classifier])
            self._values[dummy] = {name: mean.of_each(guessed) for name, mean in ROW_MEANS.items()}

    def scoreboard(self) -> Scoreboard:
        """The scores that have been asked for, without the predictions."""
        return Scoreboard(**{field.name: getattr(self, field.name) for field in fields(Scoreboard)})

    def score_under_seed(self, candidate: Candidate, task: str | None, seed: str) -> Score | None:
        """Its score on the splits of one of the ``seeds``."""
        column = np.where(self._seed == self.seeds.index(seed), self._column(candidate, self.measure), np.nan)
        return self._pooled(column, task, self.measure, is_gain=False)

    def side_by_side(self, candidates: list[Candidate], task: str | None) -> tuple[Array, Array, Array]:
        """(candidates, rows): the measure of each row that all have. Also each row's stratum and its unit."""
        values = np.array([self._column(candidate, self.measure) for candidate in candidates])
        rows = np.flatnonzero(self._rows_of(task) & ~np.isnan(values).any(axis=0))
        strata = self._label[rows] if ROW_MEANS[self.measure].by_class else np.zeros(len(rows), int)
        return values[:, rows], strata, self._independent_units(rows)[1]

    def of_rows(self, candidate: Candidate, task: str | None) -> Array:
        """The measure of each row of ``baselines``. NaN where it did not run, and in other tasks."""
        return np.where(self._rows_of(task), self._column(candidate, self.measure), np.nan)

    def units_of(self, samples: pd.Series) -> Array:
        """The independent unit of each of these samples, as a code."""
        by_sample = dict(zip(self.experiment.baselines["sample"], self._unit, strict=True))
        return pd.factorize(samples.map(by_sample))[0]

    def _stored(self, key: ScoreKey) -> Score | None:
        if key not in self.scores:
            score = self._computed(key)
            self.scores[key] = score and replace(score, perturbed=self._perturbed(key))
        return self.scores[key]

    def _perturbed(self, key: ScoreKey) -> tuple[float, ...]:
        variants = self.perturbed_variants(key.candidate.method) if key.candidate.variant == UNVARIED else []
        keys = (
            key._replace(
                candidate=self.in_variant(key.candidate, one),
                over=key.over and self.in_variant(key.over, one),
            )
            for one in variants
        )
        return tuple(score.estimate.value for one in keys if one != key and (score := self._computed(one)))

    def _computed(self, key: ScoreKey) -> Score | None:
        column = self._column(key.candidate, key.measure)
        if key.on:
            lacking = np.isnan(self._column(key.on, self.measure))
            if not lacking[self._rows_of(key.task)].any():
                return self._stored(key._replace(on=None))
            column = np.where(lacking, np.nan, column)
        if key.over:
            column = column - self._column(key.over, key.measure)
            column = -column if SCORERS[key.measure].lower_is_better else column
        elif key.candidate == MAJORITY and ROW_MEANS[key.measure].by_class:
            # A constant guess would score more, or nothing, on a split that tests only some of the classes.
            n_classes = pd.Series(self._label).groupby(self._task).transform("nunique").to_numpy()
            column = np.where(np.isnan(column), np.nan, 1 / np.maximum(n_classes, 2))
        return self._pooled(column, key.task, key.measure, is_gain=key.over is not None)

    def _rows_of(self, task: str | None) -> Array:
        return np.full(len(self._task), True) if task is None else self._task == self.tasks.index(task)

    def _column(self, candidate: Candidate, measure: str) -> Array:
        column = self._values[candidate].get(measure)
        return np.full(len(self._task), np.nan) if column is None else column

    def _pooled(self, column: Array, task: str | None, measure: str, is_gain: bool) -> Score | None:
        wanted = self._rows_of(task)
        rows = np.flatnonzero(wanted & ~np.isnan(column))
        if not len(rows):
            return None
        values, mean = column[rows], ROW_MEANS[measure]
        strata = self._label[rows] if mean.by_class else np.zeros(len(rows), int)
        over_tasks = _n_distinct(self._task[rows]) > 1
        part, names = (self._task[rows], self.tasks) if over_tasks else (self._draw[rows], self._draws)
        parts = {
            names[code]: stratified_mean(values[part == code], strata[part == code])
            for code in np.flatnonzero(np.bincount(part))
        }
        scores = np.array(list(parts.values()))
        unit, units = self._independent_units(rows)
        if over_tasks:
            estimate, unit, n_units = statistics.paired_t(scores), "pair", len(scores)
        elif self.experiment.design.retests_samples and len(scores) > 1:
            n_tested = _n_distinct(part * self.n_samples + self._sample[rows])
            ratio = n_tested / len(scores) / self._n_train[rows].mean()
            estimate = statistics.overlapping_splits(scores, ratio, values, strata, units)
            unit, n_units = "split", len(scores)
        else:
            estimate, n_units = statistics.jackknife(values, strata, units), _n_distinct(units)
            if mean.counts_hits:
                estimate = self._floored(estimate, values, self._sample[rows], strata, is_gain)
        is_share = SCORERS[measure].is_share
        most = 1.0 if is_share else np.inf
        low, high = np.clip([estimate.low, estimate.high], -most if is_gain else 0.0, most)
        estimate = Estimate(estimate.value, float(low), float(high), estimate.p_value)
        return Score(estimate, unit, n_units, parts, len(rows), bool(len(rows) < wanted.sum()), is_share)

    def _floored(
        self, estimate: Estimate, hits: Array, samples: Array, strata: Array, is_gain: bool
    ) -> Estimate:
        """No narrower than for independent samples. A sample that several seeds test counts once."""
        _, firsts, samples = np.unique(samples, return_index=True, return_inverse=True)
        of_samples = np.bincount(samples, hits) / np.bincount(samples)
        if is_gain:
            return statistics.sign_floor(estimate, of_samples, strata[firsts])
        return statistics.widest(estimate, statistics.wilson_in_strata(of_samples, strata[firsts]))

    def _independent_units(self, rows: Array) -> tuple[str, Array]:
        if _n_distinct(self._unit[rows]) > 1:
            return self._unit_noun, self._unit[rows]
        return "sample", self._sample[rows]


def pair_predictions(results: Results) -> dict[str, PairedPredictions]:
    """For each experiment that has predictions."""
    n_neighbors = {name: one.n_neighbors for name, one in results.classifiers.items() if one.n_neighbors}
    return {
        name: PairedPredictions(experiment, n_neighbors)
        for name, experiment in results.experiments.items()
        if len(experiment.predictions)
    }


def _independent_units(
    experiment: ExperimentResult, tests: pd.DataFrame, groups: Array, samples: Array
) -> tuple[str, Array]:
    """Their noun, and a code for each row of ``tests``. A published protocol keeps the units of its paper."""
    design = experiment.design
    if experiment.examination is None:
        return ("group", groups) if design.groups_are_independent else ("sample", samples)
    tested = pd.Index(design.study.ids).get_indexer(tests["sample"])
    noun, codes = design.independent_units(tested)
    return noun, codes[tested]


def _baselines(experiment: ExperimentResult, candidates: list[Candidate]) -> list[Candidate]:
    sole = experiment.info.sole_baseline
    methods = [sole.method] if sole else experiment.info.baseline_methods
    unlearned = [one for one in candidates if one.method in methods and one.variant == UNVARIED]
    return list(filter(None, [closest(unlearned, sole.classifier)])) if sole else unlearned


def _n_distinct(codes: Array) -> int:
    """Several times as fast as ``np.unique``, which would take a third of a run's statistics."""
    return int(np.count_nonzero(np.bincount(codes)))


def _codes(column: pd.Series) -> tuple[Array, list[str]]:
    codes, names = pd.factorize(column)
    return codes, [str(name) for name in names]
