"""Triplet mining, as in section 3.4 of the α-CML paper.

A triplet (i, j, k) holds an anchor i, one of its t nearest neighbours j in its own class, and a sample k
of another class that is nearer to i than j is.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.euclidean import map_distance_blocks, squared_distances
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.ranking import order_in_rows, smallest
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.progress import progress

_NEARER = 1 - 1e-9
"""A copy of a positive in another class is not nearer than it, whichever way the distances round."""

_HELD = 16_000_000
"""How many distances, or negatives, may be held at once before the cap is known."""


class _Neighbours(NamedTuple):
    positives: Array
    """(n, t), nearest first."""
    counts: Array
    """(n, t): how many negatives are nearer than each positive."""
    negatives: Array
    """Each anchor's nearest negatives in order, one anchor after another."""


def mine_triplets(points: Array, codes: Array, n_neighbors: int, max_triplets: int) -> Array:
    """(m, 3) int32: anchor, positive and negative, from (n, p) points and their class codes.

    A class with ``n_neighbors`` samples or fewer gives as many positives as it has. Where there would be
    more than ``max_triplets``, each pair of anchor and positive keeps only its q nearest negatives, with
    q as large as fits. If even q = 1 gives too many, evenly spaced ones are kept.
    """

    n = len(codes)
    # A matrix that may be held is symmetric, and so half the work.
    held = squared_distances(points) if n * n <= _HELD else None

    def search(limit: int) -> _Neighbours:
        def block(rows: slice, squared: Array) -> _Neighbours:
            return _neighbours(squared, rows.start, codes, n_neighbors, limit)

        if held is None:
            blocks = map_distance_blocks(block, points, points)
        else:
            blocks = map_blocks(lambda rows: block(rows, held[rows]), n, 128)
        return _Neighbours(*map(np.concatenate, zip(*blocks, strict=True)))

    return _mine(search, n, max_triplets)


def mine_folds(
    spectra: Spectra, codes: Array, folds: list[Array], n_neighbors: int, max_triplets: int
) -> list[Array]:
    """Log-Euclidean triplets of each fold of training indices, numbered within that fold.

    Overlapping folds share one matrix of distances, of which each reads only its own rows and columns.
    """
    points = spectra.embed(spectra.log_values)
    if len(points) ** 2 >= min(_HELD, sum(len(fold) ** 2 for fold in folds)):
        return [
            mine_triplets(points[fold], codes[fold], n_neighbors, max_triplets)
            for fold in progress(folds, "Mining triplets")
        ]
    squared = squared_distances(points)

    def mine(fold: Array) -> Array:
        def search(limit: int) -> _Neighbours:
            return _neighbours(squared.take(fold, 0).take(fold, 1), 0, codes[fold], n_neighbors, limit)

        return _mine(search, len(fold), max_triplets)

    blocks = map_blocks(lambda rows: [mine(fold) for fold in folds[rows]], len(folds), 16)
    return [triplets for block in blocks for triplets in block]


def _neighbours(squared: Array, first: int, codes: Array, t: int, limit: int) -> _Neighbours:
    """From the distances of the anchors ``first``, ``first + 1``, …; at most ``limit`` negatives each."""
    rows = np.arange(len(squared))
    same = codes[first + rows, None] == codes
    squared[rows, first + rows] = np.inf
    # Only the columns of these anchors' classes can be positives, and there are usually few.
    classmates = np.flatnonzero(same.any(axis=0))
    found = min(t, len(classmates))
    columns, distances = smallest(np.where(same[:, classmates], squared[:, classmates], np.inf), found)
    positives, radii = np.zeros((len(rows), t), np.int32), np.zeros((len(rows), t))
    positives[:, :found] = classmates[columns]
    radii[:, :found] = np.where(np.isfinite(distances), _NEARER * distances, 0.0)

    nearer = (squared < radii.max(axis=1, keepdims=True)) & ~same
    crowded = np.count_nonzero(nearer) > limit * len(rows)
    if crowded:
        # Most of these negatives would be sorted only to be dropped.
        others = np.where(same, np.inf, squared)
        counts = np.array([np.count_nonzero(others < radius[:, None], axis=1) for radius in radii.T])
        others.partition(limit - 1, axis=1)
        nearer &= squared <= others[:, limit - 1, None]
    row, column = np.divmod(np.flatnonzero(nearer), len(codes))
    distance = squared[row, column]
    if not crowded:
        counts = np.array([np.bincount(row[distance < one[row]], minlength=len(rows)) for one in radii.T])
    order = order_in_rows(row, distance)
    kept = _ranks(np.bincount(row)) < limit
    return _Neighbours(positives, counts.T, column[order[kept]].astype(np.int32))


def _mine(search: Callable[[int], _Neighbours], n: int, max_triplets: int) -> Array:
    limit = max(_HELD // n, 1)
    positives, counts, negatives = search(limit)
    quota = _quota(counts, max_triplets)
    if quota > limit:
        limit = quota
        negatives = search(limit).negatives
    held = np.minimum(counts.max(axis=1), limit)
    taken = np.minimum(counts, quota).ravel()
    anchor = np.repeat(np.arange(n).repeat(counts.shape[1]), taken)
    negative = negatives[(np.cumsum(held) - held)[anchor] + _ranks(taken)]
    triplets = np.stack([anchor, np.repeat(positives.ravel(), taken), negative], axis=1, dtype=np.int32)
    if len(triplets) > max_triplets:
        return triplets[np.arange(max_triplets) * len(triplets) // max_triplets]
    return triplets


def _quota(counts: Array, max_triplets: int) -> int:
    """The most negatives that one pair of anchor and positive may keep; at least one."""
    reaching = np.cumsum(np.bincount(counts.ravel())[::-1])[::-1][1:]
    return max(int(np.searchsorted(np.cumsum(reaching), max_triplets, side="right")), 1)


def _ranks(lengths: Array) -> Array:
    """0, 1, … within each of the consecutive runs of these lengths."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
