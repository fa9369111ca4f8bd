"""The hardest pairs of Brodatz textures: the paper's Figure 2 and Table 5."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.statistics.intervals import Estimate, paired_t
from eigenmetric.evaluation.statistics.outcomes import MAJORITY, Outcomes
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.claims import pair_gains
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.published import ALPHA, NEIGHBOURS, OTHER_PAIRS, PLAIN, REPAIRED, TABLE_5
from eigenmetric.papers.sections.claim_tables import claims_table
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.wording import estimate_cell, joined, number, per_cent, quoted_cell

NAME = "brodatz-pairs"
N_LARGEST = 3


def figure_2(evidence: PaperEvidence) -> list[Block]:
    """The gain on each pair, and the counts that the paper reads from its figure."""
    outcomes = evidence.public[NAME]
    blocks: list[Block] = [
        Text(
            "The paper names its pairs in a supplement that we do not have. Ours are those on which 1-NN "
            "without learning does worst, so only totals can be compared. Pairs picked because the baseline "
            "does badly on them flatter any other method."
        )
    ]
    for name, method in {"figure2": ALPHA.method, "figure2-repaired": REPAIRED.method}.items():
        if (gains := pair_gains(outcomes, method)).size:
            caption = f"Figure 2, measured for {evidence.method(method)}: its gain in accuracy on each pair."
            blocks.append(Figure(NAME, name, caption, charts.pair_bars(outcomes.tasks, gains)))
    counts = [found for found in evidence.findings.values() if found.claim.kind == "count"]
    table = claims_table(evidence, NAME, "figure2", "Figure 2 in numbers of pairs", counts)
    return [*blocks, Text(_concentration(outcomes)), table]


def _concentration(outcomes: Outcomes) -> str:
    gain, plain = outcomes.gain(ALPHA, PLAIN, None), outcomes.score(PLAIN, None)
    if gain is None or plain is None or gain.unit != "pair":
        return ""
    points = 100 * gain.scores
    text = (
        f"With 1-NN the mean gain is {number(points.mean(), True)} points and the median "
        f"{number(float(np.median(points)), True)}; the pairs range from {number(points.min(), True)} to "
        f"{number(points.max(), True)}."
    )
    if len(points) > 2 * N_LARGEST:
        order = np.argsort(-points, kind="stable")
        largest = joined(list(gain.parts)[index] for index in order[:N_LARGEST])
        text += f" Without the {N_LARGEST} largest gains ({largest}) the mean is "
        text += f"{number(points[order[N_LARGEST:]].mean(), True)}."
    if below := [pair for pair, score in plain.parts.items() if score < 0.5]:
        text += f" Without learning, 1-NN is below chance on {counted(len(below), 'pair')} ({joined(below)})."
    return text


def table_5(evidence: PaperEvidence) -> list[Block]:
    """Totals beside the paper's, then our pairs and the paper's pairs, each apart."""
    outcomes = evidence.public[NAME]
    scores = {
        method: found
        for method in (PLAIN.method, *TABLE_5, REPAIRED.method)
        if (found := _by_k(outcomes, method)) is not None
    }
    first = {method: found[:, 0] for method, found in scores.items()}
    best = {method: np.nanmax(found, axis=1) for method, found in scores.items()}
    paper = {method: np.array(figures) for method, figures in TABLE_5.items()}
    titles = {method: evidence.method(method) for method in scores}
    if scores.keys() >= TABLE_5.keys():
        titles["difference"] = "α-CML less LEML"
        for column in first, best, paper:
            column["difference"] = column["alpha-cml"] - column["leml"]
    totals: list[Row] = [
        [
            title,
            quoted_cell(float(paper[method].mean()), signed=method == "difference")
            if method in paper
            else "",
            *(_mean(column[method], method == "difference") for column in (first, best)),
        ]
        for method, title in titles.items()
    ]
    ours: list[Row] = [
        [pair, *(estimate_cell(Estimate(column[m][index])) for column in (first, best) for m in scores)]
        for index, pair in enumerate(outcomes.tasks if scores else [])
    ]
    theirs: list[Row] = [
        [f"Pair {index}", *map(quoted_cell, figures)]
        for index, figures in enumerate(zip(*TABLE_5.values(), strict=True), 1)
    ]
    majority = f"The majority class scores {per_cent(outcomes.score(MAJORITY, None))}."
    note = f"The paper's “best” seems to be over k on the test data, which is optimistic. {majority}"
    by_pair = [
        "Pair",
        *(f"{titles[method]}, {k}" for k in ("1-NN", "best k (optimistic)") for method in scores),
    ]
    header = ["Method", "Paper, best k (mean of quoted)", "Measured, 1-NN", "Measured, best k (optimistic)"]
    caption = "Table 5. Mean accuracy over the pairs in per cent, with 95% intervals"
    quoted = Table(NAME, "table5-quoted", "Quoted", ["Pair", "α-CML", "LEML"], theirs, OTHER_PAIRS)
    return [
        Table(NAME, "table5", caption, header, totals, note, cards=True),
        Table(NAME, "table5-pairs", "Accuracy in per cent on each of our pairs", by_pair, ours, majority),
        Section("The paper's own pairs, which are not testable", [quoted], folded=True),
    ]


def _by_k(outcomes: Outcomes, method: str) -> Array | None:
    """Accuracy in per cent, (pair, k); None unless every pair has 1-NN."""
    found = [
        [outcomes.score(Candidate(method, f"knn{k}"), pair) for k in NEIGHBOURS] for pair in outcomes.tasks
    ]
    scores = np.array([[100 * one.estimate.value if one else np.nan for one in row] for row in found])
    return None if np.isnan(scores[:, 0]).any() else scores


def _mean(scores: Array, signed: bool) -> Cell:
    mean = paired_t(scores)
    low, high = np.clip([mean.low, mean.high], -100 if signed else 0, 100)
    return estimate_cell(Estimate(mean.value, low, high), signed)
