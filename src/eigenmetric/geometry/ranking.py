"""The smallest entries in each row of a table of distances, whatever the metric."""

import numpy as np

from eigenmetric.arrays import Array


def smallest(distances: Array, k: int) -> tuple[Array, Array]:
    """Columns and values of the ``k`` smallest entries of each row, in order; ties go to the lower column."""
    if k == 1:
        columns = distances.argmin(axis=1)[:, None]
    elif 4 * k >= distances.shape[1]:
        columns = np.argsort(distances, axis=1, kind="stable")[:, :k]
    else:
        row, column = np.divmod(np.flatnonzero(distances <= _bound(distances, k)), distances.shape[1])
        order = order_in_rows(row, distances[row, column])
        starts = np.searchsorted(row, np.arange(len(distances)))
        columns = column[order][starts[:, None] + np.arange(k)]
    return columns, np.take_along_axis(distances, columns, axis=1)


def _bound(distances: Array, k: int) -> Array:
    """(rows, 1): a value that ``k`` entries of each row do not exceed, and few more.

    To select is slow, and a minimum fast. So long rows are first folded, to a width that no order of the
    classes is likely to divide.
    """
    width = 6 * k + 61
    if (n_folds := distances.shape[1] // width) > 2:
        distances = distances[:, : n_folds * width].reshape(len(distances), n_folds, width).min(axis=1)
    return np.partition(distances, k - 1, axis=1)[:, k - 1, None]


def others_than_self(indices: Array) -> Array:
    """The columns of (n, k + 1) neighbours among the n samples themselves that leave out each row's own.

    Among equal points a sample need not be its own first neighbour, or be listed at all.
    """
    return np.argsort(indices == np.arange(len(indices))[:, None], axis=1, kind="stable")[:, :-1]


def order_in_rows(row: Array, values: Array) -> Array:
    """``np.lexsort((values, row))`` for rising ``row``, several times faster where no row holds a tie."""
    order = values.argsort()
    order = order[row.astype(np.min_scalar_type(row.max(initial=0)))[order].argsort(kind="stable")]
    ordered = values[order]
    tied = (ordered[1:] == ordered[:-1]) & (row[1:] == row[:-1])
    return np.lexsort((values, row)) if tied.any() else order
