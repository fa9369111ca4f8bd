"""The usual measures of the model that the report leads with, on its held-out predictions."""

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.protocol import BY_SUBJECT
from eigenmetric.evaluation.predictions import SCORE_PREFIX
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.confounds import CovariateCheck
from eigenmetric.evaluation.statistics.estimates import area_under_roc, share_of
from eigenmetric.evaluation.statistics.intervals import Estimate, in_points
from eigenmetric.report import wording
from eigenmetric.report.assessment import Assessment
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.study import charts
from eigenmetric.report.wording import ABSENT, count_cell, estimate_cell

_MOST_OPEN, _MOST_IN_MATRIX = 12, 30
"""A table with more rows than the first is folded away."""
_SCORED_APART = ("site", "group", "session")
_FEWEST_IN_A_LEVEL = 4


def sections(evidence: Evidence) -> list[Block]:
    return [_section(evidence, study) for study in evidence.studies.values()]


def _section(evidence: Evidence, study: Assessment) -> Section:
    lead = f"All of this rests on the held-out predictions of {evidence.title(study.lead, joint=' with ')}"
    lead += ", aligned." if study.lead != study.as_given else "."
    if len(study.candidates(study.lead)) > 1:
        lead += " Unlike the score at the top, it is not corrected for the choice among methods."
    if evidence.problem(study.name).has_classes:
        blocks = [_folded(_classes(study)), *_curves(study), *_confusion(study)]
    else:
        blocks = _numbers(study)
    # Under the protocols that score each subject, a section of their own does so for every method.
    apart = [name for name in _SCORED_APART if name != "group" or study.experiment.protocol not in BY_SUBJECT]
    blocks += [
        _folded(_levels(evidence, study, one))
        for one in study.examination.covariate_checks
        if one.name in apart
    ]
    return Section("How well does the model do?", [Text(lead), *blocks, *_planes(study)])


def _folded(table: Table) -> Block:
    return Section(table.caption, [table], folded=True) if len(table.rows) > _MOST_OPEN else table


def _scores_of(study: Assessment, name: str) -> Array | None:
    """The decision scores for one class, if every row has one, and there are other classes."""
    column = study.rows.get(f"{SCORE_PREFIX}{name}")
    usable = column is not None and column.notna().all() and study.rows["label"].nunique() > 1
    return study.rows[f"{SCORE_PREFIX}{name}"].to_numpy(float) if usable else None


def _classes(study: Assessment) -> Table:
    true, predicted, samples = (
        study.rows[name].to_numpy(object) for name in ("label", "predicted", "sample")
    )
    units, rows = pd.factorize(study.units)[0], list[Row]()
    for name in np.unique(true):
        own, scores = true == name, _scores_of(study, name)
        right = (predicted == name) == own
        found = [
            share_of(right[part], samples[part], units[part]) if part.any() else None for part in (own, ~own)
        ]
        found.append(None if scores is None else area_under_roc(scores, own, samples, units))
        cells = [estimate_cell(in_points(one)) if one else Cell(ABSENT) for one in found]
        rows.append([name, count_cell(len(set(samples[own]))), *cells])
    header = ["Class", "Samples", "Sensitivity", "Specificity", "ROC-AUC"]
    caption = "Each class against the rest, in per cent, with 95% intervals"
    return Table(
        study.name, "classes", caption, header, rows, "The folds' predictions are pooled.", cards=True
    )


def _curves(study: Assessment) -> list[Block]:
    true = study.rows["label"].to_numpy(object)
    names = np.unique(true)
    curves = {
        name: (true == name, scores)
        for name in (names[1:] if len(names) == 2 else names)
        if (scores := _scores_of(study, name)) is not None
    }
    reliability = study.selection.reliability if study.selection else None
    if not (curves or reliability):
        return []
    parts = ["The ROC curve of a class against the rest; the dotted line is chance."] if curves else []
    if reliability:
        parts.append(
            "Calibration of what predict --proba gives: how often the predicted class is right, against its "
            "probability, with all classes counting alike. On the dotted line the two agree."
        )
    return [
        Figure(
            study.name, "roc-calibration", " ".join(parts), charts.roc_and_calibration(curves, reliability)
        )
    ]


def _confusion(study: Assessment) -> list[Block]:
    names = sorted({*study.rows["label"], *study.rows["predicted"]})
    counts = pd.crosstab(study.rows["label"], study.rows["predicted"])
    counts = counts.reindex(index=names, columns=names, fill_value=0).to_numpy(copy=True)
    if len(names) <= _MOST_IN_MATRIX:
        caption = "The confusion matrix: held-out predictions, shaded by their share of the true class."
        return [Figure(study.name, "confusion", caption, charts.confusion(names, counts))]
    np.fill_diagonal(counts, 0)
    commonest = np.unravel_index(np.argsort(-counts, axis=None, kind="stable")[:_MOST_OPEN], counts.shape)
    rows: list[Row] = [
        [names[i], names[j], count_cell(counts[i, j])]
        for i, j in zip(*commonest, strict=True)
        if counts[i, j]
    ]
    return [Table(study.name, "confusion", "The commonest confusions", ["True", "Predicted", "Times"], rows)]


def _numbers(study: Assessment) -> list[Block]:
    r2 = wording.number(SCORERS["r2"].function(study.rows), digits=2)
    drawing = charts.predicted_numbers(study.rows["label"].to_numpy(), study.rows["predicted"].to_numpy())
    caption = f"Each held-out sample; R² = {r2}. A perfect prediction lies on the dotted line."
    return [Figure(study.name, "predicted", caption, drawing)]


def _levels(evidence: Evidence, study: Assessment, check: CovariateCheck) -> Table:
    """Empty where the levels are too small for a score each."""
    levels, rows = study.levels(check), list[Row]()
    large = study.rows["sample"].nunique() >= _FEWEST_IN_A_LEVEL * len(set(levels))
    scale, digits = (100, 1) if study.measure.is_share else (1, wording.digits_of(study.scored(study.lead)))
    parts = sorted(study.rows.groupby(levels), key=lambda item: _numbers_in_order(item[0]))
    for level, part in parts if large else []:
        remark = "one class only" if study.measure.is_share and part["label"].nunique() == 1 else ""
        score = estimate_cell(Estimate(scale * study.measure.function(part)), digits=digits)
        rows.append([Cell(str(level), remark), count_cell(part["sample"].nunique()), score])
    title = wording.capital(study.measure.title)
    caption = f"{title} {evidence.unit(study.name)} for each {check.name}"
    return Table(study.name, f"by-{check.name}", caption, [check.name.capitalize(), "Samples", title], rows)


def _numbers_in_order(name: str) -> str:
    return name.zfill(20) if name.isdigit() else name


def _planes(study: Assessment) -> list[Block]:
    if not (planes := study.selection and study.selection.planes):
        return []
    caption = (
        f"{len(planes.targets):,} held-out samples; both maps were fitted on other samples. Before learning: "
        "the two leading principal components. After: the two directions that best part the labels under the "
        "model's metric. Two classes have one such direction, and the other axis is a principal component."
    )
    return [Figure(study.name, "before-after", caption, charts.planes(planes))]
