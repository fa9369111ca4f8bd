"""What is taken out of a series: confounds, and the time points at which the head moved."""

import shutil
import warnings
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.bids.derivatives import motion_beside, outliers_beside
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.series.channels import check_finite, numbered
from eigenmetric.io.series.cleaning import Confounds
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.cells import read_cells
from eigenmetric.io.tables.numbers import parse_table
from eigenmetric.io.tables.titled import title_key
from eigenmetric.notes import Note, counted, listing

_MOTION = "framewise_displacement"
_TITLES_OF_MOTION = ("framewisedisplacement", "fd", "fdpower", "fdjenkinson", "rmsd")
_PARAMETERS = ("transx", "transy", "transz", "rotx", "roty", "rotz")
_HEAD_RADIUS = 50
"""In millimetres. It turns a rotation into a displacement (Power et al., 2012)."""
_LEAST_FREEDOM = 3


def read_confounds(file: SampleFile, length: int, reading: Reading, rate: float | None) -> Confounds:
    """What to take out of the series of ``length`` time points in a file."""
    path = file.confounds or motion_beside(file.path)
    table = _read_table(path) if path else None
    if table and file.confounds:
        found = _of_table(file.confounds, table, length, reading, rate)
    else:
        kept = _steady(table, length) & ~_flagged(outliers_beside(file.path), length, reading)
        if not kept.all():
            _check_freedom(file.path, None, np.flatnonzero(kept), Reading(), None)
        found = _with_kept(None, np.flatnonzero(kept), length, [])
    n_kept = length if found.sample_mask is None else len(found.sample_mask)
    return replace(found, quality={"rejected": 1 - n_kept / length, "motion": _mean_motion(table)})


def _mean_motion(table: FileData | None) -> float:
    """The mean framewise displacement, from its column or from the six parameters. NaN without either."""
    if table is None:
        return np.nan
    columns = dict(zip(map(title_key, table.names or []), table.values.T, strict=False))
    steps = next((columns[title] for title in _TITLES_OF_MOTION if title in columns), np.empty(0))
    if not len(steps) and set(_PARAMETERS) <= columns.keys():
        steps = np.repeat([1, _HEAD_RADIUS], 3) @ np.abs(np.diff([columns[title] for title in _PARAMETERS]))
    return float(np.nanmean(steps)) if np.isfinite(steps).any() else np.nan


def _of_table(
    confounds: Path, table: FileData, length: int, reading: Reading, rate: float | None
) -> Confounds:
    notes = [Note(f"In the confounds: {note.cause}", note.counts) for note in table.notes]
    if len(table.values) != length:
        raise FileError(confounds, f"has {len(table.values)} rows, but its series has {length} time points.")
    kept = np.flatnonzero(_steady(table, length))
    if reading.confound_strategy == "none":
        regressors = None
    elif reading.confound_strategy:
        regressors, kept = _of_strategy(confounds, table, reading.confound_strategy)
    else:
        regressors = _chosen(confounds, table, reading, notes)
    if reading.scrub:
        if _MOTION not in (table.names or []):
            raise FileError(confounds, f"has no column {_MOTION}, which reading.scrub needs.")
        moved = table.values[:, (table.names or []).index(_MOTION)] > reading.scrub
        kept = kept[~moved[kept]]
    _check_freedom(confounds, regressors, kept, reading, rate)
    return _with_kept(regressors, kept, length, notes)


def _read_table(path: Path) -> FileData:
    return parse_table(read_cells(path), path, Reading(), only_channels=False)


def _with_kept(regressors: Array | None, kept: Array, length: int, notes: list[Note]) -> Confounds:
    if len(kept) == length:
        return Confounds(regressors, None, notes)
    note = Note("Some time points are scrubbed", f"{length - len(kept)} of {length}")
    return Confounds(regressors, kept, [*notes, note])


