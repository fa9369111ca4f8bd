"""Scores of a similarity search: how near the top each query finds its own class."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.geometry.parallel import map_blocks

_TOP = 5


def retrieval_scores(distances: Array, query_labels: Any, gallery_labels: Any) -> tuple[Array, Array, Array]:
    """Top-5 precision (q,), average precision (q,) and the 5 nearest (q, 5), from (q, g) ``distances``.

    Average precision is the mean, over the gallery samples of the query's class, of the precision down
    to that sample's rank; it is 0 if the gallery lacks the class. Equal distances rank in gallery
    order. A gallery of fewer than five is taken whole.
    """
    distances, queries, gallery = np.asarray(distances), np.asarray(query_labels), np.asarray(gallery_labels)
    if distances.shape != (len(queries), len(gallery)) or distances.size == 0:
        raise InputError(
            f"distances has shape {distances.shape}, but there are {len(queries)} query labels and "
            f"{len(gallery)} gallery labels. Give a row a query and a column a gallery sample."
        )
    broken = np.isnan(distances).any(axis=1)
    if broken.any():
        raise InputError(f"distances holds NaN for query {broken.argmax()}, so it cannot be ranked.")

    def block(rows: slice) -> tuple[Array, Array, Array]:
        order = np.argsort(distances[rows], axis=1, kind="stable")
        relevant = np.take_along_axis(gallery == queries[rows, None], order, axis=1)
        precision = relevant.cumsum(axis=1) / np.arange(1, len(gallery) + 1)
        average = (precision * relevant).sum(axis=1) / np.maximum(relevant.sum(axis=1), 1)
        return relevant[:, :_TOP].mean(axis=1), average, order[:, :_TOP].copy()

    top, average, nearest = zip(*map_blocks(block, len(queries), 256), strict=True)
    return np.concatenate(top), np.concatenate(average), np.concatenate(nearest)
