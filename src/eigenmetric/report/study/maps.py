"""Figures of where an effect lies: a labelled matrix, and a brain."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from eigenmetric.arrays import Array
from eigenmetric.evaluation.statistics.connections import Connections
from eigenmetric.report.canvas import GREY, INK, WIDTH, as_svg, label

_MOST_LABELLED, _MOST_NAMED = 100, 12


@as_svg
def matrices(found: Connections, contrasts: Array, level: float, networks: Sequence[str] = ()) -> Figure:
    """A panel for each of these contrasts. Of very many channels, the most involved are labelled.

    If the channels have ``networks``, they are ordered by those, and the networks are labelled instead.
    """
    codes, titles = pd.factorize(np.array([name or "(none)" for name in networks]))
    if any(networks):
        order = codes.argsort(kind="stable")
        found = replace(
            found, channels=[found.channels[i] for i in order], pairs=order.argsort()[found.pairs]
        )
    d, n_columns = len(found.channels), min(len(contrasts), 2)
    n_rows = ceil(len(contrasts) / n_columns)
    side = min(WIDTH / n_columns - 0.5, 2.6 + 0.1 * d)
    figure = Figure(figsize=(WIDTH, n_rows * side + 0.2))
    grid = figure.subplots(n_rows, n_columns, squeeze=False).ravel()
    (first, second), most = found.pairs.T, np.abs(found.effects[contrasts]).max()
    for axes, contrast in zip(grid, contrasts, strict=False):
        effects, passed = np.full((d, d), np.nan), found.p_adjusted[contrast] < level
        effects[first, second] = effects[second, first] = found.effects[contrast]
        colours = colormaps["RdBu_r"].with_extremes(bad="#d5dadf")
        image = axes.imshow(effects, cmap=colours, vmin=-most, vmax=most, interpolation="none")
        dots = np.concatenate([found.pairs[passed], found.pairs[passed, ::-1]]).T
        size = min(3.5, 22 * side / d)
        axes.plot(
            *dots,
            "o",
            color=INK,
            markeredgecolor="white",
            markeredgewidth=size / 6,
            markersize=size,
            rasterized=dots.size > 4000,
        )
        if any(networks):
            ends = np.bincount(codes).cumsum() - 0.5
            for draw in axes.hlines, axes.vlines:
                draw(ends[:-1], -0.5, d - 0.5, color=INK, linewidth=0.6)
            ticks, names = ends - np.bincount(codes) / 2, [label(title, 24) for title in titles]
        else:
            strength = np.nan_to_num(np.abs(effects)).max(axis=0)
            ticks = np.arange(d) if d <= _MOST_LABELLED else _apart(strength)
            names = [label(found.channels[i], 24) for i in ticks]
        points = min(8, 48 * side / (len(titles) if any(networks) else min(d, _MOST_LABELLED)))
        axes.set_xticks(ticks, names, rotation=90, fontsize=points)
        axes.set_yticks(ticks, names, fontsize=points)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set_title(label(found.contrasts[contrast], 40))
    for axes in grid[len(contrasts) :]:
        axes.set_visible(False)
    figure.colorbar(image, ax=grid, shrink=0.7 / n_rows, label="Effect (correlation)")
    return figure


@as_svg
def brain(channels: list[str], centres: Array, pairs: Array, effects: Array) -> Figure:
    """The ``pairs`` whose effect is not 0, from the front, the side and above. Their ends are numbered."""
    from nilearn.plotting import plot_connectome

    edges = np.zeros((len(channels),) * 2)
    edges[pairs[:, 0], pairs[:, 1]] = edges[pairs[:, 1], pairs[:, 0]] = effects
    strength, most = np.abs(edges).max(axis=0), np.abs(effects).max() or 1.0
    named = [i for i in np.argsort(-strength, kind="stable")[:_MOST_NAMED] if strength[i]]
    height = 2.3 + 0.17 * ceil(len(named) / 3)
    figure = Figure(figsize=(WIDTH, height))
    figure.set_layout_engine("none")
    display = plot_connectome(
        edges,
        centres,
        node_color=[INK if one else GREY for one in strength],
        node_size=np.where(strength, 16, 4),
        edge_cmap="RdBu_r",
        edge_vmin=-most,
        edge_vmax=most,
        edge_kwargs={"linewidth": 1.6},
        figure=figure,
        axes=(0, 1 - 2.2 / height, 0.96, 2.2 / height),
        colorbar=bool(named),
    )
    for rank, region in enumerate(named):
        for direction, view in display.axes.items():
            at = np.delete(centres[region], "xyz".index(direction))
            view.ax.annotate(str(rank + 1), at, (3, 3), textcoords="offset points", fontsize=7, zorder=2000)
        row, column = divmod(rank, 3)
        place = 0.04 + 0.32 * column, 1 - (2.35 + 0.17 * row) / height
        figure.text(*place, f"{rank + 1}  {label(channels[region], 30)}", fontsize=7.5)
    return figure


def _apart(strength: Array) -> Array:
    """The strongest channels, as far as their labels do not touch."""
    kept: list[int] = []
    for channel in np.argsort(-strength, kind="stable"):
        if all(abs(channel - other) >= len(strength) / _MOST_LABELLED for other in kept):
            kept.append(channel)
    return np.sort(kept)
