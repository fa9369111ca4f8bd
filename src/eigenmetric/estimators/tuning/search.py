"""The search: score each candidate on folds of the training data, pick one, and say how."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold, three_folds
from eigenmetric.estimators.tuning.grid import Grid, Preference, Settings, middle_of_best
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.notes import counted

HitCounter = Callable[[list[Settings], list[Fold]], Any]
"""For each candidate, its hits among the held-out samples of all the folds. Folds may share work."""
Predictor = Callable[[Array, Array, list[Settings]], Iterable[Array]]
"""From training rows, held-out rows and candidates, to each candidate's class codes for the held-out."""


@dataclass(frozen=True)
class SearchResult:
    """The outcome of a search."""

    chosen: Settings
    description: str
    """A sentence that says what was searched, and by which score."""
    scores: list[float]
    """The score of each candidate of the grid. Empty where nothing was validated."""
    edges: list[str] = field(default_factory=list)
    """The settings that did best at an end of their range, where a wider one might have done better."""

    def summary(self) -> dict[str, Any]:
        """The form in which estimators keep it as ``search_``, and the report gets it."""
        return {
            "chosen": self.chosen,
            "search": self.description,
            "validation_score": max(self.scores, default=None),
            "edges": self.edges,
        }


class SearchMixin:
    """scikit-learn's names for the outcome of a search, which ``fit`` keeps as ``search_``.

    They are properties, so a model that an earlier release stored has them too.
    """

    search_: dict[str, Any]

    @property
    def best_params_(self) -> Settings:
        """The value that the model uses for each searchable hyperparameter."""
        return dict(self.search_["chosen"])

    @property
    def best_score_(self) -> float | None:
        """The cross-validated score of ``best_params_``, or None if no search was run."""
        return self.search_["validation_score"]

    def fit_summary(self) -> dict[str, Any]:
        return dict(self.search_)


def choose(
    grid: Grid,
    score: Callable[[list[Settings]], Sequence[float | None]],
    criterion: str,
    prefer: Preference = middle_of_best,
) -> SearchResult:
    """The candidate with the best ``score``, which gives None where the data allows no validation."""
    if len(grid.candidates) == 1:
        return SearchResult(grid.candidates[0], "Every setting was fixed.", [])
    scores = np.array(score(grid.candidates), dtype=float)
    if np.isnan(scores).any():
        chosen = grid.candidates[prefer(np.full(grid.shape, np.nan))]
        return SearchResult(chosen, "Too few samples to validate on, so no setting was searched.", [])
    chosen = grid.candidates[prefer(scores.reshape(grid.shape))]
    return SearchResult(chosen, f"{_ranges(grid)}, by {criterion}.", scores.tolist(), grid.edges(scores))


def search(
    grid: Grid,
    count_hits: HitCounter,
    folds: list[Fold],
    groups: Array | None,
    measure: str = "accuracy",
    prefer: Preference = middle_of_best,
    weights: Array | None = None,
) -> SearchResult:
    """Choose the candidate with the largest share of hits on ``folds``. ``measure`` names that share.

    With ``weights``, ``count_hits`` must count each hit by its sample's weight.
    """
    total = validated = sum(len(held_out) for _, held_out in folds)
    if weights is not None and np.ptp(weights):
        measure = f"weighted {measure}"
    if weights is not None:
        total = sum(weights[held_out].sum() for _, held_out in folds)

    def score(candidates: list[Settings]) -> list[float | None]:
        if not folds:
            return [None for _ in candidates]
        return [hits / total for hits in count_hits(candidates, folds)]

    grouped = groups is not None and bool(folds) and len(np.unique(groups[np.concatenate(folds[0])])) > 1
    where = counted(len(folds), "inner fold") + (" of whole groups" if grouped else "")
    return choose(grid, score, f"{measure} on {where} ({validated} samples held out)", prefer)


def search_by_predictions(
    settings: Settings,
    predict: Predictor,
    codes: Array,
    groups: Array | None,
    seed: int,
    measure: str = "accuracy",
    weights: Array | None = None,
) -> dict[str, Any]:
    """Search by the accuracy of ``predict`` on ``three_folds``, and return the summary."""
    weights = np.ones(len(codes)) if weights is None else weights

    def count_hits(candidates: list[Settings], folds: list[Fold]) -> Array:
        def of_fold(which: slice) -> list[float]:
            train, held_out = folds[which.start]
            predictions = predict(train, held_out, candidates)
            return [weights[held_out] @ (found == codes[held_out]) for found in predictions]

        return np.sum(map_blocks(of_fold, len(folds), 1), axis=0)

    folds = three_folds(codes, groups, seed)
    return search(Grid(settings), count_hits, folds, groups, measure, weights=weights).summary()


def nearest_codes(queries: Array, points: Array, codes: Array) -> Array:
    """The 1-NN prediction by which a learned metric is judged."""
    return codes[nearest(queries, points, 1)[0][:, 0]]


def _ranges(grid: Grid) -> str:
    return " and ".join(
        counted(len(values), name) if isinstance(values[0], dict) else f"{name} in {values}"
        for name, values in grid.values.items()
        if len(values) > 1
    )
