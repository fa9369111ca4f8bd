"""What a model's answers follow in the channels.

Weights do not say that, since a channel that only cancels noise gets a large one. A pattern is the covariance
of the data with the model's output (Haufe et al., 2014). Here that is the held-out output, so any model has
one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.statistics.courses import MOST_CLASSES, courses_of
from eigenmetric.features.epochs import Epochs
from eigenmetric.geometry.spectra import Spectra

_BANDS = (1, 4), (4, 8), (8, 13), (13, 30), (30, 60), (60, 250)
_FEWEST_IN_A_GROUP = 4


@dataclass(frozen=True)
class Pattern:
    name: str
    """The class for which the output speaks."""
    what: str
    """Such as "power at 13 Hz"."""
    is_amplitude: bool
    """Whether the values are in the signal's unit, and not in decibels."""
    channels: list[str]
    values: Array
    """For each channel: the change that goes with one standard deviation of the output."""


def patterns_of(
    X: Any, channels: list[str], epochs: Epochs | None, scores: Array, classes: list[str], groups: Array
) -> list[Pattern]:
    """For each class, in whatever the output follows most closely. Two classes have one pattern.

    Where ``groups`` have enough samples, what differs between them is left out.
    """
    if len(classes) > MOST_CLASSES or not np.isfinite(scores).all():
        return []
    groups = groups if len(groups) >= _FEWEST_IN_A_GROUP * len(set(groups)) else np.zeros(len(groups))
    outputs = _within(scores - scores.mean(axis=1, keepdims=True), groups)
    shown = [one for one in range(len(classes) == 2, len(classes)) if outputs[:, one].std() > 1e-9]
    best: dict[int, tuple[float, Pattern]] = {}
    for what, is_amplitude, names, values in _maps(X, channels, epochs):
        values = _within(values, groups)
        for one in shown:
            pattern = outputs[:, one] @ values / (len(values) * outputs[:, one].std())
            closeness = float(np.max(np.abs(pattern) / np.maximum(values.std(axis=0), 1e-300)))
            if closeness > best.get(one, (0.0,))[0]:
                best[one] = closeness, Pattern(classes[one], what, is_amplitude, names, pattern)
    return [pattern for _, pattern in best.values()]


def _maps(X: Any, channels: list[str], epochs: Epochs | None) -> Iterator[tuple[str, bool, list[str], Array]]:
    """Ways to give each channel of each sample one number."""
    if epochs is None and isinstance(X, Spectra):
        powers = np.einsum("nij,nj->ni", X.vectors**2, np.exp(X.log_values))
        if np.ptp(np.log(powers), axis=0).max() > 1e-6:
            yield "power", False, channels, 10 * np.log10(powers)
    if epochs is None:
        return
    for courses in courses_of(epochs.values, epochs.rate, epochs.start):
        is_evoked = courses.kind == "evoked"
        for place, at in enumerate(courses.axis):
            what = f"amplitude at {at:.2f} s" if is_evoked else f"power at {at:.3g} Hz"
            yield what, is_evoked, epochs.channels, courses.values[:, :, place]
        for low, high in () if is_evoked else _BANDS:
            if (inside := (courses.axis >= low) & (courses.axis < high)).sum() > 1:
                power = 10 * np.log10((10 ** (courses.values[:, :, inside] / 10)).mean(axis=2))
                top = min(high, round(epochs.rate / 2))
                yield f"power from {low} to {top} Hz", False, epochs.channels, power


def _within(values: Array, groups: Array) -> Array:
    return values - pd.DataFrame(values).groupby(groups).transform("mean").to_numpy()
