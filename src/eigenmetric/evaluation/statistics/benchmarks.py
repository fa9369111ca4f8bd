"""From the predictions of several experiments to the comparison of their methods."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from math import isnan

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.benchmark import Benchmark, Difference, StudyScore
from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED, Candidate
from eigenmetric.evaluation.design.nesting import codes_of, is_mixed
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.evaluation.statistics.differences import Measured, difference_in_study, holm, over_studies
from eigenmetric.evaluation.statistics.estimates import balancing_within
from eigenmetric.evaluation.statistics.paired import ROW_MEANS, PairedPredictions
from eigenmetric.evaluation.summary import ExperimentSummary


class _Study:
    """The test rows of an experiment's first task, and how much each counts."""

    def __init__(self, paired: PairedPredictions, summary: ExperimentSummary) -> None:
        self.paired, self.experiment, self.task = paired, paired.experiment, paired.reported_tasks[0]
        self.has_classes = self.experiment.design.problem.has_classes
        finding, examination = summary.study and summary.study.finding, self.experiment.examination
        self.within = finding.within if finding else []
        self.is_inflated = bool(finding and (isnan(finding.score) or (self.within and not self.has_classes)))
        tests = self._tests = self.experiment.baselines.reset_index(drop=True)
        self._labels, self._splits = codes_of(tests["label"]), codes_of(tests["task"], tests["draw"])
        self._folds, self._levels = codes_of(self._splits, tests["fold"]), np.zeros(len(tests), int)
        self._units = [paired.units_of(tests["sample"])]
        if self.experiment.design.groups_are_independent:
            self._units.append(codes_of(tests["group"].fillna("")))
        self._counts = np.full(len(tests), True)
        if examination and self.within:
            places = pd.Index(examination.ids).get_indexer(tests["sample"])
            checks = [one for one in examination.confounds if one.name in self.within]
            self._levels = codes_of(*(check.levels[places] for check in checks))
            self._counts = is_mixed(self._levels, self._labels) & ~examination.has_gap[places]

    def score(self, candidate: Candidate) -> StudyScore:
        column = self.paired.of_rows(candidate, self.task)
        rows = np.flatnonzero(self._counts & ~np.isnan(column))
        parts = [rows[self._splits[rows] == split] for split in np.unique(self._splits[rows])]
        parts = [one[is_mixed(self._levels[one], self._labels[one])] if self.within else one for one in parts]
        by_split = [self._weights(one) @ column[one] for one in parts if len(one)]
        fits, overall = self.experiment.fits_of(candidate, self.task), self.paired.score(candidate, self.task)
        return StudyScore(
            float(self._weights(rows) @ column[rows]),
            float(pd.Series(by_split).std()),
            float(
                np.mean([fit.seconds + fit.classifiers[candidate.classifier]["fit_seconds"] for fit in fits])
            ),
            bool(overall and overall.partial),
        )

    def difference(self, first: Candidate, second: Candidate) -> Measured | None:
        """On the rows that both have. An error counts as a share of that of guessing."""
        if not self.experiment.trained_alike(first, second):
            return None
        column = self.paired.of_rows(first, self.task) - self.paired.of_rows(second, self.task)
        if not len(rows := np.flatnonzero(self._counts & ~np.isnan(column))):
            return None
        weights, floor = self._weights(rows), 2 / (self._tests["sample"][rows].nunique() + 2) ** 2
        if not self.has_classes:
            column, floor = -column / (weights @ self.paired.of_rows(MAJORITY, self.task)[rows] or 1), 0.0
        units = [codes[rows] for codes in self._units]
        return difference_in_study(
            column[rows], weights, units, self._folds[rows], self._overlap(rows), floor
        )

    def _weights(self, rows: Array) -> Array:
        """The splits count alike if each tests all the classes of its task. Otherwise they are pooled."""
        labels = self._labels[rows] * ROW_MEANS[self.paired.measure].by_class
        splits, tasks = self._splits[rows], self._tests["task"].to_numpy()[rows]
        counts = [pd.Series(labels).groupby(parts).transform("nunique") for parts in (splits, tasks)]
        if self.within or not counts[0].equals(counts[1]):
            return balancing_within(labels, codes_of(self._levels[rows], tasks))
        weights = 1 / counts[0] / pd.Series(labels).groupby([splits, labels]).transform("size")
        return weights.to_numpy() / weights.sum()

    def _overlap(self, rows: Array) -> float:
        """Folds of their own subjects share nothing. Small training parts share little."""
        if self.experiment.design.has_own_models or self.paired.is_pairs:
            return 0.0
        n_tested = self._tests["sample"][rows].groupby(self._folds[rows]).nunique().mean()
        ratio = n_tested / self._tests["n_train"][rows].mean()
        return float(min(ratio, 1 / ratio))


