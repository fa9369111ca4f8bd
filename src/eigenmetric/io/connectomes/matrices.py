"""A matrix as its program saved it: as a triangle, without a diagonal, as Fisher's z, by band, or complex."""

from math import isqrt

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.regions import Regions
from eigenmetric.io.series.channels import check_finite, checked_names, kept_channels, numbered
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import bands_of, is_flat_square, is_hermitian, is_symmetric, is_triangular_number
from eigenmetric.notes import Note

_ROUNDING = 1e-5
"""Text keeps as few as six digits, so an entry and its mirror image can be rounded this far apart."""
_CAPS, _LARGEST_USUAL_Z = (2.6, 40), 2.6
"""The z of r = 0.99, and twice that of the largest r below 1."""


def as_matrix(name: str, data: FileData, reading: Reading, file: SampleFile | None) -> Regions:
    """One real matrix. What else can be wrong with it depends on the descriptor, and is found later."""
    notes = list(data.notes)
    blocks = _blocks(name, data.values, reading, notes)
    names = checked_names(data.names, blocks.shape[-1], notes) if 1 not in data.values.shape else None
    lines = data.lines if data.values.shape == blocks.shape[1:] else None
    if reading.channels:
        names = names or numbered(blocks.shape[-1])
        kept = kept_channels(name, names, reading)
        blocks, names, lines = blocks[:, kept][:, :, kept], [names[i] for i in kept], None
    missing = _missing(blocks)
    unwanted = [
        i for i, one in enumerate(names or numbered(blocks.shape[-1])) if one in reading.exclude_regions
    ]
    if blocks.dtype.kind == "c":
        blocks, parts = _real_forms(name, blocks, notes), ["real", "imaginary"]
    else:
        blocks, parts = (
            np.stack([_with_diagonal(name, block, missing + unwanted, reading, notes) for block in blocks]),
            [],
        )
    if data.lines:
        check_finite(name, blocks[0], names, lines)
        if is_symmetric(blocks[0], _ROUNDING):
            blocks = np.where(blocks == blocks.mT, blocks, blocks / 2 + blocks.mT / 2)
    if len(blocks) > 1:
        notes.append(Note(f"The matrices of {len(blocks)} bands are joined along the diagonal"))
        parts = [
            f"band {band + 1}, {part}".strip(", ") for band in range(len(blocks)) for part in parts or [""]
        ]
    return Regions(_block_diagonal(blocks), names, dict.fromkeys(missing, "missing"), notes, parts=parts)


def _blocks(name: str, values: Array, reading: Reading, notes: list[Note]) -> Array:
    """(band, d, d)."""
    if values.ndim == 1 or (values.ndim == 2 and min(values.shape) == 1 < max(values.shape)):
        return _unfolded(name, values.ravel(), reading, notes)[None]
    if values.ndim == 3 and (bands := bands_of(values)) is not None:
        return bands
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise FileError(
            name,
            f"has shape {values.shape}, where a square matrix is expected.",
            "If the samples are time series, set reading.kind=series.",
        )
    return values[None]


def _unfolded(name: str, vector: Array, reading: Reading, notes: list[Note]) -> Array:
    side = isqrt(len(vector))
    if not reading.triangle and is_flat_square(len(vector)) and is_hermitian(vector.reshape(1, side, side)):
        notes.append(Note("Each vector is a whole symmetric matrix, row after row"))
        return vector.reshape(side, side)
    if not is_triangular_number(len(vector)) or vector.dtype.kind == "c":
        raise FileError(
            name, f"is a vector of {len(vector)} values, which is no real matrix and no triangle of one."
        )
    side = (isqrt(8 * len(vector) + 1) + 1) // 2
    if not reading.triangle:
        raise FileError(
            name,
            f"is a vector of {len(vector)} values, as is the triangle of a {side} × {side} matrix. Nothing "
            "tells their order.",
            "Set reading.triangle=upper for that of NumPy's triu_indices or of squareform, or lower for "
            "that of nilearn or of MATLAB's triu. Add -with-diagonal if they include it.",
        )
    half, _, diagonal = reading.triangle.partition("-")
    side -= bool(diagonal)
    rows, columns = (
        np.triu_indices(side, int(not diagonal))
        if half == "upper"
        else np.tril_indices(side, -int(not diagonal))
    )
    matrix = np.zeros((side, side), vector.dtype)
    matrix[rows, columns] = matrix[columns, rows] = vector
    return matrix


