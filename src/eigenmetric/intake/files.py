"""The file of one sample: what it holds, going by its name and its shape."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.intake.cells import WORKBOOKS
from eigenmetric.intake.faults import listing
from eigenmetric.intake.limits import check_text
from eigenmetric.intake.settings import Reading
from eigenmetric.intake.table import is_clock, read_table
from eigenmetric.intake.variables import ARRAYS, read_variable, variable_names
from eigenmetric.samples import Kind

Format = Literal["scan", "picture", "motion", "skeleton", "array", "table"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "table": (".csv", ".tsv", ".txt", ".1d", ".dat", *WORKBOOKS),
    "array": ARRAYS,
    "scan": (".nii", ".nii.gz"),
    "picture": (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp"),
    "motion": (".amc",),
}


@dataclass(frozen=True)
class Entry:
    """The files of one sample."""

    path: Path
    confounds: Path | None = None
    skeleton: Path | None = None
    """The ASF file of an AMC motion."""


@dataclass(frozen=True)
class Content:
    """The numbers of one sample, as they were saved."""

    values: Array
    kind: Kind | None = None
    """None where the format leaves it open."""
    names: list[str] | None = None
    notes: list[str] = field(default_factory=list)


def format_of(path: Path, reading: Reading) -> Format:
    """The format that a file's name stands for."""
    name = path.name.lower()
    if name.endswith(".txt") and reading.kind == "skeleton":
        return "skeleton"
    if name.endswith(("_skeleton.txt", "_skeleton3d.txt")) and reading.kind == "auto":
        return "skeleton"
    for form, suffixes in _SUFFIXES.items():
        if name.endswith(suffixes):
            return form
    known = listing((suffix for suffixes in _SUFFIXES.values() for suffix in suffixes), 30)
    raise InputError(
        f"Files that end in {path.suffix or path.name!r} are not read. Convert them to: {known}."
    )


def skeleton_of(entry: Entry) -> Path:
    """The ASF file of a motion: as given, else the only one beside it, else the one that starts its name."""
    if entry.skeleton:
        return entry.skeleton
    beside = sorted(entry.path.parent.glob("*.[aA][sS][fF]"))
    named = [
        file for file in beside if entry.path.stem == file.stem or entry.path.stem.startswith(f"{file.stem}_")
    ]
    if len(beside) != 1 and len(named) != 1:
        raise InputError(
            f"{entry.path} needs its ASF file. Name that in a column of the sheet titled skeleton."
        )
    return (named or beside)[0]


def read_content(entry: Entry, reading: Reading) -> Content:
    """The content of any file but a scan."""
    path = entry.path
    match format_of(path, reading):
        case "picture":
            from eigenmetric.datasets.pictures import read_picture

            return Content(read_picture(_bytes(path), str(path)), "picture")
        case "motion":
            from eigenmetric.datasets.acclaim import read_motion

            return Content(read_motion(_bytes(skeleton_of(entry)), _bytes(path), str(path)), "skeleton")
        case "skeleton":
            from eigenmetric.datasets.skeletons import read_skeleton

            frames, notes = read_skeleton(_bytes(path), path.name)
            return Content(frames, "skeleton", notes=notes)
        case "array":
            names = variable_names(path)
            if len(names) != 1 and "X" not in names:
                raise InputError(f"{path} holds the arrays {listing(names)}. Keep one, or name the sample X.")
            return Content(read_variable(path, "X" if "X" in names else names[0]))
    table = read_table(path)
    table.check_finite(path)
    values = table.values
    if reading.time_axis == "columns" and len(values) > 1 and is_clock(values[0], "", True, False):
        return Content(
            values[1:], notes=["The first row rises evenly, so is taken for the time and not used."]
        )
    # Text keeps as few as six digits, so an entry and its mirror image can be rounded apart.
    if is_symmetric(values, 1e-5):
        values = np.where(values == values.T, values, values / 2 + values.T / 2)
    ignored = f"Columns that hold text, the time or the row number are not used: {listing(table.ignored)}."
    return Content(values, names=table.names, notes=[ignored] if table.ignored else [])


def kind_of(shape: tuple[int, ...], reading: Reading) -> Kind:
    """What a table or an array of this shape is taken for."""
    if reading.kind != "auto":
        return reading.kind
    if len(shape) == 3:
        return "skeleton"
    return "matrix" if len(shape) == 2 and shape[0] == shape[1] else "series"


def is_symmetric(values: Array, tolerance: float) -> bool:
    """Whether a finite array equals its transpose, within ``tolerance`` of its largest entry."""
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        return False
    return bool(np.abs(values / 2 - values.T / 2).max() <= tolerance / 2 * np.abs(values).max())


def _bytes(path: Path) -> bytes:
    try:
        check_text(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
