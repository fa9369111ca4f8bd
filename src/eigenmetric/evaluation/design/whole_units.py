"""Folds under which no training sample shares a subject's label, a block or any signal with a test sample."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.nesting import codes_of, first_rows


def units_to_hold_out(units: Array, strata: Array) -> Array:
    """The ``units``, if two classes have two of them each. Otherwise only samples can be held out."""
    units = codes_of(units)
    n_units = np.bincount(codes_of(strata)[first_rows(units)])
    return units if np.count_nonzero(n_units > 1) > 1 else np.arange(len(units))


def stretches(rows: Array, strata: Array, units: Array, ranks: Array, n_folds: int) -> list[Fold]:
    """Folds of ``rows`` that each test a stretch of every class, since neighbours in time are alike."""
    units = units_to_hold_out(units[rows], strata[rows])
    first = rows[first_rows(units)]
    classes, fold = codes_of(strata[first]), np.empty(len(first), int)
    sizes = np.bincount(classes)
    if len(first) < len(rows):
        n_folds = min(n_folds, sizes[sizes > 1].min())
    for code, size in enumerate(sizes):
        members = np.flatnonzero(classes == code)
        fold[members[ranks[first[members]].argsort()]] = np.arange(size) * n_folds // size
    return [(rows[fold[units] != number], rows[fold[units] == number]) for number in np.unique(fold)]


def sharing_a_unit(train: Array, test: Array, strata: Array, units: Array) -> Array:
    """For each of ``train``, whether its unit is tested too, though it could be held out."""
    rows = np.concatenate([train, test])
    whole = units_to_hold_out(units[rows], strata[rows])
    return np.isin(whole[: len(train)], whole[len(train) :])


def is_parted(codes: Array, folds: list[Fold]) -> bool:
    """Whether some fold has one of these codes on both sides."""
    return any(np.isin(codes[test], codes[train]).any() for train, test in folds)
