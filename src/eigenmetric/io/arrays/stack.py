"""Files that hold all the samples: X with y, and optionally who and what each sample is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.arrays.axes import Wanted, sample_axis
from eigenmetric.io.arrays.variables import (
    CHANNELS,
    RATES,
    data_variable,
    find_variable,
    is_matlab,
    read_rate,
    read_texts,
    read_variable,
    variable_names,
    variable_shape,
)
from eigenmetric.io.errors import collecting
from eigenmetric.io.metadata.roster import (
    Roster,
    check_roster,
    labelled_rows,
    repeated_ids,
    subjects_as_groups,
)
from eigenmetric.io.metadata.sheet_table import NO_COLUMN, asked_titles
from eigenmetric.io.settings import Reading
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


@dataclass(frozen=True)
class Stack:
    """The samples of a file, not yet loaded."""

    items: Callable[[], list[Array]]
    """Gives the array of each sample of the roster."""
    sample_shape: tuple[int, ...]
    roster: Roster
    notes: list[str]
    reading: Reading
    channels: list[str] | None = None
    rate: float | None = None
    is_one_sample: bool = False
    edges: list[str] | None = None
    """For a table of triangles, the titles of their columns."""


def open_stack(
    path: Path, reading: Reading, labelled: bool, errors: list[str], wanted: Wanted | None = None
) -> Stack:
    """Read all but X. Without labels, X may be a single sample."""
    names, notes = _names(path, reading, labelled), list[str]()
    columns = {}
    for_prediction = ("id", "group", "subject", "session", "site") if wanted and wanted.groups else ("id",)
    for role in _OF_SAMPLES if labelled else for_prediction:
        if role in names:
            needed = role not in ("session", "site") or role in asked_titles(reading)
            with collecting(errors) if needed else _noting(notes, names[role]):
                columns[role] = read_texts(path, names[role])
    shape = variable_shape(path, names["X"])
    axis: int | None
    if shape is None:
        cells = read_variable(path, names["X"])
        n, axis, shape = cells.size, 0, np.shape(cells.flat[0]) if cells.size else ()
    else:
        named = len(columns.get("label", columns.get("id", ()))) or _label_count(path, names)
        axis = sample_axis(shape, named, reading, is_matlab(path), wanted, notes)
        if axis is None and labelled:
            raise InputError(f"X must hold square matrices, shape (n, d, d), but has {shape}.")
        n, shape = (1, shape) if axis is None else (shape[axis], shape[:axis] + shape[axis + 1 :])
    if not n or not all(shape):
        raise InputError("X is empty.")

    for role in [role for role, column in columns.items() if len(column) != n]:
        count = len(columns.pop(role))
        if role in ("subject", "session", "site") and role not in asked_titles(reading):
            notes.append(f"{names[role]} is not used, since it has {count} entries for {n} samples.")
        else:
            errors.append(f"{names[role]} has {count} entries, but X holds {n} samples. Give one for each.")
    ids = columns.get("id") or [str(row + int(is_matlab(path))) for row in range(n)]
    subjects = None if reading.group_column else columns.get("subject")
    groups = columns.get("group") or (
        subjects_as_groups(subjects, "the file", notes) if labelled else subjects
    )
    split, sessions, sites, named_subjects = map(columns.get, ("split", "session", "site", "subject"))
    roster = Roster(ids, columns.get("label", [""] * n), groups, split, sessions, sites, named_subjects)
    if labelled or (wanted and wanted.groups):
        roster = replace(roster, covariates=_spare_arrays(path, names, n, notes))
    rows = list(range(n))
    if "label" in columns:
        rows = labelled_rows(roster, reading, notes)
        errors += repeated_ids(roster.take(rows).ids, "an array named groups")
        check_roster(roster.take(rows), reading, errors, notes)
    elif labelled and "label" not in names:
        errors.append("There is no array named y. Name the one with the labels in reading.label_column.")
    channels, rate = None, None
    with _noting(notes, names.get("channels")):
        channels = read_texts(path, names["channels"]) if "channels" in names else None
    with _noting(notes, names.get("rate")):
        rate = read_rate(path, names["rate"]) if "rate" in names else None
    items = partial(_items, path, names["X"], axis, rows)
    return Stack(items, shape, roster.take(rows), notes, reading, channels, rate, is_one_sample=axis is None)


def as_given(labels: Array, path: Path, reading: Reading) -> Array:
    """Labels that were read from ``path`` as text: integers or booleans again, if its y holds such."""
    y = read_variable(path, _names(path, reading, True)["label"])
    if y.dtype.kind == "b":
        return labels == "True"
    if all(np.asarray(cell).dtype.kind in "iuf" for cell in y.flat if np.size(cell)):
        with suppress(ValueError, OverflowError):  # a fraction, or a number past 64 bits, stays text
            return np.array([int(label) for label in labels], dtype=np.int64)
    return labels


@contextmanager
def _noting(notes: list[str], name: str | None) -> Iterator[None]:
    """An array that merely has a usual name, and that nothing depends on, may hold something else."""
    try:
        yield
    except InputError:
        notes.append(
            f"The array {name} is not used, since it holds no plain numbers or texts of the right shape."
        )


def _items(path: Path, name: str, axis: int | None, rows: list[int]) -> list[Array]:
    """``axis`` counts the samples, or is None if the array is one sample."""
    X = read_variable(path, name)
    if X.dtype.kind == "O":
        return [np.asarray(X.flat[row]) for row in rows]
    if axis is None:
        return [X]
    if X.ndim == 3 and len(set(X.shape)) == 1 and X.dtype.kind in "iuf":
        axis = min((axis, 2 - axis), key=lambda axis: _skew(np.moveaxis(X, axis, 0)))
    X = np.moveaxis(X, axis, 0)
    return [np.ascontiguousarray(X[row]) for row in rows]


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


def _spare_arrays(path: Path, names: dict[str, str], n: int, notes: list[str]) -> dict[str, list[str]]:
    """The other arrays that have a number or a text for each of the ``n`` samples."""
    others, spare = [name for name in variable_names(path) if name not in names.values()], {}
    for name in others:
        with suppress(InputError):
            shape = variable_shape(path, name)
            if (shape is None or prod(shape) == n) and len(cells := read_texts(path, name)) == n:
                spare[name] = cells
    if spare:
        notes.append(f"Other arrays, kept as covariates: {listing(spare)}.")
    if unused := [name for name in others if name not in spare]:
        notes.append(f"Arrays that are not used: {listing(unused)}.")
    return spare


def _label_count(path: Path, names: dict[str, str]) -> int:
    """The length of y, or 0. A prediction needs no labels, so faulty ones do not stop it."""
    if "label" in names:
        with suppress(InputError):
            shape = variable_shape(path, names["label"])
            return max(read_variable(path, names["label"]).shape if shape is None else shape, default=1)
    return 0


def _skew(X: Array) -> int:
    with np.errstate(all="ignore"):
        return int(np.count_nonzero(~np.isclose(X, X.mT, rtol=1e-3, atol=0, equal_nan=True)))
