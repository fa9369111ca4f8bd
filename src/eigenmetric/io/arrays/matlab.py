"""MATLAB's files: through SciPy up to version 7, and as HDF5 from 7.3 on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.extras import require

Listing = dict[str, tuple[tuple[int, ...], str]]
"""The shape and MATLAB's class of each variable."""


def list_variables(path: Path) -> Listing:
    """From the headers alone."""
    from scipy.io import whosmat

    with _naming_damage(path):
        if _is_hdf5(path):
            return _list_hdf5(path)
        found = {name: (tuple(map(int, shape)), sort) for name, shape, sort in whosmat(path)}
    return {name: entry for name, entry in found.items() if not name.startswith("__")}


def read_variable(path: Path, name: str) -> Array:
    """A cell array comes as an array of arrays."""
    from scipy.io import loadmat
    from scipy.sparse import issparse

    with _naming_damage(path):
        value = _read_hdf5(path, name) if _is_hdf5(path) else loadmat(path, variable_names=[name])[name]
        return value.toarray() if issparse(value) else np.asarray(value)


def read_fields(path: Path, name: str) -> dict[str, Any]:
    """The fields of a struct."""
    from pymatreader import read_mat

    with _naming_damage(path):
        return dict(read_mat(path, variable_names=[name])[name])


def _is_hdf5(path: Path) -> bool:
    from scipy.io.matlab import matfile_version

    if matfile_version(path)[0] < 2:
        return False
    require("matlab", path)
    return True


def _list_hdf5(path: Path) -> Listing:
    import h5py

    found = {}
    with h5py.File(path) as file:
        for name, item in file.items():
            if not name.startswith("#"):
                sort = bytes(item.attrs.get("MATLAB_class", b"double")).decode()
                sparse = "MATLAB_sparse" in item.attrs
                # HDF5 lists the axes the other way round.
                shape = (
                    (int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1)
                    if sparse
                    else getattr(item, "shape", (1, 1))[::-1]
                )
                found[name] = tuple(shape), sort
    return found


def _read_hdf5(path: Path, name: str) -> Any:
    """pymatreader drops axes of length 1, and gives a cell array as a list."""
    from pymatreader import read_mat

    shape, sort = _list_hdf5(path)[name]
    value = read_mat(path, variable_names=[name])[name]
    if sort == "cell":
        cells = np.empty(int(np.prod(shape)), dtype=object)
        for place, cell in enumerate(value if isinstance(value, list) else [value]):
            cells[place] = np.asarray(cell)
        return cells
    if sort == "char" and shape[0] > 1:
        raise FileError(path, "is a matrix of characters.", "Save it after cellstr().", name)
    if sort in ("string", "categorical", "table"):
        raise FileError(path, f"is a MATLAB {sort}.", "Save it as numbers, or after cellstr().", name)
    if sort == "char" or hasattr(value, "toarray"):
        return value
    return np.reshape(value, shape).astype(bool) if sort == "logical" else np.reshape(value, shape)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # The readers raise many kinds of error on damaged bytes
        raise FileError(
            path,
            f"is not a readable MATLAB file ({error}).",
            "Save it again with save(..., '-v7'), after cellstr() of any string or categorical array.",
        ) from None