def _missing(blocks: Array) -> list[int]:
    """The regions that have no number for any other, if some have."""
    gaps = np.isnan(blocks) | np.eye(blocks.shape[-1], dtype=bool)
    empty = (gaps & gaps.mT).all(axis=2).any(axis=0)
    return [] if empty.all() else np.flatnonzero(empty).tolist()


def _with_diagonal(name: str, matrix: Array, void: list[int], reading: Reading, notes: list[Note]) -> Array:
    """Correlations, if the matrix is a connectome; else itself. The regions in ``void`` get zeros."""
    diagonal, off = np.delete(matrix.diagonal(), void), ~np.eye(len(matrix), dtype=bool)
    if void:
        matrix = matrix.copy()
        matrix[void] = matrix[:, void] = 0
    scale = None if reading.connectome == "covariance" else reading.connectome
    if (
        not scale
        and len(diagonal)
        and (np.isposinf(diagonal).all() or (not reading.connectome and _is_capped(diagonal, matrix[off])))
    ):
        scale = "fisher-z"
    elif not scale and reading.triangle in ("upper", "lower"):
        scale = "correlation"
    elif not scale:
        if len(diagonal) and np.isnan(diagonal).all() and np.isfinite(matrix[off]).any():
            raise FileError(
                name,
                "has gaps on its diagonal, as a connectome does.",
                "Say what its entries are: set reading.connectome=fisher-z, or else correlation.",
            )
        return matrix
    matrix = np.where(off, matrix, 0).astype(np.float64)
    for half in np.triu(off), np.tril(off):
        if not np.nan_to_num(matrix[half]).any() and np.nan_to_num(matrix.T[half]).any():
            notes.append(Note("One triangle is empty, and is filled from the other"))
            matrix = np.where(half, matrix.T, matrix)
    if scale == "fisher-z" and np.mean(np.abs(matrix[off]) > _LARGEST_USUAL_Z) > 0.25:
        raise FileError(
            name,
            "has entries that are too large for Fisher's z, as are z scores.",
            "Divide those by √(N − 3) for N time points, and set reading.connectome=fisher-z. For "
            "covariances, set it to covariance.",
        )
    if scale == "fisher-z":
        matrix = np.tanh(matrix)
    elif np.abs(np.nan_to_num(matrix)).max() > 1 + _ROUNDING:
        raise FileError(
            name,
            "has entries beyond ±1, so holds no correlations.",
            "If they are Fisher's z, set reading.connectome=fisher-z.",
        )
    taken = "Fisher's z, turned into correlations" if scale == "fisher-z" else "correlations"
    notes.append(Note(f"The entries are taken as {taken}, with a diagonal of 1"))
    return matrix + np.eye(len(matrix))


def _is_capped(diagonal: Array, others: Array) -> bool:
    """Whether one finite value stands for the infinite z of a region with itself. Variances would differ."""
    is_constant = len(diagonal) > 2 and bool((diagonal == diagonal[0]).all())
    return is_constant and bool(_CAPS[0] <= diagonal[0] <= _CAPS[1] and np.count_nonzero(others) > 1)


def _real_forms(name: str, blocks: Array, notes: list[Note]) -> Array:
    if not is_hermitian(blocks):
        raise FileError(name, "is complex, but not Hermitian.", "Give cross-spectra, or real numbers.")
    notes.append(Note("Each complex Hermitian matrix is taken in its real form, [[Re, −Im], [Im, Re]]"))
    return np.block([[blocks.real, -blocks.imag], [blocks.imag, blocks.real]])


def _block_diagonal(blocks: Array) -> Array:
    count, side, _ = blocks.shape
    matrix = np.zeros((count, side, count, side), blocks.dtype)
    matrix[np.arange(count), :, np.arange(count)] = blocks
    return matrix.reshape(count * side, -1)
