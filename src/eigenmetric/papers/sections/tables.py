"""Figure 2 and Tables 1 to 6 of the α-CML paper, beside what was measured."""

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.scoreboard import GROUP_MAJORITY, MAJORITY, Score
from eigenmetric.papers.experiments import PAIRS, TEXTURES
from eigenmetric.papers.published import ALPHA, NEIGHBOURS, PLAIN, REPAIRED
from eigenmetric.papers.results import PaperResults
from eigenmetric.papers.sections import pairs, variant_gains
from eigenmetric.papers.sections.claim_tables import (
    claim_verdict,
    claims_table,
    obstacles,
    published_cell,
    way_cell,
    with_repaired,
)
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import gain_phrase, number_cell, score_cell, score_phrase

_AGAINST_SITES = {1: "is clearly above", 0: "does not clearly differ from", -1: "is clearly below"}


def section(results: PaperResults) -> Section:
    """Each table of the paper whose experiment ran, then the other readings."""
    ran = set(results.public) if results.claims else set()
    parts: list[Block] = []
    if PAIRS in ran:
        blocks = [*pairs.figure_2(results), _mean_gains(results, "table1", PAIRS)]
        parts.append(Section("Figure 2 and Table 1: the hardest pairs of Brodatz textures", blocks))
    if TEXTURES in ran:
        parts.append(Section("Table 2: all Brodatz textures", [_mean_gains(results, "table2", TEXTURES)]))
    if "msr" in ran:
        parts.append(Section("Table 3: actions of MSR-Action3D", _table_3(results)))
    if "adhd" in ran:
        parts.append(Section("Table 4: brain scans of ADHD-200", _table_4(results)))
    if PAIRS in ran:
        parts.append(Section("Table 5: α-CML against LEML on the pairs", pairs.table_5(results)))
    if ran & {"hdm05", "msr", TEXTURES, "adhd"}:
        parts.append(Section("Table 6: α-CML against other learners", _table_6(results)))
    if parts:
        parts.append(Section("Other readings of Algorithm 1", variant_gains.readings(results)))
    return Section("The paper's tables", parts)


def _mean_gains(results: PaperResults, table: str, name: str) -> Table:
    task, claims = ReportedTask(results, name), results.claims
    gains = [claims[f"{table}.k{k}.gain"] for k in NEIGHBOURS]
    rows: list[Row] = []
    for k, gain in zip(NEIGHBOURS, gains, strict=True):
        spread, test = claims[f"{table}.k{k}.sd"], claims[f"{table}.k{k}.p"]
        plain = task.score(gain.claim.over, "accuracy", on=gain.claim.candidate)
        rows.append(
            [
                f"{k}-NN",
                score_cell(plain, bare=True),
                *(published_cell(gain), way_cell(gain, gain.by_mean), way_cell(gain, gain.by_typical)),
                *(published_cell(spread), number_cell(spread.by_mean.figure.value)),
                *(published_cell(test), way_cell(test, test.by_mean), way_cell(test, test.by_typical)),
                claim_verdict(gain),
            ]
        )
    header = ["Classifier", "No learning, %", "Mean gain, paper", "Mean gain, measured", "Typical gain"]
    header += ["SD, paper", "SD, measured", "p, paper", "p, t-test", "p, signed ranks", "Verdict on the gain"]
    note = (
        f"The paper's figures are quoted. Its p is that of a plain paired t-test. The majority class scores "
        f"{score_phrase(task.score(MAJORITY, 'accuracy'))}. {obstacles(gains)}"
    )
    caption = (
        f"Table {table[-1]}. Gain of α-CML in points, with a 95% interval and the standard deviation (SD)"
    )
    return with_repaired(results, Table(name, table, caption, header, rows, note.strip(), cards=True), gains)


def _table_3(results: PaperResults) -> list[Block]:
    board, claims = results.summaries["msr"].scoreboard, results.claims_of("table3")
    tested = [found for found in claims if found.claim.candidate]
    quoted: list[Row] = [[one.claim.title, published_cell(one)] for one in claims if not one.claim.candidate]
    literal: list[Row] = [
        [
            results.title(candidate),
            _with_all_draws(board.score(candidate, "ker-rp", "accuracy")),
            _with_all_draws(score),
            score_cell(board.score(MAJORITY, "ker-rp-literal", "accuracy"), bare=True),
        ]
        for candidate in (
            Candidate(method.method, rule) for rule in ("knn1", "svm") for method in (PLAIN, ALPHA, REPAIRED)
        )
        if (score := board.score(candidate, "ker-rp-literal", "accuracy"))
    ]
    header = ["Method", "Our features", "As worded", "Majority class"]
    caption = "Accuracy in per cent with our features, and with the features as the paper words them"
    systems = Table("msr", "table3-quoted", "Accuracy in per cent", ["System", "Paper (quoted)"], quoted)
    return [
        claims_table(results, "msr", "table3", "Table 3. Accuracy in per cent and gains in points", tested),
        Text(
            "The paper's features are not public. Because we picked ours with the test scores in view, the "
            "accuracies without learning are optimistic. That may leave α-CML less to gain, and agreement "
            "with the paper's accuracies is no independent confirmation."
        ),
        Table("msr", "table3-literal", caption, header, literal),
        Section("The other systems of Table 3, which the paper only quotes", [systems], folded=True),
    ]


def _with_all_draws(score: Score | None) -> Cell:
    """With its range over the draws, even where they all agree."""
    if score is None:
        return score_cell(score)
    cell = wording.estimate_cell(wording.shown(score), partial=score.partial)
    return wording.with_detail(cell, wording.range_of_draws(wording.shown_draws(score)))


def _table_4(results: PaperResults) -> list[Block]:
    task, claims = ReportedTask(results, "adhd"), results.claims_of("table4")
    caption = "Table 4. Accuracy in per cent and gains in points"
    blocks: list[Block] = [claims_table(results, "adhd", "table4", caption, claims)]
    measure = "balanced_accuracy"
    scores = {
        found.claim.candidate: score
        for found in claims
        if found.claim.candidate and (score := task.score(found.claim.candidate, measure))
    }
    if scores and task.experiment.design.groups_are_sites and task.scoreboard.has_groups:
        best = max(scores, key=lambda candidate: scores[candidate].estimate.value)
        lead = task.gain(best, GROUP_MAJORITY, measure)
        assert lead is not None
        verb = _AGAINST_SITES[lead.estimate.sign]
        blocks.append(
            Text(
                "The scanning site alone, without any scan, has a balanced accuracy of "
                f"{score_phrase(task.score(GROUP_MAJORITY, measure))}. The table's best method "
                f"({results.phrase(best)}: {score_phrase(scores[best])}) {verb} that: "
                f"{gain_phrase(lead)}."
            )
        )
    return blocks


def _table_6(results: PaperResults) -> list[Block]:
    claims = [found for found in results.claims_of("table6") if found.claim.experiment in results.public]
    text = "The paper names no classifier here. We use 1-NN, and for RSR-ML Stein's divergence."
    places = dict.fromkeys((found.claim.experiment, found.claim.task) for found in claims)
    plain = [
        f"{score_phrase(score)} on {task.title}"
        for task in (ReportedTask(results, *place) for place in places)
        if (score := task.score(PLAIN, "accuracy"))
    ]
    if plain:
        text += f" With no learning at all, 1-NN scores {wording.joined(plain)}."
    return [
        Text(text),
        claims_table(results, "", "table6", "Table 6. Accuracy in per cent and gains in points", claims),
    ]
