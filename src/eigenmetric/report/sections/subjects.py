"""A score for each subject, under the protocols that give each a split."""

from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED
from eigenmetric.evaluation.design.protocol import BY_SUBJECT
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Row, Section, Table
from eigenmetric.report.evidence import Evidence


def sections(evidence: Evidence) -> list[Block]:
    tables: list[Block] = [
        _table(evidence, name, task, variant)
        for name, task in evidence.views()
        for variant in (UNVARIED, ALIGNED)
        if evidence.results.experiments[name].protocol in BY_SUBJECT
    ]
    return [Section("Each subject", tables)]


def _table(evidence: Evidence, name: str, task: str | None, variant: str) -> Table:
    scores = evidence.ranked(name, task, variant)
    rows: list[Row] = []
    for subject in dict.fromkeys(subject for score in scores.values() for subject in score.parts):
        rows.append([subject])
        for score in scores.values():
            value = score.parts.get(subject, float("nan")) * (100 if score.is_share else 1)
            rows[-1].append(wording.estimate_cell(Estimate(value), digits=wording.digits_of(score)))
    how = "aligned by unlabelled test samples" if variant == ALIGNED else "as given"
    caption = (
        f"{evidence.experiment(name, task)}, {how}: "
        f"{SCORERS[evidence.measure(name)].title} {evidence.unit(name)}"
    )
    stem = evidence.file_name("subjects-aligned" if variant == ALIGNED else "subjects", name, task)
    return Table(name, stem, caption, ["Subject", *map(evidence.title, scores)], rows)
