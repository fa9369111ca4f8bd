"""Gather what the jobs of a run wrote into one ``Results``."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.results import RUN_KEYS, Experiment, Fit, Results
from eigenmetric.samples import Samples
from eigenmetric.stages.job import Job
from eigenmetric.stages.tasks import SELECTION, Task
from eigenmetric.storage.objects import read_object

_RETRIEVAL: tuple[str, ...] = ("precision_at_5", "average_precision")


def collect(job: Job, provenance: dict[str, Any]) -> Results:
    """The results that a job of the whole run has as its inputs."""
    settings = job.settings
    experiments = {entry["name"]: _experiment(job, entry) for entry in settings["experiments"]}
    return Results(settings["config"], experiments, settings["gaps"], settings["titles"], provenance)


def _experiment(job: Job, entry: dict[str, Any]) -> Experiment:
    name = entry["name"]
    splits = [read_object(path, "splits") for path in job.paths(f"{name}/splits")]
    tasks = [task for own in splits for task in own["tasks"]]
    overviews = {
        representation: read_object(path, "overview")
        for representation, path in zip(entry["representations"], job.paths(f"{name}/overviews"), strict=True)
    }
    first = overviews[entry["representations"][0]]
    rosters = {task.name: overviews[task.representation]["roster"] for task in tasks}
    records = _in_order(job.paths(f"{name}/predictions"), tasks, entry["methods"])
    fits = [
        Fit(record["task"], record["split"], record["method"], record["variant"], **account)
        for record in records
        for account in json.loads(record["fits"])
    ]
    notes = [note for overview in overviews.values() for note in overview["roster"].notes]
    choices = [read_object(path, "choice") for path in job.paths(f"{name}/choice")]
    return Experiment(
        name=name,
        dataset=entry["dataset"],
        protocol=splits[0]["protocol"],
        predictions=_predictions(records, rosters),
        baselines=pd.concat([_baselines(task, rosters[task.name]) for task in tasks], ignore_index=True),
        fits=fits,
        descriptors={
            representation: overview["descriptor"] for representation, overview in overviews.items()
        },
        examples=first["examples"],
        example_matrices=first["example_matrices"],
        gallery=first["roster"] if entry["retrieval"] and first["roster"].thumbnails is not None else None,
        notes=list(dict.fromkeys([*notes, *entry["notes"]])),
        choice=choices[0] if choices else None,
    )


def _in_order(paths: list[Path], tasks: list[Task], methods: list[list[str]]) -> list[dict[str, Any]]:
    """The reported records, in an order that does not depend on the batches."""
    splits = [(task.name, split) for task in tasks for split in task.splits]
    split_rank = {name: rank for rank, name in enumerate(splits)}
    method_rank = {tuple(name): rank for rank, name in enumerate(methods)}
    records = [record for path in paths for record in read_object(path, "predictions")]
    return sorted(
        (record for record in records if record["split"] != SELECTION),
        key=lambda own: (split_rank[own["task"], own["split"]], method_rank[own["method"], own["variant"]]),
    )


def _identities(roster: Samples) -> dict[str, Array]:
    groups = np.full(len(roster.ids), "") if roster.groups is None else roster.groups
    return {
        "sample": roster.ids.astype(object),
        "group": groups.astype(object),
        "label": roster.labels.astype(object),
    }


def _predictions(records: list[dict[str, Any]], rosters: dict[str, Samples]) -> pd.DataFrame:
    """Cells refer to shared strings, which keeps millions of rows small."""
    identities = {task: _identities(roster) for task, roster in rosters.items()}
    classes = {task: np.unique(roster.labels) for task, roster in rosters.items()}
    columns: dict[str, list[Array]] = {}
    for record in records:
        rows, known = record["rows"], classes[record["task"]]
        shared = {name: column[rows] for name, column in identities[record["task"]].items()}
        retrieval = {name: record[name] for name in _RETRIEVAL if name in record}
        if retrieval:
            retrieval["nearest"] = np.array(
                [" ".join(map(str, own)) for own in record["nearest"].tolist()], object
            )
        for classifier, predicted in record["predicted"].items():
            names = record | {"classifier": classifier}
            keys = {key: np.array([names[key]], object).repeat(len(rows)) for key in RUN_KEYS}
            guess = {"predicted": known.astype(object)[np.searchsorted(known, predicted)]}
            for name, column in (keys | shared | guess | retrieval).items():
                columns.setdefault(name, []).append(column)
    joined = {name: np.concatenate(parts) for name, parts in columns.items()}
    return pd.DataFrame({name: pd.Series(own, dtype=own.dtype) for name, own in joined.items()}, copy=False)


def _baselines(task: Task, roster: Samples) -> pd.DataFrame:
    identities = {name: column[task.rows] for name, column in _identities(roster).items()}
    classes, codes = np.unique(roster.labels[task.rows], return_inverse=True)
    groups = np.unique(identities["group"], return_inverse=True)[1]
    parts = []
    for split, folds in task.splits.items():
        for train, test in folds if split != SELECTION else []:
            counts = np.zeros((groups.max() + 1, len(classes)), int)
            np.add.at(counts, (groups[train], codes[train]), 1)
            majority = counts.sum(axis=0).argmax()
            by_group = np.where(counts.any(axis=1), counts.argmax(axis=1), majority)
            parts.append(np.broadcast_arrays(test, majority, by_group[groups[test]], len(train), split))
    rows, majorities, group_majorities, n_train, splits = map(np.concatenate, zip(*parts, strict=True))
    text = {"task": task.name, "split": splits, **{name: column[rows] for name, column in identities.items()}}
    text |= {"majority": classes[majorities], "group_majority": classes[group_majorities]}
    return pd.DataFrame(text, dtype=object).assign(n_train=n_train)
