"""From the content of one file to a checked matrix, series, skeleton or picture."""

from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.connectomes.matrices import as_matrix
from eigenmetric.io.content import Content
from eigenmetric.io.files import kind_of
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.series import as_series
from eigenmetric.io.settings import Reading
from eigenmetric.notes import listing
from eigenmetric.study import Kind

_OVERFLOW = 1e9


def as_item(
    name: str,
    content: Content,
    kind: Kind,
    reading: Reading,
    path: Path | None = None,
    confounds: Path | None = None,
) -> Array | Regions:
    """One sample of ``kind``. Matrices and series come with the names of their columns."""
    values = content.values
    if content.kind not in (None, kind) or (kind == "picture" and content.kind is None):
        found = content.kind or kind_of(values, reading)
        raise InputError(f"{name} is a {found}, where a {kind} is expected. All samples must be of one kind.")
    if content.kind in ("picture", "skeleton"):
        return values
    if values.dtype.kind not in ("biufc" if kind == "matrix" else "biuf") or not values.size:
        raise InputError(f"{name} must hold real numbers, but is {values.dtype} of shape {values.shape}.")
    if kind == "matrix":
        return as_matrix(name, content, reading)
    if kind == "series":
        return as_series(name, content, reading, path, confounds)
    return values if kind == "vector" else _skeleton(name, values)


def _skeleton(name: str, values: Array) -> Array:
    if values.ndim == 2 and values.shape[1] % 3 == 0:
        values = values.reshape(len(values), -1, 3)
    if values.shape[2:] != (3,):
        raise InputError(
            f"{name} has shape {values.shape}, but a skeleton is (time, joint, 3), "
            "or has a row for each frame "
            "with x, y and z for each joint. If it holds a series in several bands, name its axes, as in "
            "reading.axes=[channel,time,band]."
        )
    values = values.astype(np.float64)
    lost = ~values.any(axis=(1, 2)) | ~(np.abs(values) < _OVERFLOW).all(axis=(1, 2))
    if lost.any():
        raise InputError(
            f"{name}: frame {listing(np.flatnonzero(lost) + 1)} is all zero, "
            "or has NaN or a coordinate of 1e9 "
            "or more. Remove such frames."
        )
    return values
