"""Figure 2 and Tables 1 to 6 of the α-CML paper, beside what was measured."""

from math import nan

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.statistics.intervals import Estimate, in_points, paired_t
from eigenmetric.evaluation.statistics.outcomes import GROUP_MAJORITY, MAJORITY
from eigenmetric.papers.claims import Finding
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.published import ALPHA, NEIGHBOURS, PLAIN, QUOTED, REPAIRED
from eigenmetric.papers.sections import pairs, variant_gains
from eigenmetric.papers.sections.claim_tables import (
    claims_table,
    measured_cell,
    obstacles,
    published_cell,
    verdict_cell,
    with_repaired,
)
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Row, Section, Table, Text
from eigenmetric.report.wording import gain_phrase, per_cent, score_cell


def sections(evidence: PaperEvidence) -> list[Block]:
    """Each table of the paper whose experiment ran, then the other readings and the list of all claims."""
    ran = evidence.public.keys() if evidence.findings else set()
    parts: list[Block] = []
    if "brodatz-pairs" in ran:
        blocks = [*pairs.figure_2(evidence), _mean_gains(evidence, "table1", "brodatz-pairs")]
        parts.append(Section("Figure 2 and Table 1: the hardest pairs of Brodatz textures", blocks))
    if "brodatz-all" in ran:
        parts.append(
            Section("Table 2: all Brodatz textures", [_mean_gains(evidence, "table2", "brodatz-all")])
        )
    if "msr" in ran:
        parts.append(Section("Table 3: actions of MSR-Action3D", _table_3(evidence)))
    if "adhd" in ran:
        parts.append(Section("Table 4: brain scans of ADHD-200", _table_4(evidence)))
    if "brodatz-pairs" in ran:
        parts.append(Section("Table 5: α-CML against LEML on the pairs", pairs.table_5(evidence)))
    if ran & {"hdm05", "msr", "brodatz-all", "adhd"}:
        parts.append(Section("Table 6: α-CML against other learners", _table_6(evidence)))
    if parts:
        parts.append(Section("Other readings of Algorithm 1", variant_gains.readings(evidence)))
    return [Section("The paper's tables", parts)]


def _mean_gains(evidence: PaperEvidence, table: str, name: str) -> Table:
    outcomes, findings = evidence.public[name], evidence.findings
    gains = [findings[f"{table}.k{k}.gain"] for k in NEIGHBOURS]
    rows: list[Row] = []
    for k, gain in zip(NEIGHBOURS, gains, strict=True):
        spread, test = findings[f"{table}.k{k}.sd"], findings[f"{table}.k{k}.p"]
        mean = in_points(paired_t(gain.basis.scores)) if gain.basis else Estimate(nan)
        plain = outcomes.score(Candidate(PLAIN.method, f"knn{k}"), None, on=gain.claim.candidate)
        rows.append(
            [
                f"{k}-NN",
                score_cell(plain, bare=True),
                *(published_cell(gain), wording.estimate_cell(Estimate(mean.value), signed=True)),
                measured_cell(gain),
                *(published_cell(spread), wording.estimate_cell(Estimate(spread.measured.value))),
                *(published_cell(test), wording.p_cell(mean.p_value)),
                verdict_cell(gain.verdict),
            ]
        )
    header = ["Classifier", "No learning, %", "Mean gain, paper", "Mean gain, measured", "Typical gain"]
    header += ["SD, paper", "SD, measured", "p, paper", "p, measured", "Verdict on the gain"]
    note = (
        f"The paper's figures are quoted. p is that of its plain paired t-test. The majority class scores "
        f"{per_cent(outcomes.score(MAJORITY, None))}. {obstacles(gains)}"
    )
    caption = (
        f"Table {table[-1]}. Gain of α-CML in points, with a 95% interval and the standard deviation (SD)"
    )
    return with_repaired(evidence, Table(name, table, caption, header, rows, note.strip(), cards=True), gains)


def _of(evidence: PaperEvidence, table: str) -> list[Finding]:
    return [found for name, found in evidence.findings.items() if name.startswith(f"{table}.")]


