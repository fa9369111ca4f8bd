"""Folds of the training data, on which settings are compared."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from eigenmetric.arrays import Array

Fold = tuple[Array, Array]
"""The indices of the samples to train on, and of those that are held out."""

VALIDATION_SAMPLES = 1000
"""This many held-out samples are enough to rank the candidates of a search."""
_MOST_CLASSES = 128
"""The most classes in a classifier's search: the cost of a fit grows with their number, or its square."""


def inner_folds(codes: Array, groups: Array | None, n_folds: int, seed: int = 0) -> Iterator[Fold]:
    """Training and validation indices for a choice made inside the training data.

    Whole groups are held out where there are two or more, else each class is dealt evenly. A fold whose
    training part would hold one class is left out, so there can be fewer than ``n_folds``, or none.
    """
    n_groups = 0 if groups is None else len(np.unique(groups))
    if n_groups >= 2:
        n_folds = min(n_folds, n_groups)
        stratify = n_groups > n_folds and np.unique(codes, return_counts=True)[1].min() >= n_folds
        splitter = StratifiedGroupKFold(n_folds) if stratify else GroupKFold(n_folds)
        held_out = [rows for _, rows in splitter.split(codes, codes, groups)]
    else:
        order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
        held_out = [np.sort(order[fold::n_folds]) for fold in range(n_folds)]
    for rows in held_out:
        train = np.setdiff1d(np.arange(len(codes)), rows)
        if len(rows) and len(np.unique(codes[train])) > 1:
            yield train, rows


def class_subsample(codes: Array, seed: int) -> Array:
    """The rows on which a classifier searches: all, or those of a random draw of the classes."""
    classes = np.random.default_rng(seed).permutation(codes.max() + 1)
    return np.flatnonzero(np.isin(codes, classes[:_MOST_CLASSES]))


def validation_folds(codes: Array, groups: Array | None, seed: int = 0) -> list[Fold]:
    """Up to five inner folds for a kernel machine, on at most ``VALIDATION_SAMPLES`` samples.

    A larger set gives up whole classes first, down to ten: a kernel's best width depends on how densely
    a class is sampled far more than on the number of classes.
    """
    rows = class_subsample(codes, seed)
    if len(rows) > VALIDATION_SAMPLES:
        random = np.random.default_rng(seed)
        classes = random.permutation(codes.max() + 1)
        fitting = np.count_nonzero(np.cumsum(np.bincount(codes)[classes]) <= VALIDATION_SAMPLES)
        rows = rows[np.isin(codes[rows], classes[: max(fitting, 10)])]
        rows = np.sort(random.permutation(rows)[:VALIDATION_SAMPLES])
    folds = inner_folds(codes[rows], None if groups is None else groups[rows], 5, seed)
    return [(rows[train], rows[held_out]) for train, held_out in folds]


def three_folds(codes: Array, groups: Array | None, seed: int) -> list[Fold]:
    """Three inner folds, or as many of them as hold out ``VALIDATION_SAMPLES`` samples.

    Every class takes part: a metric that suits a few of many classes can be a poor one for all.
    """
    folds: list[Fold] = []
    for fold in inner_folds(codes, groups, 3, seed):
        if sum(len(held_out) for _, held_out in folds) < VALIDATION_SAMPLES:
            folds.append(fold)
    return folds


def usable_groups(codes: Array, groups: Array | None) -> Array | None:
    """``groups`` if they can be held out: None where most samples have no classmate in another group."""
    if groups is None:
        return None
    spread = np.bincount(np.unique(np.c_[codes, groups], axis=0)[:, 0]) > 1
    return groups if spread[codes].mean() >= 0.5 else None


def balanced_subsample(codes: Array, most: int, seed: int) -> Array:
    """All the rows, or ``most`` of them: the largest classes are thinned first."""
    return np.sort(np.lexsort((codes, turns_in_class(codes, seed)))[:most])


def turns_in_class(codes: Array, seed: int) -> Array:
    """Each sample's place, from 0, in a shuffle of its class."""
    random, turns, counts = np.random.default_rng(seed), np.empty(len(codes), int), np.bincount(codes)
    for members in np.split(codes.argsort(kind="stable"), np.cumsum(counts)[:-1]):
        turns[random.permutation(members)] = np.arange(len(members))
    return turns
