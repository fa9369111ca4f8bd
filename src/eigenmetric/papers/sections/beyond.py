"""What neither paper has: our learners, and their ablation."""

from math import nan

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.statistics.intervals import in_points
from eigenmetric.evaluation.statistics.outcomes import GROUP_MAJORITY, MAJORITY, Measurement
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.claims import judged_figure
from eigenmetric.papers.evidence import OUR_METHODS, PaperEvidence
from eigenmetric.papers.published import ALPHA, MAIN_GAINS, REPAIRED
from eigenmetric.papers.sections import variant_gains
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.evidence import View
from eigenmetric.report.wording import gain_cell, number, score_cell

AUTO = Candidate("auto")


def sections(evidence: PaperEvidence) -> list[Block]:
    """Kept apart from the reproduction: nothing here bears on a verdict."""
    ours = any(evidence.views_of(method) for method in OUR_METHODS)
    blocks: list[Block] = []
    if ours:
        text = "These learners are our own. No paper claims their figures, and no verdict rests on them."
        blocks += [Text(f"{text} {finding(evidence)}".strip()), *gains_figure(evidence)]
        blocks += [_overview(evidence, "knn1"), *_site_warnings(evidence)]
        blocks += [_overview(evidence, "svm"), _log_vectors(evidence)]
    ablation: list[Block] = [
        variant_gains.table(evidence, "spectral", rule, "ablation") for rule in ("knn1", "svm")
    ]
    blocks.append(Section("Ablation of SpectralMetric", ablation))
    return [Section("Beyond the papers", blocks)]


def finding(evidence: PaperEvidence) -> str:
    """How AutoMetric did where no site can explain a gain; empty if it did not run there."""
    views = evidence.views_of(AUTO.method)
    pooled = [view for view in views if _pools_sites(evidence, view)]
    gains = {view: gain for view in views if view not in pooled and (gain := _gain(evidence, AUTO, view))}
    if not gains:
        return ""
    if not pooled:
        return _tally(evidence, gains)
    return (
        f"{_tally(evidence, gains)} That leaves out {counted(len(pooled), 'comparison')} on scans from "
        "several sites, where recognising the site is enough to gain."
    )


def _tally(evidence: PaperEvidence, gains: dict[View, Measurement]) -> str:
    better = sum(gain.estimate.low > 0 for gain in gains.values())
    worse = sum(gain.estimate.high < 0 for gain in gains.values())
    if len(gains) == 1:
        ((view, gain),) = gains.items()
        return f"Our AutoMetric changes 1-NN by {wording.gain_phrase(gain)} on {evidence.heading(*view)}."
    points = [100 * gain.estimate.value for gain in gains.values()]
    return (
        f"Our AutoMetric is clearly better than no learning in {better or 'none'} of {len(gains)} "
        f"1-NN comparisons and clearly worse in {worse or 'none'}, with gains from "
        f"{number(min(points), True)} to {number(max(points), True)} points."
    )


def gains_figure(evidence: PaperEvidence) -> list[Block]:
    """α-CML as published and as measured, beside our learners."""
    views = list(dict.fromkeys([*evidence.views_of(ALPHA.method), *evidence.views_of(AUTO.method)]))
    views = [view for view in views if _gain(evidence, ALPHA, view) or _gain(evidence, AUTO, view)]
    views.sort(key=lambda view: list(evidence.public).index(view[0]))
    series = {}
    for candidate, title in (
        (ALPHA, "α-CML, measured"),
        (REPAIRED, "α-NN (ours)"),
        (AUTO, "AutoMetric (ours)"),
    ):
        gains = [_gain(evidence, candidate, view) for view in views]
        if any(gains):
            series[title] = [judged_figure(gain) if gain else None for gain in gains]
    if not series:
        return []
    main = [evidence.findings[name] for name in MAIN_GAINS if name in evidence.findings]
    claims = [
        found.claim for found in main if found.claim.candidate == ALPHA and found.verdict != "not-testable"
    ]
    published = [
        next(
            (claim.published for claim in claims if claim.experiment == name and claim.task in (None, task)),
            nan,
        )
        for name, task in views
    ]
    marks = [
        any(gain.partial for candidate in (ALPHA, AUTO) if (gain := _gain(evidence, candidate, view)))
        for view in views
    ]
    rows = [
        evidence.heading(*view) + (" †" if mark else "") + (" ‡" if _pools_sites(evidence, view) else "")
        for view, mark in zip(views, marks, strict=True)
    ]
    axis = "Typical gain of 1-NN over no learning, in points, with 95% intervals"
    axis += "\nSplits count as independent draws from these very data"
    if any(marks):
        axis += "\n† On part of the splits"
    if any(_pools_sites(evidence, view) for view in views):
        axis += "\n‡ Pooled over sites: recognising the site is enough to gain"
    caption = "The gain over log-Euclidean distance. A published gain is marked where it is testable."
    return [Figure("", "gains", caption, charts.forest(rows, series, published, axis))]


