"""Published figures beside their measurements, as cells and tables."""

from dataclasses import replace
from math import isnan

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.papers.published import REPAIRED
from eigenmetric.papers.results import ClaimResult, PaperResults
from eigenmetric.report import wording
from eigenmetric.report.blocks import Cell, Row, Table
from eigenmetric.report.sections.details import dummy_rules
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import ABSENT, number, score_cell


def published_cell(found: ClaimResult) -> Cell:
    """The paper's figure."""
    kind, value = found.claim.kind, found.claim.published
    if kind == "p-value":
        return wording.quoted_cell(value, wording.p_value(value))
    return wording.quoted_cell(value, number(value, kind == "gain", digits=int(kind != "count")))


def measured_cell(found: ClaimResult) -> Cell:
    """Our figure, above its interval."""
    return _cell(found, found.measured)


def with_repaired(results: PaperResults, table: Table, claims: list[ClaimResult]) -> Table:
    """A table that has a row for each claim, with a last column for our repair if that ran."""
    cells = [Cell() if isnan(found.repaired.value) else _cell(found, found.repaired) for found in claims]
    if not any(cell.text for cell in cells):
        return table
    return replace(
        table,
        header=[*table.header, results.method_title(REPAIRED.method)],
        rows=[[*row, cell] for row, cell in zip(table.rows, cells, strict=True)],
    )


def _cell(found: ClaimResult, measured: Estimate) -> Cell:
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


def obstacles(claims: list[ClaimResult]) -> str:
    """Why some of the claims are not testable, each reason once."""
    reasons = " ".join(dict.fromkeys(found.obstacle for found in claims if found.obstacle))
    return reasons and f"Why not testable: {reasons}"


def claims_table(
    results: PaperResults, folder: str, name: str, caption: str, claims: list[ClaimResult]
) -> Table:
    """A row per claim, with the rates that an accuracy must be read against."""
    tasks = [ReportedTask(results, found.claim.experiment, found.claim.task) for found in claims]
    rules = [
        dummy_rules(task) if found.claim.kind == "accuracy" else {}
        for found, task in zip(claims, tasks, strict=True)
    ]
    columns = list(dict.fromkeys(title for own in rules for title in own))
    rows: list[Row] = []
    for found, task, own in zip(claims, tasks, rules, strict=True):
        claim = found.claim
        rates: Row = [
            score_cell(task.score(own[title], "accuracy", on=claim.candidate), True) if title in own else ""
            for title in columns
        ]
        higher = found.verdict == "not-reproduced" and found.measured.low > claim.published
        verdict = verdict_cell(found.verdict, "ours is higher" if higher else "")
        edge = task.edge_note(claim.candidate) if claim.candidate else ""
        rows.append([Cell(claim.title, edge), published_cell(found), measured_cell(found), *rates, verdict])
    header = ["Figure", "Paper (quoted)", "Measured", *columns, "Verdict"]
    table = Table(folder, name, f"{caption}, with 95% intervals", header, rows, obstacles(claims), cards=True)
    return with_repaired(results, table, claims)


def all_claims(results: PaperResults) -> Table:
    """The rows of ``claims.csv``."""
    rows: list[Row] = [
        [Cell(name, found.note), published_cell(found), measured_cell(found), verdict_cell(found.verdict)]
        for name, found in results.claims.items()
    ]
    return Table("", "", "", ["Claim", "Paper (quoted)", "Measured", "Verdict"], rows, cards=True)


def verdict_cell(verdict: str, detail: str = "") -> Cell:
    """A badge."""
    return Cell(verdict.replace("-", " "), detail, tone=verdict)
