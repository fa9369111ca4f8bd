"""The base class of the learners that map SPD matrices to SPD matrices."""

from typing import Any

from sklearn.base import TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import SampleEstimator
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import Form, as_spectra, exponentiate


class MatrixLearner(TransformerMixin, SampleEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Subclasses take the settings ``input`` and ``output``, and write ``_learn`` and ``_map``."""

    output: Form

    def _map(self, samples: Any, /) -> Array:
        """(n, r, r): the logarithms of the transformed matrices."""
        raise NotImplementedError

    @serial_blas()
    def transform(self, X: Any) -> Array:
        """Apply the learned map.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices, or with ``input="log"`` their logarithms.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_channels_new, n_channels_new)
            SPD matrices, or with ``output="log"`` their logarithms. Only ``RSRML`` changes their size.
        """
        logs = self._map(self._queries(X))
        return logs if self.output == "log" else exponentiate(logs)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Array:
        """Fit to the samples, and then transform them.

        This is faster on matrices than ``fit`` followed by ``transform``, because each is decomposed only
        once.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            The training samples, as for ``fit``.
        y : array-like of shape (n_samples,), default=None
            The class of each sample, as for ``fit``.
        **params : dict
            Further arguments of ``fit``, such as ``groups``.

        Returns
        -------
        X_new : ndarray of shape (n_samples, ...)
            The transformed samples, as ``transform`` returns them.
        """
        self._check_settings()
        spectra = as_spectra(X, self.input)
        return self.fit(spectra, y, **params).transform(spectra)
