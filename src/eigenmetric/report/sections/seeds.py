"""How much the scores move from seed to seed."""

from eigenmetric.report import wording
from eigenmetric.report.blocks import Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask

MOST_SEEDS = 10
"""With more, only their range is shown."""


def section(tasks: list[ReportedTask]) -> Section:
    tables = [_table(task) for task in tasks if len(task.scoreboard.seeds) > 1]
    lead = Text(
        "Each seed sets the random state of the methods, and gives new splits if the splits are random. All "
        "other tables pool the results of all seeds. The seeds test the same samples, so the intervals do "
        "not treat these repeats as extra data."
    )
    return Section("Seeds", [lead, *tables] if tables else [])


def _table(task: ReportedTask) -> Table:
    shown = task.scoreboard.seeds if len(task.scoreboard.seeds) <= MOST_SEEDS else []
    rows: list[Row] = []
    for candidate, found in task.summary.seeds.items():
        scores = {seed: score.estimate.value for seed, score in found.by_seed.items()}
        figures = [*(scores[seed] for seed in shown), min(scores.values()), max(scores.values())]
        figures.append(found.standard_deviation)
        digits = max(map(wording.digits_of, found.by_seed.values()))
        cells = [wording.number_cell(task.scale * one, digits=digits) for one in figures]
        rows.append([task.results.title(candidate), *cells])
    caption = f"{task.title}: {task.scorer.title} {task.unit} under each seed"
    header = ["Method", *(f"Seed {seed}" for seed in shown), "Lowest", "Highest", "Standard deviation"]
    return task.table("seeds", caption, header, rows)
