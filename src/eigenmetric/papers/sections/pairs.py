"""The hardest pairs of Brodatz textures: the paper's Figure 2 and Table 5."""

import numpy as np

from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.experiments import PAIRS
from eigenmetric.papers.published import ALPHA, LEML, OTHER_PAIRS, PLAIN, REPAIRED, TABLE_5
from eigenmetric.papers.results import DIFFERENCE, Concentration, PaperResults
from eigenmetric.papers.sections.claim_tables import claims_table
from eigenmetric.report.blocks import Block, Figure, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import (
    estimate_cell,
    joined,
    number,
    number_cell,
    quoted_cell,
    range_of_draws,
    score_phrase,
    with_detail,
)


def figure_2(results: PaperResults) -> list[Block]:
    """The gain on each pair, and the counts that the paper reads from its figure."""
    assert results.pairs is not None
    task = ReportedTask(results, PAIRS)
    blocks: list[Block] = [
        Text(
            "The paper names its pairs in a supplement that we do not have. Ours are those on which 1-NN "
            "without learning does worst, so only totals can be compared. Pairs picked because the baseline "
            "does badly on them flatter any other method."
        )
    ]
    for name, method in {"figure2": ALPHA.method, "figure2-repaired": REPAIRED.method}.items():
        if (gains := results.pairs.gains.get(method)) is not None:
            caption = (
                f"Figure 2, measured for {results.method_title(method)}: its gain in accuracy on each pair."
            )
            blocks.append(Figure(PAIRS, name, caption, charts.pair_bars(task.scoreboard.tasks, gains)))
    counts = [found for found in results.claims.values() if found.claim.kind == "count"]
    table = claims_table(results, PAIRS, "figure2", "Figure 2 in numbers of pairs", counts)
    return [*blocks, Text(_concentration(task, results.pairs.concentration)), table]


def _concentration(task: ReportedTask, found: Concentration | None) -> str:
    gain, plain = task.gain(ALPHA, PLAIN, "accuracy"), task.score(PLAIN, "accuracy")
    if gain is None or plain is None or found is None:
        return ""
    points = 100 * gain.values
    text = (
        f"With 1-NN the mean gain is {number(100 * gain.estimate.value, True)} points and the median "
        f"{number(found.median, True)}; the pairs range from {number(points.min(), True)} to "
        f"{number(points.max(), True)}."
    )
    if found.largest:
        text += f" Without the {len(found.largest)} largest gains ({joined(found.largest)}) the mean is "
        text += f"{number(found.mean_without_largest, True)}."
    if below := [pair for pair, score in plain.parts.items() if score < 0.5]:
        text += f" Without learning, 1-NN is below chance on {counted(len(below), 'pair')} ({joined(below)})."
    return text


def table_5(results: PaperResults) -> list[Block]:
    """Totals beside the paper's, then our pairs and the paper's pairs, each apart."""
    assert results.pairs is not None
    task, scores = ReportedTask(results, PAIRS), results.pairs.accuracies
    paper = {method: np.array(figures) for method, figures in TABLE_5.items()}
    paper[DIFFERENCE] = paper[ALPHA.method] - paper[LEML.method]
    titles = {method: results.method_title(method) for method in scores} | {DIFFERENCE: "α-CML less LEML"}
    totals: list[Row] = []
    for method, means in results.pairs.means.items():
        signed = method == DIFFERENCE
        published = quoted_cell(float(paper[method].mean()), signed=signed) if method in paper else ""
        cells = [estimate_cell(mean, signed) for mean in means]
        if method == ALPHA.method:
            cells = list(map(with_detail, cells, map(range_of_draws, results.pairs.draws)))
        totals.append([titles[method], published, *cells])
    columns = [column for of_methods in zip(*scores.values(), strict=True) for column in of_methods]
    ours: list[Row] = [
        [pair, *(number_cell(column[index]) for column in columns)]
        for index, pair in enumerate(task.scoreboard.tasks if scores else [])
    ]
    theirs: list[Row] = [
        [f"Pair {index}", *map(quoted_cell, figures)]
        for index, figures in enumerate(zip(*TABLE_5.values(), strict=True), 1)
    ]
    majority = f"The majority class scores {score_phrase(task.score(MAJORITY, 'accuracy'))}."
    note = f"The paper's “best” seems to be over k on the test data, which is optimistic. {majority}"
    by_pair = [
        "Pair",
        *(f"{titles[method]}, {k}" for k in ("1-NN", "best k (optimistic)") for method in scores),
    ]
    header = ["Method", "Paper, best k (mean of quoted)", "Measured, 1-NN", "Measured, best k (optimistic)"]
    caption = "Table 5. Mean accuracy over the pairs in per cent, with 95% intervals"
    quoted = Table(PAIRS, "table5-quoted", "Quoted", ["Pair", "α-CML", "LEML"], theirs, OTHER_PAIRS)
    return [
        Table(PAIRS, "table5", caption, header, totals, note, cards=True),
        Table(PAIRS, "table5-pairs", "Accuracy in per cent on each of our pairs", by_pair, ours, majority),
        Section("The paper's own pairs, which are not testable", [quoted], folded=True),
    ]
