"""Tasks and their splits, and the share of them that falls to one job."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from eigenmetric.arrays import Array
from eigenmetric.stages.job import Job
from eigenmetric.storage.objects import read_object

SELECTION = "selection"
"""The split, inside the training part of a given one, on which a model is chosen. It is never reported."""


@dataclass(frozen=True)
class Task:
    """One classification problem: some samples, in one representation."""

    name: str
    representation: str
    rows: Array
    """Its samples, as indices into the data set."""
    splits: dict[str, list[tuple[Array, Array]]]
    """Training and test indices into ``rows``. A split has several folds where they are scored as one."""
    tune_by_group: bool
    """Whether the estimators are told the groups."""


@dataclass(frozen=True)
class Unit:
    """One split of one task, with its data: the least that a job works on."""

    task: Task
    split: str
    X: Any
    """Spectra, vectors or a list of series."""
    labels: Array
    groups: Array | None

    @property
    def folds(self) -> list[tuple[Array, Array]]:
        return self.task.splits[self.split]

    @property
    def name(self) -> tuple[str, str]:
        return self.task.name, self.split

    def groups_of(self, rows: Array) -> Array | None:
        return None if self.groups is None else self.groups[rows]


def take(X: Any, rows: Array) -> Any:
    """Some samples of any representation."""
    return [X[row] for row in rows] if isinstance(X, list) else X[rows]


def units(job: Job) -> Iterator[Unit]:
    """The job's batch of splits. Folds that share work are never parted, so batching changes no result."""
    share = job.settings["share"]
    files = dict(zip(share["representations"], job.paths("representations"), strict=True))
    tasks = [task for path in job.paths("splits") for task in read_object(path, "splits")["tasks"]]
    every = [(task, split) for task in tasks for split in _first_splits(task, share["max_splits"])]
    batch = every[share["batch"] :: share["batches"]]
    for representation, of_representation in groupby(batch, lambda pair: pair[0].representation):
        stored = read_object(files[representation], "representation")
        X, roster = stored["X"], stored["roster"]
        for task, split in of_representation:
            own = X if len(task.rows) == len(X) else take(X, task.rows)
            groups = roster.groups[task.rows] if task.tune_by_group and roster.groups is not None else None
            yield Unit(task, split, own, roster.labels[task.rows], groups)


def _first_splits(task: Task, limit: int | None) -> list[str]:
    reported = islice((split for split in task.splits if split != SELECTION), limit)
    return [*reported, *([SELECTION] if SELECTION in task.splits else [])]
