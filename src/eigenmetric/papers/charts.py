"""The figures of the papers, measured."""

from itertools import cycle
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from eigenmetric.arrays import Array
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.geometry.cayley_klein import distance
from eigenmetric.papers.published import NEIGHBOURS
from eigenmetric.report.canvas import COLOURS, DASHES, GREY, INK, MARKERS, WIDTH, as_svg, label

_CLOSE = 3.0
"""The loss in points down to which steps are shown enlarged."""


@as_svg
def forest(
    rows: list[str],
    series: dict[str, list[Estimate | None]],
    published: list[float],
    draws: list[list[float]],
    axis: str,
) -> Figure:
    """Gains with their intervals: a row an experiment, and a marker a method.

    The first method is α-CML. It also gets its ``published`` gain, and the range of its ``draws``.
    """
    figure = Figure(figsize=(WIDTH, 1.1 + len(rows) * max(0.3, 0.15 * len(series))))
    axes = figure.subplots()
    offsets = (np.arange(len(series)) - (len(series) - 1) / 2) * 0.7 / len(series)
    for index, (name, gains) in enumerate(series.items()):
        found = [(row + offsets[index], g.value, g.low, g.high) for row, g in enumerate(gains) if g]
        y, value, low, high = np.reshape(found, (-1, 4)).T
        axes.hlines(y, low, high, color=COLOURS[index], linewidth=1.4)
        axes.plot(value, y, MARKERS[index], color=COLOURS[index], markersize=5, label=label(name, 40))
    if moved := [(row, min(one), max(one)) for row, one in enumerate(draws) if len(set(one)) > 1]:
        y, low, high = np.transpose(moved)
        name = "α-CML under rounding errors"
        axes.barh(y + offsets[0], high - low, 0.3, low, color=COLOURS[0], alpha=0.25, label=name)
        axes.use_sticky_edges = False
    if not np.isnan(published).all():
        y = np.arange(len(rows)) + offsets[0]
        axes.plot(published, y, "D", color=INK, fillstyle="none", markersize=6, label="α-CML as published")
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", linewidth=0, zorder=0)
    axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(rows)), [fill(label(row, 70), 36) for row in rows])
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=axis)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    figure.legend(
        loc="outside upper right", ncols=min(3, len(series) + 1), handletextpad=0.2, columnspacing=1
    )
    return figure


@as_svg
def pair_bars(pairs: list[str], gains: Array) -> Figure:
    """The paper's Figure 2: the (pair, k) gains of a method."""
    figure = Figure(figsize=(WIDTH, 3.3))
    axes = figure.subplots()
    for index, (k, colour) in enumerate(
        zip(NEIGHBOURS, ["#08306b", "#2171b5", "#6baed6", "#b3d1e8"], strict=True)
    ):
        axes.bar(
            np.arange(len(pairs)) + 0.2 * index - 0.3, gains[:, index], 0.2, color=colour, label=f"k = {k}"
        )
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set_xticks(range(len(pairs)), [label(pair).replace("-", "\n") for pair in pairs], fontsize=7.5)
    axes.set(xlabel="Pair of textures, hardest first", ylabel="Gain in accuracy, points", axisbelow=True)
    axes.margins(x=0.01)
    axes.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=4)
    return figure


@as_svg
def objective_against_accuracy(methods: dict[str, list[tuple[Array, Array]]]) -> Figure:
    """For each fit of each method, P3 in per cent and the gain in points: all steps, and those that gain."""
    figure = Figure(figsize=(WIDTH, 3.1))
    whole, near = figure.subplots(1, 2)
    for axes in whole, near:
        axes.axhline(0, color=INK, linewidth=0.8)
        for index, (name, fits) in enumerate(methods.items()):
            for number, (p3, gain) in enumerate(fits):
                style = {"color": COLOURS[index], "linewidth": 0.8, "markersize": 2.5, "alpha": 0.8}
                axes.plot(p3, gain, f"{MARKERS[index]}-", label=None if number else name, **style)
        axes.set_xlabel("P3, in per cent of its start")
    p3, gain = np.hstack([np.stack(fit) for fits in methods.values() for fit in fits])
    close = p3[gain > -_CLOSE]
    near.set(
        title="Near the start", xlim=(close.max() + 0.5, close.min() - 0.5), ylim=(-_CLOSE, gain.max() + 0.5)
    )
    whole.set(title="All steps", ylabel="Change in accuracy, points")
    whole.invert_xaxis()
    figure.legend(*whole.get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


@as_svg
def gain_against_baseline(
    panels: dict[str, list[tuple[float, float, float, str]]], published: tuple[float, float]
) -> Figure:
    """A marker for each baseline, gain, ridge and kind of features, beside the paper's baseline and gain."""
    figure = Figure(figsize=(WIDTH, 3.6))
    every = [point for points in panels.values() for point in points]
    colours = dict(zip(sorted({ridge for _, _, ridge, _ in every}), cycle(COLOURS)))
    shapes = dict(zip(dict.fromkeys(features for *_, features in every), cycle(MARKERS)))
    (row,) = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)
    for axes, (title, points) in zip(row, panels.items(), strict=True):
        axes.axhline(0, color=INK, linewidth=0.8)
        for baseline, gain, ridge, features in points:
            axes.plot(baseline, gain, shapes[features], color=colours[ridge], markersize=4.5, alpha=0.85)
        (paper,) = axes.plot(
            *published, "D", color=INK, fillstyle="none", markersize=7, label="The paper (quoted)"
        )
        axes.set(title=title, xlabel="Accuracy without learning, %")
    row[0].set_ylabel("Gain of α-CML, points")
    keys = [paper, *(Patch(color=colour, label=f"ridge {ridge:g}") for ridge, colour in colours.items())]
    keys += [
        Line2D([], [], marker=shape, color=GREY, linestyle="", label=name) for name, shape in shapes.items()
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=4, handletextpad=0.4, columnspacing=1)
    return figure


@as_svg
def flat_limit() -> Figure:
    """The Cayley-Klein distances of seeded points, which tend to the Mahalanobis distance as k grows."""
    points = np.random.default_rng(0).normal(size=(2, 3))
    points /= np.linalg.norm(points, axis=1).max()
    flat, radii = np.linalg.norm(points[0] - points[1]), np.geomspace(1.2, 1000, 60)
    figure = Figure(figsize=(WIDTH, 2.5))
    near, far = figure.subplots(1, 2)
    near.axhline(1, color=INK, linewidth=0.8, label="Mahalanobis")
    for index, (name, sign) in enumerate({"Elliptic": 1, "Hyperbolic": -1}.items()):
        ratio = np.array([distance(points[:1], points[1:], sign / k**2).item() for k in radii]) / flat
        near.semilogx(radii, ratio, DASHES[index], color=COLOURS[index], label=name)
        far.loglog(radii, abs(ratio - 1), DASHES[index], color=COLOURS[index])
    near.set(title="Ratio to the Mahalanobis distance", xlabel="k")
    far.set(title="Relative difference", xlabel="k")
    for axis in near.xaxis, far.xaxis, far.yaxis:
        axis.set_major_formatter(
            lambda value, _: f"{value:g}" if value >= 0.01 else f"1e{np.log10(value):.0f}"
        )
        axis.set_minor_locator(NullLocator())
    near.legend()
    return figure
