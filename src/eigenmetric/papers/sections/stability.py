"""How far rounding moves the scores of α-CML."""

import numpy as np

from eigenmetric.evaluation.scoreboard import Score
from eigenmetric.papers.published import ALPHA
from eigenmetric.papers.results import PaperResults
from eigenmetric.papers.sections.public import tasks_with
from eigenmetric.papers.verdicts import MARGIN
from eigenmetric.report.blocks import Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import count_cell, number, number_cell

_METHOD = (
    "Two computers round differently, and a result should not depend on that. So we fit α-CML again and "
    "again. For each further fit, or draw, we change the sixteenth digits of its training matrices at "
    "random."
)


def section(results: PaperResults) -> Section:
    rows: list[Row] = []
    for task, score in _scores(results).items():
        draws = 100 * score.draws
        figures = draws[0], draws.min(), float(np.median(draws)), draws.max()
        rows.append(
            [
                task.title_with_measure,
                count_cell(len(draws)),
                *map(number_cell, figures),
                count_cell(_n_moved(score)),
            ]
        )
    header = [
        "Experiment",
        "Draws",
        "Unchanged",
        "Lowest",
        "Median",
        "Highest",
        f"Draws that moved by over {MARGIN:g} points",
    ]
    table = Table("", "stability", "Accuracy of α-CML with 1-NN over the draws, in per cent", header, rows)
    return Section("How stable is α-CML?", [Text(_METHOD), Text(finding(results)), table] if rows else [])


def finding(results: PaperResults) -> str:
    """On the task where the draws lie furthest apart. Empty if none was perturbed."""
    if not (scores := _scores(results)):
        return ""
    task = max(scores, key=lambda one: np.ptp(scores[one].draws))
    draws = 100 * scores[task].draws
    if np.ptp(draws) <= MARGIN:
        return f"Rounding moves the accuracy of α-CML by {number(np.ptp(draws))} points at most."
    text = (
        f"α-CML, as we read the paper, can be unstable. On {task.phrase}, changing the matrices in their "
        f"sixteenth digit gives accuracies from {number(draws.min())}% to {number(draws.max())}%. The size "
        "of this effect depends on how equal eigenvalues are treated, which the paper leaves open."
    )
    return f"{text} Such changes alter none of our verdicts." if _draws_agree(results) else text


def _draws_agree(results: PaperResults) -> bool:
    """Whether claims of α-CML were tested, each in several draws that all give one verdict."""
    tested = [one for one in results.claims.values() if one.claim.is_of_alpha_cml and not one.obstacle]
    ways = [way for one in tested for way in (one.by_mean, one.by_typical) if way]
    return bool(ways) and all(len(way.verdicts) > 1 and len(set(way.verdicts)) == 1 for way in ways)


def _scores(results: PaperResults) -> dict[ReportedTask, Score]:
    tasks = tasks_with(results, ALPHA.method)
    return {task: score for task in tasks if (score := task.score(ALPHA)) and score.perturbed}


def _n_moved(score: Score) -> int:
    return int(np.sum(100 * np.abs(score.draws - score.estimate.value) > MARGIN))
