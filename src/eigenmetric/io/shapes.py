"""What an array is taken for, going by its shape and its symmetry."""

from math import isqrt

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.io.settings import Reading
from eigenmetric.study import Kind

_FEWEST_MAPS = 16
"""Fewer square arrays than this are more likely matrices by band, gone wrong, than a network's channels."""


def kind_of(values: Array, reading: Reading) -> Kind:
    """What a table or an array is taken for. Only with three axes does more than its shape count."""
    if reading.kind != "auto":
        return reading.kind
    if reading.axes or reading.cuts:
        return "series"
    if reading.triangle or reading.connectome or values.ndim == 1:
        return "matrix"
    if values.ndim == 3 and bands_of(values) is not None:
        return "matrix"
    if values.ndim == 3:
        n_channels, height, width = values.shape
        return "feature-map" if n_channels >= _FEWEST_MAPS and height == width > 3 else "skeleton"
    return "matrix" if values.ndim == 2 and values.shape[0] == values.shape[1] else "series"


def is_symmetric(values: Array, tolerance: float) -> bool:
    """Whether a finite array equals its transpose, within ``tolerance`` of its largest entry."""
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        return False
    return bool(np.abs(values / 2 - values.T / 2).max() <= tolerance / 2 * np.abs(values).max())


def is_triangular_number(size: int) -> bool:
    """Whether a matrix has a triangle of so many entries."""
    return size >= 3 and isqrt(8 * size + 1) ** 2 == 8 * size + 1


def is_flat_square(size: int) -> bool:
    return size >= 9 and isqrt(size) ** 2 == size


def bands_of(values: Array) -> Array | None:
    """(band, d, d), if an array holds symmetric, Hermitian or triangular matrices along an outer axis."""
    for stack in values, np.moveaxis(values, -1, 0):
        if (
            stack.size
            and stack.shape[1] == stack.shape[2] > 1
            and stack.dtype.kind in "iufc"
            and (
                is_hermitian(stack)
                or not all(np.nan_to_num(half).any() for half in (np.triu(stack, 1), np.tril(stack, -1)))
            )
        ):
            return stack
    return None


def is_hermitian(stack: Array) -> bool:
    """Whether each matrix equals its conjugate transpose, gaps aside."""
    finite = np.nan_to_num(stack, posinf=0, neginf=0) / 2
    return bool(np.abs(finite - finite.mT.conj()).max() <= 1e-3 * np.abs(finite).max())


def advice_on_bands(shape: tuple[int, ...]) -> str:
    """The setting that reads an array of three axes, if its longest is time and its shortest the bands."""
    by_length = np.argsort(np.argsort(shape, kind="stable"))
    axes = ",".join(("band", "channel", "time")[rank] for rank in by_length)
    return (
        f"If it holds a series in several bands, name its axes, as in reading.axes=[{axes}]. For a "
        "network's feature maps, save them as channel × height × width and set reading.kind=feature-map."
    )