def _steady(table: FileData | None, length: int) -> Array:
    """(length,): False for the first volumes, which fMRIPrep flags as not yet steady."""
    if table is None or len(table.values) != length:
        return np.full(length, True)
    flags = [i for i, name in enumerate(table.names or []) if title_key(name).startswith("nonsteadystate")]
    return np.count_nonzero(np.nan_to_num(table.values[:, flags]), axis=1) == 0


def _flagged(outliers: Path | None, length: int, reading: Reading) -> Array:
    """(length,). XCP-D has either removed the time points that it flags, or filled them in by interpolation.

    Its columns exact_N mark no outliers, but random subsets of N volumes.
    """
    table = _read_table(outliers) if outliers and not reading.cuts else None
    if table is None or len(table.values) != length:
        return np.full(length, False)
    names = table.names or numbered(table.values.shape[1])
    flags = table.values[:, [not name.startswith("exact_") for name in names]]
    return np.count_nonzero(np.nan_to_num(flags), axis=1) > 0


def _chosen(path: Path, table: FileData, reading: Reading, notes: list[Note]) -> Array:
    """(time, c). A gap in the first row, as differences leave, takes the next value."""
    names = table.names or numbered(table.values.shape[1])
    patterns = reading.confound_columns or ("*",)
    chosen = [i for i, name in enumerate(names) if any(fnmatchcase(name, pattern) for pattern in patterns)]
    absent = [pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in names)]
    # fMRIPrep writes a column for each outlier, so a still run has none.
    if unknown := [pattern for pattern in absent if "outlier" not in pattern or "*" not in pattern]:
        raise FileError(path, f"has no column {listing(unknown)}. It has {listing(names)}.")
    notes += [Note(f"No confound matches {pattern}") for pattern in absent]
    values = table.values[:, chosen]
    values[0] = np.where(np.isnan(values[0]), values[1], values[0])
    check_finite(path, values, [names[i] for i in chosen], table.lines)
    return values


def _of_strategy(path: Path, table: FileData, strategy: str) -> tuple[Array, Array]:
    """The regressors of one of nilearn's strategies, and the time points that it keeps.

    nilearn takes no table, but looks for one by the name of a scan. So it is given a copy under such a name.
    """
    from nilearn.interfaces.fmriprep import load_confounds_strategy

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        copy = Path(folder, "sub-1_task-rest_desc-confounds_timeseries.tsv")
        pd.DataFrame(table.values, columns=table.names).to_csv(copy, sep="\t", index=False, na_rep="n/a")
        if path.with_suffix(".json").is_file():
            shutil.copyfile(path.with_suffix(".json"), copy.with_suffix(".json"))
        try:
            chosen, kept = load_confounds_strategy(
                f"{folder}/sub-1_task-rest_desc-preproc_bold.nii.gz", strategy
            )
        except (KeyError, OSError, ValueError) as error:
            cause = str(error).replace(str(copy.with_suffix("")), str(path.with_suffix("")))
            raise FileError(
                path,
                f"lacks columns, or the JSON file, that the strategy {strategy} needs ({cause}).",
                "Choose another reading.confound_strategy, or name columns in reading.confound_columns.",
            ) from None
    values = chosen.to_numpy(float)
    check_finite(path, values, list(chosen), table.lines)
    return values, np.arange(len(values)) if kept is None else np.asarray(kept)


def _check_freedom(
    path: Path, regressors: Array | None, kept: Array, reading: Reading, rate: float | None
) -> None:
    """A filter keeps only its share of a series' degrees of freedom, and each confound takes one more."""
    share = ((reading.low_pass or rate / 2) - (reading.high_pass or 0)) / (rate / 2) if rate else 1.0
    count = 0 if regressors is None else regressors.shape[1]
    if len(kept) * share - count < _LEAST_FREEDOM:
        filtered = f", which the filter makes worth {len(kept) * share:.0f}" if share < 1 else ""
        raise FileError(
            path,
            f"has {counted(count, 'confound')} for {len(kept)} time points{filtered}. That would leave no "
            "signal.",
            "Choose fewer with reading.confound_columns, widen the band, or scrub less.",
        )
