"""Epochs in the forms from which all representations start."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import dct

from eigenmetric.arrays import Array
from eigenmetric.geometry.parallel import map_blocks

MOST_COMPONENTS = 64
_EPOCHS_AT_ONCE = 128


@dataclass(frozen=True)
class Signals:
    epochs: Array
    """(n, channels, time), as given."""
    rate: float
    sizes: Array
    """(channels,): their usual standard deviations in the training data. 0 for one that was always flat."""
    unmixing: Array
    """(components, channels): uncorrelated sources of equal power, the strongest first."""

    def __len__(self) -> int:
        return len(self.epochs)

    def __getitem__(self, rows: Array | slice) -> "Signals":
        return Signals(self.epochs[rows], self.rate, self.sizes, self.unmixing)

    @property
    def seconds(self) -> float:
        return self.epochs.shape[2] / self.rate

    @cached_property
    def frequencies(self) -> Array:
        """Of the ``cosines``, in Hz."""
        return np.arange(self.epochs.shape[2]) / (2 * self.seconds)

    @cached_property
    def cosines(self) -> Array:
        """(n, components, frequencies): the cosine transform, without the mean.

        It mirrors an epoch at its ends, so a drift leaks far less into a band than in a Fourier transform.
        """

        def of_block(rows: slice) -> Array:
            return dct(self.unmixing @ centred(self.epochs[rows]), norm="ortho").astype(np.float32)

        return np.concatenate(map_blocks(of_block, len(self), _EPOCHS_AT_ONCE))


def centred(epochs: Array) -> Array:
    return epochs - epochs.mean(axis=2, keepdims=True)


def training_signals(epochs: Array, rate: float) -> Signals:
    """With their principal components, which do not depend on the channels' units.

    Directions without a signal, as under an average reference, are left out.
    """
    products = np.concatenate(map_blocks(lambda rows: _products(epochs[rows]), len(epochs), _EPOCHS_AT_ONCE))
    deviations = np.sqrt(np.einsum("nii->ni", products)) * (np.ptp(epochs, axis=2) > 0)
    sizes = np.median(deviations, axis=0)
    sizes = np.where(sizes > 0, sizes, deviations.max(axis=0))
    factors = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
    values, vectors = np.linalg.eigh(robust_mean(products * np.outer(factors, factors)))
    kept = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:MOST_COMPONENTS]
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    return Signals(epochs, rate, sizes, (vectors[:, kept] / np.sqrt(values[kept])).T * factors)


def robust_mean(matrices: Array) -> Array:
    """The mean, once no matrix has more than the median power: artefacts do not make it up."""
    powers = np.einsum("nii->n", matrices)
    return np.tensordot(1 / np.maximum(powers / (np.median(powers) + 1e-300), 1), matrices, 1) / len(matrices)


def inverse_roots(matrices: Array) -> Array:
    values, vectors = np.linalg.eigh(matrices)
    return vectors / np.sqrt(values)[..., None, :] @ vectors.mT


def moving_mean(values: Array, reach: int) -> Array:
    """Along the first axis, over ``reach`` entries to either side."""
    places = np.arange(len(values))
    near = np.abs(places[:, None] - places) <= reach
    return np.tensordot((near / near.sum(axis=1, keepdims=True)).astype(values.dtype), values, 1)


def _products(epochs: Array) -> Array:
    epochs = centred(epochs)
    return epochs @ epochs.mT / epochs.shape[2]
