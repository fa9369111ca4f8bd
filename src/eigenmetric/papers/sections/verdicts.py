"""The rule for verdicts, all the claims, and how the run stands beside the reference."""

from eigenmetric.papers.reference_run import TOLERANCE
from eigenmetric.papers.results import PaperResults
from eigenmetric.papers.sections.claim_tables import all_claims, verdict_cell
from eigenmetric.papers.verdicts import BOTH_WAYS, RULE
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Row, Section, Table, Text

MOST_DIFFERENCES = 20


def sections(results: PaperResults) -> list[Block]:
    return [Section("Verdicts", _rule(results)), Section("The reference run", _reference(results))]


def _rule(results: PaperResults) -> list[Block]:
    if not results.claims:
        return []
    rows: list[Row] = [[kind, verdict_cell(verdict), rule] for kind, verdict, rule in RULE]
    rule = Table("", "", "", ["Published figure", "Verdict", "When"], rows, cards=True)
    return [
        Text(
            "One rule gives every verdict. “Not reproduced” means that this run, with its departures from "
            "the paper, did not show the result."
        ),
        Text(BOTH_WAYS),
        Section("The rule for verdicts", [rule], folded=True),
        Section(f"All {len(results.claims)} claims, as in claims.csv", [all_claims(results)], folded=True),
    ]


def _reference(results: PaperResults) -> list[Block]:
    if results.match is None:
        return [Text("No reference run covers these experiments.")] if results.public else []
    largest = results.match.mismatches.nlargest(MOST_DIFFERENCES, "difference")
    rows: list[Row] = [
        [*keys, wording.number(difference)] for *keys, difference in largest.itertuples(index=False)
    ]
    header = ["Experiment", "Task", "Split", "Method", "Variant", "Classifier", "Difference, points"]
    caption = f"The largest differences from the reference run, beyond {TOLERANCE}"
    unsteady = results.match.unsteady[["experiment", "method"]].drop_duplicates().itertuples(index=False)
    names = wording.joined(
        f"{results.method_title(method)} on {results.experiment_phrase(name)}" for name, method in unsteady
    )
    warning = f"Another processor can give other scores for {names}. Do not quote one of those as exact."
    return [
        Text(results.match.sentence),
        Text(warning if names else ""),
        Table("", "reference", caption, header, rows),
    ]
