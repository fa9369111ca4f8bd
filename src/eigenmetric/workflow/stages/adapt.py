"""A study's folds → the labels that a model gives after adapting to some of the held-out domains."""

from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.adaptation import AdaptationTrials
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.tasks import Splits
from eigenmetric.evaluation.design.timing import overlapping
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.model.building import call, make_model, transform
from eigenmetric.model.step import Step
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.study import ENOUGH_FOR_A_DOMAIN, take
from eigenmetric.workflow.stages.final_models import unfitted
from eigenmetric.workflow.stages.settings import MethodSteps

_SIZES = (0, 5, 10, 20)
_MOST_DOMAINS, _MOST_SAMPLES, _FEWEST_SCORED = 8, 400, 4
"""So many domains are tried, with so many samples each, of which so many of each class must stay
unlabelled."""


@serial_blas()
def run(
    matrices: Path,
    raw: Path | None,
    splits: Path,
    selection: Path | None,
    trials: Path,
    *,
    steps: list[Step],
    decoders: list[MethodSteps],
) -> None:
    """``steps`` end in an ``AdaptiveClassifier``. The domains are those of the first folds.

    One of the ``decoders`` takes the place of the steps if it is the saved model, and can adapt.
    """
    divided: Splits = read_object(splits, "splits")
    design, task, X = divided.design, divided.tasks[0], read_object(matrices, "matrices").samples
    start = make_model(steps, None, None, divided.seed)
    saved = read_object(selection, "selection").saved if selection else None
    if raw and saved and (method := next((one for one in decoders if one.name == saved.method), None)):
        samples = read_object(raw, "raw samples")
        decoder = unfitted(method, saved, divided.seed, samples.known)
        start, X = (decoder, samples.values) if hasattr(decoder.steps[-1][1], "adapt") else (start, X)
    told, labels = design.fit_params(task.alignment), design.study.labels
    batches = _batches(task.reported_folds, told["domains"], labels) if task.alignment.is_safe else []
    sizes = [size for size in _SIZES if not size or _have_room(design, batches, size)]
    models: dict[int, Any] = {}
    scored, predicted, n_refused = [np.empty(0, int)], defaultdict(list), 0

    def part(rows: Array) -> tuple[Any, dict[str, Array]]:
        return take(X, rows), {name: cells[rows] for name, cells in told.items()}

    for fold, rows in batches:
        rows, turns, is_scored = _calibration(design, rows, max(sizes))
        if len(set(labels[rows[is_scored]])) < len(set(labels)):
            continue
        if fold not in models:
            train, model = task.reported_folds[fold][0], deepcopy(start)
            models = {fold: call(model, "fit", part(train)[0], labels[train], metadata=part(train)[1])}
        *before, adaptive = (step for _, step in models[fold].steps)
        batch = transform(before, *part(rows))
        try:
            adapted = [
                adaptive.adapt(batch, np.where(turns < k, labels[rows], np.array(None)), balanced=True)
                for k in sizes
            ]
        except InputError:
            n_refused += 1
            continue
        scored.append(rows[is_scored])
        for size, one in zip(sizes, adapted, strict=True):
            predicted[size].append(one.predict(take(batch, np.flatnonzero(is_scored))))
    rows = np.concatenate(scored)
    found = {size: np.concatenate(parts) for size, parts in predicted.items()}
    write_object(
        trials,
        "trials",
        AdaptationTrials(design.study.ids[rows], told.get("domains", labels)[rows], found, n_refused),
    )


def _batches(folds: list[tuple[Array, Array]], domains: Array, labels: Array) -> list[tuple[int, Array]]:
    """Each domain that a fold tests and does not train on, with the number of that fold."""
    found: dict[str, tuple[int, Array]] = {}
    for number, (train, test) in enumerate(folds):
        for name in np.setdiff1d(domains[test], domains[train]):
            rows = test[domains[test] == name]
            if len(rows) >= ENOUGH_FOR_A_DOMAIN and set(labels[rows]) == set(labels[train]) == set(labels):
                found.setdefault(name, (number, rows))
    return list(found.values())[:_MOST_DOMAINS]


def _calibration(design: Design, rows: Array, most_labels: int) -> tuple[Array, Array, Array]:
    """The batch in the order of time, each sample's place in its class, and whether it is scored.

    The first of each class get labels. No scored sample shares a block or any signal with one of those.
    """
    rows = rows[design.ranks[rows].argsort()]
    rows = rows[np.arange(min(len(rows), _MOST_SAMPLES)) * len(rows) // min(len(rows), _MOST_SAMPLES)]
    turns = pd.Series(rows).groupby(design.study.labels[rows]).cumcount().to_numpy()
    labelled, units = rows[turns < most_labels], design.exchangeability.units
    return rows, turns, ~(np.isin(units[rows], units[labelled]) | overlapping(design.study, rows, labelled))


def _have_room(design: Design, batches: list[tuple[int, Array]], n_labels: int) -> bool:
    """Whether most batches keep enough of each class to score, after so many have got labels."""
    labels, n_roomy = design.study.labels, 0
    for _, batch in batches:
        rows, _, is_scored = _calibration(design, batch, n_labels)
        n_roomy += all(np.sum(labels[rows[is_scored]] == name) >= _FEWEST_SCORED for name in set(labels))
    return 2 * n_roomy > len(batches)
