"""Euclidean distances and neighbours as blocked matrix products, in bounded memory."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.parallel import map_blocks

T = TypeVar("T")

_BLOCK_ENTRIES = 4_000_000
_CANCELLATION = 1e-6
"""A squared distance below this share of the squared norms has lost digits, and is recomputed."""


def map_distance_blocks(function: Callable[[slice, Array], T], A: Array, B: Array) -> list[T]:
    """``function(rows, squared distances from A[rows] to all of B)`` for each block of rows of ``A``.

    The distances are ``function``'s to overwrite.
    """
    centre = B.mean(axis=0)
    centred = B - centre
    norms = np.einsum("ij,ij->i", centred, centred)

    def block(rows: slice) -> T:
        queries = A[rows] - centre
        query_norms = np.einsum("ij,ij->i", queries, queries)[:, None]
        queries *= -2.0
        squared = queries @ centred.T
        squared += query_norms
        squared += norms
        close = np.flatnonzero(squared <= 2 * _CANCELLATION * query_norms)
        for start in range(0, len(close), 1024):
            i, j = np.divmod(close[start : start + 1024], len(B))
            difference = A[rows][i] - B[j]
            squared[i, j] = np.einsum("ij,ij->i", difference, difference)
        return function(rows, squared)

    size = min(max(_BLOCK_ENTRIES // len(B), 32), 256, max(-(-len(A) // 2), 64))
    return map_blocks(block, len(A), size)


def squared_distances(A: Array, B: Array | None = None) -> Array:
    """(len(A), len(B)): all squared distances. Identical points give exactly 0."""
    other = A if B is None else B
    out = np.empty((len(A), len(other)))
    map_distance_blocks(out.__setitem__, A, other)
    return np.minimum(out, out.T) if B is None else out


def smallest(distances: Array, k: int) -> tuple[Array, Array]:
    """Columns and values of the ``k`` smallest entries of each row, in order; ties go to the lower column."""
    if k == 1:
        columns = distances.argmin(axis=1)[:, None]
    elif 4 * k >= distances.shape[1]:
        columns = np.argsort(distances, axis=1, kind="stable")[:, :k]
    else:
        bound = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
        row, column = np.nonzero(distances <= bound)
        order = np.lexsort((distances[row, column], row))
        starts = np.searchsorted(row, np.arange(len(distances)))
        columns = column[order][starts[:, None] + np.arange(k)]
    return columns, np.take_along_axis(distances, columns, axis=1)


def nearest(A: Array, B: Array, k: int) -> tuple[Array, Array]:
    """For each row of ``A``, the indices of its ``k`` nearest rows of ``B`` and their squared distances."""
    indices, squared = zip(*map_distance_blocks(lambda _, block: smallest(block, k), A, B), strict=True)
    return np.concatenate(indices), np.concatenate(squared)
