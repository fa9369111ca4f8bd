"""Compiled loops over the edges of a graph of neighbours."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.compiler import compiled_loosely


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


@compiled_loosely
def laplacian_product(
    points: Array, starts: Array, partner: Array, weights: Array, start: int, stop: int
) -> Array:
    out = np.zeros((stop - start, points.shape[1]))
    for row in range(start, stop):
        total, a = out[row - start], points[row]
        for edge in range(starts[row], starts[row + 1]):
            weight, b = weights[edge], points[partner[edge]]
            for column in range(len(a)):
                total[column] += weight * (a[column] - b[column])
    return out
