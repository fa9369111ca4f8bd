"""The members of an ensemble, each a metric with a last step: how they are fitted, and tried on folds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.last_steps import LastStep, TrainingTargets, class_targets
from eigenmetric.estimators.ensemble.metrics import MemberMetric
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold, inner_folds
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.notes import counted

_ENOUGH_HELD_OUT = 2000


@dataclass(frozen=True)
class MemberSpec:
    """A member before it is fitted: its name, and the functions that fit its metric and its last step."""

    name: str
    metric: Callable[[Any, Array], MemberMetric]
    """Takes views, or a decoder's other features, and the classes."""
    last_step: Callable[[Array, TrainingTargets, int | None], LastStep]


@dataclass(frozen=True)
class Member:
    """A fitted member."""

    metric: MemberMetric
    scorer: LastStep

    def scores(self, views: Any) -> Array:
        return self.scorer.scores(self.metric.embed(views))


def fit_members(
    specs: Sequence[MemberSpec], views: Views, targets: TrainingTargets, seed: int
) -> list[Member]:
    """Members that keep no sample. Each draws features of its own, so that their errors cancel."""
    return map_blocks(lambda at: _fit(specs[at.start], views, targets, seed + at.start), len(specs), 1)


def held_out_scores(
    specs: Sequence[MemberSpec], train: Views, targets: TrainingTargets, held_out: Views
) -> Array:
    """(members, held-out samples, k). Each member is dropped as soon as it has scored."""

    def of_member(which: slice) -> Array:
        return _fit(specs[which.start], train, targets, None).scores(held_out)

    return np.stack(map_blocks(of_member, len(specs), 1))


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
            folds.append((train, held_out))
    return folds


def describe_stacking(folds: list[Fold], groups: Array | None) -> str:
    """The sentence for ``search_``."""
    if not folds:
        return "Too few samples to hold any out, so all members count alike."
    grouped = " of whole groups" if groups is not None and np.ptp(groups) else ""
    held_out = sum(len(rows) for _, rows in folds)
    return (
        f"Members are weighed on {counted(len(folds), 'inner fold')}{grouped} ({held_out} samples held out)."
    )


def _fit(spec: MemberSpec, views: Views, targets: TrainingTargets, seed: int | None) -> Member:
    metric = spec.metric(views, targets.codes)
    return Member(metric, spec.last_step(metric.embed(views), targets, seed))
