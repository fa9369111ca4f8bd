"""A sum over all pairs of lifted points, and its gradient, a block of rows at a time."""

from collections.abc import Callable
from math import ceil

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.chords import add_sparse_pulls, products_to_chords
from eigenmetric.geometry.parallel import map_blocks

Terms = Callable[[slice, Array], tuple[float, Array]]
"""From rows and their squared chords q to all points (to overwrite): the sum of their terms, and ∂/∂q."""

_BLOCK_ROWS = 256
_PARTS = 4
"""Each part holds a gradient of its own, so their number must not grow with n."""
_SPARSE = 0.15
"""Below this share of active pairs, a loop over them beats two matrix products."""


def sum_over_pairs(lifted: Array, curvature: float, terms: Terms) -> tuple[float, Array]:
    """The sum of ``terms`` over the (n, p + 1) ``lifted`` points, and its gradient for those points."""
    n = len(lifted)
    signs = np.append(np.ones(lifted.shape[1] - 1), np.sign(curvature))
    signed = lifted * signs
    norms = np.einsum("ij,ij->i", lifted, signed)

    def part(span: slice) -> tuple[float, Array]:
        total, pulls = 0.0, np.zeros_like(lifted)
        for start in range(span.start, span.stop, _BLOCK_ROWS):
            rows = slice(start, min(start + _BLOCK_ROWS, span.stop))
            q = signed[rows] @ lifted.T
            products_to_chords(q, norms[rows], norms)
            value, slopes = terms(rows, q)
            total += value
            if np.count_nonzero(slopes != 0) <= _SPARSE * slopes.size:
                add_sparse_pulls(slopes, lifted, start, pulls)
            else:
                _add_dense_pulls(slopes, lifted, rows, pulls)
        return total, pulls

    totals, pulls = zip(*map_blocks(part, n, max(ceil(n / _PARTS), _BLOCK_ROWS)), strict=True)
    return sum(totals), sum(pulls) * (2 * signs)


def _add_dense_pulls(slopes: Array, lifted: Array, rows: slice, pulls: Array) -> None:
    """For each pair, add slope × (own point − other point) to both of its ends."""
    if len(slopes) == len(lifted):
        both = slopes + slopes.T
        pulls += both.sum(axis=1)[:, None] * lifted - both @ lifted
    else:
        pulls[rows] += slopes.sum(axis=1)[:, None] * lifted[rows] - slopes @ lifted
        pulls += slopes.sum(axis=0)[:, None] * lifted - slopes.T @ lifted[rows]
