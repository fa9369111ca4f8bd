"""The usual measures of the model that the report leads with, on its held-out predictions."""

import numpy as np
import pandas as pd

from eigenmetric.evaluation.design.protocol import BY_SUBJECT
from eigenmetric.evaluation.scoring.scorers import class_scores
from eigenmetric.notes import counted
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.study import charts, signals
from eigenmetric.report.study.headline import inflation
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import ABSENT, count_cell, estimate_cell

_MOST_OPEN, _MOST_IN_MATRIX, _MOST_METHODS = 12, 30, 8
"""A table with more rows than the first is folded away."""


def section(study: ReportedStudy) -> Section:
    lead = f"This section uses the held-out predictions of {study.results.phrase(study.statistics.model)}."
    if study.statistics.n_candidates > 1:
        lead += " Unlike the score at the top, these figures are not corrected for picking the best method."
    rows = study.experiment.predictions_of(study.statistics.model, study.task)
    if study.experiment.design.problem.has_classes:
        blocks = [_folded(_classes(study)), *_curves(study, rows), _confusion(study)]
    else:
        blocks = [_numbers(study, rows)]
    # Under the protocols that score each subject, a section of their own does so for every method.
    blocks += [
        _folded(_levels(study, name, table))
        for name, table in study.statistics.by_level.items()
        if name != "group" or study.experiment.protocol not in BY_SUBJECT
    ]
    return Section(
        "How well does the model do?",
        [inflation(study), Text(lead), *_subjects(study), *blocks, *signals.patterns(study), *_planes(study)],
    )


def _subjects(study: ReportedStudy) -> list[Block]:
    if (found := study.statistics.by_subject) is None:
        return []
    shown = dict(list(found.scores.items())[:_MOST_METHODS][::-1])
    scores = {study.results.title(candidate): study.scale * one for candidate, one in shown.items()}
    chance = study.scale * study.statistics.finding.chance if study.scorer.is_share else np.nan
    caption = (
        f"The held-out scores of {counted(len(found.names), found.noun)} under each method. Each line joins "
        f"the scores of one {found.noun}. The squares show the mean ± one standard deviation."
    )
    caption += " The dotted line is chance." if np.isfinite(chance) else ""
    return [Figure(study.folder, "paired-scores", caption, charts.paired_points(scores, chance, study.axis))]


def _folded(table: Table) -> Block:
    return Section(table.caption, [table], folded=True) if len(table.rows) > _MOST_OPEN else table


def _classes(study: ReportedStudy) -> Table:
    rows: list[Row] = []
    for name, scores in study.statistics.by_class.items():
        shares = scores.sensitivity, scores.specificity, scores.roc_auc
        cells = [estimate_cell(one.in_points()) if one else Cell(ABSENT) for one in shares]
        rows.append([name, count_cell(scores.n_samples), *cells])
    header = ["Class", "Samples", "Sensitivity", "Specificity", "ROC-AUC"]
    caption = "Each class against the rest, in per cent, with 95% intervals"
    return Table(
        study.folder, "classes", caption, header, rows, "The folds' predictions are pooled.", cards=True
    )


def _curves(study: ReportedStudy, rows: pd.DataFrame) -> list[Block]:
    true = rows["label"].to_numpy(object)
    names = list(study.statistics.by_class)
    curves = {
        name: (true == name, scores)
        for name in (names[1:] if len(names) == 2 else names)
        if (scores := class_scores(rows, name)) is not None
    }
    reliability = study.selection.reliability if study.selection else None
    if not (curves or reliability):
        return []
    parts = ["The ROC curve of a class against the rest; the dotted line is chance."] if curves else []
    if reliability:
        parts.append(
            "The calibration curve checks the probabilities from eigenmetric predict --proba. It shows how "
            "often the predicted class is correct at each predicted probability, with all classes weighted "
            "equally. Perfect calibration lies on the dotted line."
        )
    return [
        Figure(
            study.folder, "roc-calibration", " ".join(parts), charts.roc_and_calibration(curves, reliability)
        )
    ]


def _confusion(study: ReportedStudy) -> Block:
    names, counts = study.statistics.confused_classes, study.statistics.confusion.copy()
    if len(names) <= _MOST_IN_MATRIX:
        caption = "The confusion matrix: held-out predictions, shaded by their share of the true class."
        return Figure(study.folder, "confusion", caption, charts.confusion(names, counts))
    np.fill_diagonal(counts, 0)
    commonest = np.unravel_index(np.argsort(-counts, axis=None, kind="stable")[:_MOST_OPEN], counts.shape)
    rows: list[Row] = [
        [names[i], names[j], count_cell(counts[i, j])]
        for i, j in zip(*commonest, strict=True)
        if counts[i, j]
    ]
    return Table(study.folder, "confusion", "The commonest confusions", ["True", "Predicted", "Times"], rows)


def _numbers(study: ReportedStudy, rows: pd.DataFrame) -> Figure:
    r2 = wording.number(study.statistics.r2, digits=2)
    drawing = charts.predicted_numbers(rows["label"].to_numpy(), rows["predicted"].to_numpy())
    caption = f"Each held-out sample; R² = {r2}. A perfect prediction lies on the dotted line."
    return Figure(study.folder, "predicted", caption, drawing)


def _levels(study: ReportedStudy, covariate: str, by_level: pd.DataFrame) -> Table:
    rows: list[Row] = []
    for level, n_samples, n_labels, score in by_level.itertuples(index=False):
        remark = "one class only" if study.scorer.is_share and n_labels == 1 else ""
        rows.append([Cell(level, remark), count_cell(n_samples), study.cell(score)])
    title = wording.capital(study.scorer.title)
    caption = f"{title} {study.unit} for each {covariate}"
    return Table(study.folder, f"by-{covariate}", caption, [covariate.capitalize(), "Samples", title], rows)


def _planes(study: ReportedStudy) -> list[Block]:
    if not (planes := study.selection and study.selection.planes):
        return []
    caption = (
        f"{len(planes.targets):,} held-out samples, projected to two dimensions. Both projections were "
        "fitted on other samples. Before learning, the axes are the first two principal components. After "
        "learning, they are the two directions that best separate the labels under the model's metric. With "
        "two classes there is only one such direction, so the second axis is a principal component."
    )
    return [Figure(study.folder, "before-after", caption, charts.planes(planes))]
