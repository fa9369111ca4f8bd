"""A study's matrices → their confounds and flaws, the test against chance, and the connections."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenmetric.evaluation.design.covariates import known_covariates
from eigenmetric.evaluation.design.domains import domains_of
from eigenmetric.evaluation.design.tasks import Splits
from eigenmetric.evaluation.statistics.examination import ANOMALOUS
from eigenmetric.evaluation.statistics.examine import Questions, examine
from eigenmetric.features.epochs import RawSamples
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.study import FileFormat, take


@serial_blas()
def run(
    matrices: Path,
    raw: Path | None,
    overview: Path,
    splits: Path,
    examination: Path,
    *,
    aligns: bool,
    not_confounds: list[str],
    permutations: int,
) -> None:
    """No method takes part, so adding or changing one leaves this as it is."""
    divided: Splits = read_object(splits, "splits")
    rows = np.unique(np.concatenate([task.rows for task in divided.tasks]))
    design, alignment = divided.design.take(rows), divided.tasks[0].alignment
    file_format = read_object(overview, "overview").study.file_format or FileFormat({})
    folds = [fold for task in divided.tasks for fold in task.reported_folds]
    columns = [name for name in not_confounds if name != ANOMALOUS]
    samples: RawSamples | None = read_object(raw, "raw samples") if raw else None
    asked = Questions(
        [(np.searchsorted(rows, train), np.searchsorted(rows, test)) for train, test in folds],
        domains_of(design.study, alignment.columns) if aligns and alignment.is_safe else None,
        [*known_covariates(columns, design.study, "comparison.not_confounds"), *not_confounds],
        permutations,
        divided.seed,
        file_format.networks,
        samples.epochs(rows) if samples else None,
    )
    found = examine(take(read_object(matrices, "matrices").samples, rows), design, asked)
    why = samples and samples.obstacle
    notes = [f"The series are not tested or decoded as epochs, since {why}"] if why else []
    found = replace(found, centres=file_format.centres, positions=file_format.positions, notes=notes)
    write_object(examination, "examination", found)
