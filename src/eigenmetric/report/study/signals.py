"""The effect in the signals themselves: evoked responses, spectra, and maps of the scalp."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure as Drawing

from eigenmetric.evaluation.design.nesting import group_noun
from eigenmetric.evaluation.statistics.chance import LEVEL
from eigenmetric.evaluation.statistics.connections import Connections
from eigenmetric.evaluation.statistics.courses import ClassCourses
from eigenmetric.io.events.event import runs
from eigenmetric.report.blocks import Block, Figure
from eigenmetric.report.canvas import GREY, INK, WIDTH, as_svg, colour, label
from eigenmetric.report.study.scalp import Map, Scalp, maps, scalp_of
from eigenmetric.report.tasks import ReportedStudy

_MOST_MAPS, _MOST_CONTRASTS = 8, 4
_USUAL_TOP = 48
"""In Hz: where a spectrum ends, unless its effect lies higher."""
_UNITS = {
    "eeg": ("µV", 1e6),
    "emg": ("µV", 1e6),
    "ecog": ("µV", 1e6),
    "seeg": ("µV", 1e6),
    "mag": ("fT", 1e15),
}
_MARKS = f"A white dot marks a corrected p < {LEVEL}."


def unit_of(study: ReportedStudy) -> tuple[str, float]:
    """That to draw amplitudes in, and the factor to it. Only a recording says what its numbers are."""
    types = study.experiment.signals.types if study.experiment.signals else []
    units = {_UNITS.get(kind) for kind in types}
    return (units.pop() if len(units) == 1 else None) or ("a.u.", 1.0)


def power_maps(study: ReportedStudy, found: Connections) -> list[Block]:
    """The effect in each channel's own power: the diagonal of the matrices."""
    scalp, own = scalp_of(found.channels, study.examination.positions), found.pairs[:, 0] == found.pairs[:, 1]
    if scalp is None or own.sum() < len(found.channels):
        return []
    shown = [
        one
        for name, effects, p in zip(found.contrasts, found.effects, found.p_adjusted, strict=True)
        for one in scalp.split(Map(label(name, 26), found.channels, effects[own], p[own] < LEVEL))
    ]
    strongest = np.sort(np.argsort([-np.abs(one.values).max() for one in shown], kind="stable")[:_MOST_MAPS])
    caption = f"The effect in each channel's power. Red means more power in the class named first. {_MARKS}"
    caption += f" Shown: the strongest {_MOST_MAPS} of {len(shown)} maps." if len(shown) > _MOST_MAPS else ""
    drawing = maps(scalp, [_in_two_lines(shown[place]) for place in strongest])
    return [Figure(study.folder, "scalp-effect", caption, drawing)]


def patterns(study: ReportedStudy) -> list[Block]:
    found = study.selection.patterns if study.selection else []
    if not (found and (scalp := scalp_of(found[0].channels, study.examination.positions))):
        return []
    unit, factor = unit_of(study)
    shown = [
        _in_two_lines(part)
        for one in found
        for part in scalp.split(
            Map(
                f"{label(one.name)}, {one.what}",
                one.channels,
                one.values * (factor if one.is_amplitude else 1),
                unit=f"Pattern, {unit if one.is_amplitude else 'dB'}",
            )
        )
    ]
    caption = (
        "The model's activation patterns (Haufe et al., 2014). Each map shows how the signal changes when "
        "the model's held-out output for the named class rises by one standard deviation. It is drawn for "
        "the signal feature that this output follows most closely. Unlike a model's weights, patterns can be "
        "read as showing where the activity is."
    )
    return [Figure(study.folder, "scalp-patterns", caption, maps(scalp, shown[: 2 * _MOST_MAPS]))]


def _in_two_lines(one: Map) -> Map:
    first, _, rest = one.title.partition(", ")
    return Map(f"{first}\n{rest}".strip(), one.channels, one.values, one.is_marked, one.unit)


