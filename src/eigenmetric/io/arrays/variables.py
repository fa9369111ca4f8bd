"""The named arrays of NumPy's and MATLAB's files."""

from contextlib import suppress
from math import inf, prod
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.io.arrays import matlab
from eigenmetric.io.content import Content, Entry
from eigenmetric.io.limits import check_array
from eigenmetric.notes import listing
from eigenmetric.storage.npy import npy_header, open_npz, read_npy

ARRAYS = (".npz", ".mat", ".npy")
CHANNELS = ("channels", "ch_names", "channel_names", "names")
RATES = ("sampling_rate", "sfreq", "srate", "fs")
"""The names, in lower case, under which a file keeps its channels' names, and its time points a second."""


def read(entry: Entry) -> Content:
    """A sample's array, with the names of its channels and its rate if the file has those."""
    path, present = entry.path, variable_names(entry.path)
    name = data_variable(path, entry.options.variable, 2)
    channels, rate = find_variable(present, CHANNELS), find_variable(present, RATES)
    used, names, hertz = [name], None, None
    # An array that merely has such a name may hold something else.
    with suppress(InputError):
        names = read_texts(path, channels) if channels else None
        used += filter(None, [channels])
    with suppress(InputError):
        hertz = read_rate(path, rate) if rate else None
        used += filter(None, [rate])
    unused = [other for other in present if other not in used]
    notes = [f"These arrays are not used: {listing(unused)}"] if unused else []
    return Content(read_variable(path, name), names=names, notes=notes, rate=hertz)


def data_variable(path: Path, asked: str | None, n_axes: int) -> str:
    """The array that was ``asked`` for, else X, else the only one, or the only one with so many long axes."""
    present = variable_names(path)
    if asked and path.suffix.lower() != ".npy":
        if asked not in present:
            raise InputError(f"{path} has no array named {asked}. {suggest(asked, present)}")
        return asked
    if name := "X" if "X" in present else find_variable(present, ("x",)):
        return name
    large = [name for name in present if sum(size > 1 for size in variable_shape(path, name) or ()) >= n_axes]
    if len(present) == 1 or len(large) == 1:
        return (large or present)[0]
    raise InputError(
        f"{path} has no array named X, only {listing(present) or 'nothing'}. Name the one that holds the "
        f"data, as in reading.variable={[*large, *present, 'NAME'][0]}."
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
        raise InputError(f"{path}: {name} must be one number, the time points a second. Mend or rename it.")
    return float(value.item())


def read_texts(path: Path, name: str) -> list[str]:
    """A list of numbers or texts, each as text."""
    array = read_variable(path, name)
    if array.size != max(array.shape, default=1) or array.dtype.kind not in "biufSUO":
        raise InputError(
            f"{name} must hold a number or a text for each sample or channel, "
            f"but is {array.dtype} of {array.shape}."
        )
    return [_text(value, name) for value in array.ravel().tolist()]


def variable_names(path: Path) -> list[str]:
    """The names of the arrays in a file. That of an ``.npy`` file is X."""
    if is_matlab(path):
        return list(matlab.list_variables(path))
    if path.suffix.lower() == ".npy":
        return ["X"]
    with open_npz(path) as archive:
        return archive.names


def variable_shape(path: Path, name: str) -> tuple[int, ...] | None:
    """An array's shape, from its header alone. None for a MATLAB cell array."""
    if is_matlab(path):
        shape, sort = matlab.list_variables(path)[name]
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
        return matlab.read_variable(path, name)
    if path.suffix.lower() == ".npy":
        return read_npy(path)
    with open_npz(path) as archive:
        return archive.read(name)


def is_matlab(path: Path) -> bool:
    """Whether ``path`` is named as a MATLAB file."""
    return path.suffix.lower() == ".mat"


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
