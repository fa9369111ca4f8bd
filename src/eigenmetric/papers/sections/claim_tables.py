"""Published figures beside their measurements, as cells and tables."""

from dataclasses import replace
from math import isnan

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.papers.published import REPAIRED, SETUPS
from eigenmetric.papers.results import ClaimResult, Judgement, PaperResults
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


def way_cell(found: ClaimResult, way: Judgement | None) -> Cell:
    """Our figure in one of the two ways, above its interval and its range over the draws."""
    if way is None or isnan(way.figure.value):
        return Cell(ABSENT)
    kind = found.claim.kind
    if kind == "p-value":
        return _cell(found, way.figure)
    draws = wording.range_of_draws(way.draws, kind in ("gain", "direction"), int(kind != "count"))
    return wording.with_detail(_cell(found, way.figure), draws)


def way_columns(claims: list[ClaimResult]) -> dict[str, list[Cell]]:
    """By their titles: our figure in the paper's way and, where any claim has one, the typical value."""
    means = [way_cell(found, found.by_mean) for found in claims]
    if not any(found.by_typical for found in claims):
        return {"Measured": means}
    return {
        "Measured, mean": means,
        "Measured, typical": [way_cell(found, found.by_typical) for found in claims],
    }


def claim_verdict(found: ClaimResult) -> Cell:
    """The verdict, with what each way says where they differ."""
    mean, typical, detail = found.by_mean, found.by_typical, found.doubt
    if found.doubt and typical and mean.verdicts[0] != typical.verdicts[0]:
        detail = f"by the mean: {mean.verdicts[0]}; by the typical value: {typical.verdicts[0]}".replace(
            "-", " "
        )
    is_higher = found.verdict == "not-reproduced" and mean.figure.low > found.claim.published
    return verdict_cell(found.verdict, "ours is higher" if is_higher else detail)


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


def picked_experiments(claims: list[ClaimResult]) -> list[str]:
    """The experiments of the testable claims whose features we picked with the test scores in view."""
    names = dict.fromkeys(found.claim.experiment for found in claims if not found.obstacle)
    return [name for name in names if SETUPS[name].picked_features]


def picked_features(results: PaperResults, claims: list[ClaimResult]) -> list[str]:
    """A sentence for each of those experiments."""
    return [
        f"{results.experiment_title(name)}: {SETUPS[name].picked_features}"
        for name in picked_experiments(claims)
    ]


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
    ways = way_columns(claims)
    for found, task, own, *measured in zip(claims, tasks, rules, *ways.values(), strict=True):
        claim = found.claim
        rates: Row = [
            score_cell(task.score(own[title], "accuracy", on=claim.candidate), True) if title in own else ""
            for title in columns
        ]
        edge = task.edge_note(claim.candidate) if claim.candidate else ""
        rows.append([Cell(claim.title, edge), published_cell(found), *measured, *rates, claim_verdict(found)])
    header = ["Figure", "Paper (quoted)", *ways, *columns, "Verdict"]
    note = " ".join([*picked_features(results, claims), obstacles(claims)]).strip()
    table = Table(folder, name, f"{caption}, with 95% intervals", header, rows, note, cards=True)
    return with_repaired(results, table, claims)


def all_claims(results: PaperResults) -> Table:
    """The rows of ``claims.csv``."""
    claims = list(results.claims.values())
    ways = way_columns(claims)
    rows: list[Row] = [
        [Cell(found.claim.id, found.note), published_cell(found), *measured, claim_verdict(found)]
        for found, *measured in zip(claims, *ways.values(), strict=True)
    ]
    return Table("", "", "", ["Claim", "Paper (quoted)", *ways, "Verdict"], rows, cards=True)


def verdict_cell(verdict: str, detail: str = "") -> Cell:
    """A badge."""
    return Cell(verdict.replace("-", " "), detail, tone=verdict)
