"""The table of scorers. A new one is a function of a fold's rows, and a line here.

The rows are a DataFrame with a row for each test sample: its ``label``, the ``predicted`` one, its ``group``
and, if the classifier gives them, its decision scores in a column ``score_CLASS`` for each class. Retrieval
adds ``precision_at_5`` and ``average_precision``. Where a measure is undefined it is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.predictions import SCORE_PREFIX


@dataclass(frozen=True)
class Scorer:
    """A column of ``scores.csv``."""

    title: str
    function: Callable[[pd.DataFrame], float]
    is_share: bool = True
    """Whether it lies between 0 and 1, and is shown in per cent."""
    lower_is_better: bool = False

    def beats(self, one: float, other: float) -> bool:
        return one < other if self.lower_is_better else one > other

    def printed(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else f"{value:.3g}"


@dataclass(frozen=True)
class RowMean:
    """A function that averages one number of each row. Two methods can then be paired row by row."""

    of_each: Callable[[pd.DataFrame], Array]
    by_class: bool = False
    """Whether each class that occurs counts alike, however many rows it has."""
    counts_hits: bool = False
    """Whether the numbers are 1 or 0, which sets a floor under the width of an interval."""

    def __call__(self, rows: pd.DataFrame) -> float:
        values = self.of_each(rows)
        return stratified_mean(values, pd.factorize(rows["label"])[0]) if self.by_class else values.mean()


def stratified_mean(values: Array, strata: Array) -> float:
    """The mean of the strata's means: accuracy for one stratum, balanced accuracy for one a class."""
    counts = np.bincount(strata)
    return float(np.mean(np.bincount(strata, values)[counts > 0] / counts[counts > 0]))


def class_scores(rows: pd.DataFrame, name: str) -> Array | None:
    """The decision scores for one class, if every row has one, and there are other classes."""
    column = _comparable(rows).get(f"{SCORE_PREFIX}{name}")
    if column is None or column.isna().any() or rows["label"].nunique() < 2:
        return None
    return column.to_numpy(float)


def _comparable(rows: pd.DataFrame) -> pd.DataFrame:
    """The decision scores, such that those of different samples can be ranked.

    Probabilities and votes have the same sum in every row. Distances do not: a sample may lie far from every
    class. Such scores become each class's lead over the best other one.
    """
    scores = rows[[name for name in rows if name.startswith(SCORE_PREFIX)]].astype(float)
    sums = scores.sum(axis=1).to_numpy()
    if scores.shape[1] < 2 or np.ptp(sums) <= 0.1 * (scores.max(axis=1) - scores.min(axis=1)).mean():
        return scores
    second, best = np.sort(scores.fillna(-np.inf), axis=1)[:, -2:, None].swapaxes(0, 1)
    return scores - np.where(scores == best, second, best)


def _of_numbers(rows: pd.DataFrame) -> bool:
    """Classes are text, even where they look like numbers."""
    return pd.api.types.is_float_dtype(rows["label"])


def _absolute_errors(rows: pd.DataFrame) -> Array:
    if not _of_numbers(rows):
        return np.full(len(rows), np.nan)
    return np.abs(rows["predicted"].to_numpy(float) - rows["label"].to_numpy(float))


def _r2(rows: pd.DataFrame) -> float:
    if not _of_numbers(rows) or rows["label"].nunique() < 2:
        return np.nan
    return float(1 - np.mean(_absolute_errors(rows) ** 2) / np.var(rows["label"].to_numpy(float)))


def _roc_auc(rows: pd.DataFrame) -> float:
    """The mean, over the classes that are tested, of the area for one class against the rest."""
    if _of_numbers(rows):
        return np.nan
    codes, classes = pd.factorize(rows["label"])
    columns = [f"{SCORE_PREFIX}{name}" for name in classes]
    if len(classes) < 2 or not set(columns) <= set(rows.columns):
        return np.nan
    ranks = _comparable(rows)[columns].rank().to_numpy()
    sizes = np.bincount(codes)
    # The Mann-Whitney count of the pairs in the right order, ties counting half.
    ordered = np.bincount(codes, ranks[np.arange(len(rows)), codes]) - sizes * (sizes + 1) / 2
    return np.nan if np.isnan(ranks).any() else float(np.mean(ordered / (sizes * (len(rows) - sizes))))


def _hits(rows: pd.DataFrame) -> Array:
    if _of_numbers(rows):
        return np.full(len(rows), np.nan)
    return (rows["label"].to_numpy(object) == rows["predicted"].to_numpy(object)).astype(float)


def _column(name: str) -> Callable[[pd.DataFrame], Array]:
    return lambda rows: rows[name].to_numpy(float) if name in rows else np.full(len(rows), np.nan)


SCORERS = {
    "accuracy": Scorer("accuracy", RowMean(_hits, counts_hits=True)),
    "balanced_accuracy": Scorer("balanced accuracy", RowMean(_hits, by_class=True, counts_hits=True)),
    "precision_at_5": Scorer("top-5 precision", RowMean(_column("precision_at_5"))),
    "mean_average_precision": Scorer("mean average precision", RowMean(_column("average_precision"))),
    "roc_auc": Scorer("area under the ROC curve", _roc_auc),
    "mean_absolute_error": Scorer(
        "mean absolute error", RowMean(_absolute_errors), is_share=False, lower_is_better=True
    ),
    "r2": Scorer("R²", _r2, is_share=False),
}


def score_all(rows: pd.DataFrame) -> dict[str, float]:
    """Every measure of one fold's rows."""
    return {name: float(scorer.function(rows)) for name, scorer in SCORERS.items()}
