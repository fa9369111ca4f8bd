"""Minimum distance to mean (Barachant et al., 2012)."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator
from eigenmetric.geometry.distances import pairwise_distances
from eigenmetric.geometry.means import affine_invariant_mean
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import Form, as_spectra
from eigenmetric.progress import progress


class MDM(ClassifierMixin, Estimator):
    """Label a matrix by the nearest class mean. Means and distances are affine-invariant.

    Parameters
    ----------
    input : "log" where X holds matrix logarithms.

    Attributes
    ----------
    log_means_ : (classes, d, d), the logarithm of each class's mean.
    """

    def __init__(self, *, input: Form = "spd"):
        self.input = input

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Find the mean of each class. ``groups`` is accepted and not needed."""
        self._check_settings()
        spectra = as_spectra(X, self.input)
        codes, _ = self._start_fit(spectra, len(spectra), y, groups)
        classes = progress(range(len(self.classes_)), "Class means")
        means = [affine_invariant_mean(spectra[codes == code]) for code in classes]
        self.log_means_ = np.concatenate([mean.compose(mean.log_values) for mean in means])
        return self

    def decision_function(self, X: Any) -> Array:
        """(n, classes): minus the distance to each mean. For two classes (n,), the lead of the second."""
        distances = self._distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def predict(self, X: Any) -> Array:
        """The class of the nearest mean. Ties go to the first class."""
        nearest = self._distances(X).argmin(axis=1)
        return self.classes_[nearest]

    @serial_blas()
    def _distances(self, X: Any) -> Array:
        self._check_fitted_on(X)
        spectra = as_spectra(X, self.input)
        # The kernel takes its second stack eight at a time, which a few means would not fill.
        return pairwise_distances(self.log_means_, spectra, "affine-invariant", input="log").T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags
