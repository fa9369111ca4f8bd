"""Fill in a bad channel's rows of a matrix, from the other channels and the training mean."""

import numpy as np

from eigenmetric.arrays import Array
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
        of_good, observed = np.ix_(~bad, ~bad), X[row][np.ix_(~bad, ~bad)]
        mixing = np.linalg.solve(mean[of_good], mean[~bad]).T
        size = np.exp((np.linalg.slogdet(observed)[1] - np.linalg.slogdet(mean[of_good])[1]) / len(observed))
        X[row] = mixing @ observed @ mixing.T + size * (mean - mixing @ mean[~bad])
        if spec.descriptor.representation == "correlation":
            scales = np.where(bad, np.diag(X[row]) / np.diag(observed).mean(), 1) ** -0.5
            X[row] *= np.outer(scales, scales)
    return (X + X.mT) / 2
