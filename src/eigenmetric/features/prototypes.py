"""Matrices for evoked responses, whose classes differ in their waveform and not in their power."""

from typing import Any

import numpy as np
from sklearn.base import TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative, SampleEstimator
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.representations import represent
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_numbers


class Prototypes(TransformerMixin, SampleEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """The covariance of an epoch together with each class's mean response (Barachant and Congedo, 2014).

    The means come from the labels, so this is the first step of a method, and is fitted in every fold.

    Parameters
    ----------
    n_components : how many of its leading waveforms stand for a class's mean response.
    shrinkage, ridge, lasso_penalty : as in a descriptor.
    """

    def __init__(
        self,
        n_components: Count = 4,
        shrinkage: str | NonNegative = "scaled-ledoit-wolf",
        ridge: NonNegative = 0.0,
        lasso_penalty: NonNegative = 0.1,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.ridge = ridge
        self.lasso_penalty = lasso_penalty

    def _prepare(self, X: Any) -> Array:
        """(n, time, channel) epochs."""
        return as_numbers(X)[0]

    def _learn(self, epochs: Array, codes: Array, groups: Array | None) -> None:
        waveforms = []
        for code in range(len(self.classes_)):
            mean = epochs[codes == code].mean(axis=0)
            time_courses, strengths, axes = np.linalg.svd(mean - mean.mean(axis=0), full_matrices=False)
            signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))[:, 0]
            real = np.flatnonzero(strengths > 1e-10 * strengths[0])[: self.n_components]
            waveforms.append((time_courses * strengths * signs)[:, real])
        self.prototypes_ = np.hstack(waveforms)

    @serial_blas()
    def transform(self, X: Any) -> Array:
        """(n, d, d), where d counts the prototypes' waveforms and then the channels."""
        epochs, settings = self._queries(X), self.get_params()
        del settings["n_components"]
        descriptor = Descriptor(representation="covariance", **settings)
        return np.stack([represent(np.hstack([self.prototypes_, epoch]), descriptor)[0] for epoch in epochs])
