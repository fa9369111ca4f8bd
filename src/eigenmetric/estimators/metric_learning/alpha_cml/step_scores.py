"""The scores of one step of α-CML: the paper's objective, and the nearest neighbour's accuracy."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.euclidean import map_own_distance_blocks


def measure_step(points: Array, codes: Array, groups: Array | None, triplets: Array) -> tuple[float, float]:
    """The hinge loss of P3 at r = 0, and the accuracy of 1-NN that leaves out a sample, or its group.

    ``triplets`` (m, 3) are in the order of their anchors, as they are mined.
    """
    owners = np.arange(len(codes)) if groups is None else groups

    def block(rows: slice, squared: Array) -> tuple[float, int]:
        first, last = np.searchsorted(triplets[:, 0], [rows.start, rows.stop])
        anchors, positives, negatives = triplets[first:last].T
        anchors = anchors - rows.start
        hinges = np.maximum(squared[anchors, positives] - squared[anchors, negatives], 0.0)
        squared[owners[rows, None] == owners] = np.inf
        return float(hinges.sum()), int((codes[squared.argmin(axis=1)] == codes[rows]).sum())

    loss, hits = np.sum(map_own_distance_blocks(block, points), axis=0)
    return float(loss), float(hits / len(codes))
