"""The members of an ensemble, each a metric with a last step: how they are fitted, and tried on folds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.fourier_ridge import Draw
from eigenmetric.estimators.ensemble.last_steps import LastStep, TrainingTargets, class_targets
from eigenmetric.estimators.ensemble.metrics import MemberMetric
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold, balanced_subsample, inner_folds, turns_in_class
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.notes import counted

T = TypeVar("T")

_ENOUGH_HELD_OUT, _MOST_HELD_OUT = 2000, 4000
_ENOUGH_TRAINING, _ENOUGH_OF_A_CLASS = 2000, 30
"""More samples hardly change which members do well, and cost their cube."""


@dataclass(frozen=True)
class MemberSpec:
    """A member before it is fitted: its name, and the functions that fit its metric and its last step."""

    name: str
    metric: Callable[[Any, Array], MemberMetric]
    """Takes views, or a decoder's other features, and the classes."""
    last_step: Callable[[Array, TrainingTargets, Draw | None], LastStep]


@dataclass(frozen=True)
class Member:
    """A fitted member."""

    metric: MemberMetric
    scorer: LastStep

    def scores(self, views: Any) -> Array:
        return self.scorer.scores(self.metric.embed(views))


def fit_members(
    specs: Sequence[MemberSpec], views: Views, targets: TrainingTargets, seed: int, shares: Array
) -> list[Member]:
    """Members that keep no sample. Each draws features of its own, so that their errors cancel."""

    def of_metric(places: list[int]) -> list[Member]:
        metric = specs[places[0]].metric(views, targets.codes)
        points, draws = metric.embed(views), (Draw(seed + at, shares[at] / shares.sum()) for at in places)
        return [Member(metric, specs[at].last_step(points, targets, next(draws))) for at in places]

    return _by_metric(of_metric, specs)


def held_out_scores(
    specs: Sequence[MemberSpec], train: Views, targets: TrainingTargets, held_out: Views
) -> Array:
    """(members, held-out samples, k). Each member is dropped as soon as it has scored."""

    def of_metric(places: list[int]) -> list[Array]:
        metric = specs[places[0]].metric(train, targets.codes)
        points, queries = metric.embed(train), metric.embed(held_out)
        return [specs[at].last_step(points, targets, None).scores(queries) for at in places]

    return np.stack(_by_metric(of_metric, specs))


def _by_metric(work: Callable[[list[int]], list[T]], specs: Sequence[MemberSpec]) -> list[T]:
    """A result for each member. ``work`` gets the places of those that follow one another with one metric."""
    runs = [list(places) for _, places in groupby(range(len(specs)), lambda at: specs[at].metric)]
    return [one for found in map_blocks(lambda which: work(runs[which.start]), len(runs), 1) for one in found]


def scores_on_folds(specs: Sequence[MemberSpec], views: Any, codes: Array, folds: Iterable[Fold]) -> Array:
    """(members, the held-out samples of each fold in turn, classes)."""
    scores = []
    for train, held_out in folds:
        found = held_out_scores(specs, views[train], class_targets(codes[train]), views[held_out])
        # A class that the training part lacks gets the lowest score.
        of_all = np.repeat(found.min(axis=2, keepdims=True), codes.max() + 1, axis=2)
        of_all[:, :, np.unique(codes[train])] = found
        scores.append(of_all)
    return np.concatenate(scores, axis=1)


def stacking_folds(codes: Array, groups: Array | None, seed: int) -> list[Fold]:
    """The folds on which members are weighed. A sample whose class the training part lacks is left out."""
    folds: list[Fold] = []
    for train, held_out in inner_folds(codes, groups, 5 if len(codes) <= 600 else 3, seed):
        held_out = held_out[np.isin(codes[held_out], codes[train])]
        if len(held_out) and sum(len(rows) for _, rows in folds) < _ENOUGH_HELD_OUT:
            held_out = held_out[balanced_subsample(codes[held_out], _MOST_HELD_OUT, seed)]
            folds.append((_thinned(train, codes[train], seed), held_out))
    return folds


def _thinned(rows: Array, codes: Array, seed: int) -> Array:
    """The classes keep their shares, on which the bias of a member depends."""
    counts = np.bincount(codes)
    share = max(_ENOUGH_TRAINING / len(rows), _ENOUGH_OF_A_CLASS / counts[codes].min())
    turns = turns_in_class(codes, seed)
    return rows[turns < share * counts[codes]]


def describe_stacking(folds: list[Fold], groups: Array | None) -> str:
    """The sentence for ``search_``."""
    if not folds:
        return "Too few samples to hold any out, so all members count alike."
    grouped = " of whole groups" if groups is not None and np.ptp(groups) else ""
    held_out = sum(len(rows) for _, rows in folds)
    return (
        f"Members are weighed on {counted(len(folds), 'inner fold')}{grouped} ({held_out} samples held out)."
    )
