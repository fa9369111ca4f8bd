"""What aligning each subject, session or site is worth, and how many of its samples that takes."""

from dataclasses import replace
from math import nan

import pandas as pd

from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED, Candidate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.evaluation.statistics.outcomes import Outcomes
from eigenmetric.report import charts, wording
from eigenmetric.report.blocks import Block, Figure, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.wording import gain_phrase, score_phrase

_MOST_LINES = 3


def sections(evidence: Evidence) -> list[Block]:
    return [
        _section(evidence, *view) for view in evidence.views() if evidence.main_candidates(*view, ALIGNED)
    ]


def _section(evidence: Evidence, name: str, task: str | None) -> Section:
    outcomes, measure = evidence.outcomes[name], evidence.measure(name)
    domain, scores = outcomes.experiment.domain, evidence.ranked(name, task, ALIGNED)
    best = next(iter(scores))
    blocks: list[Block] = []
    if gain := outcomes.gain(best, _as_given(best), task, measure):
        verdict = "Not measurably."
        if gain.estimate.low > 0 or gain.estimate.high < 0:
            verdict = "Yes." if gain.estimate.low > 0 else "No, it does harm."
        before = score_phrase(outcomes.score(_as_given(best), task, measure))
        change = (
            f"{verdict} For the best aligned method, {evidence.title(best, joint=' with ')}, the "
            f"{SCORERS[measure].title} goes from {before} to {score_phrase(scores[best])}: "
            f"{gain_phrase(gain)}."
        )
        blocks.append(Text(change, "answer"))
    blocks.append(
        Text(
            f"The aligned scores use the unlabelled test samples of each new {domain}, "
            "and none of their labels. "
            "Say so where you quote them, and compare them only with methods that may do the same. "
            f"They hold only where a new {domain} has about the same mix of labels as the others.",
            "warning",
        )
    )
    blocks += [_table(evidence, name, task), *_curve(evidence, name, task, list(scores)[:_MOST_LINES])]
    if (selection := outcomes.experiment.selection) and selection.aligned:
        blocks.append(
            Text(
                f"model.npz also holds the aligned {evidence.title(selection.aligned, joint=' with ')}. "
                f"eigenmetric predict uses it where the new data names each sample's {domain}."
            )
        )
    return Section(f"Does it help to align each {domain} of {evidence.place(name, task)}?", blocks)


def _as_given(candidate: Candidate) -> Candidate:
    return candidate._replace(variant=UNVARIED)


def _table(evidence: Evidence, name: str, task: str | None) -> Table:
    outcomes, measure = evidence.outcomes[name], evidence.measure(name)
    rows: list[Row] = [
        [
            evidence.title(candidate),
            wording.score_cell(outcomes.score(_as_given(candidate), task, measure)),
            wording.score_cell(outcomes.score(candidate, task, measure)),
            wording.gain_cell(outcomes.gain(candidate, _as_given(candidate), task, measure)),
        ]
        for candidate in evidence.main_candidates(name, task, ALIGNED)
    ]
    caption = (
        f"{SCORERS[measure].title.capitalize()} {evidence.unit(name)} and gain {evidence.gain_unit(name)}, "
        "with 95% intervals"
    )
    header = ["Method", "As given", "Aligned", "Gain"]
    note = "Aligned scores use unlabelled test samples."
    return Table(name, evidence.file_name("aligned", name, task), caption, header, rows, note, cards=True)


def _curve(evidence: Evidence, name: str, task: str | None, candidates: list[Candidate]) -> list[Block]:
    """All points of a line are scored on the same samples."""
    experiment = evidence.results.experiments[name]
    if experiment.few_samples is None:
        return []
    sizes = sorted(int(size) for size in experiment.few_samples["variant"].unique())
    usual = experiment.predictions[experiment.predictions["variant"].isin([UNVARIED, ALIGNED])]
    outcomes = Outcomes(
        replace(experiment, predictions=pd.concat([usual, experiment.few_samples], ignore_index=True))
    )
    lines: charts.Lines = {}
    rows: list[Row] = []
    for candidate in candidates:
        points = [candidate._replace(variant=variant) for variant in (UNVARIED, *map(str, sizes), ALIGNED)]
        scores = [outcomes.score(point, task, experiment.measure, on=points[1]) for point in points]
        lines[evidence.title(candidate)] = [
            wording.shown(score) if score else Estimate(nan) for score in scores
        ]
        rows.append(
            [
                evidence.title(candidate),
                *(wording.score_cell(score and replace(score, partial=False), bare=True) for score in scores),
            ]
        )
    caption = (
        "The best aligned methods, with 95% intervals. "
        f"Each new {experiment.domain} is aligned by a random draw of "
        "its samples, and scored on some of its others. At “All”, the scored samples take part too."
    )
    stem = evidence.file_name("few-samples", name, task)
    header = ["Method", "As given", *map(str, sizes), "All"]
    return [
        Figure(name, stem, caption, charts.few_samples(sizes, lines, evidence.axis(name), experiment.domain)),
        Section("The figure's numbers", [Table(name, stem, evidence.axis(name), header, rows)], folded=True),
    ]
