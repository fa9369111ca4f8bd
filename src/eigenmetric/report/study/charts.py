"""Figures of a study's test against chance, and of its model's held-out predictions."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.levels import levels
from eigenmetric.evaluation.planes import Planes
from eigenmetric.evaluation.reliability import Reliability
from eigenmetric.report.canvas import (
    BLUE,
    COLOURS,
    DASHES,
    GREY,
    INK,
    MARKERS,
    RED,
    WIDTH,
    as_svg,
    colour,
    label,
)

_MOST_IN_LEGEND, _MOST_COUNTED = 10, 15


@as_svg
def shuffles(shuffled: Array, observed: float, axis: str) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.1))
    axes = figure.subplots()
    axes.hist(
        shuffled, bins=min(25, len(np.unique(shuffled.round(9)))), color="#b8c2cc", label="Shuffled labels"
    )
    axes.axvline(observed, color=RED, label="True labels")
    axes.set(xlabel=axis, ylabel="Shuffles")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@as_svg
def roc_and_calibration(curves: dict[str, tuple[Array, Array]], reliability: Reliability | None) -> Figure:
    """``curves`` has, by class, its members and their scores. A panel without data is left out."""
    figure = Figure(figsize=(WIDTH, 3.1))
    grid = figure.subplots(1, bool(curves) + bool(reliability), squeeze=False)[0]
    for axes in grid:
        axes.plot([0, 100], [0, 100], ":", color=GREY, linewidth=1)
        axes.set(xlim=(-2, 102), ylim=(-2, 102), box_aspect=1)
    for index, (name, (positive, scores)) in enumerate(curves.items()):
        ranks = np.unique(-scores, return_inverse=True)[1]
        false, true = (
            np.append(0, np.bincount(ranks, part).cumsum()) / part.sum() for part in (~positive, positive)
        )
        style = {"color": colour(index, len(curves)), "linestyle": DASHES[index // len(COLOURS)]}
        grid[0].plot(100 * false, 100 * true, linewidth=1.3, label=label(name), **style)
    if curves:
        grid[0].set(title="ROC curve", xlabel="100 − specificity, %", ylabel="Sensitivity, %")
        grid[0].legend(loc="lower right", fontsize=7.5)
    if reliability:
        bins = levels(reliability.confidence.round(2), int(np.clip(len(reliability.hits) // 25, 2, 10)))
        said, right = (
            100 * np.bincount(bins, reliability.weights * one) / np.bincount(bins, reliability.weights)
            for one in (reliability.confidence, reliability.hits)
        )
        grid[-1].plot(said, right, "o-", color=BLUE, markersize=4, linewidth=1.3)
        grid[-1].set(title="Calibration", xlabel="Probability of the predicted class, %", ylabel="Correct, %")
    return figure


@as_svg
def confusion(names: list[str], counts: Array) -> Figure:
    k, shares = len(names), counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = Figure(figsize=(WIDTH, min(1.5 + 0.35 * k, WIDTH - 0.4)))
    axes, titles = figure.subplots(), [label(name) for name in names]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    for (row, column), count in np.ndenumerate(counts):
        if count or k <= _MOST_COUNTED:
            ink = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, count, ha="center", va="center", color=ink, fontsize=min(8.5, 130 / k))
    axes.set_xticks(range(k), titles, rotation=90 if max(map(len, titles)) > (8 if k == 2 else 4) else 0)
    axes.set_yticks(range(k), titles)
    axes.set(xlabel="Predicted", ylabel="True")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


@as_svg
def predicted_numbers(true: Array, predicted: Array) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.2))
    axes = figure.subplots()
    axes.plot(true, predicted, ".", color=BLUE, markersize=4, alpha=0.5, rasterized=len(true) > 3000)
    axes.plot(*[[true.min(), true.max()]] * 2, ":", color=GREY, linewidth=1)
    axes.set(xlabel="True", ylabel="Predicted", box_aspect=1)
    return figure


@as_svg
def planes(found: Planes) -> Figure:
    figure, classes = Figure(figsize=(WIDTH, 3.2)), np.unique(found.targets)
    grid, size = figure.subplots(1, 2), 14 if len(found.targets) <= 200 else 7
    for axes, points, title in zip(
        grid, (found.before, found.after), ("Before learning", "After learning"), strict=True
    ):
        axes.set(title=title, xticks=[], yticks=[], box_aspect=1)
        if found.targets.dtype.kind == "f":
            dots = axes.scatter(*points.T, size, found.targets, linewidths=0)
        elif len(classes) > _MOST_IN_LEGEND:
            axes.scatter(
                *points.T, size, np.searchsorted(classes, found.targets) % 20, cmap="tab20", linewidths=0
            )
        else:
            for index, name in enumerate(classes):
                style = {"color": colour(index, len(classes)), "marker": MARKERS[index % len(MARKERS)]}
                axes.scatter(*points[found.targets == name].T, size, alpha=0.75, linewidths=0, **style)
    if found.targets.dtype.kind == "f":
        figure.colorbar(dots, ax=grid, shrink=0.7, label="Label")
    elif len(classes) <= _MOST_IN_LEGEND:
        figure.legend(grid[0].collections, map(label, classes), loc="outside lower center", ncols=5)
    return figure


@as_svg
def paired_points(scores: dict[str, Array], chance: float, axis: str) -> Figure:
    """A line for each subject across the methods, and beside it each method's mean and standard deviation."""
    values, places = np.array(list(scores.values())), np.arange(len(scores))
    figure = Figure(figsize=(WIDTH, 3.1))
    axes = figure.subplots()
    # A subject keeps its offset, so its line stays level where its score does.
    offsets = np.linspace(-0.18, 0.0, values.shape[1])
    shade: Any = {"color": GREY, "alpha": float(np.clip(12 / values.shape[1], 0.15, 0.7))}
    axes.plot(places[:, None] + offsets, values, "o-", markersize=3, linewidth=0.6, **shade)
    spread: Any = {"fmt": "s", "color": BLUE, "markersize": 5, "linewidth": 1.4, "capsize": 3, "zorder": 3}
    axes.errorbar(places + 0.1, values.mean(axis=1), values.std(axis=1, ddof=1), **spread)
    if np.isfinite(chance):
        axes.axhline(chance, color=GREY, linestyle=":", linewidth=1)
    axes.set_xticks(
        places, [fill(label(title, 44), max(12, 84 // len(scores))) for title in scores], fontsize=7.5
    )
    axes.set(xlim=(-0.5, len(scores) - 0.5), ylabel=axis)
    return figure
