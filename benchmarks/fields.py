"""The data sets of the accuracy table, and their folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from eigenmetric.arrays import Array
from eigenmetric.datasets import bci_iv2a
from eigenmetric.datasets.locate import find
from eigenmetric.errors import InputError

N_FOLDS, MOST_TRAINED = 3, 1000


@dataclass(frozen=True)
class Field:
    name: str
    X: Array
    y: Array
    groups: Array | None = None
    split: Array | None = None
    target: Array | None = None


@dataclass(frozen=True)
class Fold:
    train: Array
    test: Array


def read_fields(folder: Path, data_dir: Path | None) -> list[Field]:
    fields = []
    if data_dir:
        if (path := find("bci_iv2a", data_dir)) is None:
            raise InputError(f"{data_dir} does not hold bci_iv2a. Add it, or leave --data-dir out.")
        samples = bci_iv2a.read(path)
        fields.append(
            Field("bci_iv2a", np.stack(samples.samples), samples.labels, samples.groups, samples.split)
        )
    for file in sorted(folder.glob("*.npz")):
        with np.load(file) as arrays:
            if not {"X", "y"} <= set(arrays):
                raise InputError(f"{file} lacks X or y. Add them, or move it out of the folder.")
            others = [arrays.get(name) for name in ("groups", "split", "target")]
            fields.append(Field(file.stem, arrays["X"].astype(float), arrays["y"], *others))
    if not fields:
        raise InputError(f"{folder} holds no .npz file.")
    return fields


def within_groups(field: Field, seed: int) -> Iterator[Fold]:
    """Each group's own split, if it has both parts; else the given split; else folds of all the samples."""
    if field.split is None:
        folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed).split(field.y, field.y)
        yield from (_capped(train, test, seed) for train, test in folds)
        return
    groups = np.zeros(len(field.y)) if field.groups is None else field.groups
    for group in np.unique(groups):
        train, test = (
            np.flatnonzero((groups == group) & (field.split == part)) for part in ("train", "test")
        )
        if len(train) and len(test):
            yield _capped(train, test, seed)


def new_groups(field: Field, seed: int) -> Iterator[Fold]:
    """Folds of whole groups, if there are enough of them."""
    if field.groups is None or len(names := np.unique(field.groups)) < N_FOLDS:
        return
    names = np.random.default_rng(seed).permutation(names)
    for fold in range(N_FOLDS):
        tested = np.isin(field.groups, names[fold::N_FOLDS])
        yield _capped(np.flatnonzero(~tested), np.flatnonzero(tested), seed)


def _capped(train: Array, test: Array, seed: int) -> Fold:
    return Fold(np.sort(np.random.default_rng(seed).permutation(train)[:MOST_TRAINED]), test)