def benchmarks(
    experiments: dict[str, PairedPredictions], summaries: dict[str, ExperimentSummary]
) -> list[Benchmark]:
    """One for each kind of target, with the methods as given; then the same with the aligned methods."""
    studies = {name: _Study(paired, summaries[name]) for name, paired in experiments.items()}
    found = [
        _benchmark({name: one for name, one in studies.items() if one.has_classes == kind}, kind, variant)
        for variant in (UNVARIED, ALIGNED)
        for kind in (True, False)
    ]
    return [one for one in found if one.scores or (one.inflated and one.variant == UNVARIED)]


def _benchmark(studies: dict[str, _Study], has_classes: bool, variant: str) -> Benchmark:
    ran = {name: one.paired.main_candidates(one.task, variant) for name, one in studies.items()}
    inflated = [name for name, one in studies.items() if one.is_inflated and ran[name]]
    ran = {name: candidates for name, candidates in ran.items() if name not in inflated}
    # A paper's experiment has many methods of its own. They count if they also ran elsewhere.
    counts = Counter(one for candidates in ran.values() for one in candidates)
    scores = {
        name: {
            one: studies[name].score(one)
            for one in ran[name]
            if counts[one] > 1 or studies[name].experiment.info.is_examined
        }
        for name in ran
    }
    scores = {name: of_study for name, of_study in scores.items() if of_study}
    methods, mean_ranks = _ranking(scores, has_classes)
    return Benchmark(
        has_classes,
        variant,
        scores,
        methods,
        mean_ranks,
        _differences(studies, scores, methods),
        {name: studies[name].within for name in scores if studies[name].within},
        inflated,
    )


def _ranking(
    scores: dict[str, dict[Candidate, StudyScore]], has_classes: bool
) -> tuple[list[Candidate], dict[Candidate, float]]:
    """The methods that ran on all studies come first, by their mean rank and then their mean score."""
    methods = list(dict.fromkeys(one for of_study in scores.values() for one in of_study))
    table = pd.DataFrame(
        [
            [of_study[one].mean if one in of_study else np.nan for one in methods]
            for of_study in scores.values()
        ]
    ).round(12)
    losses = table.dropna(axis=1) * (-1 if has_classes else 1)
    ranks = (
        losses.rank(axis=1).mean()[losses.mean().sort_values(kind="stable").index].sort_values(kind="stable")
    )
    mean_ranks = {methods[place]: float(rank) for place, rank in ranks.items()}
    return list(dict.fromkeys([*mean_ranks, *methods])), mean_ranks


def _differences(
    studies: dict[str, _Study], scores: dict[str, dict[Candidate, StudyScore]], methods: list[Candidate]
) -> list[Difference]:
    pairs = []
    for first, second in combinations(methods, 2):
        shared = [name for name, of_study in scores.items() if first in of_study and second in of_study]
        if found := {name: one for name in shared if (one := studies[name].difference(first, second))}:
            origins = [studies[name].experiment.info.origin or name for name in found]
            most = 1 if studies[shared[0]].has_classes else np.inf
            by_study = {name: _clipped(one.estimate, most) for name, one in found.items()}
            combined = over_studies(list(found.values()), origins).estimate
            pairs.append((first, second, by_study, _clipped(combined, most)))
    adjusted = holm([combined.p_value for *_, combined in pairs])
    return [Difference(*pair, float(p)) for pair, p in zip(pairs, adjusted, strict=True)]


def _clipped(found: Estimate, most: float) -> Estimate:
    return replace(found, low=max(found.low, -most), high=min(found.high, most))
