"""Each channel's course in time and in frequency: the classes' means, and where they differ."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.statistics.connections import ContrastTest
from eigenmetric.geometry.parallel import map_blocks

MOST_CLASSES = 10
_MOST_TIMES, _LONGEST_EVOKED = 128, 10.5
_SEGMENT, _FINE_UP_TO, _COARSE_STEP, _HIGHEST = 2.0, 60, 4, 250
"""Welch's segments in seconds; and in Hz, the end of the full resolution, the step above it, and the end."""
_FEWEST_GROUPS = 3


@dataclass(frozen=True)
class Courses:
    kind: Literal["evoked", "spectrum"]
    axis: Array
    """Seconds from the event, or Hz."""
    values: Array
    """(n, channels, axis): in the signal's unit, or in decibels of its power density."""


@dataclass(frozen=True)
class ClassCourses:
    kind: Literal["evoked", "spectrum"]
    axis: Array
    channels: list[str]
    classes: list[str]
    means: Array
    """(classes, channels, axis)"""
    errors: Array
    """The standard errors of the means."""
    n_groups: int
    """The groups over which those are taken. With 0, they are taken over the samples."""
    contrasts: list[str]
    effects: Array
    """(contrasts, channels, axis): as for ``Connections``."""
    p_adjusted: Array


def courses_of(epochs: Array, rate: float, start: float | None) -> list[Courses]:
    """``start`` is that of an epoch, in seconds from its event. None if there is no event, as for windows."""
    has_evoked = start is not None and epochs.shape[2] / rate <= _LONGEST_EVOKED
    return [*([_evoked(epochs, rate, start or 0)] if has_evoked else []), _spectrum(epochs, rate)]


def _evoked(epochs: Array, rate: float, start: float) -> Courses:
    """Less the mean before the event or, if the epochs start later, their whole mean."""
    times = start + np.arange(epochs.shape[2]) / rate
    baseline = times < 0 if np.sum(times < 0) > 1 else np.full(len(times), True)
    means = _binning(np.arange(len(times)) // ceil(len(times) / _MOST_TIMES))
    values = epochs @ means - epochs @ (baseline / baseline.sum())[:, None]
    return Courses("evoked", times @ means, values)


def _spectrum(epochs: Array, rate: float) -> Courses:
    from scipy.signal import welch  # Slow to import, and most jobs need only the record.

    length = min(epochs.shape[2], max(round(_SEGMENT * rate), 16))
    frequencies = np.fft.rfftfreq(length, 1 / rate)
    kept = (frequencies > 0) & (frequencies < min(_HIGHEST, rate / 2))
    fine = frequencies[kept]
    means = _binning(np.where(fine <= _FINE_UP_TO, fine, _COARSE_STEP * np.ceil(fine / _COARSE_STEP)))

    def of_block(rows: slice) -> Array:
        power = welch(epochs[rows], rate, nperseg=length)[1][:, :, kept] @ means
        return 10 * np.log10(power + 1e-12 * power.max(axis=2, keepdims=True) + 1e-300)

    return Courses("spectrum", fine @ means, np.concatenate(map_blocks(of_block, len(epochs), 64)))


def _binning(bins: Array) -> Array:
    """(points, bins): what takes the mean within each."""
    members = bins[:, None] == np.unique(bins)
    return members / members.sum(axis=0)


def class_courses(
    courses: Courses,
    channels: list[str],
    groups: Array | None,
    test: ContrastTest,
    without_drift: Callable[[Array], Array],
    random: np.random.Generator,
) -> ClassCourses | None:
    """Where each class occurs in enough ``groups``, all groups count alike. None if nothing varies."""
    shape, labels = courses.values.shape[1:], test.targets
    entries = courses.values.reshape(len(labels), -1)
    found = test.of(channels, np.argwhere(np.ones(shape)), without_drift(entries), random)
    if found is None:
        return None
    effects, p_adjusted = np.zeros((len(found.contrasts), *shape)), np.ones((len(found.contrasts), *shape))
    effects[:, *found.pairs.T], p_adjusted[:, *found.pairs.T] = found.effects, found.p_adjusted
    classes, table, n_groups = np.unique(labels), pd.DataFrame(entries, labels), 0
    is_power = courses.kind == "spectrum"
    if is_power:
        # Powers are averaged, and not their decibels, whose mean is 2.5 too low.
        table = 10 ** (table / 10)
    if groups is not None and min(len(set(groups[labels == name])) for name in classes) >= _FEWEST_GROUPS:
        table, n_groups = table.groupby([labels, groups]).mean(), len(set(groups))
        table = 10 * np.log10(table) if is_power else table
        if len(table) == n_groups * len(classes):
            # What sets a group apart in all classes is no error of their difference (Cousineau, 2005).
            table += table.mean() - table.groupby(level=1).transform("mean")
            spread = np.sqrt(len(classes) / (len(classes) - 1))
            table += (spread - 1) * (table - table.groupby(level=0).transform("mean"))
    elif is_power:
        mean = table.groupby(level=0).transform("mean")
        table = 10 * np.log10(mean) + 10 / np.log(10) * (table / mean - 1)
    by_class = table.groupby(level=0)
    means, errors = (
        one.fillna(0).to_numpy().reshape(-1, *shape) for one in (by_class.mean(), by_class.sem())
    )
    names = classes.tolist()
    return ClassCourses(
        courses.kind,
        courses.axis,
        channels,
        names,
        means,
        errors,
        n_groups,
        found.contrasts,
        effects,
        p_adjusted,
    )
