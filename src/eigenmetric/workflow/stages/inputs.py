"""The splits that fall to one job, each with its samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.tasks import SELECTION, Splits, Task
from eigenmetric.evaluation.design.train_sizes import limited_to
from eigenmetric.features.epochs import RawSamples, SignalFacts
from eigenmetric.storage.objects import read_object
from eigenmetric.study import take
from eigenmetric.workflow.stages.settings import Batch


@dataclass(frozen=True)
class SplitData:
    """One split of one task, with its data: the least that a job works on."""

    representation: str
    task: Task
    split: str
    X: Any
    """Spectra, vectors, a list of series, or raw samples."""
    labels: Array
    fit_params: dict[str, Array]
    facts: SignalFacts | None = None
    most_training: int | None = None
    seed: int = 0

    @cached_property
    def folds(self) -> list[Fold]:
        return [
            (limited_to(self.most_training, self.labels, train, self.seed), test)
            for train, test in self.whole_folds
        ]

    @property
    def whole_folds(self) -> list[Fold]:
        return self.task.splits[self.split]

    @property
    def training_limit(self) -> int | None:
        """``most_training``, if that cuts any fold."""
        most = self.most_training
        return most if most and any(len(train) > most for train, _ in self.whole_folds) else None

    @property
    def name(self) -> tuple[str, str]:
        return self.task.name, self.split

    def samples(self, rows: Array) -> Any:
        return take(self.X, rows)

    def params(self, rows: Array) -> dict[str, Array]:
        return {name: column[rows] for name, column in self.fit_params.items()}


def splits_of_batch(
    matrices: list[Path], splits: list[Path], batch: Batch, raw: RawSamples | None = None
) -> Iterator[SplitData]:
    """Both lists have a file for each representation, in the same order. ``raw`` stands in for all matrices.

    Folds that have work in common are never parted, so batching changes no result.
    """
    divided: dict[Path, Splits] = {
        file: read_object(path, "splits")
        for file, path in zip(splits if raw else matrices, splits, strict=True)
    }
    every = [
        (file, task, split)
        for file, stored in divided.items()
        for task in stored.tasks
        for split in _first_splits(task, batch.max_splits)
    ]
    for file, of_file in groupby(every[batch.number :: batch.n_batches], lambda entry: entry[0]):
        X, stored = raw.values if raw else read_object(file, "matrices").samples, divided[file]
        for _, task, split in of_file:
            design = stored.design.take(task.rows)
            assert X is not None
            samples = take(X, task.rows)
            params = design.fit_params(task.alignment)
            yield SplitData(
                stored.representation,
                task,
                split,
                samples,
                design.study.labels,
                params,
                raw.known if raw else None,
                batch.most_training,
                stored.seed,
            )


def _first_splits(task: Task, limit: int | None) -> list[str]:
    reported = islice((split for split in task.splits if split != SELECTION), limit)
    return [*reported, *([SELECTION] if SELECTION in task.splits else [])]
