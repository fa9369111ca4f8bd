"""Training and test indices for each kind of protocol."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.protocol import BY_SUBJECT, Protocol
from eigenmetric.study import Study

Splitter = Callable[[Study, Protocol, np.random.Generator], Iterator[Array]]
"""Yields, for each split, a mask of the training samples."""


def named_random(seed: int, *names: str) -> np.random.Generator:
    """A generator that depends on the seed and the names alone, not on what else runs."""
    digest = hashlib.sha256("/".join(names).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:8])])


def resolve(protocol: Protocol, study: Study) -> Protocol:
    """The protocol that applies to these samples, where it depends on what they come with."""
    kind = protocol.kind
    if kind in BY_SUBJECT:
        return protocol
    if study.split is not None and (kind == "auto" or protocol.prefer_given):
        kind = "given"
    elif kind == "auto":
        kind = "folds" if study.groups is None else "group-folds"
    return protocol.model_copy(update={"kind": kind})


def make_splits(study: Study, protocol: Protocol, random: np.random.Generator) -> list[tuple[Array, Array]]:
    """Training and test indices of each split under a resolved protocol."""
    if protocol.kind.endswith("folds") and protocol.n_splits < 2:
        raise InputError("Cross-validation needs at least two folds. Raise protocol.n_splits.")
    splits = [
        (np.flatnonzero(train), np.flatnonzero(~train))
        for train in _SPLITTERS[protocol.kind](study, protocol, random)
    ]
    for number, (train, test) in enumerate(splits):
        classes = np.unique(study.labels[train])
        if len(classes) < 2 or not len(test):
            raise InputError(
                f"Split {number} of the protocol {protocol.kind} has {len(test)} test samples and trains on "
                f"the classes {classes.tolist()}. It needs test samples and two classes to train on: add "
                "samples, let each class occur in more than one group, or choose another protocol.kind."
            )
    return splits


def _groups(study: Study, protocol: Protocol, at_least: int = 2) -> tuple[Array, Array]:
    names = np.array([]) if study.groups is None else np.unique(study.groups)
    if study.groups is None or len(names) < at_least:
        raise InputError(
            f"The protocol {protocol.kind} needs at least {at_least} groups, but the samples have "
            f"{len(names)}. Give each sample its group, or set protocol.kind to folds."
        )
    return study.groups, names


def _given(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    if study.split is None:
        raise InputError('The protocol "given" needs each sample marked as train or test under `split`.')
    yield study.split == "train"


def _folds(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    n = len(study.labels)
    fold = np.empty(n, dtype=int)
    fold[np.lexsort((random.random(n), study.labels))] = np.arange(n) % protocol.n_splits
    return (fold != number for number in np.unique(fold))


def _group_folds(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    """Deal groups, largest first, each to the fold that so far holds least of the group's classes."""
    groups, names = _groups(study, protocol)
    group_codes = np.searchsorted(names, groups)
    classes, codes = np.unique(study.labels, return_inverse=True)
    shares = np.zeros((len(names), len(classes)))
    np.add.at(shares, (group_codes, codes), 1 / np.bincount(codes)[codes])
    held = np.zeros((min(protocol.n_splits, len(names)), len(classes)))
    fold = np.empty(len(names), dtype=int)
    for group in np.lexsort((random.random(len(names)), -np.bincount(group_codes))):
        fold[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold[group]] += shares[group]
    return (fold[group_codes] != number for number in range(len(held)))


def _leave_one_out(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    rows = np.arange(len(study.labels))
    return (rows != row for row in rows)


def _leave_group_out(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    groups, names = _groups(study, protocol)
    return (groups != name for name in names)


def _within_classes(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    members = [np.flatnonzero(study.labels == label) for label in np.unique(study.labels)]
    for _ in range(protocol.n_splits):
        train = np.zeros(len(study.labels), dtype=bool)
        for rows in members:
            by_share = max(1, round(protocol.train_share * len(rows)))
            size = by_share if protocol.kind == "random" else protocol.train_size
            train[random.permutation(rows)[:size]] = True
        yield train


def _train_groups(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    yield np.isin(_groups(study, protocol)[0], protocol.train_groups)


def _random_groups(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    groups, names = _groups(study, protocol, protocol.train_size + 1)
    drawn: dict[frozenset[str], None] = {}
    for _ in range(100 * protocol.n_splits):
        drawn[frozenset(random.permutation(names)[: protocol.train_size])] = None
    return (np.isin(groups, list(chosen)) for chosen in list(drawn)[: protocol.n_splits])


def _group_combinations(study: Study, protocol: Protocol, random: np.random.Generator) -> Iterator[Array]:
    groups, names = _groups(study, protocol, protocol.train_size + 1)
    return (np.isin(groups, chosen) for chosen in combinations(names, protocol.train_size))


_SPLITTERS: dict[str, Splitter] = {
    "given": _given,
    "folds": _folds,
    "group-folds": _group_folds,
    "leave-one-out": _leave_one_out,
    "leave-group-out": _leave_group_out,
    "random": _within_classes,
    "per-class": _within_classes,
    "train-groups": _train_groups,
    "random-groups": _random_groups,
    "group-combinations": _group_combinations,
}
