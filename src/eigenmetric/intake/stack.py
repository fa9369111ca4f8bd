"""Files that hold all the samples: X with y, and optionally groups, split and ids."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.intake.faults import collecting, listing
from eigenmetric.intake.roster import Roster, check_roster, labelled_rows
from eigenmetric.intake.settings import Reading
from eigenmetric.intake.variables import is_matlab, read_variable, variable_names, variable_shape

# Compared in lower case. Passing over an array named `group` would let a subject into both sides of a split.
_NAMES = {
    "X": ("x",),
    "y": ("y", "labels", "label"),
    "groups": ("groups", "group"),
    "split": ("split",),
    "ids": ("ids", "id"),
}


@dataclass(frozen=True)
class Stack:
    """The samples of a file, not yet loaded."""

    path: Path
    name: str
    axis: int | None
    """The axis of X that counts samples, or None if X is one sample."""
    sample_shape: tuple[int, ...]
    roster: Roster
    rows: list[int]
    notes: list[str]

    def items(self) -> list[Array]:
        """The array of each sample of the roster."""
        X = read_variable(self.path, self.name)
        if X.dtype.kind == "O":
            return [np.asarray(X.flat[row]) for row in self.rows]
        if self.axis is None:
            return [X]
        axis = self.axis
        if X.ndim == 3 and len(set(X.shape)) == 1 and X.dtype.kind in "iuf":
            axis = min((axis, 2 - axis), key=lambda axis: _skew(np.moveaxis(X, axis, 0)))
        X = np.moveaxis(X, axis, 0)
        return [np.ascontiguousarray(X[row]) for row in self.rows]


def open_stack(
    path: Path, reading: Reading, labelled: bool, faults: list[str], vectors: bool = False
) -> Stack:
    """Read all but X. A 2-D X is one sample, or with ``vectors`` a row for each."""
    names, notes = _names(path, labelled)
    columns = {}
    for role in ("y", "groups", "split", "ids") if labelled else ("ids",):
        if role in names:
            with collecting(faults):
                columns[role] = _texts(read_variable(path, names[role]), names[role])
    shape, axis = variable_shape(path, names["X"]), None
    if shape is None:
        cells = read_variable(path, names["X"])
        n, axis, shape = cells.size, 0, np.shape(cells.flat[0]) if cells.size else ()
    elif len(shape) > 2 or (vectors and len(shape) == 2):
        axis = _sample_axis(shape, len(columns.get("y", columns.get("ids", ()))), reading, is_matlab(path))
        n, shape = shape[axis], shape[:axis] + shape[axis + 1 :]
    elif labelled:
        raise InputError(f"X must hold square matrices, shape (n, d, d), but has {shape}.")
    else:
        n = 1
    if not n or not all(shape):
        raise InputError("X is empty.")

    for role in [role for role, column in columns.items() if len(column) != n]:
        count = len(columns.pop(role))
        faults.append(f"{names[role]} has {count} entries, but X holds {n} samples. Give one for each.")
    first = int(is_matlab(path))
    ids = columns.get("ids") or [str(row + first) for row in range(n)]
    roster = Roster(ids, columns.get("y", [""] * n), columns.get("groups"), columns.get("split"))
    rows = list(range(n))
    if "y" in columns:
        rows = labelled_rows(roster, reading, notes)
        check_roster(roster.take(rows), faults, notes)
    elif labelled and "y" not in names:
        faults.append("There is no array named y. Save the labels under that name, beside X.")
    return Stack(path, names["X"], axis, shape, roster.take(rows), rows, notes)


def _names(path: Path, labelled: bool) -> tuple[dict[str, str], list[str]]:
    """The name under which the file holds each part, and a note on the rest."""
    present = variable_names(path)
    names = {}
    for role, spellings in _NAMES.items():
        found = [name for spelling in spellings for name in present if name.lower() == spelling]
        if found:
            names[role] = role if role in found else found[0]
    if "X" not in names and len(present) == 1 and not labelled:
        names = {"X": present[0]}
    if "X" not in names:
        raise InputError(
            f"There is no array named X, only {listing(present) or 'nothing'}. "
            "Save the samples as X and their labels as y."
        )
    unused = [name for name in present if name not in names.values()]
    return names, [f"Arrays that are not used: {listing(unused)}."] if unused and labelled else []


def _sample_axis(shape: tuple[int, ...], n: int, reading: Reading, matlab: bool) -> int:
    """First or last: that which leaves square matrices, else that with ``n`` entries, else the custom."""
    last = len(shape) - 1
    if last == 1:
        return 0
    if last == 2 and reading.kind != "series" and len(set(shape)) == 2:
        if shape[1] == shape[2]:
            return 0
        if shape[0] == shape[1] != n:
            return last
    if (shape[0] == n) != (shape[last] == n):
        return 0 if shape[0] == n else last
    return last if matlab else 0


def _skew(X: Array) -> int:
    with np.errstate(all="ignore"):
        return int(np.count_nonzero(~np.isclose(X, X.mT, rtol=1e-3, atol=0)))


def _texts(array: Array, name: str) -> list[str]:
    if array.size != max(array.shape, default=1) or array.dtype.kind not in "biufSUO":
        raise InputError(
            f"{name} must hold a number or a text for each sample, but is {array.dtype} of {array.shape}."
        )
    return [_text(value, name) for value in array.ravel().tolist()]


def _text(value: Any, name: str) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 1:
            raise InputError(f"Each cell of {name} must hold one number or one text.")
        return _text(value.item(), name) if value.size else ""
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, float):
        value = "" if value != value else int(value) if value.is_integer() else value
    return str(value).strip()
