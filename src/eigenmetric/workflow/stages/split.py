"""A described study → its design, and its tasks with their training and test parts."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.covariates import covariate_table
from eigenmetric.evaluation.design.design import Design, design_of
from eigenmetric.evaluation.design.hardest_pairs import hardest_pairs
from eigenmetric.evaluation.design.lone_samples import refuse_lone_samples
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.design.splits import make_splits, named_random
from eigenmetric.evaluation.design.tasks import SELECTION, Splits, Task
from eigenmetric.evaluation.screening.screen import screened_design
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_points
from eigenmetric.notes import listing
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.study import Study


@serial_blas()
def run(
    matrices: Path,
    splits: Path,
    *,
    experiment: str,
    representation: str,
    protocol: Protocol,
    seed: int,
    salt: str,
    selects: bool,
    remove: list[str],
    finds_relatives: bool,
    excluded_labels: list[str] | None,
) -> None:
    """``salt`` keeps the splits of data sets apart under one seed. ``remove`` names covariates.

    With ``selects``, the study is screened for copies, and for relatives if it ``finds_relatives``. A given
    training part then gets folds of its own, on which the saved model is chosen. A class of one sample is
    refused, with the advice to add it to the ``excluded_labels``.
    """
    study: Study = read_object(matrices, "matrices")
    if selects:
        design, usable, found = screened_design(study, protocol, remove, finds_relatives)
    else:
        design = replace(design_of(study, protocol, remove), is_published=True)
        usable, found = np.arange(len(study)), []
    tasks = []
    for pair, rows in _rows_of_tasks(study, design.protocol, named_random(seed, salt, "picking")).items():
        rows = rows[np.isin(rows, usable)]
        # The representation is left out of the seed, so that all are scored on the same splits.
        own, random = design.take(rows), named_random(seed, salt, design.protocol.kind, pair)
        parts, notes = own.splits(random)
        if selects:
            refuse_lone_samples(own, parts, excluded_labels)
            if (inner := own.selection_folds(parts, random)) is not None:
                parts[SELECTION] = inner
        folds = [fold for of_split in parts.values() for fold in of_split]
        name = ":".join(filter(None, ("" if representation == "default" else representation, pair)))
        notes = [*found, *notes, *_removal_notes(own, folds)]
        tasks.append(Task(name or "all", rows, parts, own.alignment(folds), notes))
    write_object(splits, "splits", Splits(experiment, representation, seed, design, tasks))


def _removal_notes(design: Design, folds: list[Fold]) -> list[str]:
    notes, table = [], covariate_table(design.study, design.removed)
    for (name, is_numeric), cells in zip(design.removed.items(), table.T, strict=True):
        how = (
            "by linear regression"
            if is_numeric
            else f"using the mean of each of its {len(set(cells))} levels"
        )
        notes.append(f"The effect of {name} is removed {how}, fitted on each training set.")
        if not is_numeric and (
            unseen := {cell for train, test in folds for cell in set(cells[test]) - set(cells[train])}
        ):
            notes.append(
                f"The effect of {name} cannot be removed from test samples whose {name} does not occur in "
                f"the training set. This affects {listing(sorted(unseen))}."
            )
    return notes


def _rows_of_tasks(study: Study, protocol: Protocol, random: np.random.Generator) -> dict[str, Array]:
    """Pairs look harder on the samples that picked them, so a ``picking_share`` serves for that alone."""
    labels = study.labels
    picking = scored = np.full(len(labels), True)
    if not protocol.hardest_pairs:
        return {"": np.flatnonzero(scored)}
    if protocol.picking_share:
        draw = Protocol(kind="random", n_splits=1, train_share=protocol.picking_share)
        ((aside, _),) = make_splits(study, draw, random)
        picking = np.isin(np.arange(len(labels)), aside)
        scored = ~picking
    pairs = hardest_pairs(as_points(study.samples)[picking], labels[picking], protocol.hardest_pairs)
    return {"-".join(pair): np.flatnonzero(scored & np.isin(labels, pair)) for pair in pairs}
