"""The named arrays of NumPy's and MATLAB's files."""

from math import inf, prod
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError, suggest
from eigenmetric.io.formats import MATLAB, is_matlab, load
from eigenmetric.io.limits import check_array
from eigenmetric.notes import listing
from eigenmetric.storage.npy import npy_header, open_npz, read_npy

CHANNELS = ("channels", "ch_names", "channel_names", "names")
RATES = ("sampling_rate", "sfreq", "srate", "fs")
"""The names, in lower case, under which a file keeps its channels' names, and its sampling rate."""


def data_variable(path: Path, asked: str | None, n_axes: int) -> str:
    """The array that was ``asked`` for, else X, else the only one, or the only one with so many long axes."""
    present = variable_names(path)
    if asked and path.suffix.lower() != ".npy":
        if asked not in present:
            raise FileError(path, f"has no array named {asked}. {suggest(asked, present)}")
        return asked
    if name := "X" if "X" in present else find_variable(present, ("x",)):
        return name
    large = [name for name in present if sum(size > 1 for size in variable_shape(path, name) or ()) >= n_axes]
    if len(present) == 1 or len(large) == 1:
        return (large or present)[0]
    raise FileError(
        path,
        f"has no array named X, only {listing(present) or 'nothing'}.",
        f"Name the one that holds the data, as in reading.variable={[*large, *present, 'NAME'][0]}.",
    )


def find_variable(present: list[str], spellings: tuple[str, ...]) -> str | None:
    """The first of these names that a file has, in any letter case."""
    found = [
        name for spelling in spellings for name in sorted(present, reverse=True) if name.lower() == spelling
    ]
    return found[0] if found else None


def read_rate(path: Path, name: str) -> float:
    value = read_variable(path, name)
    if value.size != 1 or value.dtype.kind not in "iuf" or not 0 < value.item() < inf:
        raise FileError(path, "must be one number, the sampling rate in Hz.", "Mend or rename it.", name)
    return float(value.item())


def as_texts(array: Array, name: str) -> list[str]:
    """A list of numbers or texts, each as text."""
    if array.size != max(array.shape, default=1) or array.dtype.kind not in "biufSUO":
        raise FileError(
            name,
            f"must hold a number or a text for each sample or channel, but is {array.dtype} of "
            f"{array.shape}.",
        )
    return [_text(value, name) for value in array.ravel().tolist()]


def read_texts(path: Path, name: str) -> list[str]:
    return as_texts(read_variable(path, name), name)


def variable_names(path: Path) -> list[str]:
    """The names of the arrays in a file. That of an ``.npy`` file is X."""
    if is_matlab(path):
        return list(load(MATLAB).list_variables(path))
    if path.suffix.lower() == ".npy":
        return ["X"]
    with open_npz(path) as archive:
        return archive.names


def variable_shape(path: Path, name: str) -> tuple[int, ...] | None:
    """An array's shape, from its header alone. None for a MATLAB cell array."""
    if is_matlab(path):
        shape, sort = load(MATLAB).list_variables(path)[name]
        check_array(f"{path}: {name}", prod(shape))
        return None if sort == "cell" else shape
    if path.suffix.lower() == ".npy":
        shape = npy_header(path).shape
    else:
        with open_npz(path) as archive:
            shape = archive.header(name).shape
    check_array(f"{path}: {name}", prod(shape))
    return shape


def read_variable(path: Path, name: str) -> Array:
    """An array that is within the limit on size. A cell array comes as an array of arrays."""
    variable_shape(path, name)
    if is_matlab(path):
        return load(MATLAB).read_variable(path, name)
    if path.suffix.lower() == ".npy":
        return read_npy(path)
    with open_npz(path) as archive:
        return archive.read(name)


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
