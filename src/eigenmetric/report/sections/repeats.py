"""How much the scores move from seed to seed."""

from statistics import stdev

from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence

MOST_SEEDS = 10
"""With more, only their range is shown."""


def sections(evidence: Evidence) -> list[Block]:
    tables = [
        _table(evidence, *view) for view in evidence.views() if len(evidence.outcomes[view[0]].seeds) > 1
    ]
    lead = Text(
        "Each seed draws the splits anew, where the protocol draws any, and seeds the methods. All other "
        "tables pool the seeds. Repeats test the same samples, so an interval does not count them twice."
    )
    return [Section("Seeds", [lead, *tables])] if tables else []


def _table(evidence: Evidence, name: str, task: str | None) -> Table:
    outcomes, measure = evidence.outcomes[name], evidence.measure(name)
    shown = outcomes.seeds if len(outcomes.seeds) <= MOST_SEEDS else []
    rows: list[Row] = []
    for candidate in evidence.main_candidates(name, task):
        found = {seed: outcomes.score_under_seed(candidate, task, measure, seed) for seed in outcomes.seeds}
        points = {seed: wording.shown(score).value for seed, score in found.items() if score}
        figures = [*(points[seed] for seed in shown), min(points.values()), max(points.values())]
        figures.append(stdev(points.values()))
        digits = max(wording.digits_of(score) for score in found.values() if score)
        cells = [wording.estimate_cell(Estimate(one), digits=digits) for one in figures]
        rows.append([evidence.title(candidate), *cells])
    return Table(
        name,
        evidence.file_name("seeds", name, task),
        f"{evidence.experiment(name, task)}: {SCORERS[measure].title} {evidence.unit(name)} under each seed",
        ["Method", *(f"Seed {seed}" for seed in shown), "Lowest", "Highest", "Standard deviation"],
        rows,
    )
