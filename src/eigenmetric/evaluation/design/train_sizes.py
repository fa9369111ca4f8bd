"""Smaller training parts: for a learning curve, and for a method that cannot take a large study whole."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.tuning.folds import Fold, balanced_subsample
from eigenmetric.evaluation.problems import problem_of


def classes_of(labels: Array) -> Array:
    """A code for each sample. Numbers to predict are all of one class."""
    return np.unique(labels, return_inverse=True)[1] * problem_of(labels).has_classes


def largest_size(labels: Array, folds: list[Fold]) -> int:
    """The most samples of each class that every training part can give."""
    codes = classes_of(labels)
    return min(int(np.unique(codes[train], return_counts=True)[1].min()) for train, _ in folds)


def cut_to(size: int, labels: Array, folds: list[Fold], random: np.random.Generator) -> list[Fold]:
    """With ``size`` training samples of each class. Under one seed, a larger part holds a smaller one."""
    codes, smaller = classes_of(labels), []
    for train, test in folds:
        shuffled = random.permutation(train)
        parts = [shuffled[codes[shuffled] == code][:size] for code in np.unique(codes[train])]
        smaller.append((np.sort(np.concatenate(parts)), test))
    return smaller


def limited_to(most: int | None, labels: Array, train: Array, seed: int) -> Array:
    """The training rows, or a random draw of ``most`` of them. The largest classes are thinned first."""
    if most is None or len(train) <= most:
        return train
    codes = classes_of(labels[train])
    if most <= codes.max():
        raise InputError(
            f"A draw of {most:,} training samples cannot hold all {codes.max() + 1:,} classes. Raise the "
            "method's max_train_samples."
        )
    return train[balanced_subsample(codes, most, seed)]
