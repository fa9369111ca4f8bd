"""The statistics of the model that a study reports, with its finding."""

from dataclasses import replace
from math import isnan

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED, Candidate
from eigenmetric.evaluation.design.nesting import codes_of, group_noun
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.evaluation.scoring.scorers import SCORERS, Scorer, class_scores
from eigenmetric.evaluation.statistics.adaptation import adaptation_curve
from eigenmetric.evaluation.statistics.estimates import area_under_roc, optimism, share_of, within_levels
from eigenmetric.evaluation.statistics.finding import conclude, corrected
from eigenmetric.evaluation.statistics.paired import PairedPredictions
from eigenmetric.evaluation.summary import ClassScores, StudySummary, SubjectScores

_SCORED_BY_LEVEL = ("site", "group", "session")
_FEWEST_IN_A_LEVEL = 4


def summarise_study(paired: PairedPredictions) -> StudySummary:
    """Of an experiment that was examined."""
    experiment, task = paired.experiment, paired.reported_tasks[0]
    examination, selection = experiment.examination, experiment.selection
    assert examination is not None
    model = selection.saved if selection else next(iter(paired.ranked(task)))
    aligned = (selection and selection.aligned) or next(iter(paired.ranked(task, ALIGNED)), None)
    aligned_score = (
        corrected(*_score_and_optimism(paired, aligned, task)) if aligned and experiment.domain else None
    )
    rows = _with_folds(experiment.predictions_of(model, task), experiment.baselines)
    units, folds = paired.units_of(rows["sample"]), rows["fold"].to_numpy()
    places = pd.Index(examination.ids).get_indexer(rows["sample"])
    levels = {check.name: check.levels[places] for check in examination.covariate_checks}
    within = {name: within_levels(rows, cells, units, folds) for name, cells in levels.items()}
    chance = paired.score(MAJORITY, task, on=model)
    assert chance is not None
    score, gained = _score_and_optimism(paired, model, task)
    unsaved = next(iter(selection.passed_over), None) if selection else None
    unsaved_score = corrected(*_score_and_optimism(paired, unsaved, task)) if unsaved else None
    others = list(filter(None, [aligned_score, unsaved_score]))
    finding = conclude(
        examination, rows, units, experiment.measure, score, chance.estimate.value, gained, others
    )
    curve = adaptation_curve(experiment.adaptation, rows) if experiment.adaptation else None
    only_aligns = not experiment.design.problem.has_classes and selection and selection.aligned
    adapted = curve.by_labels[0] if curve else aligned_score if only_aligns else None
    if adapted and not (finding.confounds or isnan(finding.score)):
        finding = replace(finding, adapted_score=adapted.value)
    of_classes = rows if experiment.design.problem.has_classes else rows[:0]
    return StudySummary(
        finding,
        model,
        aligned_score,
        curve,
        len(_rivals(paired, model)),
        within,
        {
            name: _by_level(rows, cells, SCORERS[experiment.measure])
            for name, cells in levels.items()
            if name in _SCORED_BY_LEVEL and rows["sample"].nunique() >= _FEWEST_IN_A_LEVEL * len(set(cells))
        },
        {name: _against_the_rest(rows, name, units) for name in sorted(set(of_classes["label"]))},
        *_confusion(of_classes),
        float(SCORERS["r2"].function(rows)),
        _by_subject(paired, task),
        unsaved_score,
    )


def _by_subject(paired: PairedPredictions, task: str | None) -> SubjectScores | None:
    """Of those that every method has tested on enough samples, of more than one label."""
    experiment, best = paired.experiment, dict[str, Candidate]()
    study = experiment.design.study
    if (cells := study.groups if study.subjects is None else study.subjects) is None:
        return None
    for candidate in paired.ranked(task):
        best.setdefault(candidate.method, candidate)
    names, columns = pd.Series(cells, study.ids), []
    for candidate in best.values():
        rows = experiment.predictions_of(candidate, task)
        table = _by_level(rows, names[rows["sample"]].to_numpy(), SCORERS[experiment.measure])
        usable = (table["n_samples"] >= _FEWEST_IN_A_LEVEL) & (table["n_labels"] > 1)
        columns.append(table[usable].set_index("level")["score"])
    shared = pd.concat(columns, axis=1, join="inner")
    if len(shared) < 2:
        return None
    noun = group_noun(study) if study.subjects is None else "subject"
    return SubjectScores(
        noun, shared.index.tolist(), dict(zip(best.values(), shared.to_numpy().T, strict=True))
    )


def _with_folds(rows: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """With a column ``fold``, which has a code for each fitted model."""
    keys = ["task", "split", "sample"]
    numbers = rows[keys].merge(baselines[[*keys, "fold"]], how="left")["fold"]
    return rows.assign(fold=codes_of(rows["split"], numbers))


def _rivals(paired: PairedPredictions, picked: Candidate) -> list[Candidate]:
    """Those among which the test parts picked it. Just itself, if they had no say."""
    selection = paired.experiment.selection
    if selection and not selection.on_test_parts:
        return [picked]
    unsaved = selection.passed_over if selection and picked not in selection.passed_over else []
    return [
        one for one in paired.candidates if one.variant in (UNVARIED, picked.variant) and one not in unsaved
    ]


def _score_and_optimism(
    paired: PairedPredictions, picked: Candidate, task: str | None
) -> tuple[Estimate, float]:
    """Its score and interval, and what the score gained by its being picked."""
    score, rivals = paired.score(picked, task), _rivals(paired, picked)
    assert score is not None
    values, strata, units = paired.side_by_side(rivals, task)
    if len(rivals) < 2 or not len(units):
        return score.estimate, 0.0
    sign = -1 if SCORERS[paired.measure].lower_is_better else 1
    return score.estimate, sign * optimism(sign * values, strata, units, rivals.index(picked))


def _by_level(rows: pd.DataFrame, levels: Array, scorer: Scorer) -> pd.DataFrame:
    found = [
        (str(level), part["sample"].nunique(), part["label"].nunique(), scorer.function(part))
        for level, part in rows.groupby(levels)
    ]
    found.sort(key=lambda row: row[0].zfill(20) if row[0].isdigit() else row[0])
    return pd.DataFrame(found, columns=["level", "n_samples", "n_labels", "score"])


def _against_the_rest(rows: pd.DataFrame, name: str, units: Array) -> ClassScores:
    true, predicted, samples = (rows[column].to_numpy(object) for column in ("label", "predicted", "sample"))
    own, scores = true == name, class_scores(rows, name)
    right = (predicted == name) == own
    sensitivity, specificity = (
        share_of(right[part], samples[part], units[part]) if part.any() else None for part in (own, ~own)
    )
    area = None if scores is None else area_under_roc(scores, own, samples, units)
    return ClassScores(len(set(samples[own])), sensitivity, specificity, area)


def _confusion(rows: pd.DataFrame) -> tuple[list[str], Array]:
    names = sorted({*rows["label"], *rows["predicted"]})
    counts = pd.crosstab(rows["label"], rows["predicted"])
    return names, counts.reindex(index=names, columns=names, fill_value=0).to_numpy(int)
