"""What is taken out of a series: confounds, and the time points at which the head moved."""

import warnings
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.bids.sidecars import of_same_run
from eigenmetric.io.content import Content, Options
from eigenmetric.io.series.channels import check_finite, numbered
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.numbers import read_table
from eigenmetric.notes import counted, listing

_MOTION = "framewise_displacement"
_LEAST_FREEDOM = 3


@dataclass(frozen=True)
class Nuisance:
    """Nothing, by default."""

    regressors: Array | None = None
    """(time, c)."""
    kept: Array | None = None
    """The time points that stay, unless all do."""
    notes: list[str] = field(default_factory=list)


def confounds_beside(scan: Path) -> Path | None:
    """The table that fMRIPrep writes for a run."""
    return of_same_run(scan, "desc-confounds_timeseries.tsv", "desc-confounds_regressors.tsv")


def outliers_beside(series: Path) -> Path | None:
    """The time points that XCP-D flags in a run of region series."""
    return of_same_run(series, "outliers.tsv") if series.name.endswith("_timeseries.tsv") else None


def read_nuisance(
    path: Path | None, confounds: Path | None, length: int, reading: Reading, rate: float | None
) -> Nuisance:
    """For the series of ``length`` time points in ``path``, given its table of ``confounds``."""
    if confounds is None:
        return _flagged(outliers_beside(path) if path else None, length, reading)
    table = read_table(confounds, Options(only_channels=False))
    notes = [f"In the confounds: {note}" for note in table.notes]
    if len(table.values) != length:
        raise InputError(
            f"{confounds} has {len(table.values)} rows, but its series has {length} time points."
        )
    kept = np.arange(length)
    if reading.confound_strategy == "none":
        regressors = None
    elif reading.confound_strategy:
        regressors, kept = _of_strategy(path or confounds, reading.confound_strategy, length)
    else:
        regressors = _chosen(confounds, table, reading, notes)
    if reading.scrub:
        if _MOTION not in (table.names or []):
            raise InputError(f"{confounds} has no column {_MOTION}, which reading.scrub needs.")
        moved = table.values[:, (table.names or []).index(_MOTION)] > reading.scrub
        kept = kept[~moved[kept]]
    _check_freedom(confounds, regressors, kept, reading, rate)
    return _with_kept(regressors, kept, length, notes)


def _with_kept(regressors: Array | None, kept: Array, length: int, notes: list[str]) -> Nuisance:
    if len(kept) == length:
        return Nuisance(regressors, None, notes)
    note = f"Some time points are scrubbed ({length - len(kept)} of {length})"
    return Nuisance(regressors, kept, [*notes, note])


def _flagged(outliers: Path | None, length: int, reading: Reading) -> Nuisance:
    """XCP-D has either removed the time points that it flags, or filled them in by interpolation."""
    if outliers is None or reading.cuts:
        return Nuisance()
    flags = np.abs(read_table(outliers, Options(only_channels=False)).values).sum(axis=1) > 0
    if len(flags) != length:
        return Nuisance()
    _check_freedom(outliers, None, np.flatnonzero(~flags), Reading(), None)
    return _with_kept(None, np.flatnonzero(~flags), length, [])


def _chosen(path: Path, table: Content, reading: Reading, notes: list[str]) -> Array:
    """(time, c). A gap in the first row, as differences leave, takes the next value."""
    names = table.names or numbered(table.values.shape[1])
    patterns = reading.confound_columns or ("*",)
    chosen = [i for i, name in enumerate(names) if any(fnmatchcase(name, pattern) for pattern in patterns)]
    absent = [pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in names)]
    # fMRIPrep writes a column for each outlier, so a still run has none.
    if unknown := [pattern for pattern in absent if "outlier" not in pattern or "*" not in pattern]:
        raise InputError(f"{path} has no column {listing(unknown)}. It has {listing(names)}.")
    notes += [f"No confound matches {pattern}" for pattern in absent]
    values = table.values[:, chosen]
    values[0] = np.where(np.isnan(values[0]), values[1], values[0])
    check_finite(path, values, [names[i] for i in chosen], table.lines)
    return values


def _of_strategy(scan: Path, strategy: str, length: int) -> tuple[Array, Array]:
    """The regressors of one of nilearn's strategies, and the time points that it keeps."""
    from nilearn.interfaces.fmriprep import load_confounds_strategy

    try:
        with warnings.catch_warnings(action="ignore"):
            table, kept = load_confounds_strategy(str(scan), strategy)
    except (KeyError, OSError, ValueError) as error:
        raise InputError(
            f"{scan}: the strategy {strategy} needs fMRIPrep's files and names ({error}). Choose another "
            "reading.confound_strategy, or name columns in reading.confound_columns."
        ) from None
    values = table.to_numpy(float)
    check_finite(f"The confounds of {scan}", values, list(table), None)
    return values, np.arange(length) if kept is None else np.asarray(kept)


def _check_freedom(
    path: Path, regressors: Array | None, kept: Array, reading: Reading, rate: float | None
) -> None:
    """A filter keeps only its share of a series' degrees of freedom, and each confound takes one more."""
    share = ((reading.low_pass or rate / 2) - (reading.high_pass or 0)) / (rate / 2) if rate else 1.0
    count = 0 if regressors is None else regressors.shape[1]
    if len(kept) * share - count < _LEAST_FREEDOM:
        filtered = f", which the filter makes worth {len(kept) * share:.0f}" if share < 1 else ""
        raise InputError(
            f"{path} has {counted(count, 'confound')} for {len(kept)} time points{filtered}. "
            "That would leave no "
            "signal. Choose fewer with reading.confound_columns, widen the band, or scrub less."
        )
