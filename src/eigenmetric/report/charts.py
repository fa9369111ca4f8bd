"""Figures of measurements."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.report.canvas import COLOURS, DASHES, GREY, MARKERS, WIDTH, as_svg, label

Curves = dict[str, list[list[float]]]
"""Lines by the name under which the legend groups them."""
Lines = dict[str, list[Estimate]]
"""By the name of a line, its score at each value."""


@as_svg
def learning_curves(methods: dict[str, tuple[Curves, Curves]]) -> Figure:
    """For each method, its learned powers beside the course of its objective: a line a fit."""
    figure = Figure(figsize=(WIDTH, 0.2 + 2.1 * len(methods)))
    for (left, right), (name, (powers, objectives)) in zip(
        figure.subplots(len(methods), 2, squeeze=False), methods.items(), strict=True
    ):
        left.axhline(1, color=GREY, linewidth=0.8, linestyle=":")
        for index, group in enumerate(powers):
            style = {"color": COLOURS[index % 4], "linestyle": DASHES[index % 4], "linewidth": 1}
            style["alpha"] = 1 if len(powers[group]) < 3 else 0.55
            for line, alpha in enumerate(powers[group]):
                left.plot(range(1, len(alpha) + 1), alpha, label=None if line else label(group), **style)
            for history in objectives[group]:
                relative = np.array(history) / (abs(history[0]) or 1)
                right.plot(relative, marker="o", markersize=2.5, markevery=[len(history) - 1], **style)
        left.set(title=f"{label(name, 28)}: learned α", xlabel="Eigenvalue, largest first")
        right.set(title="Objective, relative to its start", xlabel="Step")
        for axes in left, right:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        right.ticklabel_format(axis="y", useOffset=False)
        right.set_visible(any(objectives.values()))
        if 1 < len(powers) <= len(COLOURS):
            left.legend(fontsize=7.5)
    return figure


@as_svg
def sweep(
    setting: str, values: list[Any], panels: dict[str, Lines], levels: dict[str, float], axis: str
) -> Figure:
    """A score against the values of a setting: a panel a classifier, each with the level of no learning."""
    n_columns = min(len(panels), 3)
    n_rows = ceil(len(panels) / n_columns)
    figure = Figure(figsize=(WIDTH, 0.5 + 2.3 * n_rows))
    grid = figure.subplots(n_rows, n_columns, squeeze=False, sharey=True).ravel()
    numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    places = np.array(values, float) if numeric else np.arange(len(values), dtype=float)
    order = places.argsort()
    for axes, (title, lines) in zip(grid, panels.items(), strict=False):
        for index, (name, scores) in enumerate(lines.items()):
            value, low, high = np.array([(score.value, score.low, score.high) for score in scores])[order].T
            colour = COLOURS[index % len(COLOURS)]
            shape = MARKERS[index % len(MARKERS)] + DASHES[index // len(COLOURS) % len(DASHES)]
            axes.plot(places[order], value, shape, color=colour, markersize=4, label=label(name, 40))
            axes.vlines(places[order], low, high, color=colour, linewidth=1, alpha=0.45)
        if title in levels:
            axes.axhline(levels[title], color=GREY, linestyle=":", label="No learning")
        if numeric and places.min() > 0 and places.max() >= 30 * places.min():
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        ticks = order[:: ceil(len(order) / 8)]
        axes.set_xticks(places[ticks], [f"{values[i]:g}" if numeric else label(values[i], 12) for i in ticks])
        axes.set(title=label(title, 30), xlabel=label(setting, 30))
    for axes in grid[::n_columns]:
        axes.set_ylabel(axis)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    entries: dict[str, Any] = {}
    for axes in grid:
        handles, names = axes.get_legend_handles_labels()
        entries |= dict(zip(names, handles, strict=True))
    figure.legend(
        list(entries.values()), list(entries), loc="outside upper right", ncols=min(len(entries), 3)
    )
    return figure


@as_svg
def few_samples(sizes: list[str], lines: Lines, axis: str, noun: str) -> Figure:
    """Scores against the number of samples that align a domain: none, each of ``sizes``, and all."""
    figure = Figure(figsize=(WIDTH, 2.9))
    axes, places = figure.subplots(), np.arange(len(sizes) + 2)
    for index, (name, scores) in enumerate(lines.items()):
        value, low, high = np.array([(score.value, score.low, score.high) for score in scores]).T
        shifted, colour = places + 0.06 * (index - (len(lines) - 1) / 2), COLOURS[index]
        axes.plot(shifted, value, f"{MARKERS[index]}-", color=colour, markersize=4, label=label(name, 40))
        axes.vlines(shifted, low, high, color=colour, linewidth=1, alpha=0.45)
    axes.set_xticks(places, ["None\n(as given)", *sizes, "All"])
    axes.set(xlabel=f"Unlabelled samples of each new {noun}", ylabel=axis)
    axes.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=2)
    return figure
