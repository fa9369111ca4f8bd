"""What aligning each subject, session or site is worth, and how many of its samples that takes."""

from dataclasses import replace
from math import nan

from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED, Candidate
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.report import charts, wording
from eigenmetric.report.blocks import Block, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import gain_phrase, score_cell, score_phrase

_ANSWERS = {1: "Yes.", 0: "Not measurably.", -1: "No, it makes the score worse."}


def section(task: ReportedTask) -> Section:
    domain, scores = task.experiment.domain, task.ranked(ALIGNED)
    title = f"Does alignment help on {task.phrase}?"
    if not scores:
        return Section(title)
    best, blocks = next(iter(scores)), list[Block]()
    if gain := task.gain(best, _as_given(best)):
        change = (
            f"{_ANSWERS[gain.estimate.sign]} For the best aligned method, {task.results.phrase(best)}, the "
            f"{task.scorer.title} goes from {score_phrase(task.score(_as_given(best)))} to "
            f"{score_phrase(scores[best])}: {gain_phrase(gain)}."
        )
        blocks.append(Text(change, "answer"))
    meaning = (
        f"Alignment moves the matrices of each {domain} to a common reference before a method is applied. "
        "“As given” means without alignment."
    )
    warning = (
        f"The aligned scores use the unlabelled test samples of each new {domain}, but none of their labels. "
        "Say so when you quote these scores, and compare them only with methods that may use test samples "
        f"too. They apply only if a new {domain} has about the same mix of labels as the others."
    )
    blocks += [Text(meaning), Text(warning, "warning"), _table(task), *_few_samples(task)]
    return Section(title, blocks)


def _as_given(candidate: Candidate) -> Candidate:
    return candidate._replace(variant=UNVARIED)


def _table(task: ReportedTask) -> Table:
    rows: list[Row] = [
        [
            task.results.title(candidate),
            score_cell(task.score(_as_given(candidate))),
            score_cell(task.score(candidate)),
            wording.gain_cell(task.gain(candidate, _as_given(candidate))),
        ]
        for candidate in task.main_candidates(ALIGNED)
    ]
    header, note = ["Method", "As given", "Aligned", "Gain"], "Aligned scores use unlabelled test samples."
    return task.table("aligned", task.gain_caption, header, rows, note, cards=True)


def _few_samples(task: ReportedTask) -> list[Block]:
    if not (curves := task.summary.few_samples):
        return []
    _, *sizes, _ = next(iter(curves.values()))
    lines: charts.Lines = {}
    rows: list[Row] = []
    for candidate, scores in curves.items():
        title = task.results.title(candidate)
        lines[title] = [wording.shown(one) if one else Estimate(nan) for one in scores.values()]
        cells = [score_cell(one and replace(one, partial=False), bare=True) for one in scores.values()]
        rows.append([title, *cells])
    domain = task.experiment.domain
    caption = (
        "How many unlabelled samples alignment needs, for the best aligned methods, with 95% intervals. Each "
        f"new {domain} is aligned using a random subset of its samples, and scored on other samples. At "
        "“All”, the scored samples are used for the alignment too."
    )
    table = task.table("few-samples", task.axis, ["Method", "As given", *sizes, "All"], rows)
    return [
        task.figure("few-samples", caption, charts.few_samples(sizes, lines, task.axis, domain)),
        Section("The numbers in this figure", [table], folded=True),
    ]