def _table_3(evidence: PaperEvidence) -> list[Block]:
    outcomes, findings = evidence.public["msr"], _of(evidence, "table3")
    tested = [found for found in findings if found.obstacle != QUOTED]
    quoted: list[Row] = [[f.claim.title, published_cell(f)] for f in findings if f.obstacle == QUOTED]
    literal: list[Row] = [
        [
            evidence.title(candidate),
            score_cell(outcomes.score(candidate, "ker-rp")),
            score_cell(score),
            score_cell(outcomes.score(MAJORITY, "ker-rp-literal"), bare=True),
        ]
        for candidate in (
            Candidate(method.method, rule) for rule in ("knn1", "svm") for method in (PLAIN, ALPHA, REPAIRED)
        )
        if (score := outcomes.score(candidate, "ker-rp-literal"))
    ]
    header = ["Method", "Our features", "As worded", "Majority class"]
    caption = "Accuracy in per cent with our features, and with the features as the paper words them"
    systems = Table("msr", "table3-quoted", "Accuracy in per cent", ["System", "Paper (quoted)"], quoted)
    return [
        claims_table(evidence, "msr", "table3", "Table 3. Accuracy in per cent and gains in points", tested),
        Text(
            "The paper's features are not public. Ours were picked from 94 recipes with the test scores in "
            "view, so the accuracies without learning are optimistic, and agreement with the paper's is no "
            "independent confirmation."
        ),
        Table("msr", "table3-literal", caption, header, literal),
        Section("The other systems of Table 3, which the paper only quotes", [systems], folded=True),
    ]


def _table_4(evidence: PaperEvidence) -> list[Block]:
    outcomes, findings = evidence.public["adhd"], _of(evidence, "table4")
    caption = "Table 4. Accuracy in per cent and gains in points"
    blocks: list[Block] = [claims_table(evidence, "adhd", "table4", caption, findings)]
    measure = "balanced_accuracy"
    scores = {
        found.claim.candidate: score
        for found in findings
        if found.claim.candidate and (score := outcomes.score(found.claim.candidate, None, measure))
    }
    if scores and outcomes.experiment.design.groups_are_sites and outcomes.has_groups:
        best = max(scores, key=lambda candidate: scores[candidate].estimate.value)
        lead = outcomes.gain(best, GROUP_MAJORITY, None, measure)
        assert lead is not None
        low, high = lead.estimate.low, lead.estimate.high
        verb = "is clearly above" if low > 0 else "is clearly below" if high < 0 else "cannot be told from"
        blocks.append(
            Text(
                "The scanning site alone, without any scan, has a balanced accuracy of "
                f"{per_cent(outcomes.score(GROUP_MAJORITY, None, measure))}. The table's best method "
                f"({evidence.title(best, ' with ')}: {per_cent(scores[best])}) {verb} that: "
                f"{gain_phrase(lead)}."
            )
        )
    return blocks


def _table_6(evidence: PaperEvidence) -> list[Block]:
    findings = [found for found in _of(evidence, "table6") if found.claim.experiment in evidence.public]
    text = "The paper names no classifier here. We use 1-NN, and for RSR-ML Stein's divergence."
    plain = [
        f"{per_cent(score)} on {evidence.experiment(name, task)}"
        for name, task in dict.fromkeys((found.claim.experiment, found.claim.task) for found in findings)
        if (score := evidence.public[name].score(PLAIN, task))
    ]
    if plain:
        text += f" With no learning at all, 1-NN scores {wording.joined(plain)}."
    return [
        Text(text),
        claims_table(evidence, "", "table6", "Table 6. Accuracy in per cent and gains in points", findings),
    ]


def all_claims(evidence: PaperEvidence) -> Table:
    """The rows of ``claims.csv``."""
    rows: list[Row] = [
        [
            Cell(name, found.note),
            published_cell(found),
            measured_cell(found),
            verdict_cell(found.verdict),
        ]
        for name, found in evidence.findings.items()
    ]
    return Table("", "", "", ["Claim", "Paper (quoted)", "Measured", "Verdict"], rows, cards=True)
