"""What neither paper has: our learners, and their ablation."""

from math import nan

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.scoreboard import GROUP_MAJORITY, MAJORITY, Score
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.experiments import AUTO, LOG_VECTOR_TWINS, OUR_METHODS, OVERVIEW
from eigenmetric.papers.published import ALPHA, PLAIN, REPAIRED
from eigenmetric.papers.results import PaperResults
from eigenmetric.papers.sections import variant_gains
from eigenmetric.papers.sections.public import public_tasks, tasks_with
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask, tasks_of
from eigenmetric.report.wording import gain_cell, number, score_cell

_IN_FIGURE = {ALPHA: "α-CML, measured", REPAIRED: "α-NN (ours)", AUTO: "AutoMetric (ours)"}
_TUNED = "We set our learners' defaults on other splits of these samples, so their gains are optimistic."


def section(results: PaperResults) -> Section:
    """Kept apart from the reproduction: nothing here bears on a verdict."""
    blocks: list[Block] = []
    if tasks_with(results, *OUR_METHODS):
        text = "These learners are our own. No paper claims their figures, and they affect no verdict."
        blocks += [Text(f"{text} {finding(results) or _TUNED}"), *_gains_figure(results)]
        blocks += [_overview(results, "knn1"), *map(_site_warning, tasks_of(results))]
        blocks += [_overview(results, "svm"), _log_vectors(results)]
    ablation: list[Block] = [variant_gains.table(results, "spectral", one, "ablation") for one in OVERVIEW]
    return Section("Beyond the papers", [*blocks, Section("Ablation of SpectralMetric", ablation)])


def finding(results: PaperResults) -> str:
    """How AutoMetric did where no site can explain a gain; empty if it did not run there."""
    tasks = tasks_with(results, AUTO.method)
    pooled = [task for task in tasks if _pools_sites(task)]
    gains = {task: gain for task in tasks if task not in pooled and (gain := task.learning_gain(AUTO))}
    if not gains:
        return ""
    left_out = (
        f" That leaves out {counted(len(pooled), 'experiment')} on scans from several sites, where "
        "recognising the site is enough to gain."
    )
    return f"{_tally(gains)}{left_out if pooled else ''} {_TUNED}"


def _tally(gains: dict[ReportedTask, Score]) -> str:
    if len(gains) == 1:
        ((task, gain),) = gains.items()
        return f"Our AutoMetric changes 1-NN by {wording.gain_phrase(gain)} on {task.title_with_measure}."
    signs = [gain.estimate.sign for gain in gains.values()]
    points = [100 * gain.estimate.value for gain in gains.values()]
    n_sets = len({task.experiment.info.dataset for task in gains})
    return (
        f"With the nearest neighbour, our AutoMetric is clearly better than no learning in "
        f"{signs.count(1) or 'none'} of {len(gains)} experiments on {counted(n_sets, 'data set')}, "
        "and clearly worse in "
        f"{signs.count(-1) or 'none'}. Its gains range from "
        f"{number(min(points), True)} to {number(max(points), True)} points."
    )


def _gains_figure(results: PaperResults) -> list[Block]:
    """α-CML as published and as measured, beside our learners."""
    claims = [
        found.claim
        for found in results.main_claims
        if found.claim.candidate == ALPHA and found.verdict != "not-testable"
    ]
    rows, means, published, draws, footnotes = [], [], [], [], set()
    for task in tasks_with(results, ALPHA.method, AUTO.method):
        if gains := [gain for candidate in (ALPHA, AUTO) if (gain := task.learning_gain(candidate))]:
            marks = ["†"] * any(gain.partial for gain in gains) + ["‡"] * _pools_sites(task)
            footnotes.update(marks)
            rows.append(" ".join([task.title_with_measure, *marks]))
            means.append(results.mean_gains[task.folder, task.task])
            of_alpha = task.learning_gain(ALPHA)
            draws.append(wording.shown_draws(of_alpha) if of_alpha else [])
            own = (one for one in claims if one.experiment == task.folder and one.task in (None, task.task))
            published.append(next((claim.published for claim in own), nan))
    series = {
        title: [gains.get(candidate) for gains in means]
        for candidate, title in _IN_FIGURE.items()
        if any(candidate in gains for gains in means)
    }
    axis = "Mean gain of 1-NN over no learning, in points, with 95% intervals"
    axis += "\nAs in the paper, the intervals treat splits as independent"
    if "†" in footnotes:
        axis += "\n† On part of the splits"
    if "‡" in footnotes:
        axis += "\n‡ Pooled over sites: recognising the site is enough to gain"
    caption = "The gain over log-Euclidean distance. A published gain is marked where it is testable."
    if not series:
        return []
    return [Figure("", "gains", caption, charts.forest(rows, series, published, draws, axis))]


def _pools_sites(task: ReportedTask) -> bool:
    return task.experiment.design.groups_are_sites


def _site_warning(task: ReportedTask) -> Text:
    """What is left of the scores of 1-NN within the sites."""
    within = {
        task.results.method_title(method): found.estimate.in_points()
        for method in ("log-euclidean", "spectral", "auto")
        if (found := task.summary.within_sites.get(Candidate(method)))
    }
    scores = wording.joined(
        f"{number(score.value)}% ({wording.interval(score)}) for {method}" for method, score in within.items()
    )
    text = (
        f"{task.title}: the sites differ in their share of each class, so a score that is pooled over them "
        f"can rise just by telling the sites apart. Within the sites, the balanced accuracy of 1-NN is "
        f"{scores}."
    )
    return Text(text if len(within) > 1 else "", "warning")


def _overview(results: PaperResults, classifier: str) -> Table:
    baseline = PLAIN._replace(classifier=classifier)
    ours = [one for one in OVERVIEW[classifier] if one.method in OUR_METHODS]
    tasks = [task for task in public_tasks(results) if any(task.score(one) for one in ours)]
    candidates = [one for one in OVERVIEW[classifier] if any(task.score(one) for task in tasks)]
    rows: list[Row] = []
    for task in tasks:
        sites = f"site only: {wording.score_phrase(task.score(GROUP_MAJORITY))}" if _pools_sites(task) else ""
        scores = [score_cell(task.score(one), bare=True) for one in (MAJORITY, baseline)]
        gains = [gain_cell(task.gain(one, baseline)) for one in candidates]
        rows.append([Cell(task.title_with_measure, sites), *scores, *gains])
    caption = f"Gain over log-Euclidean {results.classifier_title(classifier)} in points, with 95% intervals"
    header = ["Experiment", "Majority class, %", "No learning, %"]
    header += [results.method_title(one.method) for one in candidates]
    note = "These intervals allow for the overlap between splits, so they are wider than those of a verdict."
    if Candidate("tangent", "logistic") in candidates:
        note += " Tangent space is the usual baseline, and classifies by logistic regression."
    return Table("", f"overview-{classifier}", caption, header, rows, note)


def _log_vectors(results: PaperResults) -> Table:
    curved, flat = LOG_VECTOR_TWINS
    rows: list[Row] = [
        [task.title_with_measure, gain_cell(task.learning_gain(curved)), gain_cell(task.gain(curved, flat))]
        for task in tasks_with(results, curved.method)
    ]
    caption = (
        "Cayley-Klein LMNN on the log-vectors of SPD matrices: gain of 1-NN in points, with 95% intervals"
    )
    return Table("", "log-vectors", caption, ["Experiment", "Over no learning", "Over flat LMNN"], rows)
