"""The tables that fMRIPrep and XCP-D write beside a run."""

from pathlib import Path

from eigenmetric.io.bids.inheritance import of_same_run
from eigenmetric.io.file_data import SampleFile


def confounds_beside(scan: Path) -> Path | None:
    """The table that fMRIPrep writes for a run."""
    tables = (of_same_run(scan, ending, desc="confounds") for ending in ("timeseries.tsv", "regressors.tsv"))
    return next(filter(None, tables), None)


def outliers_beside(series: Path) -> Path | None:
    """The time points that XCP-D flags in a run of region series."""
    return (
        of_same_run(series, "outliers.tsv")
        if series.name.endswith(("_timeseries.tsv", "series.nii"))
        else None
    )


def motion_beside(series: Path) -> Path | None:
    """A table with the head's motion in a run, from XCP-D or fMRIPrep."""
    if not series.name.endswith(("_timeseries.tsv", ".nii", ".nii.gz")):
        return None
    of_xcp = of_same_run(series, "motion.tsv", desc="filtered") or of_same_run(series, "motion.tsv")
    return of_xcp or confounds_beside(series)


def has_confounds(file: SampleFile) -> bool:
    """Whether a table says what to regress out of a series, what to drop, or how the head moved."""
    return bool(file.confounds or outliers_beside(file.path) or motion_beside(file.path))
