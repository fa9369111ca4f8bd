"""Files that hold all the samples: X with y, and optionally who and what each sample is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.arrays.axes import Shape, sample_axis
from eigenmetric.io.arrays.variables import (
    CHANNELS,
    RATES,
    as_texts,
    data_variable,
    find_variable,
    read_rate,
    read_texts,
    read_variable,
    variable_names,
    variable_shape,
)
from eigenmetric.io.bids.inheritance import descriptions
from eigenmetric.io.file_data import FileData, placeholder
from eigenmetric.io.formats import is_matlab
from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.table import (
    check_ids,
    check_table,
    groups_of,
    labelled_rows,
    new_table,
    unstated_subjects,
    with_settled_names,
)
from eigenmetric.io.metadata.titles import NO_COLUMN, asked_titles
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import Source, open_file
from eigenmetric.notes import listing

# Compared in lower case. Passing over an array named `group` would let a subject into both sides of a split.
_NAMES = {
    "label": ("y", "labels", "label"),
    "group": ("groups", "group"),
    "subject": ("subjects", "subject", "subject_id", "subject_ids", "participant_id", "participants"),
    "session": ("sessions", "session"),
    "site": ("sites", "site"),
    "split": ("split",),
    "id": ("ids", "id"),
    "channels": CHANNELS,
    "rate": RATES,
}
_OF_SAMPLES = ("label", "group", "subject", "session", "site", "split", "id")
_FOR_PREDICTION = ("id", "group", "subject", "session", "site")


def open_stack(source: Source) -> Source:
    """Read all but X. Without labels, X may be a single sample."""
    path, reading, labelled, log = source.path, source.reading, source.labelled, source.log
    names = _names(path, reading, labelled)
    with_metadata = labelled or bool(source.trained and source.trained.needs_metadata)
    of_new = [*(_FOR_PREDICTION if with_metadata else ["id"]), *["label"] * source.reads_labels]
    roles = _OF_SAMPLES if labelled else of_new
    columns, label_type = {}, source.label_type
    for role in filter(names.__contains__, roles):
        needed = role not in ("session", "site") or role in asked_titles(reading)
        with log.collecting() if needed else _noting(log, names[role]):
            array = read_variable(path, names[role])
            columns[role] = as_texts(array, names[role])
            label_type = _type_of(array) if role == "label" and labelled else label_type
    n_named = len(columns.get("label", columns.get("id", ()))) or _label_count(path, names)
    n, shape, load_arrays = _samples(source, names["X"], n_named)

    for role in [role for role, column in columns.items() if len(column) != (n or 1)]:
        count = len(columns.pop(role))
        if role in ("subject", "session", "site") and role not in asked_titles(reading):
            log.note(f"{names[role]} is not used, since it has {count} entries for {n or 1} samples.")
        else:
            log.error(f"{names[role]} has {count} entries, but X holds {n or 1} samples. Give one for each.")
    # Only a file of its own is cut into windows, or has a sidecar.
    if n is None and (reading.cuts or descriptions(path)):
        log.notes.clear()
        return open_file(source)
    ids = columns.get("id") or [str(row + int(is_matlab(path))) for row in range(n or 1)]
    if labelled:
        columns = with_settled_names(columns, reading, log)
        if "subject" not in columns and (subjects := unstated_subjects(columns, reading, log)):
            columns["subject"] = subjects
    table = new_table(ids, {**columns, "group": groups_of(columns, "the file", labelled, reading, log)})
    covariates = _spare_arrays(path, names, len(ids), log) if with_metadata else {}
    if labelled and "label" in columns:
        table = labelled_rows(table, reading, log)
        check_ids(table, "an array named groups", log)
        check_table(table, reading, log)
    elif labelled and "label" not in names:
        log.error("There is no array named y. Name the one with the labels in reading.label_column.")
    channels, rate = None, None
    with _noting(log, names.get("channels")):
        channels = read_texts(path, names["channels"]) if "channels" in names else None
    with _noting(log, names.get("rate")):
        rate = read_rate(path, names["rate"]) if "rate" in names else None
    source = replace(source, table=table, covariates=covariates, label_type=label_type)
    return replace(
        source, load_arrays=load_arrays, header=FileData(placeholder(shape), names=channels, rate=rate)
    )


def _samples(source: Source, name: str, n_named: int) -> tuple[int | None, Shape, Callable[[], list[Array]]]:
    """The number of samples in X (None if X is itself one), the shape of the first, and what reads them."""
    path, shape = source.path, variable_shape(source.path, name)
    n: int | None
    if shape is None:
        # A cell array has no header that would give the shapes, so it is read at once.
        cells = [np.asarray(cell) for cell in read_variable(path, name).flat]
        n, shape, load_arrays = len(cells), cells[0].shape if cells else (), partial(list[Array], cells)
    else:
        axis = sample_axis(shape, n_named, source.reading, is_matlab(path), source.trained, source.log)
        if axis is None and source.labelled:
            raise InputError(f"X must hold square matrices, shape (n, d, d), but has {shape}.")
        n, shape = (None, shape) if axis is None else (shape[axis], shape[:axis] + shape[axis + 1 :])
        load_arrays = partial(_read_arrays, path, name, axis)
    if n == 0 or not all(shape):
        raise InputError("X is empty.")
    return n, shape, load_arrays


def _type_of(labels: Array) -> type:
    if labels.dtype.kind == "b":
        return bool
    return int if all(np.asarray(cell).dtype.kind in "iuf" for cell in labels.flat if np.size(cell)) else str


@contextmanager
def _noting(log: ReadLog, name: str | None) -> Iterator[None]:
    """An array that merely has a usual name, and that nothing depends on, may hold something else."""
    try:
        yield
    except InputError:
        log.note(
            f"The array {name} is not used, since it holds no plain numbers or texts of the right shape."
        )


def _read_arrays(path: Path, name: str, axis: int | None) -> list[Array]:
    """``axis`` counts the samples, or is None if the array is one sample."""
    X = read_variable(path, name)
    if X.dtype.kind == "O":
        return [np.asarray(cell) for cell in X.flat]
    if axis is None:
        return [X]
    if X.ndim == 3 and len(set(X.shape)) == 1 and X.dtype.kind in "iuf":
        axis = min((axis, 2 - axis), key=lambda axis: _skew(np.moveaxis(X, axis, 0)))
    return [np.ascontiguousarray(sample) for sample in np.moveaxis(X, axis, 0)]


def _names(path: Path, reading: Reading, labelled: bool) -> dict[str, str]:
    """The name under which the file holds each part."""
    present, asked = variable_names(path), asked_titles(reading)
    names = {"X": data_variable(path, reading.variable, 3 if labelled else 2)}
    for role, spellings in _NAMES.items():
        free = [name for name in present if name not in names.values()]
        if found := find_variable(free, (asked[role].lower(),) if role in asked else spellings):
            names[role] = found
        elif labelled and asked.get(role, NO_COLUMN) != NO_COLUMN:
            raise InputError(
                f"reading.{role}_column names {asked[role]}, but the arrays are {listing(present)}."
            )
    return names


def _spare_arrays(path: Path, names: dict[str, str], n: int, log: ReadLog) -> dict[str, list[str]]:
    """The other arrays that have a number or a text for each of the ``n`` samples."""
    others, spare = [name for name in variable_names(path) if name not in names.values()], {}
    for name in others:
        with suppress(InputError):
            shape = variable_shape(path, name)
            if (shape is None or prod(shape) == n) and len(cells := read_texts(path, name)) == n:
                spare[name] = cells
    if spare:
        log.note(f"Other arrays, kept as covariates: {listing(spare)}.")
    if unused := [name for name in others if name not in spare]:
        log.note(f"Arrays that are not used: {listing(unused)}.")
    return spare


def _label_count(path: Path, names: dict[str, str]) -> int:
    """The length of y, or 0. A prediction needs no labels, so bad ones do not stop it."""
    if "label" in names:
        with suppress(InputError):
            shape = variable_shape(path, names["label"])
            return max(read_variable(path, names["label"]).shape if shape is None else shape, default=1)
    return 0


def _skew(X: Array) -> int:
    with np.errstate(all="ignore"):
        return int(np.count_nonzero(~np.isclose(X, X.mT, rtol=1e-3, atol=0, equal_nan=True)))
