"""Maps of the scalp, which MNE draws."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from math import ceil
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from eigenmetric.arrays import Array
from eigenmetric.io.channel_names import electrode, is_of_scalp
from eigenmetric.report.canvas import INK, WIDTH, as_svg, label

_FEWEST, _MOST_NAMED, _IN_A_ROW = 3, 21, 4
_HEADROOM = 1.2
"""The colour scale reaches so far past the largest value, which keeps the darkest shades apart."""
_LEAST_SHARE = 0.5
"""Of the channels, that must have a position."""
_PART = re.compile(r"(.+) \((.+)\)")


@dataclass(frozen=True)
class Map:
    title: str
    channels: list[str]
    values: Array
    is_marked: Array | None = None
    unit: str = "Effect (correlation)"


@dataclass(frozen=True)
class Scalp:
    """Where the channels lie."""

    positions: dict[str, Array]
    sphere: tuple[float, ...]
    """The centre and the radius of the head."""

    def split(self, whole: Map) -> list[Map]:
        """A map for each band, where the rows are named as in "C3 (8 to 13 Hz)"."""
        parts = np.array([_name_and_part(name) for name in whole.channels])
        maps = []
        for part in dict.fromkeys(parts[:, 1].tolist()):
            rows = parts[:, 1] == part
            marks = None if whole.is_marked is None else whole.is_marked[rows]
            title = f"{whole.title}, {part}" if part else whole.title
            maps.append(Map(title, parts[rows, 0].tolist(), whole.values[rows], marks, whole.unit))
        return maps

    @property
    def is_covered(self) -> bool:
        """Whether the channels reach over most of the head. If not, a map ends near them."""
        return bool(np.ptp(list(self.positions.values()), axis=0)[:2].min() > 1.1 * self.sphere[3])

    def draw(self, axes: Any, shown: Map, most: float, is_large: bool) -> Any:
        """Returns the image, for a colour bar. A large map of few channels names them."""
        import mne

        rows = [row for row, name in enumerate(shown.channels) if name in self.positions]
        names = [shown.channels[row] for row in rows]
        montage = mne.channels.make_dig_montage(
            {one: self.positions[one] - np.array(self.sphere[:3]) for one in names}, coord_frame="head"
        )
        marker = {"marker": "o", "markerfacecolor": "white", "markeredgecolor": INK, "markersize": 3.2}
        is_named = is_large and len(names) <= _MOST_NAMED
        with mne.use_log_level("error"):
            image, _ = mne.viz.plot_topomap(
                shown.values[rows],
                mne.create_info(names, 1, "eeg").set_montage(montage),
                axes=axes,
                cmap="RdBu_r",
                vlim=(-_HEADROOM * most, _HEADROOM * most),
                # MNE colours a disc around the origin, wherever the head is.
                sphere=(0, 0, 0, self.sphere[3]),
                extrapolate="head" if self.is_covered else "local",
                contours=4 if len(names) > _MOST_NAMED else 0,
                mask=None if shown.is_marked is None else shown.is_marked[rows],
                mask_params=marker | {"markeredgewidth": 0.6, "linewidth": 0},
                names=[label(name.rstrip("."), 6) for name in names] if is_named else None,
                res=128,
                show=False,
            )
        for text in axes.texts:
            plate = {"boxstyle": "round,pad=0.1", "facecolor": "white", "alpha": 0.9, "linewidth": 0}
            text.set(fontsize=5, verticalalignment="bottom", bbox=plate)
            text.set_y(text.get_position()[1] + 0.06 * self.sphere[3])
        axes.set_title(shown.title, loc="center", fontsize=8)
        return image


def scalp_of(rows: Sequence[str], positions: dict[str, list[float]]) -> Scalp | None:
    """From the files' ``positions``, or else those of the 10-05 system. None if too few are known."""
    if not find_spec("mne"):
        return None
    names = list(dict.fromkeys(_name_and_part(row)[0] for row in rows))
    if not (positions or any(map(is_of_scalp, names))):
        return None
    from eigenmetric.io.recordings.positions import standard_positions

    standard = standard_positions()
    by_name = {name: standard[electrode(name)] for name in names if electrode(name) in standard}
    given = {name: np.array(positions[name]) for name in names if name in positions}
    # A cap's names say more than a few measured points, to which no head can be fitted.
    placed, sphere = (
        (by_name, _standard_sphere(standard)) if len(by_name) >= len(given) else (given, _around(given))
    )
    is_distinct = len({tuple(place.round(4)) for place in placed.values()}) == len(placed)
    is_enough = len(placed) >= max(_FEWEST, _LEAST_SHARE * len(names)) or len(given) > _MOST_NAMED
    return Scalp(placed, sphere) if is_enough and is_distinct else None


@as_svg
def maps(scalp: Scalp, shown: list[Map]) -> Figure:
    """Side by side. Those in one unit share a scale."""
    n_columns, n_rows = min(len(shown), _IN_A_ROW), ceil(len(shown) / _IN_A_ROW)
    side = min(2.3, (WIDTH - 0.8) / n_columns)
    figure = Figure(figsize=(WIDTH, n_rows * (side + 0.4)))
    grid = figure.subplots(n_rows, n_columns, squeeze=False).ravel()
    filled = min(1, (n_columns * side + 0.9) / WIDTH)
    figure.set_layout_engine("constrained", rect=((1 - filled) / 2, 0, filled, 1))
    for unit in dict.fromkeys(one.unit for one in shown):
        own = [(axes, one) for axes, one in zip(grid, shown, strict=False) if one.unit == unit]
        most = max(float(np.abs(one.values).max()) for _, one in own) or 1.0
        images = [scalp.draw(axes, one, most, n_columns < 3) for axes, one in own]
        figure.colorbar(images[0], ax=grid, shrink=0.7 / n_rows, aspect=14, label=unit)
    for axes in grid[len(shown) :]:
        axes.set_visible(False)
    return figure


def _name_and_part(row: str) -> tuple[str, str]:
    found = _PART.fullmatch(row)
    return (found[1], found[2]) if found else (row, "")


def _standard_sphere(standard: dict[str, Array]) -> tuple[float, ...]:
    """Through Fpz, T7, Oz and T8, so that Cz lies in the middle and those on the outline."""
    ring = np.array([standard[name] for name in ("fpz", "t7", "oz", "t8")])
    centre = np.append(
        standard["cz"][:2] * [0, 0.5] + ring.mean(axis=0)[:2] * [0, 0.5], ring[:, 2].mean() - 0.01
    )
    return (*centre, float(np.linalg.norm(ring - centre, axis=1).mean()))


def _around(positions: dict[str, Array]) -> tuple[float, ...]:
    """The sphere that fits best; or, for a few, the usual head."""
    points = np.array(list(positions.values()))
    if len(points) <= _MOST_NAMED:
        return 0.0, 0.0, 0.0, float(np.linalg.norm(points, axis=1).mean())
    centre = np.linalg.lstsq(
        np.column_stack([2 * points, np.ones(len(points))]), np.square(points).sum(axis=1)
    )[0][:3]
    return (*centre, float(np.linalg.norm(points - centre, axis=1).mean()))
