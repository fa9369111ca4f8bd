"""Numbers as ordered classes, so that folds and metrics can treat them as such."""

import numpy as np

from eigenmetric.arrays import Array


def levels(targets: Array, n_levels: int) -> Array:
    """Numbers as up to ``n_levels`` classes of about equal size, in order. Equal numbers share a class."""
    _, places, counts = np.unique(targets, return_inverse=True, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / len(targets)
    return np.unique((middles * n_levels).astype(int), return_inverse=True)[1][places]
