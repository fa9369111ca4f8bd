"""Described samples → tasks, each with its training and test parts."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.hardest_pairs import hardest_pairs
from eigenmetric.evaluation.protocol import Protocol
from eigenmetric.evaluation.splits import make_splits, named_random, resolve
from eigenmetric.geometry.validation import as_points
from eigenmetric.samples import Samples
from eigenmetric.stages.job import Job
from eigenmetric.stages.tasks import SELECTION, Task
from eigenmetric.storage.objects import read_object, write_object


def run(job: Job) -> None:
    settings, tasks = job.settings, []
    stored = read_object(job.paths("representations")[0], "representation")
    protocol = resolve(Protocol(**settings["protocol"]), stored["roster"])
    for pair, rows in _problems(stored, protocol).items():
        samples = _subset(stored["roster"], rows)
        # The representation is left out of the seed, so that all are scored on the same splits.
        random = named_random(settings["seed"], settings["dataset"], protocol.kind, pair)
        splits = _named(make_splits(samples, protocol, random), protocol)
        if settings["selects"] and protocol.kind == "given":
            splits[SELECTION] = _inside(samples, splits["0"][0][0], protocol, random)
        parts = ("" if job.name == "default" else job.name, pair)
        name = ":".join(filter(None, parts)) or "all"
        tasks.append(Task(name, job.name, rows, splits, protocol.tune_by_group))
    write_object(job.output, "splits", {"protocol": protocol.kind, "tasks": tasks})


def _problems(stored: dict[str, Any], protocol: Protocol) -> dict[str, Array]:
    labels = stored["roster"].labels
    if not protocol.hardest_pairs:
        return {"": np.arange(len(labels))}
    pairs = hardest_pairs(as_points(stored["X"]), labels, protocol.hardest_pairs)
    return {"-".join(pair): np.flatnonzero(np.isin(labels, pair)) for pair in pairs}


def _subset(samples: Samples, rows: Array) -> Samples:
    groups, split = (None if own is None else own[rows] for own in (samples.groups, samples.split))
    return Samples(samples.kind, [], samples.ids[rows], samples.labels[rows], groups, split)


def _named(folds: list[tuple[Array, Array]], protocol: Protocol) -> dict[str, list[tuple[Array, Array]]]:
    if protocol.kind == "leave-one-out":
        return {"leave-one-out": folds}
    return {"pooled": folds} if protocol.pooled else {str(i): [fold] for i, fold in enumerate(folds)}


def _inside(
    samples: Samples, train: Array, protocol: Protocol, random: np.random.Generator
) -> list[tuple[Array, Array]]:
    """Folds of the training part: by group if the groups allow it, and none if it is too small for any."""
    for kind in ("group-folds", "folds") if protocol.tune_by_group else ("folds",):
        inner = protocol.model_copy(update={"kind": kind, "n_splits": 3})
        try:
            return [(train[a], train[b]) for a, b in make_splits(_subset(samples, train), inner, random)]
        except InputError:
            continue
    return []
