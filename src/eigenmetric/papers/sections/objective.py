"""Why the gain of α-CML fails: its objective beside accuracy, step by step; and our two repairs."""

from dataclasses import replace
from math import nan

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoreboard import Score
from eigenmetric.notes import counted
from eigenmetric.papers import charts
from eigenmetric.papers.experiments import SOLVERS, TEXTURES
from eigenmetric.papers.published import ALPHA, DIRECT, GUARDED, PLAIN, REPAIRED
from eigenmetric.papers.results import Course, PaperResults
from eigenmetric.papers.sections.public import tasks_with
from eigenmetric.report.blocks import Block, Cell, Figure, Points, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import estimate_cell, gain_cell, number, number_cell, score_cell, with_draws

MECHANISM = (
    "α-CML learns from triplets: a sample, a neighbour of its own class, and a nearer sample of another "
    "class. Its objective, which the paper calls P3, adds up by how much each wrong neighbour is too near. "
    "The triplets that are right from the start do not count, and the sum also falls when all distances "
    "shrink. So a metric can lower P3 by forgetting what tells the classes apart. The paper's solver, "
    "Algorithm 1, mostly stops before that happens. To see where P3 leads, we also minimise it with a "
    "standard solver, L-BFGS. The figures that follow are for the 112 Brodatz textures, and their accuracy "
    "is that of leave-one-out 1-NN on the training half."
)


def section(results: PaperResults) -> Section:
    """The steps on all Brodatz classes, then the repairs wherever they ran."""
    courses = {
        title: found for title, candidate in SOLVERS.items() if (found := results.courses.get(candidate))
    }
    blocks: list[Block] = []
    if paper := results.courses.get(GUARDED):
        svg = charts.objective_against_accuracy(
            {title: [(course.p3, course.gain) for course in found] for title, found in courses.items()}
        )
        caption = (
            f"{results.experiment_title(TEXTURES)}: a line is one split and a dot one step, from the "
            "start at 100%. Accuracy is measured on the training half, so overfitting cannot explain a fall."
        )
        blocks += [
            Text(MECHANISM),
            Points([(title, _ends(found)) for title, found in courses.items()]),
            Figure(TEXTURES, "objective", caption, svg),
        ]
    blocks.append(_repairs(results))
    if paper:
        blocks.append(_by_split(results, paper))
    return Section("Why the gain may fail, and a repair", blocks if results.claims else [])


def finding(results: PaperResults) -> str:
    """The likely cause, as far as this run shows it; else empty."""
    if results.harmful_fall is None or not (direct := ReportedTask(results, TEXTURES).gain(DIRECT, PLAIN)):
        return ""
    actions = (
        ReportedTask(results, "msr", "ker-rp").gain(REPAIRED, PLAIN) if "msr" in results.public else None
    )
    loses = actions and actions.estimate.value < 0
    elsewhere = f", though it too loses on {results.experiment_phrase('msr')}" if loses else ""
    repair = ReportedTask(results, TEXTURES).gain(REPAIRED, PLAIN)
    assert repair is not None
    return (
        "The objective of α-CML can lead the wrong way, although the paper's solver mostly stops before it "
        f"does harm. When another solver lowers the objective by {results.harmful_fall:.0f}%, accuracy on "
        f"the 112 textures falls by {-100 * direct.estimate.value:.0f} points (the mean of "
        f"{counted(len(direct.parts), 'split')}). Our α-NN learns the same parameters under another "
        f"objective, and gains {number(100 * repair.estimate.value)} points there{elsewhere}."
    )


def _ends(courses: list[Course]) -> str:
    p3, gain = (
        _span([course.p3[-1] for course in courses], False),
        _span([course.gain[-1] for course in courses], True),
    )
    splits = counted(len(courses), "split")
    return f"On {splits}, P3 ends at {p3}% of its start, and training accuracy changes by {gain} points."


def _span(values: list[float], signed: bool) -> str:
    return " to ".join(dict.fromkeys(number(value, signed) for value in (min(values), max(values))))


def _by_split(results: PaperResults, paper: list[Course]) -> Table:
    gains = {
        results.method_title(candidate.method): gain.parts
        for candidate in (ALPHA, DIRECT, GUARDED, REPAIRED)
        if (gain := ReportedTask(results, TEXTURES).gain(candidate, PLAIN))
    }
    rows: list[Row] = [
        [
            course.split,
            number_cell(course.p3[-1]),
            *(number_cell(100 * parts.get(course.split, nan), True) for parts in gains.values()),
        ]
        for course in paper
    ]
    caption = f"{results.experiment_title(TEXTURES)}: the gain of 1-NN on the test half, in points"
    return Table(
        TEXTURES, "by-split", caption, ["Split", "P3 after Algorithm 1, % of its start", *gains], rows
    )


def _repairs(results: PaperResults) -> Table:
    candidates = ALPHA, GUARDED, REPAIRED
    rows: list[Row] = []
    for task in tasks_with(results, REPAIRED.method):
        gains = [_with_worst(task.gain(candidate, PLAIN)) for candidate in candidates]
        rows.append([task.title_with_measure, score_cell(task.score(PLAIN), bare=True), *gains])
    note = (
        "Both repairs are ours, and they affect no verdict. We set the defaults of α-NN on Brodatz, so its "
        'gains there may be a little high. “Best step” is AlphaCML(stop="accuracy"): '
        "Algorithm 1, but it keeps the step that classifies the training data best. α-NN is "
        'AlphaCML(objective="neighbours").'
    )
    header = ["Experiment", "No learning, %", "α-CML", "α-CML, best step (ours)", "α-NN (ours)"]
    caption = "Mean test gain of 1-NN in points, with the worst pair or split, or else the 95% interval"
    return Table("", "repairs", caption, header, rows, note, cards=True)


def _with_worst(gain: Score | None) -> Cell:
    if gain is None or len(gain.parts) == 1:
        return gain_cell(gain)
    mean = estimate_cell(Estimate(100 * gain.estimate.value), True, gain.partial)
    return with_draws(
        replace(mean, detail=f"worst {number(100 * gain.values.min(), True)}"), gain, signed=True
    )
