"""The candidates of a search, and the rules that pick one of equally good ones."""

from collections.abc import Callable
from itertools import product
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field
from scipy.ndimage import uniform_filter

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative, Positive

T = TypeVar("T")

Several = Annotated[tuple[T, ...], Field(min_length=1)]
"""The type of a setting's values, where they are searched."""
Positives = Positive | Several[Positive]
NonNegatives = NonNegative | Several[NonNegative]
Counts = Count | Several[Count]

Settings = dict[str, Any]
Preference = Callable[[Array], int]
"""From scores with an axis for each setting, all NaN if there are none, to the flat index of the winner."""


class Grid:
    """Every combination of some settings, each of which is one value or several."""

    def __init__(self, settings: Settings) -> None:
        self.values = {name: listed(value) for name, value in settings.items()}
        self.shape = tuple(len(values) for values in self.values.values())
        self.candidates = [dict(zip(self.values, one, strict=True)) for one in product(*self.values.values())]

    def edges(self, scores: Array) -> list[str]:
        """The settings whose scores were still rising at an end of their range, as "highest eta".

        Nothing lies below 0, or below a count of 1, so those are no edges.
        """
        found = []
        for axis, (name, values) in enumerate(self.values.items()):
            if len(values) < 2 or not all(type(value) in (int, float) for value in values):
                continue
            best_at = np.moveaxis(scores.reshape(self.shape), axis, 0).reshape(len(values), -1).max(axis=1)
            if np.count_nonzero(best_at == best_at.max()) > 1:
                continue
            best = values[best_at.argmax()]
            if best == max(values):
                found.append(f"highest {name}")
            elif best == min(values) and best != (1 if isinstance(best, int) else 0):
                found.append(f"lowest {name}")
        return found


def listed(value: Any) -> tuple[Any, ...]:
    """A setting's values, each by itself: an array would turn the count 1 into the share 1.0."""
    items = value if isinstance(value, list | tuple) else np.atleast_1d(value)
    return tuple(np.asarray(item).item() for item in items)


def first_of_best(scores: Array) -> int:
    """Break a tie for the earliest candidate: for values that come in order of preference."""
    return int(np.nan_to_num(scores).argmax())


def middle_of_best(scores: Array) -> int:
    """Break a tie for the candidate nearest to the middle of the grid: for values that span a range."""
    steps_from_middle = sum(
        np.abs(place - size // 2) for place, size in zip(np.indices(scores.shape), scores.shape, strict=True)
    )
    return int(np.where(_are_best(scores), steps_from_middle, np.inf).argmin())


def steadiest_of_best(scores: Array) -> int:
    """Break a tie for the candidate with the best neighbours in the grid. Without scores, take the middle."""
    if np.isnan(scores).all():
        return middle_of_best(scores)
    around = uniform_filter(scores, 3, mode="nearest").round(12)
    return int(np.where(_are_best(scores), around, -np.inf).argmax())


def _are_best(scores: Array) -> Array:
    scores = np.nan_to_num(scores)
    return scores == scores.max()