def courses(study: ReportedStudy) -> list[Block]:
    """The one with the strongest effect first."""
    blocks: list[Block] = []
    for found in sorted(study.examination.courses, key=lambda one: -np.abs(one.effects).max()):
        scalp = scalp_of(found.channels, study.examination.positions)
        what, points = ("evoked response", "times") if found.kind == "evoked" else ("spectrum", "frequencies")
        over = (
            f"{found.n_groups} {group_noun(study.experiment.design.study)}s" if found.n_groups else "samples"
        )
        caption = (
            f"Each class's mean {what} in the channel where the classes differ most, with one standard error "
            f"over the {over}. The bar marks the {points} with p < {LEVEL} in that channel, corrected for "
            f"testing all channels and {points}."
        )
        caption += (
            f" The scalp maps show each contrast at the {points} where it peaks. {_MARKS}" if scalp else ""
        )
        blocks.append(Figure(study.folder, found.kind, caption, _courses(found, scalp, *unit_of(study))))
    return blocks


@as_svg
def _courses(found: ClassCourses, scalp: Scalp | None, unit: str, factor: float) -> Drawing:
    strength = np.abs(found.effects)
    contrasts = np.sort(np.argsort(-strength.max(axis=(1, 2)), kind="stable")[:_MOST_CONTRASTS])
    is_beside = len(contrasts) == 1
    figure = Drawing(figsize=(WIDTH, 2.7 if is_beside or not scalp else 4.5))
    panels: Any = [figure]
    if scalp:
        panels = (
            figure.subfigures(1, 2, width_ratios=[1.65, 1])
            if is_beside
            else figure.subfigures(2, height_ratios=[1.5, 1])
        )
    _curves(panels[0].subplots(), found, int(strength.max(axis=(0, 2)).argmax()), unit, factor)
    if scalp:
        grid = panels[1].subplots(1, len(contrasts), squeeze=False)[0]
        for axes, contrast in zip(grid, contrasts, strict=True):
            at = strength[contrast].max(axis=0).argmax()
            where = f"{found.axis[at]:.2f} s" if found.kind == "evoked" else f"{found.axis[at]:.3g} Hz"
            effects, marks = found.effects[contrast, :, at], found.p_adjusted[contrast, :, at] < LEVEL
            shown = Map(f"{label(found.contrasts[contrast], 26)}\nat {where}", found.channels, effects, marks)
            image = scalp.draw(axes, shown, strength[contrasts].max(), is_beside)
        panels[1].colorbar(image, ax=grid, shrink=0.6, aspect=14, label=shown.unit)
    return figure


def _curves(axes: Any, found: ClassCourses, channel: int, unit: str, factor: float) -> None:
    axis, means, errors = found.axis, found.means[:, channel], found.errors[:, channel]
    passed = found.p_adjusted[:, channel].min(axis=0) < LEVEL
    if found.kind == "evoked":
        means, errors = factor * means, factor * errors
        axes.axhline(0, color=GREY, linewidth=0.5)
        axes.set(xlabel="Time, s", ylabel=f"Amplitude, {unit}")
    else:
        peak = axis[np.abs(found.effects[:, channel]).max(axis=0).argmax()]
        shown = axis <= (_USUAL_TOP if peak <= _USUAL_TOP else np.inf)
        axis, passed, means, errors = (one[..., shown] for one in (axis, passed, means, errors))
        means = means + 20 * np.log10(factor)
        axes.set(xlabel="Frequency, Hz", ylabel=f"Power, dB ({unit}²/Hz)" if factor > 1 else "Power, dB")
    for index, (name, mean, error) in enumerate(zip(found.classes, means, errors, strict=True)):
        shade = colour(index, len(found.classes))
        axes.fill_between(axis, mean - error, mean + error, color=shade, alpha=0.2, linewidth=0)
        axes.plot(axis, mean, color=shade, linewidth=1.1, label=label(name))
    halves = np.gradient(axis) / 2 if len(axis) > 1 else np.ones(1)
    bar = {"color": INK, "linewidth": 2.5, "transform": axes.get_xaxis_transform()}
    for start, length in zip(*runs(passed), strict=True):
        if passed[start]:
            axes.hlines(0.025, (axis - halves)[start], (axis + halves)[start + length - 1], **bar)
    axes.margins(x=0, y=0.1)
    name = found.channels[channel]
    axes.set_title(f"Channel {name}" if name.isdigit() else label(name.rstrip("."), 30))
    columns = min(len(found.classes), 4)
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        borderaxespad=0,
        handlelength=1.2,
        columnspacing=1,
    )
