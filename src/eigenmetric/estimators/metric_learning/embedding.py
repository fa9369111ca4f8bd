"""The base class of the learners that map samples to vectors."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import SampleEstimator
from eigenmetric.geometry.parallel import serial_blas


class Embedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SampleEstimator):
    """Subclasses write ``_learn`` and ``_embed``."""

    @property
    def _n_features_out(self) -> int:
        identity = np.eye(self.sample_shape_[0])[None]
        return self._embed(self._prepare(identity)).shape[1]

    def _embed(self, samples: Any, /) -> Array:
        """(n, p): the vectors of prepared samples."""
        raise NotImplementedError

    @serial_blas()
    def transform(self, X: Any) -> Array:
        """Map each sample to a vector.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Samples of the same kind and size as in ``fit``.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_features_new)
            One vector for each sample. The estimator's description says what the vectors mean.
        """
        return self._embed(self._queries(X))

    @serial_blas()
    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Array:
        """Fit to the samples, and then transform them.

        This is faster on matrices than ``fit`` followed by ``transform``, because each is decomposed only
        once.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            The training samples, as for ``fit``.
        y : array-like of shape (n_samples,), default=None
            The class of each sample, as for ``fit``.
        groups : array-like of shape (n_samples,), default=None
            The subject or site of each sample, as for ``fit``.

        Returns
        -------
        X_new : ndarray of shape (n_samples, ...)
            The transformed samples, as ``transform`` returns them.
        """
        samples, codes, groups = self._training_data(X, y, groups)
        self._learn(samples, codes, groups)
        return self._embed(samples)
