"""Compiled loops over the edges of a graph of neighbours."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.compiler import compiled, compiled_loosely
from eigenmetric.geometry.kernels.lanes import WIDTH, load, spread, store


@compiled_loosely
def pair_distances(points: Array, first: Array, second: Array) -> Array:
    out = np.empty(len(first))
    for pair in range(len(first)):
        a, b = points[first[pair]], points[second[pair]]
        total = 0.0
        for column in range(len(a)):
            difference = a[column] - b[column]
            total += difference * difference
        out[pair] = total
    return out


PIECE = 4 * WIDTH
"""So many columns of all the points fit the processor's cache, and so many sums its registers."""


@compiled
def laplacian_product(
    points: Array,
    starts: Array,
    partner: Array,
    weights: Array,
    columns: tuple[int, int],
    piece: Array,
    out: Array,
) -> None:
    """Fill that range of the ``columns`` of ``out``. ``piece`` is room for (n + 1, 4) lanes."""
    n, flat = len(points), piece.reshape(len(piece), PIECE)
    for first in range(columns[0], columns[1], PIECE):
        width = min(PIECE, columns[1] - first)
        for row in range(n):
            source = points[row, first:]
            for column in range(width):
                flat[row, column] = source[column]
        for row in range(n):
            a0, a1, a2, a3 = (
                load(piece, row, 0),
                load(piece, row, 1),
                load(piece, row, 2),
                load(piece, row, 3),
            )
            sum0 = sum1 = sum2 = sum3 = spread(0.0)
            for edge in range(starts[row], starts[row + 1]):
                weight, other = spread(weights[edge]), partner[edge]
                sum0, sum1 = (
                    sum0 + weight * (a0 - load(piece, other, 0)),
                    sum1 + weight * (a1 - load(piece, other, 1)),
                )
                sum2, sum3 = (
                    sum2 + weight * (a2 - load(piece, other, 2)),
                    sum3 + weight * (a3 - load(piece, other, 3)),
                )
            for group, total in enumerate((sum0, sum1, sum2, sum3)):
                store(piece, n, group, total)
            target = out[row, first:]
            for column in range(width):
                target[column] = flat[n, column]
