"""What neither paper has: our learners, their targets and their ablation."""

from math import nan

from eigenmetric.evaluation.claims import in_points
from eigenmetric.evaluation.outcomes import GROUP_MAJORITY, MAJORITY, Measurement, Run
from eigenmetric.evaluation.published import ALPHA, MAIN_GAINS
from eigenmetric.evaluation.targets import Attainment, attainments
from eigenmetric.report import charts, wording
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.evidence import OWN_METHODS, Evidence, is_adhd, main_measure
from eigenmetric.report.sections import variants
from eigenmetric.report.wording import MEASURES, gain_cell, number, score_cell

AUTO = Run("auto")
View = tuple[str, str | None]


def section(evidence: Evidence) -> Section:
    """Kept apart from the reproduction: nothing here bears on a verdict."""
    own = any(evidence.views(method) for method in OWN_METHODS)
    blocks: list[Block] = []
    if own:
        text = "These learners are our own. No paper claims their figures, and no verdict rests on them."
        blocks += [Text(f"{text} {finding(evidence)}".strip()), *gains_figure(evidence)]
        blocks += [_overview(evidence, classifier) for classifier in ("knn1", "svm")]
        blocks.append(_log_vectors(evidence))
    attained = attainments(evidence.public)
    blocks.append(Section("Targets", _targets(evidence, [one for one in attained if not one.target.stretch])))
    further = _targets(evidence, [one for one in attained if one.target.stretch], "further-aims")
    blocks.append(Section("Further aims, beyond the targets", further, folded=True))
    ablation: list[Block] = [
        variants.table(evidence, "spectral", rule, "ablation") for rule in ("knn1", "svm")
    ]
    blocks.append(Section("Ablation of SpectralMetric", ablation))
    return Section("Beyond the papers", blocks)


def finding(evidence: Evidence) -> str:
    """How AutoMetric did, in one sentence; empty if it did not run."""
    gains = {view: gain for view in evidence.views(AUTO.method) if (gain := _gain(evidence, AUTO, view))}
    if not gains:
        return ""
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


def gains_figure(evidence: Evidence) -> list[Block]:
    """α-CML as published and as measured, beside our learner."""
    views = list(dict.fromkeys([*evidence.views(ALPHA.method), *evidence.views(AUTO.method)]))
    views = [view for view in views if _gain(evidence, ALPHA, view) or _gain(evidence, AUTO, view)]
    views.sort(key=lambda view: list(evidence.public).index(view[0]))
    series = {}
    for run, title in (ALPHA, "α-CML, measured"), (AUTO, "AutoMetric (ours)"):
        gains = [_gain(evidence, run, view) for view in views]
        if any(gains):
            series[title] = [in_points(gain.estimate) if gain else None for gain in gains]
    if not series:
        return []
    main = [evidence.findings[name] for name in MAIN_GAINS if name in evidence.findings]
    claims = [found.claim for found in main if found.claim.run == ALPHA and found.verdict != "not-testable"]
    published = [
        next(
            (claim.published for claim in claims if claim.experiment == name and claim.task in (None, task)),
            nan,
        )
        for name, task in views
    ]
    marks = [
        any(gain.partial for run in (ALPHA, AUTO) if (gain := _gain(evidence, run, view))) for view in views
    ]
    rows = [evidence.heading(*view) + " †" * mark for view, mark in zip(views, marks, strict=True)]
    axis = "Gain of 1-NN over no learning, in points, with 95% intervals" + "\n† On part of the splits" * any(
        marks
    )
    caption = "The gain over log-Euclidean distance. A published gain is marked where it is testable."
    return [Figure("", "gains", caption, charts.forest(rows, series, published, axis))]


def _gain(evidence: Evidence, run: Run, view: View) -> Measurement | None:
    outcomes, task = evidence.outcomes[view[0]], view[1]
    return outcomes.gain(run, outcomes.baseline(run.classifier), task, main_measure(outcomes, task))


