"""The distance to the nearest sample of one's own class, and to the nearest of any other."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.compiler import compiled

_FAR = np.iinfo(np.int64).max


@compiled
def nearest_under_blends(one: Array, other: Array, shares: Array, starts: Array, ends: Array) -> Array:
    """(2, shares, queries): the least of share · ``one`` + (1 − share) · ``other``, or 0 if that is more.

    Both are (queries, samples). First is the least from a query's start to its end, then that of the rest.
    """
    least = np.empty((2, len(shares), len(one)))
    for query in range(len(one)):
        a, b, start, end = one[query], other[query], starts[query], ends[query]
        for place, share in enumerate(shares):
            least[0, place, query] = _least(a[start:end], b[start:end], share)
            least[1, place, query] = min(_least(a[:start], b[:start], share), _least(a[end:], b[end:], share))
    return least


@compiled
def _least(one: Array, other: Array, share: float) -> float:
    # Floats from 0 up sort as their bits do, and the compiler vectorises a minimum of integers.
    least: Any = _FAR
    for i in range(len(one)):
        least = min(least, np.float64(share * one[i] + (1 - share) * other[i]).view(np.int64))
    return np.inf if least == _FAR else np.int64(max(least, 0)).view(np.float64)
