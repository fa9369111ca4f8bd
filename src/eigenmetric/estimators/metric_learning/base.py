"""The frame of a learner that maps matrix logarithms to matrix logarithms."""

from typing import Any

from sklearn.base import TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Estimator
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form, as_spectra, exponentiate


class MatrixLearner(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Subclasses take the settings ``input`` and ``output``, and write ``fit`` and ``_map``."""

    input: Form
    output: Form

    def _training_data(self, X: Any, y: Any, groups: Any) -> tuple[Spectra, Array, Array | None]:
        """Check everything that ``fit`` was given. Return spectra, class codes and group codes."""
        self._check_settings()
        spectra = as_spectra(X, self.input)
        return spectra, *self._start_fit(spectra, len(spectra), y, groups)

    def _map(self, spectra: Spectra) -> Array:
        """(n, r, r): the logarithms of the transformed matrices."""
        raise NotImplementedError

    @serial_blas()
    def transform(self, X: Any) -> Array:
        """Map (n, d, d) matrices to SPD matrices, or with ``output="log"`` to their logarithms."""
        self._check_fitted_on(X)
        logs = self._map(as_spectra(X, self.input))
        return logs if self.output == "log" else exponentiate(logs)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Array:
        """``fit``, then ``transform``, with each matrix decomposed once."""
        self._check_settings()
        spectra = as_spectra(X, self.input)
        return self.fit(spectra, y, **params).transform(spectra)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
