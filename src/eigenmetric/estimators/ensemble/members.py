"""The members of a blend, each a metric with a last step: how they are fitted, and tried on folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.ensemble.last_steps import LastStep, Lesson
from eigenmetric.estimators.ensemble.metrics import BlendMetric
from eigenmetric.estimators.ensemble.views import Views
from eigenmetric.estimators.tuning.folds import Fold, inner_folds
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.notes import counted

_ENOUGH_HELD_OUT = 2000


@dataclass(frozen=True)
class Blueprint:
    """How to make a member."""

    name: str
    metric: Callable[[Views, Array], BlendMetric]
    last_step: Callable[[Array, Lesson], LastStep]


@dataclass(frozen=True)
class Member:
    """A fitted one."""

    metric: BlendMetric
    scorer: LastStep

    def scores(self, views: Views) -> Array:
        return self.scorer.scores(self.metric.embed(views))


def fit_members(blueprints: Sequence[Blueprint], views: Views, lesson: Lesson) -> list[Member]:
    return map_blocks(lambda which: _fit(blueprints[which.start], views, lesson), len(blueprints), 1)


def held_out_scores(blueprints: Sequence[Blueprint], train: Views, lesson: Lesson, held_out: Views) -> Array:
    """(members, held-out samples, k). Each member is dropped as soon as it has scored."""

    def of_member(which: slice) -> Array:
        return _fit(blueprints[which.start], train, lesson).scores(held_out)

    return np.stack(map_blocks(of_member, len(blueprints), 1))


def weighing_folds(codes: Array, groups: Array | None, seed: int) -> list[Fold]:
    """The folds on which members are weighed. A sample whose class the training part lacks is left out."""
    folds: list[Fold] = []
    for train, held_out in inner_folds(codes, groups, 5 if len(codes) <= 600 else 3, seed):
        held_out = held_out[np.isin(codes[held_out], codes[train])]
        if len(held_out) and sum(len(rows) for _, rows in folds) < _ENOUGH_HELD_OUT:
            folds.append((train, held_out))
    return folds


def described(folds: list[Fold], groups: Array | None) -> str:
    """The sentence for ``search_``."""
    if not folds:
        return "Too few samples to hold any out, so all members count alike."
    grouped = " of whole groups" if groups is not None and np.ptp(groups) else ""
    held_out = sum(len(rows) for _, rows in folds)
    return (
        f"Members are weighed on {counted(len(folds), 'inner fold')}{grouped} ({held_out} samples held out)."
    )


def _fit(blueprint: Blueprint, views: Views, lesson: Lesson) -> Member:
    metric = blueprint.metric(views, lesson.codes)
    return Member(metric, blueprint.last_step(metric.embed(views), lesson))
