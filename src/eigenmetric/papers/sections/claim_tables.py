"""Published figures beside their measurements, as cells and tables."""

from dataclasses import replace
from math import isnan

from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.evaluation.statistics.outcomes import GROUP_MAJORITY, MAJORITY
from eigenmetric.papers.claims import Finding, repaired
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.published import REPAIRED
from eigenmetric.report import wording
from eigenmetric.report.blocks import Cell, Row, Table
from eigenmetric.report.wording import ABSENT, number, score_cell


def published_cell(found: Finding) -> Cell:
    """The paper's figure."""
    kind, value = found.claim.kind, found.claim.published
    if kind == "p-value":
        return wording.quoted_cell(value, wording.p_value(value))
    return wording.quoted_cell(value, number(value, kind == "gain", digits=int(kind != "count")))


def measured_cell(found: Finding) -> Cell:
    """Our figure, above its interval."""
    return _cell(found, found.measured)


def repaired_cell(evidence: PaperEvidence, found: Finding) -> Cell:
    """The same for our repair of α-CML; empty where the figure is not α-CML's, or the repair did not run."""
    outcomes = evidence.public.get(found.claim.experiment)
    if outcomes is None or isnan((measured := repaired(found.claim, outcomes)).value):
        return Cell()
    return _cell(found, measured)


def with_repaired(evidence: PaperEvidence, table: Table, findings: list[Finding]) -> Table:
    """A table that has a row for each finding, with a last column for our repair if that ran."""
    cells = [repaired_cell(evidence, found) for found in findings]
    if not any(cell.text for cell in cells):
        return table
    return replace(
        table,
        header=[*table.header, evidence.method(REPAIRED.method)],
        rows=[[*row, cell] for row, cell in zip(table.rows, cells, strict=True)],
    )


def _cell(found: Finding, measured: Estimate) -> Cell:
    kind = found.claim.kind
    if isnan(measured.value):
        return Cell(ABSENT)
    if kind == "p-value":
        return wording.p_cell(measured.value)
    if kind == "count":
        return Cell(number(measured.value, digits=0), wording.interval(measured), measured)
    return wording.estimate_cell(
        measured, kind in ("gain", "direction"), bool(found.basis and found.basis.partial)
    )


def obstacles(findings: list[Finding]) -> str:
    """Why some of the findings are not testable, each reason once."""
    reasons = " ".join(dict.fromkeys(found.obstacle for found in findings if found.obstacle))
    return reasons and f"Why not testable: {reasons}"


def claims_table(
    evidence: PaperEvidence, folder: str, name: str, caption: str, findings: list[Finding]
) -> Table:
    """A row per finding, with the rates that an accuracy must be read against."""
    accuracies = [found for found in findings if found.claim.kind == "accuracy"]
    sites = any(
        evidence.public[found.claim.experiment].experiment.design.groups_are_sites for found in accuracies
    )
    columns = {"Majority class": MAJORITY} if accuracies else {}
    if sites:
        columns["Site only"] = GROUP_MAJORITY
    rows: list[Row] = []
    for found in findings:
        outcomes, claim = evidence.public[found.claim.experiment], found.claim
        rates: Row = [
            score_cell(outcomes.score(rule, claim.task, on=claim.candidate), bare=True)
            if claim.kind == "accuracy" and (rule == MAJORITY or outcomes.experiment.design.groups_are_sites)
            else ""
            for rule in columns.values()
        ]
        higher = found.verdict == "not-reproduced" and found.measured.low > claim.published
        verdict = verdict_cell(found.verdict, "ours is higher" if higher else "")
        edge = evidence.edge_note(claim.experiment, claim.task, claim.candidate) if claim.candidate else ""
        rows.append([Cell(claim.title, edge), published_cell(found), measured_cell(found), *rates, verdict])
    header = ["Figure", "Paper (quoted)", "Measured", *columns, "Verdict"]
    table = Table(
        folder, name, f"{caption}, with 95% intervals", header, rows, obstacles(findings), cards=True
    )
    return with_repaired(evidence, table, findings)


def verdict_cell(verdict: str, detail: str = "") -> Cell:
    """A badge."""
    return Cell(verdict.replace("-", " "), detail, tone=verdict)
