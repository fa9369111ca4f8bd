"""How the scores grow with the number of training samples."""

from matplotlib.figure import Figure

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Row, Section
from eigenmetric.report.canvas import MARKERS, WIDTH, as_svg, colour, label
from eigenmetric.report.tasks import ReportedTask

_MOST_LINES = 10


def section(tasks: list[ReportedTask]) -> Section:
    drawn = [task for task in tasks if task.summary.learning_curves]
    return Section("Learning curves", [block for task in drawn for block in _blocks(task)])


def _blocks(task: ReportedTask) -> list[Block]:
    curves = {one: task.summary.learning_curves[one] for one in task.ranked()}
    sizes = sorted({size for curve in curves.values() for size in curve})
    axis = "Training samples" + (" of each class" if task.experiment.design.problem.has_classes else "")
    rows: list[Row] = [
        [task.results.title(one), *(wording.score_cell(curve.get(size)) for size in sizes)]
        for one, curve in curves.items()
    ]
    lines = {
        task.results.title(one): {size: wording.shown(score) for size, score in curve.items()}
        for one, curve in list(curves.items())[:_MOST_LINES]
    }
    caption = (
        f"{task.title}: {task.scorer.title} {task.unit} by the number of {axis.lower()}, with 95% intervals"
    )
    note = (
        "At each size, all methods get the same samples. The score with the full training set is shown at "
        "that set's mean size."
    )
    note = " ".join(
        [
            note,
            *task.limit_sentences,
            "Each curve ends at the most samples that its method trained on." * bool(task.limit_sentences),
        ]
    ).strip()
    return [
        task.figure("learning-curve", f"{caption}.", _lines(lines, sizes, axis, task.axis)),
        task.table("learning-curve", caption, ["Method", *map(str, sizes)], rows, note),
    ]


@as_svg
def _lines(lines: dict[str, dict[int, Estimate]], sizes: list[int], across: str, up: str) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.0))
    axes = figure.subplots()
    for index, (name, curve) in enumerate(lines.items()):
        shade, scores = colour(index, len(lines)), curve.values()
        places = [size * 1.012 ** (index - (len(lines) - 1) / 2) for size in curve]
        style = f"{MARKERS[index % len(MARKERS)]}-"
        axes.plot(places, [one.value for one in scores], style, color=shade, ms=4, label=label(name, 34))
        lows, highs = [one.low for one in scores], [one.high for one in scores]
        axes.vlines(places, lows, highs, color=shade, linewidth=1, alpha=0.45)
    axes.set(xscale="log", xlabel=across, ylabel=up)
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    axes.grid(axis="y")
    figure.legend(loc="outside right upper", fontsize=7.5)
    return figure
