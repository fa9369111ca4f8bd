"""The table of the kinds of target. A new one is a ``Problem``, and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.levels import levels

_UNEQUAL = 1.5
"""The ratio of the largest class to the smallest from which accuracy rewards naming the largest."""


@dataclass(frozen=True)
class Problem:
    """What the stages must know of a kind of target."""

    strata: Callable[[Array], Array]
    """From the targets to the classes that every fold should hold alike."""
    dummy: Callable[[Array], Any]
    """From the training targets to the best guess that ignores the sample."""
    shown_measure: Callable[[Array], str]
    """From the test targets to the measure that the report leads with."""
    choosing_measure: str
    """The measure by which the saved model is chosen."""
    other_measures: tuple[str, ...] = ("accuracy", "roc_auc")
    """Those that a study's report shows besides."""
    dummy_title: str = "Chance: always the commonest class"
    has_classes: bool = True


def _commonest(labels: Array) -> Any:
    classes, sizes = np.unique(labels, return_counts=True)
    return classes[sizes.argmax()]


def _fair_accuracy(labels: Array) -> str:
    sizes = np.unique(labels, return_counts=True)[1]
    return "balanced_accuracy" if sizes.max() > _UNEQUAL * sizes.min() else "accuracy"


PROBLEMS = {
    "classification": Problem(np.asarray, _commonest, _fair_accuracy, "balanced_accuracy"),
    "regression": Problem(
        lambda targets: levels(targets, 5),
        np.median,
        lambda _: "mean_absolute_error",
        "mean_absolute_error",
        ("r2",),
        "Always the training median",
        has_classes=False,
    ),
}


def problem_of(labels: Array) -> Problem:
    """Classes are text, even where they look like numbers."""
    return PROBLEMS["regression" if labels.dtype.kind == "f" else "classification"]
