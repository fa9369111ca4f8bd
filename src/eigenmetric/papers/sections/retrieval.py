"""Cayley-Klein metrics against their flat twins, and the supplement's figures of similarity search."""

import numpy as np

from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.papers import charts
from eigenmetric.papers.experiments import FLAT_TWINS, RETRIEVAL_MEASURES
from eigenmetric.papers.results import PaperResults
from eigenmetric.papers.sections import variant_gains
from eigenmetric.papers.sections.claim_tables import claim_verdict
from eigenmetric.report import pictures, wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import gain_cell, joined, score_cell

N_QUERIES = 3
SOURCE = (
    "Bi, Fan and Wu, “Beyond Mahalanobis Metric: Cayley-Klein Metric Learning”, CVPR 2015. We have only its "
    "supplement, which prints no score. We test its claim that the curved metrics retrieve better than "
    "the flat (Mahalanobis) metrics that they extend. We judge it by top-5 precision: the share of the five "
    "nearest pictures that have the query's class. MMC and LMNN learn flat metrics, and CK-MMC and CK-LMNN "
    "are their curved versions. We chose the settings of all four by test scores on other splits of the same "
    "samples. The gain from curvature depends on those settings, above all on the number of components."
)


def section(results: PaperResults) -> Section:
    """What curvature gains, each method's scores, and the pictures that a search returns."""
    names = [name for name in results.public if name in ("osr", "pubfig", "balance")]
    if not names:
        return Section("Cayley-Klein metrics")
    limit = "Proposition 3: both curved distances tend to the Mahalanobis distance, at the rate 1/k²."
    blocks: list[Block] = [Text(SOURCE), Text(finding(results)), _curvature(results, names)]
    blocks += [_scores(results, name) for name in names]
    blocks += [variant_gains.table(results, curved, "knn3", f"geometries-{curved}") for curved in FLAT_TWINS]
    searches = [
        figure for curved in FLAT_TWINS for name in names for figure in _search(results, name, curved)
    ]
    blocks.append(Section("Similarity search", searches))
    blocks.append(Section("The flat limit", [Figure("", "flat-limit", limit, charts.flat_limit())]))
    return Section("Cayley-Klein metrics", blocks)


def finding(results: PaperResults) -> str:
    """Where curvature helps, and where it does not."""
    phrases = {
        "reproduced": "finds more pictures of the query's class",
        "inconclusive": "makes no clear difference",
        "not-reproduced": "is no better",
    }
    places: dict[str, list[str]] = {verdict: [] for verdict in phrases}
    for found in results.claims.values():
        if found.claim.kind == "direction" and found.claim.candidate and found.verdict in places:
            method = results.method_title(found.claim.candidate.method)
            place = f"{method} on {results.experiment_title(found.claim.experiment)}"
            places[found.verdict].append(f"{place} ({wording.number(found.by_mean.figure.value, True)})")
    sentences = [
        f"A curved metric {phrases[verdict]} with {joined(names)}."
        for verdict, names in places.items()
        if names
    ]
    return (
        " ".join([*sentences, "The figures are gains over the flat metric, in points of top-5 precision."])
        if sentences
        else ""
    )


def _curvature(results: PaperResults, names: list[str]) -> Table:
    rows: list[Row] = []
    for name in names:
        for curved, flat in FLAT_TWINS.items():
            candidates = Candidate(curved, "knn3"), Candidate(flat, "knn3")
            gains = [ReportedTask(results, name).gain(*candidates, measure) for measure in RETRIEVAL_MEASURES]
            found = results.claims.get(f"retrieval.{name}.{curved}")
            if any(gains):
                title = Cell(
                    f"{results.method_title(curved)} over {results.method_title(flat)}",
                    results.experiment_title(name),
                )
                verdict = claim_verdict(found) if found else "no published claim"
                rows.append([title, *map(gain_cell, gains), verdict])
    header = ["Comparison", "3-NN accuracy", "Top-5 precision", "Mean average precision", "Verdict"]
    note = (
        "These are mean gains, and their intervals allow for other samples of the same kind. The verdict "
        "asks only what random splits of these same samples give, so it uses a narrower interval."
    )
    caption = "What curvature gains, in points, with 95% intervals"
    return Table("", "curvature", caption, header, rows, note, cards=True)


def _scores(results: PaperResults, name: str) -> Table:
    task = ReportedTask(results, name)
    rows: list[Row] = [
        [
            task.row_title(candidate),
            *(score_cell(task.score(candidate, measure)) for measure in RETRIEVAL_MEASURES),
        ]
        for candidate in task.main_candidates()
    ]
    rows.append(["Majority class", score_cell(task.score(MAJORITY, "accuracy"), bare=True), "", ""])
    header = ["Method", *(SCORERS[measure].title.capitalize() for measure in RETRIEVAL_MEASURES)]
    return Table(
        name, "retrieval", f"{results.experiment_title(name)}, in per cent, with 95% intervals", header, rows
    )


def _search(results: PaperResults, name: str, curved: str) -> list[Block]:
    task = ReportedTask(results, name)
    gallery, rows = task.experiment.gallery, task.experiment.predictions
    if gallery is None or gallery.thumbnails is None or "nearest" not in rows:
        return []
    rows = rows[(rows["split"] == task.scoreboard.splits[0]) & (rows["variant"] == UNVARIED)]
    nearest = {}
    for method in curved, FLAT_TWINS[curved]:
        of_method = rows[rows["method"] == method].dropna(subset="nearest")
        nearest[method] = {
            sample: text
            for sample, text in zip(of_method["sample"], of_method["nearest"], strict=True)
            if text
        }
    shared = sorted(nearest[curved].keys() & nearest[FLAT_TWINS[curved]].keys())
    if not shared:
        return []
    position = {sample: index for index, sample in enumerate(gallery.ids)}
    drawn = np.random.default_rng(int(task.scoreboard.seeds[0])).permutation(shared)[:N_QUERIES]
    queries = {
        position[sample]: {
            results.method_title(method): [int(index) for index in found[sample].split()]
            for method, found in nearest.items()
        }
        for sample in drawn
    }
    caption = (
        f"The supplement's Figure {list(FLAT_TWINS).index(curved) + 1} on {task.title}: the five "
        "nearest training pictures, blue for the query's class and red for another. The queries are drawn "
        "by the run's seed from the first split."
    )
    return [Figure(name, f"search-{curved}", caption, pictures.search_results(gallery, queries))]
