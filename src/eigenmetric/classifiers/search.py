"""The choice of settings inside the training data. A setting that is a tuple is searched."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field

from eigenmetric.arrays import Array
from eigenmetric.classifiers.base import validation_folds
from eigenmetric.estimator import inner_folds
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.parallel import map_blocks

T = TypeVar("T")

Several = Annotated[tuple[T, ...], Field(min_length=1)]
Settings = dict[str, Any]
Predictor = Callable[[Array, Array, list[Settings]], Iterable[Array]]
"""From training rows, held-out rows and candidates, to each candidate's class codes for the held-out."""

_FOLDS = 3


def choose(grid: Settings, score: Callable[[list[Settings]], Sequence[Any]], criterion: str) -> Settings:
    """The "chosen" settings, a sentence that states the "search", and its "validation_score".

    ``score`` gives each candidate's score, or None where the data allows no validation. Of equal
    candidates, the one nearest the middle of the grid wins.
    """
    values = {name: listed(value) for name, value in grid.items()}
    places = sorted(
        product(*(range(len(options)) for options in values.values())),
        key=lambda place: sum(abs(i - len(v) // 2) for i, v in zip(place, values.values(), strict=True)),
    )
    candidates = [{name: values[name][i] for name, i in zip(values, place, strict=True)} for place in places]
    if len(candidates) == 1:
        return {"chosen": candidates[0], "search": "Fixed settings.", "validation_score": None}
    scores = list(score(candidates))
    if None in scores:
        sentence = "Too few samples to validate on, so the middle of each range."
        return {"chosen": candidates[0], "search": sentence, "validation_score": None}
    ranges = " and ".join(f"{name} in {options}" for name, options in values.items() if len(options) > 1)
    best = int(np.argmax(scores))
    return {
        "chosen": candidates[best],
        "search": f"{ranges}, by {criterion}.",
        "validation_score": float(scores[best]),
    }


def search(
    grid: Settings, predict: Predictor, codes: Array, groups: Array | None, seed: int, score: str = "accuracy"
) -> Settings:
    """``choose``, by the accuracy of ``predict`` on up to three inner folds, by group if there are groups.

    The folds cover the samples of ``validation_folds``, so their cost has a bound.
    """
    used = [np.concatenate(fold) for fold in validation_folds(codes, groups, seed)]
    rows = np.sort(used[0]) if used else np.arange(len(codes))
    groups = None if groups is None else groups[rows]
    folds = [(rows[train], rows[held]) for train, held in inner_folds(codes[rows], groups, _FOLDS, seed)]
    validated = sum(len(held_out) for _, held_out in folds)

    def accuracies(candidates: list[Settings]) -> list[Any]:
        def correct(which: slice) -> list[int]:
            train, held_out = folds[which.start]
            return [int((found == codes[held_out]).sum()) for found in predict(train, held_out, candidates)]

        return list(np.sum(map_blocks(correct, len(folds), 1), axis=0) / validated) if folds else [None]

    grouped = " of whole groups" if groups is not None and len(np.unique(groups)) > 1 else ""
    criterion = f"{score} on {len(folds)} inner folds{grouped} ({validated} of {len(codes)} training samples)"
    return choose(grid, accuracies, criterion)


def nearest_codes(queries: Array, points: Array, codes: Array) -> Array:
    """The 1-NN prediction by which a learned metric is judged."""
    return codes[nearest(queries, points, 1)[0][:, 0]]


def listed(value: Any) -> tuple[Any, ...]:
    """A setting's values, each by itself: an array would turn the count 1 into the share 1.0."""
    items = value if isinstance(value, list | tuple) else np.atleast_1d(value)
    return tuple(np.asarray(item).item() for item in items)
