"""A study's matrices → their confounds and leaks, the test against chance, and the connections."""

from dataclasses import replace
from pathlib import Path

from eigenmetric.evaluation.design.covariates import known_covariates
from eigenmetric.evaluation.design.domains import domains_of
from eigenmetric.evaluation.design.tasks import Splits
from eigenmetric.evaluation.statistics.examine import Questions, examine
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.storage.objects import read_object, write_object


@serial_blas()
def run(
    matrices: Path,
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
    study, alignment = divided.design.study, divided.tasks[0].alignment
    asked = Questions(
        [fold for task in divided.tasks for fold in task.reported_folds],
        domains_of(study, alignment.columns) if aligns and alignment.is_safe else None,
        known_covariates(not_confounds, study, "comparison.not_confounds"),
        permutations,
        divided.seed,
    )
    found = examine(read_object(matrices, "matrices").samples, divided.design, asked)
    file_format = read_object(overview, "overview").study.file_format
    write_object(
        examination, "examination", replace(found, centres=file_format.centres if file_format else {})
    )