def _overview(evidence: Evidence, classifier: str) -> Table:
    runs = [Run(method, classifier) for method in ("alpha-cml", "spectral", "auto")]
    if classifier == "knn1":
        runs.append(Run("class-alpha", "class-alpha"))
    runs.append(Run("tangent", "logistic"))
    baseline = Run("log-euclidean", classifier)
    own = [run for run in runs if run.method in OWN_METHODS]
    views = [(name, task) for name, outcomes in evidence.public.items() for task in outcomes.views]
    views = [
        (name, task) for name, task in views if any(evidence.public[name].n_rows(run, task) for run in own)
    ]
    runs = [run for run in runs if any(evidence.public[name].n_rows(run, task) for name, task in views)]
    rows: list[Row] = []
    for name, task in views:
        outcomes = evidence.public[name]
        measure = main_measure(outcomes, task)
        sites = wording.per_cent(outcomes.score(GROUP_MAJORITY, task, measure))
        rows.append(
            [
                Cell(evidence.heading(name, task), f"site only: {sites}" * is_adhd(outcomes)),
                *(
                    score_cell(outcomes.score(rule, task, measure), bare=True)
                    for rule in (MAJORITY, baseline)
                ),
                *(gain_cell(outcomes.gain(run, baseline, task, measure)) for run in runs),
            ]
        )
    title = wording.classifier_title(classifier)
    caption = f"Gain over log-Euclidean {title} in points, with 95% intervals"
    header = [
        "Experiment",
        "Majority class, %",
        "No learning, %",
        *(evidence.method(run.method) for run in runs),
    ]
    note = "Tangent space is the usual baseline, and classifies by logistic regression."
    return Table(
        "",
        f"overview-{classifier}",
        caption,
        header,
        rows,
        note * (runs[-1:] == [Run("tangent", "logistic")]),
    )


def _log_vectors(evidence: Evidence) -> Table:
    curved, flat, rows = Run("ck-log"), Run("lmnn-log"), list[Row]()
    for name, task in evidence.views(curved.method):
        outcomes = evidence.public[name]
        twin = outcomes.gain(curved, flat, task, main_measure(outcomes, task))
        rows.append(
            [evidence.heading(name, task), gain_cell(_gain(evidence, curved, (name, task))), gain_cell(twin)]
        )
    caption = (
        "Cayley-Klein LMNN on the log-vectors of SPD matrices: gain of 1-NN in points, with 95% intervals"
    )
    return Table("", "log-vectors", caption, ["Experiment", "Over no learning", "Over flat LMNN"], rows)


def _targets(evidence: Evidence, attained: list[Attainment], name: str = "targets") -> list[Block]:
    if not attained:
        return []
    rows: list[Row] = [
        [
            Cell(evidence.experiment(one.target.experiment, one.task), evidence.run(one.target.run)),
            _demand(evidence, one),
            wording.estimate_cell(one.measured, one.target.over is not None, one.partial),
            wording.verdict_cell("met" if one.met else "missed"),
        ]
        for one in attained
    ]
    met = sum(one.met for one in attained)
    note = (
        "“No worse” means that the paired interval reaches zero: a wide interval passes easily. The learners "
        "were developed on these data sets, so their figures may be a little optimistic."
    )
    caption = f"{met} of {len(attained)} met. Figures are in per cent or points, with 95% intervals"
    return [Table("", name, caption, ["Experiment", "Aim", "Measured", "Outcome"], rows, note, cards=True)]


def _demand(evidence: Evidence, attained: Attainment) -> str:
    target = attained.target
    measure = MEASURES[target.measure]
    if target.over is None:
        return f"{measure} {'clearly above' if target.test == 'above' else 'at least'} {target.least:g}%"
    over = "the site alone" if target.over == GROUP_MAJORITY else evidence.method(target.over.method)
    if target.test in ("no worse", "above"):
        return f"{measure} {'clearly above' if target.test == 'above' else 'no worse than'} {over}"
    which = {"mean": "gain", "median": "median gain", "worst": "worst pair's gain"}[target.test]
    return f"{which} in {measure} over {over} at least {number(target.least, True)}"
