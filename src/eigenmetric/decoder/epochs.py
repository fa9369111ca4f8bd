"""The check of the epochs that a decoder is given."""

from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.geometry.validation import as_numbers
from eigenmetric.notes import listing

SHORTEST = 4


def as_epochs(X: Any) -> Array:
    """(n, channels, time): finite, and none of them flat."""
    epochs = as_numbers(X)[0]
    if epochs.ndim != 3 or not epochs.size or epochs.shape[2] < SHORTEST:
        raise InputError(
            f"X has the shape {epochs.shape}, but epochs have (n_samples, n_channels, n_times), with at "
            f"least {SHORTEST} time points. For a single epoch, pass X[None]; for mne.Epochs, get_data()."
        )
    if len(broken := np.flatnonzero(~(np.abs(epochs).max(axis=(1, 2)) < 1e140))):
        raise InputError(f"X has NaN or infinity in sample {listing(broken, 5)}. Leave such epochs out.")
    if len(flat := np.flatnonzero(~np.ptp(epochs, axis=2).any(axis=1))):
        raise InputError(f"X is flat in all channels of sample {listing(flat, 5)}. Leave such epochs out.")
    return epochs


def refuse_matrices(epochs: Array) -> None:
    if epochs.shape[1] == epochs.shape[2] and np.allclose(epochs, epochs.mT, 1e-5, 0):
        raise InputError("X holds symmetric matrices, but AutoDecoder takes raw epochs. Use AutoClassifier.")
