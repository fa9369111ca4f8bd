"""The soft-neighbour loss of Goldberger et al. (2004), on short lists of neighbours.

Sample i picks the neighbour j from its list with a probability proportional to exp(−β d²ᵢⱼ / mean d²).
The loss is the mean of −log(probability that the pick has the class of i), every class counting alike.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.graphs import PIECE, laplacian_product, pair_distances
from eigenmetric.geometry.kernels.lanes import zeros_in_lanes
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.geometry.ranking import smallest

Scan = Callable[[Callable[[slice, Array], Any]], list[Any]]
"""Calls a function on each block of rows and their squared distances to all samples; lists the results."""

_PROBABILITY_FLOOR = 1e-2
"""Added to each probability, so that a mislabelled sample has a bounded influence."""
_DENSE = 0.25
"""From this share of all pairs on, a matrix product is quicker than a loop over the edges."""


@dataclass(frozen=True)
class Neighbors:
    """k neighbours for each of n samples."""

    index: Array
    """(n, k). Where a sample has fewer than k, the rest of its row is not ``valid``."""
    valid: Array
    same: Array
    """(n, k): whether the neighbour is valid and of the sample's class."""
    weights: Array
    """(n,): each sample's share of the loss; 0 without both a neighbour of its class and one of another."""


def find_neighbors(scan: Scan, codes: Array, groups: Array | None, k: int) -> Neighbors:
    """The ``k`` nearest samples outside each sample's group; at least one of its class, and one not.

    Classmates that are listed although they are far would mislead: any change of the metric brings them
    nearer and moves the listed impostors away, while others take their places unseen.
    """
    n = len(codes)
    k = min(k, n - 1)
    owner = np.arange(n) if groups is None else groups

    def block(rows: slice, squared: Array) -> tuple[Array, Array]:
        squared[owner[rows, None] == owner] = np.inf
        same = codes[rows, None] == codes
        places = np.arange(len(squared))
        # The nearest of each side goes to the head of the list.
        for side, rank in (same, -2.0), (~same, -1.0):
            of_side = np.where(side, squared, np.inf)
            nearest = of_side.argmin(axis=1)
            found = np.isfinite(of_side[places, nearest])
            squared[places[found], nearest[found]] = rank
        index, distance = smallest(squared, k)
        return index, np.isfinite(distance)

    index, valid = (np.vstack(part) for part in zip(*scan(block), strict=True))
    same = valid & (codes[index] == codes[:, None])
    usable = same.any(axis=1) & (valid & ~same).any(axis=1)
    weights = usable / np.maximum(np.bincount(codes, usable), 1)[codes]
    return Neighbors(index, valid, same, weights / weights.sum() if usable.any() else weights)


def natural_sharpness(squared: Array, neighbors: Neighbors) -> float:
    """The β at which the logits in a list have a standard deviation of about 1."""
    rows = neighbors.weights > 0
    spread = np.sqrt(squared[rows].var(axis=1, where=neighbors.valid[rows]).mean())
    mean = squared[neighbors.valid].mean()
    return float(mean / max(spread, 1e-3 * mean))


def soft_neighbor_loss(squared: Array, neighbors: Neighbors, sharpness: float) -> tuple[float, Array, float]:
    """The loss, and its derivatives by the (n, k) ``squared`` distances and by log β (``sharpness``)."""
    valid, weights = neighbors.valid, neighbors.weights
    mean = squared[valid].mean()
    logits = squared * (-sharpness / mean)
    top = logits.max(axis=1, keepdims=True, where=valid, initial=logits.min())
    picks = np.exp(logits - top, where=valid, out=np.zeros_like(logits))
    picks /= np.maximum(picks.sum(axis=1, keepdims=True), 1.0)
    right = (picks * neighbors.same).sum(axis=1)
    by_logit = picks * (right[:, None] - neighbors.same) * (weights / (right + _PROBABILITY_FLOOR))[:, None]
    by_sharpness = float((by_logit * logits).sum())
    by_squared = (-sharpness * by_logit - valid * (by_sharpness / valid.sum())) / mean
    return (
        float(-weights @ np.log((right + _PROBABILITY_FLOOR) / (1 + _PROBABILITY_FLOOR))),
        by_squared,
        by_sharpness,
    )


class Pairs:
    """Squared distances between the points ``first`` and ``second``, and gradients through them."""

    def __init__(self, first: Array, second: Array, n: int) -> None:
        # Neighbourhood is often mutual, and such a pair is computed once.
        keys, self._pair = np.unique(
            (np.minimum(first, second) * n + np.maximum(first, second)).ravel(), return_inverse=True
        )
        self._low, self._high = np.divmod(keys, n)
        self._shape = second.shape
        ends = np.r_[self._low, self._high]
        order = np.argsort(ends, kind="stable")
        self._starts = np.searchsorted(ends[order], np.arange(n + 1))
        self._partner = np.r_[self._high, self._low][order]
        self._edge = order % len(keys)
        self._owner, self._n = ends[order], n

    def squared(self, points: Array) -> Array:
        """The squared distances, in the shape of ``second``."""
        parts = map_blocks(
            lambda at: pair_distances(points, self._low[at], self._high[at]), len(self._low), 8192
        )
        return np.concatenate(parts)[self._pair].reshape(self._shape)

    def edge_weights(self, by_squared: Array) -> Array:
        """A derivative by ``squared``, in the form that ``gradient`` takes."""
        return 2 * np.bincount(self._pair, by_squared.ravel())[self._edge]

    def gradient(self, points: Array, edge_weights: Array) -> Array:
        """The derivative by the ``points``: the graph's Laplacian times them."""
        n, out = self._n, np.empty(points.shape)
        if len(self._edge) > _DENSE * n**2:
            laplacian = -np.bincount(self._owner * n + self._partner, edge_weights, n * n).reshape(n, n)
            laplacian[np.diag_indices(n)] -= laplacian.sum(axis=1)
            map_blocks(
                lambda some: np.matmul(laplacian, points[:, some], out=out[:, some]), points.shape[1], 2048
            )
            return out

        def fill(some: slice) -> None:
            graph, room = (self._starts, self._partner, edge_weights), zeros_in_lanes(n + 1, 4)
            laplacian_product(points, *graph, (some.start, some.stop), room, out)

        map_blocks(fill, points.shape[1], 8 * PIECE)
        return out
