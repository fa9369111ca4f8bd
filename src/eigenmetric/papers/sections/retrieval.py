"""Cayley-Klein metrics against their flat twins, and the supplement's figures of similarity search."""

import numpy as np

from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.outcomes import MAJORITY
from eigenmetric.papers import charts
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.sections import variant_gains
from eigenmetric.papers.sections.claim_tables import verdict_cell
from eigenmetric.report import pictures, wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.wording import gain_cell, joined, score_cell

TWINS = {"ck-mmc": "mmc", "ck-lmnn": "lmnn"}
SHOWN = ["accuracy", "precision_at_5", "mean_average_precision"]
N_QUERIES = 3
SOURCE = (
    "Bi, Fan and Wu, “Beyond Mahalanobis Metric: Cayley-Klein Metric Learning”, CVPR 2015. We have only its "
    "supplement, which prints no score. The claim tested is that the curved metrics retrieve better than "
    "their flat twins: it is judged by top-5 precision."
)


def sections(evidence: PaperEvidence) -> list[Block]:
    """What curvature gains, each method's scores, and the pictures that a search returns."""
    names = [name for name in evidence.public if name in ("osr", "pubfig", "balance")]
    if not names:
        return []
    limit = "Proposition 3: both curved distances tend to the Mahalanobis distance, at the rate 1/k²."
    blocks: list[Block] = [Text(SOURCE), Text(finding(evidence)), _curvature(evidence, names)]
    blocks += [_scores(evidence, name) for name in names]
    blocks += [
        variant_gains.table(evidence, curved, "knn3", f"geometries-{curved}", over=flat)
        for curved, flat in TWINS.items()
    ]
    searches = [figure for curved in TWINS for name in names for figure in _search(evidence, name, curved)]
    blocks.append(Section("Similarity search", searches))
    blocks.append(Section("The flat limit", [Figure("", "flat-limit", limit, charts.flat_limit())]))
    return [Section("Cayley-Klein metrics", blocks)]


def finding(evidence: PaperEvidence) -> str:
    """Where curvature helps, and where it does not."""
    phrases = {
        "reproduced": "is higher",
        "inconclusive": "is not clearly different",
        "not-reproduced": "is no higher",
    }
    places: dict[str, list[str]] = {verdict: [] for verdict in phrases}
    for found in evidence.findings.values():
        if found.claim.kind == "direction" and found.claim.candidate and found.verdict in places:
            method = evidence.method(found.claim.candidate.method)
            place = f"{method} on {evidence.experiment(found.claim.experiment)}"
            places[found.verdict].append(f"{place} ({wording.number(found.measured.value, True)})")
    parts = [f"{phrases[verdict]} for {joined(names)}" for verdict, names in places.items() if names]
    return f"Against the flat metric, top-5 precision in points {'; it '.join(parts)}." if parts else ""


def _curvature(evidence: PaperEvidence, names: list[str]) -> Table:
    rows: list[Row] = []
    for name in names:
        for curved, flat in TWINS.items():
            candidates = Candidate(curved, "knn3"), Candidate(flat, "knn3")
            gains = [evidence.public[name].gain(*candidates, None, measure) for measure in SHOWN]
            found = evidence.findings.get(f"retrieval.{name}.{curved}")
            if any(gains):
                title = Cell(
                    f"{evidence.method(curved)} over {evidence.method(flat)}", evidence.experiment(name)
                )
                verdict = verdict_cell(found.verdict) if found else "no published claim"
                rows.append([title, *map(gain_cell, gains), verdict])
    header = ["Comparison", "3-NN accuracy", "Top-5 precision", "Mean average precision", "Verdict"]
    note = (
        "These are mean gains, and their intervals allow for other samples of the same kind. The verdict and "
        "the sentence above rest on the typical gain over random splits of these samples, so can be surer."
    )
    caption = "What curvature gains, in points, with 95% intervals"
    return Table("", "curvature", caption, header, rows, note, cards=True)


def _scores(evidence: PaperEvidence, name: str) -> Table:
    outcomes = evidence.public[name]
    rows: list[Row] = [
        [
            evidence.row_title(name, None, candidate),
            *(score_cell(outcomes.score(candidate, None, measure)) for measure in SHOWN),
        ]
        for candidate in evidence.main_candidates(name, None)
    ]
    rows.append(["Majority class", score_cell(outcomes.score(MAJORITY, None), bare=True), "", ""])
    header = ["Method", *(SCORERS[measure].title.capitalize() for measure in SHOWN)]
    return Table(
        name, "retrieval", f"{evidence.experiment(name)}, in per cent, with 95% intervals", header, rows
    )


def _search(evidence: PaperEvidence, name: str, curved: str) -> list[Block]:
    outcomes = evidence.public[name]
    gallery, rows = outcomes.experiment.gallery, outcomes.experiment.predictions
    if gallery is None or gallery.thumbnails is None or "nearest" not in rows:
        return []
    rows = rows[(rows["split"] == outcomes.splits[0]) & (rows["variant"] == UNVARIED)]
    nearest = {}
    for method in curved, TWINS[curved]:
        of_method = rows[rows["method"] == method].dropna(subset="nearest")
        nearest[method] = {
            sample: text
            for sample, text in zip(of_method["sample"], of_method["nearest"], strict=True)
            if text
        }
    shared = sorted(nearest[curved].keys() & nearest[TWINS[curved]].keys())
    if not shared:
        return []
    position = {sample: index for index, sample in enumerate(gallery.ids)}
    drawn = np.random.default_rng(int(outcomes.seeds[0])).permutation(shared)[:N_QUERIES]
    queries = {
        position[sample]: {
            evidence.method(method): [int(index) for index in found[sample].split()]
            for method, found in nearest.items()
        }
        for sample in drawn
    }
    caption = (
        f"The supplement's Figure {list(TWINS).index(curved) + 1} on {evidence.experiment(name)}: the five "
        "nearest training pictures, blue for the query's class and red for another. The queries are drawn "
        "by the run's seed from the first split."
    )
    return [Figure(name, f"search-{curved}", caption, pictures.search_results(gallery, queries))]
