"""A score for each subject, under the protocols that give each a split."""

from math import nan

from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED
from eigenmetric.evaluation.design.protocol import BY_SUBJECT
from eigenmetric.report.blocks import Row, Section, Table
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import digits_of, number_cell


def section(tasks: list[ReportedTask]) -> Section:
    tasks = [task for task in tasks if task.experiment.protocol in BY_SUBJECT]
    return Section("Each subject", [_table(task, one) for task in tasks for one in (UNVARIED, ALIGNED)])


def _table(task: ReportedTask, variant: str) -> Table:
    scores = task.ranked(variant)
    rows: list[Row] = []
    for subject in dict.fromkeys(subject for score in scores.values() for subject in score.parts):
        cells = [
            number_cell(task.scale * score.parts.get(subject, nan), digits=digits_of(score))
            for score in scores.values()
        ]
        rows.append([subject, *cells])
    how = "aligned using unlabelled test samples" if variant == ALIGNED else "without alignment"
    caption = f"{task.title}, {how}: {task.scorer.title} {task.unit}"
    stem = "subjects-aligned" if variant == ALIGNED else "subjects"
    return task.table(stem, caption, ["Subject", *map(task.results.title, scores)], rows)
