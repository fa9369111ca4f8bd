"""Described samples → tasks, each with its training and test parts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.alignment import Alignment, choose_alignment
from eigenmetric.evaluation.hardest_pairs import hardest_pairs
from eigenmetric.evaluation.problems import PROBLEMS
from eigenmetric.evaluation.protocol import BY_SUBJECT, Protocol
from eigenmetric.evaluation.splits import make_splits, named_random, resolve
from eigenmetric.evaluation.subjects import Folds, blocks, subject_splits, uses_given_split
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_points
from eigenmetric.intake.covariates import covariate_table, covariates_of, named_covariates, strays_of
from eigenmetric.intake.domains import domains_of
from eigenmetric.notes import listing
from eigenmetric.samples import Samples
from eigenmetric.stages.tasks import SELECTION, Task
from eigenmetric.storage.objects import read_object, write_object


@serial_blas()
def run(
    matrices: Path,
    splits: Path,
    *,
    experiment: str,
    representation: str,
    problem: str,
    protocol: dict[str, Any],
    seed: int,
    salt: str,
    selects: bool,
    remove: list[str],
) -> None:
    """``salt`` keeps the splits of data sets apart under one seed. With ``selects``, a given training part
    gets folds of its own, on which the saved model is chosen. ``remove`` has the titles of covariates."""
    stored = read_object(matrices, "representation")
    resolved = resolve(Protocol(**protocol), stored["roster"])
    kind = PROBLEMS[problem]
    targets = kind.targets(stored["roster"].labels)
    roster, tasks = replace(stored["roster"], labels=kind.strata(targets)), []
    removed = _removed(remove, roster)
    for pair, rows in _rows_of_tasks(stored, resolved, named_random(seed, salt, "picking")).items():
        samples = roster.roster_at(rows)
        # The representation is left out of the seed, so that all are scored on the same splits.
        parts, notes = _parts(samples, resolved, named_random(seed, salt, resolved.kind, pair), selects)
        name = ":".join(filter(None, ("" if representation == "default" else representation, pair)))
        alignment = _alignment(samples, targets[rows], parts)
        notes += _removal_notes(samples, removed, parts)
        tasks.append(
            Task(
                name or "all", representation, rows, parts, resolved.tune_by_group, alignment, notes, removed
            )
        )
    about = {"experiment": experiment, "problem": problem, "protocol": resolved.kind, "seed": seed}
    write_object(splits, "splits", about | {"tasks": tasks})


def _parts(
    samples: Samples, protocol: Protocol, random: np.random.Generator, selects: bool
) -> tuple[dict[str, Folds], list[str]]:
    if protocol.kind in BY_SUBJECT:
        parts, notes = subject_splits(samples, protocol)
        if selects and uses_given_split(samples, protocol):
            inner = [fold for ((train, _),) in parts.values() for fold in blocks(train, samples.labels, 3)]
            parts[SELECTION] = [fold for fold in inner if len(np.unique(samples.labels[fold[0]])) > 1]
        return parts, notes
    parts = _named(make_splits(samples, protocol, random), protocol)
    if selects and protocol.kind == "given":
        parts[SELECTION] = _inside(samples, parts["0"][0][0], protocol, random)
    return parts, []


def _removed(titles: list[str], roster: Samples) -> dict[str, bool]:
    if not titles:
        return {}
    covariates, strays = covariates_of(roster), strays_of(roster)
    # Numbers that cannot be read still count as numbers, so that they are refused and not taken for levels.
    return {
        name: covariates[name].dtype.kind == "f" or name in strays
        for name in named_covariates(titles, roster, "remove")
    }


def _removal_notes(samples: Samples, removed: dict[str, bool], parts: dict[str, Folds]) -> list[str]:
    notes, folds = [], [fold for of_split in parts.values() for fold in of_split]
    for (name, is_numeric), cells in zip(removed.items(), covariate_table(samples, removed).T, strict=True):
        how = "as a straight line" if is_numeric else f"by the mean of each of its {len(set(cells))} levels"
        notes.append(f"The effect of {name} is removed {how}, fitted on each training part.")
        if not is_numeric and (
            unseen := {cell for train, test in folds for cell in set(cells[test]) - set(cells[train])}
        ):
            notes.append(
                f"The effect of a {name} that a training part lacks cannot be removed from its test samples. "
                f"That is so for {listing(sorted(unseen))}."
            )
    return notes


def _alignment(samples: Samples, targets: Array, parts: dict[str, Folds]) -> Alignment:
    folds = [fold for of_split in parts.values() for fold in of_split]
    trained_on = np.zeros(len(targets), dtype=bool)
    for train, _ in folds:
        trained_on[train] = True
    alignment = choose_alignment(samples, targets, trained_on)
    domains = domains_of(samples, alignment.columns)
    # A fold that lies within one domain has nothing to be aligned with.
    if domains is not None and all(len(set(domains[np.concatenate(fold)])) == 1 for fold in folds):
        return Alignment(alignment.columns)
    return alignment


def _rows_of_tasks(
    stored: dict[str, Any], protocol: Protocol, random: np.random.Generator
) -> dict[str, Array]:
    """Pairs look harder on the samples that picked them, so a ``picking_share`` serves for that alone."""
    labels = stored["roster"].labels
    picking = scored = np.full(len(labels), True)
    if not protocol.hardest_pairs:
        return {"": np.flatnonzero(scored)}
    if protocol.picking_share:
        draw = Protocol(kind="random", n_splits=1, train_share=protocol.picking_share)
        ((aside, _),) = make_splits(stored["roster"], draw, random)
        picking = np.isin(np.arange(len(labels)), aside)
        scored = ~picking
    pairs = hardest_pairs(as_points(stored["X"])[picking], labels[picking], protocol.hardest_pairs)
    return {"-".join(pair): np.flatnonzero(scored & np.isin(labels, pair)) for pair in pairs}


def _named(folds: Folds, protocol: Protocol) -> dict[str, Folds]:
    if protocol.kind == "leave-one-out":
        return {"leave-one-out": folds}
    return {"pooled": folds} if protocol.pooled else {str(i): [fold] for i, fold in enumerate(folds)}


def _inside(samples: Samples, train: Array, protocol: Protocol, random: np.random.Generator) -> Folds:
    """Folds of the training part: by group if the groups allow it, and none if it is too small for any."""
    for kind in ("group-folds", "folds") if protocol.tune_by_group else ("folds",):
        inner = protocol.model_copy(update={"kind": kind, "n_splits": 3})
        try:
            return [(train[a], train[b]) for a, b in make_splits(samples.roster_at(train), inner, random)]
        except InputError:
            continue
    return []
