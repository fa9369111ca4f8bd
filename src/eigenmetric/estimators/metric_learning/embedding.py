"""The frame of a learner that maps SPD matrices to vectors."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import Form, as_spectra


class Embedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Subclasses take the setting ``input``, and write ``_learn`` and ``_embed``."""

    input: Form

    @property
    def _n_features_out(self) -> int:
        identity = np.eye(self.sample_shape_[0])[None]
        return self._embed(self._prepare(identity)).shape[1]

    def _prepare(self, X: Any) -> Any:
        """``X``, checked, in the form that ``_learn`` and ``_embed`` take."""
        return as_spectra(X, self.input)

    def _learn(self, samples: Any, codes: Array, groups: Array | None) -> None:
        raise NotImplementedError

    def _embed(self, samples: Any) -> Array:
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, groups: Any) -> Any:
        self._check_settings()
        samples = self._prepare(X)
        self._learn(samples, *self._start_fit(X, len(samples), y, groups))
        return samples

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices and their labels. A search holds out whole ``groups``."""
        self._fit(X, y, groups)
        return self

    @serial_blas()
    def transform(self, X: Any) -> Array:
        """A vector for each of the (n, d, d) matrices."""
        self._check_fitted_on(X)
        return self._embed(self._prepare(X))

    @serial_blas()
    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Array:
        """``fit``, then ``transform``, with each matrix decomposed once."""
        return self._embed(self._fit(X, y, groups))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags
