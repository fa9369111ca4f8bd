"""Figures of the data itself."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from eigenmetric.arrays import Array
from eigenmetric.report.canvas import BLUE, GREY, INK, RED, WIDTH, as_svg, label
from eigenmetric.study import Study

MOST = 6


@as_svg
def sample_strips(strips: list[Study]) -> Figure:
    """A row of panels for each set of samples, titled by their labels."""
    n_columns = max(4, *(min(MOST, len(samples.samples)) for samples in strips))
    figure = Figure(figsize=(WIDTH, len(strips) * (WIDTH / n_columns + 0.2)))
    for row, samples in zip(figure.subplots(len(strips), n_columns, squeeze=False), strips, strict=True):
        for index, axes in enumerate(row):
            axes.set_axis_off()
            if index < len(samples.samples):
                axes.set_title(label(samples.labels[index], 96 // n_columns), loc="center", fontsize=7.5)
                axes.set_box_aspect(1)
                if samples.thumbnails is not None:
                    axes.imshow(samples.thumbnails[index])
                else:
                    _DRAW[samples.kind](axes, np.asarray(samples.samples[index], float))
    return figure


@as_svg
def search_results(gallery: Study, queries: dict[int, dict[str, list[int]]]) -> Figure:
    """For each query, a row of its nearest pictures under each method; all as indices into ``gallery``."""
    assert gallery.thumbnails is not None
    thumbnails, labels = gallery.thumbnails, gallery.labels
    height = sum(1.1 * len(rows) + 0.25 for rows in queries.values())
    figure = Figure(figsize=(WIDTH, WIDTH * height / 8.3))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))

    def place(index: int, x: float, y: float, colour: str, dashes: str) -> None:
        axes.imshow(thumbnails[index], extent=(x, x + 1, y + 1, y), interpolation="none")
        axes.add_patch(Rectangle((x, y), 1, 1, fill=False, edgecolor=colour, linewidth=2.4, linestyle=dashes))

    top = 0.1
    for query, rows in queries.items():
        middle = top + 0.55 * (len(rows) - 1)
        place(query, 0.3, middle, INK, "-")
        axes.text(0.8, middle - 0.08, "Query", ha="center", va="bottom")
        axes.text(0.8, middle + 1.08, label(labels[query]), ha="center", va="top", fontsize=7.5)
        for method, found in rows.items():
            axes.text(2.65, top + 0.5, label(method, 12), ha="right", va="center")
            for rank, index in enumerate(found):
                right = labels[index] == labels[query]
                x, colour = 2.8 + 1.1 * rank, BLUE if right else RED
                place(index, x, top, colour, "-" if right else "--")
                badge = {"facecolor": colour, "edgecolor": "none", "pad": 1.5}
                axes.text(x + 0.05, top + 0.05, "✓" if right else "✗", color="white", va="top", bbox=badge)
            top += 1.1
        top += 0.25
    axes.set(xlim=(0, 8.3), ylim=(height, 0))
    axes.set_axis_off()
    return figure


def _picture(axes: Any, picture: Array) -> None:
    axes.imshow(np.clip(picture / 255, 0, 1), cmap="gray", vmin=0, vmax=1)


def _matrix(axes: Any, matrix: Array) -> None:
    scale = np.sqrt(abs(np.diag(matrix)))
    scale[scale == 0] = 1
    unit = matrix / np.outer(scale, scale)
    # A kernel matrix lies near 1 throughout, and would be one flat colour on the full scale.
    colours, lowest = ("Reds", unit.min()) if 0 < unit.min() < 1 else ("RdBu_r", -1)
    axes.imshow(unit, cmap=colours, vmin=lowest, vmax=1, interpolation="none")


def _series(axes: Any, series: Array) -> None:
    shown = series[:200, :6]
    spread = np.where(shown.std(axis=0) > 0, shown.std(axis=0), 1)
    axes.plot(
        (shown - shown.mean(axis=0)) / spread - 5 * np.arange(shown.shape[1]), color=BLUE, linewidth=0.5
    )


def _skeleton(axes: Any, frames: Array) -> None:
    shown = frames[:: max(1, len(frames) // 40)]
    axes.plot(shown[:, :, 0], shown[:, :, 1], color=GREY, linewidth=0.4)
    axes.plot(*frames[len(frames) // 2, :, :2].T, "o", color=BLUE, markersize=2.5)
    axes.set_aspect("equal", adjustable="datalim")


def _vector(axes: Any, vector: Array) -> None:
    axes.stairs(vector, fill=True, color=BLUE)


def _feature_map(axes: Any, channels: Array) -> None:
    axes.imshow(channels.mean(axis=0), cmap="gray")


_DRAW = {
    "feature-map": _feature_map,
    "picture": _picture,
    "matrix": _matrix,
    "series": _series,
    "skeleton": _skeleton,
    "vector": _vector,
}
