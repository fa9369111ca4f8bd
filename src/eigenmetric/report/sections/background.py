"""Departures from the papers, the rule for verdicts, and provenance."""

import json

from eigenmetric.evaluation.reference import TOLERANCE
from eigenmetric.evaluation.verdicts import RULE
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Points, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.sections import departures, paper

MOST_DIFFERENCES = 20
INTERVALS = (
    "Every interval is a 95% one over the independent unit: pairs of classes; splits, corrected for their "
    "overlap; held-out groups; or else samples. A gain is paired: both methods are scored on the same test "
    "samples, and “clearly” means that its interval excludes zero. Where one split or one round of "
    "cross-validation is all there is, the interval covers the choice of test samples, and not that of "
    "training samples."
)


def caveats(evidence: Evidence) -> Section:
    """Where the experiments that ran depart from the papers."""
    items = list(departures.ALGORITHM) if evidence.views("alpha-cml", public=False) else []
    items += dict.fromkeys(
        item for name in evidence.public for item in departures.BY_EXPERIMENT.get(name, [])
    )
    lead = Text(
        "This describes the shipped configs. This run's own settings stand under Provenance.", "status"
    )
    blocks: list[Block] = [lead, Points(items)] if items else []
    if not evidence.public:
        blocks = [Section("Where α-CML departs from its paper", blocks, folded=True)]
    return Section("Departures", blocks)


def rules(evidence: Evidence) -> Section:
    """What the intervals and the verdicts mean."""
    blocks: list[Block] = [Text(INTERVALS)]
    if evidence.findings:
        rows: list[Row] = [[kind, wording.verdict_cell(verdict), rule] for kind, verdict, rule in RULE]
        rule = Table("", "", "", ["Published figure", "Verdict", "When"], rows, cards=True)
        blocks += [
            Text("One rule gives every verdict. “Not reproduced” describes this run and its departures."),
            Section("The rule for verdicts", [rule], folded=True),
            Section(
                f"All {len(evidence.findings)} claims, as in claims.csv", [paper.all_claims(evidence)], True
            ),
        ]
    return Section("How to read this", blocks)


def provenance(evidence: Evidence) -> Section:
    """What the run was made with, and whether it matches the reference."""
    record = evidence.results.provenance
    facts = [
        (key.capitalize(), wording.settings(record[key]))
        for key in ("code", "versions", "seeds", "machine")
        if record.get(key) is not None
    ]
    for name, found in record.get("data", {}).items():
        digest = found.get("sha256") and f"SHA-256 {found['sha256']}"
        parts = [found.get("credit"), found.get("terms"), digest]
        facts.append((f"Data: {found.get('title') or name}", " ".join(filter(None, parts))))
    config = json.dumps(evidence.results.config, indent=1, ensure_ascii=False, default=str)
    blocks: list[Block] = [Points(facts), *_reference(evidence)]
    if evidence.outcomes.keys() - {"demo"}:
        blocks.append(
            Text("This page shows samples of the data. Their terms of use apply when you pass it on.")
        )
    return Section(
        "Provenance", [*blocks, Section("The resolved config", [Text(config, "code")], folded=True)]
    )


def _reference(evidence: Evidence) -> list[Block]:
    if evidence.comparison is None:
        return [Text("No reference run covers these experiments.")] if evidence.public else []
    scores = evidence.comparison.rows
    outside = scores[~scores["within"]].nlargest(MOST_DIFFERENCES, "difference")
    rows: list[Row] = [
        [*keys, wording.number(difference)] for *keys, difference, _ in outside.itertuples(index=False)
    ]
    header = ["Experiment", "Task", "Split", "Method", "Variant", "Classifier", "Difference, points"]
    caption = f"The largest differences from the reference run, beyond {TOLERANCE}"
    return [Text(evidence.comparison.sentence), Table("", "reference", caption, header, rows)]
