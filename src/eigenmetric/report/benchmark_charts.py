"""The figures of a benchmark."""

from math import ceil

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.report.canvas import BLUE, GREY, INK, WIDTH, as_svg, label

Panel = tuple[dict[str, Estimate], Estimate]
"""A difference on each study, and over all."""


@as_svg
def forest(panels: dict[str, Panel], studies: list[str], axis: str) -> Figure:
    """A panel for each rival, on one scale."""
    n_columns = 2 if len(panels) == 4 else min(len(panels), 3)
    n_rows = ceil(len(panels) / n_columns)
    figure = Figure(figsize=(WIDTH, 0.35 + n_rows * (0.85 + 0.19 * len(studies))))
    grid = figure.subplots(n_rows, n_columns, squeeze=False, sharex=True, sharey=True).ravel()
    last = len(studies) + 0.3
    for axes, (rival, (by_study, combined)) in zip(grid, panels.items(), strict=False):
        axes.axvline(0, color=GREY, linewidth=0.8)
        for name, one in by_study.items():
            axes.plot([one.low, one.high], [studies.index(name)] * 2, color=BLUE, linewidth=1)
            axes.plot(one.value, studies.index(name), "s", color=BLUE, markersize=3.5)
        corners = combined.low, combined.value, combined.high, combined.value
        axes.fill(corners, (last, last - 0.35, last, last + 0.35), color=INK, linewidth=0.5)
        axes.set_title(f"Over {label(rival, 78 // n_columns - 2)}", fontsize=8)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.tick_params(labelbottom=True)
    grid[0].set_yticks([*range(len(studies)), last], [*(label(name, 22) for name in studies), "Mean"])
    grid[0].set_ylim(last + 0.8, -0.7)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    figure.supxlabel(axis, fontsize=8.5)
    return figure


@as_svg
def mean_ranks(ranks: dict[str, float]) -> Figure:
    figure = Figure(figsize=(WIDTH, 0.7 + 0.24 * len(ranks)))
    axes = figure.subplots()
    for place, rank in enumerate(ranks.values()):
        axes.plot([1, rank], [place] * 2, color=GREY, linewidth=0.8)
        axes.plot(rank, place, "o", color=BLUE, markersize=5, clip_on=False)
        axes.annotate(f"{rank:.2f}", (rank, place), (6, 0), textcoords="offset points", va="center", size=8)
    axes.set_yticks(range(len(ranks)), [label(name, 40) for name in ranks])
    axes.set(xlim=(0.95, len(ranks) + 0.3), ylim=(len(ranks) - 0.4, -0.6), xlabel="Mean rank; 1 is the best")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
