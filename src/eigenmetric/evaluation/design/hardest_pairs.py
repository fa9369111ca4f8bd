"""The pairs of classes that nearest neighbours confuse most."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.euclidean import map_distance_blocks


def hardest_pairs(points: Array, labels: Array, count: int) -> list[tuple[str, str]]:
    """The ``count`` pairs of labels with the lowest leave-one-out 1-NN accuracy on that pair, lowest first.

    Classes keep the order in which they first occur, which also breaks ties.
    """
    names, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    names, codes = names[first.argsort()], first.argsort().argsort()[codes]
    order = np.argsort(codes, kind="stable")
    points, codes, sizes = points[order], codes[order], np.bincount(codes)
    starts = np.cumsum(sizes) - sizes

    def wins(rows: slice, squared: Array) -> Array:
        """For each sample and class: whether its own class is nearer than that one."""
        local = np.arange(len(squared))
        squared[local, local + rows.start] = np.inf
        to_class = np.minimum.reduceat(squared, starts, axis=1)
        return to_class[local, codes[rows], None] < to_class

    correct = np.add.reduceat(np.concatenate(map_distance_blocks(wins, points, points)).astype(int), starts)
    a, b = np.triu_indices(len(names), 1)
    accuracy = (correct[a, b] + correct[b, a]) / (sizes[a] + sizes[b])
    return [(str(names[a[i]]), str(names[b[i]])) for i in np.argsort(accuracy, kind="stable")[:count]]
