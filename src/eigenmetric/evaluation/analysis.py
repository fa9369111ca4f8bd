"""From the predictions of a run to every statistic and verdict that its report shows."""

from dataclasses import replace
from statistics import stdev

import pandas as pd

from eigenmetric.evaluation.candidates import ALIGNED, NEAREST, UNVARIED, Candidate, perturbation_of
from eigenmetric.evaluation.estimate import WithinLevels
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoreboard import GROUP_MAJORITY, MAJORITY, Score
from eigenmetric.evaluation.statistics.benchmarks import benchmarks
from eigenmetric.evaluation.statistics.estimates import within_levels
from eigenmetric.evaluation.statistics.learning_effect import learning_effect
from eigenmetric.evaluation.statistics.paired import ROW_MEANS, PairedPredictions, pair_predictions
from eigenmetric.evaluation.statistics.study_summary import summarise_study
from eigenmetric.evaluation.summary import ExperimentSummary, SeedScores, TaskSummary

_MOST_FEW_SAMPLE_CURVES = 3


def analyse(results: Results) -> Results:
    """The same results, with their ``summaries`` and any ``benchmarks``."""
    return summarised(results, pair_predictions(results))


def summarised(results: Results, experiments: dict[str, PairedPredictions]) -> Results:
    """The scoreboards also keep whatever has been asked of the ``experiments`` before."""
    found = {}
    for name, paired in experiments.items():
        tasks = {task: _summarise_task(results, paired, task) for task in paired.reported_tasks}
        study = summarise_study(paired) if paired.experiment.examination else None
        found[name] = ExperimentSummary(paired.scoreboard(), tasks, study)
    return replace(
        results, summaries=found, benchmarks=benchmarks(experiments, found) if results.is_benchmark else []
    )


def score_candidates(paired: PairedPredictions, task: str | None) -> None:
    """Compute each candidate's scores, and its gains over no learning and over its own default."""
    shown = [one for one in paired.candidates if not perturbation_of(one.variant)]
    for candidate in *shown, MAJORITY, GROUP_MAJORITY:
        for measure in ROW_MEANS:
            paired.score(candidate, task, measure)
    for candidate in shown:
        baseline = paired.baseline(candidate.classifier)
        paired.gain(candidate, baseline, task)
        paired.score(baseline, task, on=candidate)
        if candidate.variant != UNVARIED:
            paired.gain(candidate, candidate._replace(variant=UNVARIED), task)


def _summarise_task(results: Results, paired: PairedPredictions, task: str | None) -> TaskSummary:
    score_candidates(paired, task)
    main, is_study = paired.main_candidates(task), paired.experiment.examination is not None
    return TaskSummary(
        learning_effect(paired, task, results.methods),
        _within_sites(paired, task),
        {one: _by_seed(paired, task, one) for one in main if len(paired.seeds) > 1},
        _few_samples(paired, task),
        {one: _split_means(paired, one) for one in main if is_study},
        _learning_curves(paired, task),
    )


def _within_sites(paired: PairedPredictions, task: str | None) -> dict[Candidate, WithinLevels]:
    if task is None or not paired.experiment.design.groups_are_sites:
        return {}
    nearest = [one for one in paired.candidates if one == Candidate(one.method, NEAREST)]
    found = {}
    for candidate in dict.fromkeys([*paired.main_candidates(task), *nearest]):
        rows = paired.experiment.predictions_of(candidate, task)
        if score := within_levels(rows, rows["group"].to_numpy(object), rows["sample"].to_numpy(object)):
            found[candidate] = score
    return found


def _by_seed(paired: PairedPredictions, task: str | None, candidate: Candidate) -> SeedScores:
    scores = {seed: one for seed in paired.seeds if (one := paired.score_under_seed(candidate, task, seed))}
    return SeedScores(scores, stdev(score.estimate.value for score in scores.values()))


def _few_samples(paired: PairedPredictions, task: str | None) -> dict[Candidate, dict[str, Score | None]]:
    experiment = paired.experiment
    if experiment.few_samples is None:
        return {}
    sizes = sorted(experiment.few_samples["variant"].unique(), key=int)
    best = list(paired.ranked(task, ALIGNED))[:_MOST_FEW_SAMPLE_CURVES]
    scored, few = experiment.few_samples["sample"].unique(), experiment.few_samples
    usual = (
        experiment.predictions_of(one._replace(variant=name), None)
        for one in best
        for name in (UNVARIED, ALIGNED)
    )
    together = pd.concat([*(rows[rows["sample"].isin(scored)] for rows in usual), few], ignore_index=True)
    with_few = PairedPredictions(replace(experiment, predictions=together), paired.n_neighbors)
    return {
        one: {
            variant: with_few.score(one._replace(variant=variant), task, on=one._replace(variant=sizes[0]))
            for variant in (UNVARIED, *sizes, ALIGNED)
        }
        for one in best
    }


def _learning_curves(paired: PairedPredictions, task: str | None) -> dict[Candidate, dict[int, Score]]:
    experiment = paired.experiment
    if not experiment.info.train_sizes:
        return {}
    tests = experiment.baselines
    n_classes = tests.groupby("task")["label"].nunique().max() if experiment.design.problem.has_classes else 1
    whole = round(tests.groupby(["task", "split", "fold"])["n_train"].first().mean() / n_classes)
    smaller = None
    if experiment.less_training is not None:
        smaller = PairedPredictions(replace(experiment, predictions=experiment.less_training), {})
    curves = {}
    for one in paired.main_candidates(task):
        sizes = experiment.info.train_sizes
        scores = {size: smaller and smaller.score(one._replace(variant=str(size)), task) for size in sizes}
        curves[one] = {size: score for size, score in scores.items() if score}
        if score := paired.score(one, task):
            limit = experiment.training_limits.get(one.method)
            curves[one].setdefault(min(whole, round(limit / n_classes)) if limit else whole, score)
    return curves


def _split_means(paired: PairedPredictions, candidate: Candidate) -> dict[str, float]:
    scores = paired.experiment.scores
    own = scores[(scores[list(Candidate._fields)] == list(candidate)).all(axis=1)]
    return {name: float(own[name].mean()) for name in paired.experiment.design.problem.other_measures}
