"""What a method predicted for the test samples of one split, and what its fits cost."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array

SCORE_PREFIX = "score_"


@dataclass(frozen=True)
class Fit:
    """One method, fitted on one fold."""

    task: str
    split: str
    method: str
    variant: str
    seconds: float
    steps: dict[str, dict[str, Any]]
    """Each learner's own summary of the fit, by class name."""
    classifiers: dict[str, dict[str, Any]]
    """Each classifier's own summary of its fit, with its ``seconds``, by classifier name."""
    warnings: list[str]


@dataclass(frozen=True)
class Answers:
    """For some test samples, what each classifier of a method gave."""

    rows: Array
    """The samples, as indices into the study."""
    predicted: dict[str, Array]
    """The labels, by classifier."""
    scores: dict[str, Array] = field(default_factory=dict)
    """(rows, classes), for each classifier that has decision scores. NaN for an untrained class."""
    extra: dict[str, Array] = field(default_factory=dict)
    """Further columns, which all the classifiers share, such as those of a similarity search."""


@dataclass(frozen=True)
class Predictions:
    """One variant of one method, on all the folds of one split."""

    task: str
    split: str
    seed: int
    method: str
    variant: str
    classes: Array
    answers: Answers
    fits: list[Fit]
    nearest: Array | None = None
    """(rows, 5): in a similarity search, the nearest training samples."""
    few_samples: dict[int, Answers] = field(default_factory=dict)
    """Where a new domain was aligned by a few of its other samples: the answers, by their number."""
    train_size: int | None = None
    """For a point of the learning curve, the training samples of each class."""
    training_limit: int | None = None
    """The size to which a training part was cut, if any was."""


def joined(parts: list[Answers]) -> Answers:
    """Those of several folds, end to end."""

    def columns(of_parts: list[dict[str, Array]]) -> dict[str, Array]:
        return {name: np.concatenate([one[name] for one in of_parts]) for name in of_parts[0]}

    return Answers(
        np.concatenate([one.rows for one in parts]),
        columns([one.predicted for one in parts]),
        columns([one.scores for one in parts]),
        columns([one.extra for one in parts]),
    )


def answer_table(answers: Answers, classifier: str, classes: Array, known: dict[str, Array]) -> pd.DataFrame:
    """A row for each test sample, as scorers take them. ``known`` has columns for the whole study."""
    predicted = answers.predicted[classifier]
    columns = {name: column[answers.rows] for name, column in known.items()}
    # Cells that share their strings keep millions of rows small.
    distinct, places = np.unique(predicted, return_inverse=True)
    columns["predicted"] = distinct.astype(object)[places] if predicted.dtype.kind == "U" else predicted
    columns |= answers.extra
    rows = pd.DataFrame({name: pd.Series(cells, dtype=_kept(cells)) for name, cells in columns.items()})
    if classifier not in answers.scores:
        return rows
    scores = answers.scores[classifier]
    rows["score"] = scores[np.arange(len(rows)), np.searchsorted(classes, predicted)]
    return rows.join(pd.DataFrame(scores, columns=[f"{SCORE_PREFIX}{name}" for name in classes]))


def _kept(cells: Array) -> Any:
    """The type that keeps pandas from copying each string."""
    return object if cells.dtype.kind in "OU" else cells.dtype
