"""Why the gain of α-CML fails: its objective beside accuracy, step by step; and our two repairs."""

from dataclasses import dataclass, replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.evaluation.statistics.intervals import Estimate
from eigenmetric.evaluation.statistics.outcomes import Measurement
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.claims import judged_figure
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.published import ALPHA, DIRECT, GUARDED, PLAIN, REPAIRED
from eigenmetric.report.blocks import Block, Cell, Figure, Points, Row, Section, Table, Text
from eigenmetric.report.wording import estimate_cell, gain_cell, number, score_cell

NAME = "brodatz-all"
SOLVERS = {
    "Algorithm 1": GUARDED,
    "P3 minimised directly": DIRECT,
    "The soft-neighbour loss (ours)": REPAIRED._replace(variant="best-step"),
}
"""The runs that measure each of their steps. The first takes the very steps of α-CML."""
MECHANISM = (
    "Algorithm 1 minimises P3, a hinge loss over the triplets that the unlearned metric gets wrong. It never "
    "sees the triplets that start right, and it falls when distances merely shrink. So a metric can lower it "
    "by forgetting most of what tells the classes apart. Algorithm 1 is safe only where its line search "
    "stalls. To see where P3 leads, we also minimise it with L-BFGS, over the same powers and triplets."
)


@dataclass(frozen=True)
class Course:
    """One fit, at its start and after each step."""

    split: str
    p3: Array
    """In per cent of its value at the start."""
    gain: Array
    """Of leave-one-out 1-NN on the training data since the start, in points."""


def sections(evidence: PaperEvidence) -> list[Block]:
    """The steps on all Brodatz classes, then the repairs wherever they ran."""
    courses = {
        title: found for title, candidate in SOLVERS.items() if (found := _courses(evidence, candidate))
    }
    blocks: list[Block] = []
    if paper := _courses(evidence, GUARDED):
        svg = charts.objective_against_accuracy(
            {title: [(course.p3, course.gain) for course in found] for title, found in courses.items()}
        )
        caption = (
            f"{evidence.experiment(NAME)}: a line is one split and a dot one step, from the start at 100%. "
            "Accuracy is that of leave-one-out 1-NN on the training half, so a fall is no overfitting."
        )
        blocks += [
            Text(MECHANISM),
            Points([(title, _ends(found)) for title, found in courses.items()]),
            Figure(NAME, "objective", caption, svg),
        ]
    blocks.append(_repairs(evidence))
    if paper:
        blocks.append(_by_split(evidence, paper))
    return [Section("Why the gain fails, and a repair", blocks)] if evidence.findings else []


def finding(evidence: PaperEvidence) -> str:
    """The cause in one sentence, as far as this run shows it; else empty."""
    if NAME not in evidence.public:
        return ""
    courses, (direct, repair) = (
        _courses(evidence, DIRECT),
        (_gain(evidence, NAME, None, one) for one in (DIRECT, REPAIRED)),
    )
    if not courses or direct is None or repair is None or not direct.scores.max() < 0 < repair.estimate.value:
        return ""
    fall = 100 - np.mean([course.p3[-1] for course in courses])
    actions = _gain(evidence, "msr", "ker-rp", REPAIRED) if "msr" in evidence.public else None
    elsewhere = (
        f", which on {evidence.place('msr')} loses too" if actions and actions.estimate.value < 0 else ""
    )
    return (
        f"On the 112 classes the cause is its objective: lowering that by {fall:.0f}% costs "
        f"{-100 * direct.estimate.value:.0f} points, while the same powers gain "
        f"{number(judged_figure(repair).value)} under a soft nearest-neighbour loss (our α-NN{elsewhere})."
    )


def _courses(evidence: PaperEvidence, candidate: Candidate) -> list[Course]:
    fits = evidence.fits(NAME, candidate.method, variant=candidate.variant) if NAME in evidence.public else []
    courses = []
    for fit in fits:
        *_, account = fit.steps.values()
        if any(account.get("triplet_loss", [])):
            loss, accuracy = np.array(account["triplet_loss"]), np.array(account["accuracy"])
            courses.append(Course(fit.split, 100 * loss / loss[0], 100 * (accuracy - accuracy[0])))
    return courses


def _ends(courses: list[Course]) -> str:
    p3, gain = (
        _span([course.p3[-1] for course in courses], False),
        _span([course.gain[-1] for course in courses], True),
    )
    splits = counted(len(courses), "split")
    return f"On {splits}, P3 ends at {p3}% of its start, and accuracy changes by {gain} points."


def _span(values: list[float], signed: bool) -> str:
    return " to ".join(dict.fromkeys(number(value, signed) for value in (min(values), max(values))))


def _gain(evidence: PaperEvidence, name: str, task: str | None, candidate: Candidate) -> Measurement | None:
    return evidence.public[name].gain(candidate, PLAIN, task, evidence.measure(name))


def _by_split(evidence: PaperEvidence, paper: list[Course]) -> Table:
    gains = {
        evidence.method(candidate.method): gain.parts
        for candidate in (ALPHA, DIRECT, GUARDED, REPAIRED)
        if (gain := _gain(evidence, NAME, None, candidate))
    }
    rows: list[Row] = [
        [
            course.split,
            estimate_cell(Estimate(course.p3[-1])),
            *(
                estimate_cell(Estimate(100 * parts.get(course.split, np.nan)), True)
                for parts in gains.values()
            ),
        ]
        for course in paper
    ]
    caption = f"{evidence.experiment(NAME)}: the gain of 1-NN on the test half, in points"
    return Table(NAME, "by-split", caption, ["Split", "P3 after Algorithm 1, % of its start", *gains], rows)


def _repairs(evidence: PaperEvidence) -> Table:
    candidates = ALPHA, GUARDED, REPAIRED
    rows: list[Row] = []
    for name, task in evidence.views_of(REPAIRED.method):
        gains = [_gain(evidence, name, task, candidate) for candidate in candidates]
        plain = evidence.public[name].score(PLAIN, task, evidence.measure(name))
        rows.append([evidence.heading(name, task), score_cell(plain, bare=True), *map(_with_worst, gains)])
    note = (
        'Both repairs are ours, and no verdict rests on them. “Best step” is AlphaCML(stop="accuracy"): '
        "Algorithm 1, but it keeps the step that classifies the training data best. α-NN is "
        'AlphaCML(objective="neighbours").'
    )
    header = ["Experiment", "No learning, %", "α-CML", "α-CML, best step (ours)", "α-NN (ours)"]
    caption = "Mean gain of 1-NN in points, with the worst pair or split, or else the 95% interval"
    return Table("", "repairs", caption, header, rows, note, cards=True)


def _with_worst(gain: Measurement | None) -> Cell:
    if gain is None or len(gain.parts) == 1:
        return gain_cell(gain)
    mean = estimate_cell(Estimate(100 * gain.estimate.value), True, gain.partial)
    return replace(mean, detail=f"worst {number(100 * gain.scores.min(), True)}")
