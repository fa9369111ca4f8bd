"""Fill in a bad channel's rows of a matrix, from the other channels and the training mean."""

import numpy as np
from scipy.linalg import null_space

from eigenmetric.arrays import Array
from eigenmetric.io.series.electrodes import REFERENCED
from eigenmetric.model.input_spec import InputSpec


def completed(
    X: Array, bad_channels: dict[str, list[int]], ids: Array, spec: InputSpec, mean: Array
) -> Array:
    """A bad channel becomes its regression on the others, plus as much noise as that leaves in the ``mean``.

    ``bad_channels`` has their places among the channels that were read, by the sample's id.
    """
    assert spec.file_format.layout is not None
    n_read, X = len(spec.file_format.layout["kept"]), X.copy()
    kept = np.setdiff1d(np.arange(n_read), np.array(spec.descriptor.drop_channels) - 1)
    for row in np.flatnonzero(np.isin(ids, list(bad_channels))):
        # Bands and differences repeat the channels.
        bad = np.resize(np.isin(kept, bad_channels[ids[row]]), len(mean))
        known = _observed(bad, _averaged(spec, kept, len(mean)))
        observed, usual = known @ X[row] @ known.T, known @ mean @ known.T
        mixing = np.linalg.solve(usual, known @ mean).T
        size = np.exp((np.linalg.slogdet(observed)[1] - np.linalg.slogdet(usual)[1]) / len(observed))
        X[row] = mixing @ observed @ mixing.T + size * (mean - mixing @ known @ mean)
        if spec.descriptor.representation == "correlation":
            scales = np.where(bad, np.diag(X[row]) / np.diag(X[row])[~bad].mean(), 1) ** -0.5
            X[row] *= np.outer(scales, scales)
    return (X + X.mT) / 2


def _averaged(spec: InputSpec, kept: Array, size: int) -> Array:
    """(bands, size): the rows of each band that share an average reference. Empty without one."""
    reading, layout = spec.file_format.reading, spec.file_format.layout or {}
    if reading.get("reference") != ["average"] or reading.get("channels"):
        return np.empty((0, size), bool)
    types = np.array(layout["types"] or ["eeg"] * len(layout["names"]))[layout["kept"]][kept]
    return np.kron(np.eye(size // len(kept), dtype=bool), np.isin(types, REFERENCED))


def _observed(bad: Array, averaged: Array) -> Array:
    """Orthonormal rows for all that the good channels tell: their own average is not the whole cap's."""
    return null_space(np.vstack([np.eye(len(bad))[bad], averaged & ~bad])).T
