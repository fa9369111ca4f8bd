"""Pair constraints, and the Bregman projection onto one of them that ITML and LEML share.

Both minimise LogDet(Q, I) + η Σ LogDet(ξ, ξ₀), where each pair's squared distance p must stay below its
bound ξ if the two are of one class (δ = +1), and above it if not (δ = −1).
"""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.projections import project_pair


def draw_pairs(points: Array, codes: Array, per_sample: int, seed: int) -> tuple[Array, Array, Array]:
    """Pairs (P, 2) in random order, their signs δ and their squared distances.

    Each sample draws ``per_sample`` partners in its own class and as many in others. A pair that is drawn
    twice counts once, and one of equal points, which no metric can move, is dropped.
    """
    random, n = np.random.default_rng(seed), len(codes)
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    place = np.tile(np.arange(n), per_sample)
    size, start = sizes[codes[order[place]]], (np.cumsum(sizes) - sizes)[codes[order[place]]]
    classmate = start + (place - start + 1 + random.integers(np.maximum(size - 1, 1))) % size
    other = (start + size + random.integers(n - size)) % n
    ends = np.sort(order[np.stack([np.tile(place, 2), np.concatenate([classmate, other])])], axis=0)
    pairs = np.column_stack(np.divmod(random.permutation(np.unique(ends[0] * n + ends[1])), n))
    squared = np.concatenate(
        [
            np.square(points[block[:, 0]] - points[block[:, 1]]).sum(axis=1)
            for block in np.array_split(pairs, min(1 + len(pairs) * points.shape[1] // 50_000, len(pairs)))
        ]
    )
    apart = squared > 1e-20 * np.vdot(points, points) / n
    pairs = pairs[apart]
    return pairs, np.where(codes[pairs[:, 0]] == codes[pairs[:, 1]], 1.0, -1.0), squared[apart]


class Constraints:
    """The bounds ξ and the duals μ, as they change from one projection to the next."""

    def __init__(self, signs: Array, near: float, far: float, eta: float) -> None:
        self.signs, self.bounds, self.duals = (
            signs,
            np.where(signs > 0, float(near), float(far)),
            np.zeros(len(signs)),
        )
        self.eta = float(eta)

    def project(self, pair: int, p: float) -> float:
        """Update a pair that is at squared distance p = tr(QA). Return β for Q ← Q + β·QAQ."""
        return project_pair(self.signs, self.bounds, self.duals, self.eta, pair, p)