def _gain(evidence: PaperEvidence, candidate: Candidate, view: View) -> Measurement | None:
    outcomes, task = evidence.outcomes[view[0]], view[1]
    return outcomes.gain(
        candidate, outcomes.baseline(candidate.classifier), task, outcomes.experiment.measure
    )


def _pools_sites(evidence: PaperEvidence, view: View) -> bool:
    return evidence.outcomes[view[0]].experiment.design.groups_are_sites


def _site_warnings(evidence: PaperEvidence) -> list[Block]:
    """What is left of the scores of 1-NN within the sites."""
    warnings: list[Block] = []
    for view in evidence.views():
        within = {
            method: in_points(found.estimate)
            for method in ("log-euclidean", "spectral", "auto")
            if (found := evidence.within_sites(*view, Candidate(method)))
        }
        if len(within) > 1:
            scores = wording.joined(
                f"{number(score.value)}% ({wording.interval(score)}) for {evidence.method(method)}"
                for method, score in within.items()
            )
            text = (
                f"{evidence.experiment(*view)}: these gains may come from recognising the site. "
                f"Within the sites, the balanced accuracy of 1-NN is {scores}."
            )
            warnings.append(Text(text, "warning"))
    return warnings


def _overview(evidence: PaperEvidence, classifier: str) -> Table:
    candidates = [Candidate(method, classifier) for method in ("alpha-cml", "alpha-nn", "spectral", "auto")]
    if classifier == "knn1":
        candidates.append(Candidate("class-alpha", "class-alpha"))
    candidates.append(Candidate("tangent", "logistic"))
    baseline = Candidate("log-euclidean", classifier)
    ours = [candidate for candidate in candidates if candidate.method in OUR_METHODS]
    views = [(name, task) for name, outcomes in evidence.public.items() for task in outcomes.views]
    views = [
        (name, task)
        for name, task in views
        if any(evidence.public[name].n_rows(candidate, task) for candidate in ours)
    ]
    candidates = [
        candidate
        for candidate in candidates
        if any(evidence.public[name].n_rows(candidate, task) for name, task in views)
    ]
    rows: list[Row] = []
    for name, task in views:
        outcomes = evidence.public[name]
        measure = outcomes.experiment.measure
        sites = wording.per_cent(outcomes.score(GROUP_MAJORITY, task, measure))
        rows.append(
            [
                Cell(
                    evidence.heading(name, task),
                    f"site only: {sites}" if outcomes.experiment.design.groups_are_sites else "",
                ),
                *(
                    score_cell(outcomes.score(rule, task, measure), bare=True)
                    for rule in (MAJORITY, baseline)
                ),
                *(gain_cell(outcomes.gain(candidate, baseline, task, measure)) for candidate in candidates),
            ]
        )
    title = evidence.classifier(classifier)
    caption = f"Gain over log-Euclidean {title} in points, with 95% intervals"
    header = [
        "Experiment",
        "Majority class, %",
        "No learning, %",
        *(evidence.method(candidate.method) for candidate in candidates),
    ]
    note = "Tangent space is the usual baseline, and classifies by logistic regression."
    return Table(
        "",
        f"overview-{classifier}",
        caption,
        header,
        rows,
        note if Candidate("tangent", "logistic") in candidates else "",
    )


def _log_vectors(evidence: PaperEvidence) -> Table:
    curved, flat, rows = Candidate("ck-log"), Candidate("lmnn-log"), list[Row]()
    for name, task in evidence.views_of(curved.method):
        outcomes = evidence.public[name]
        twin = outcomes.gain(curved, flat, task, outcomes.experiment.measure)
        rows.append(
            [evidence.heading(name, task), gain_cell(_gain(evidence, curved, (name, task))), gain_cell(twin)]
        )
    caption = (
        "Cayley-Klein LMNN on the log-vectors of SPD matrices: gain of 1-NN in points, with 95% intervals"
    )
    return Table("", "log-vectors", caption, ["Experiment", "Over no learning", "Over flat LMNN"], rows)
