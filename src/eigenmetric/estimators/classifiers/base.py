"""The frame of a classifier that sees its samples through their distances alone."""

from typing import Any, Literal

from sklearn.base import ClassifierMixin

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator
from eigenmetric.geometry.distances import Metric, pairwise_distances
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form, as_points, as_spectra, as_vectors

Distance = Metric | Literal["precomputed"]


class DistanceClassifier(ClassifierMixin, Estimator):
    """Subclasses take the settings ``metric`` and ``input``."""

    metric: Distance
    input: Form

    def _prepare(self, X: Any) -> Array | Spectra:
        """``X``, checked, in the form that its metric works on."""
        if self.metric == "log-euclidean":
            return as_points(X, self.input)
        if self.metric != "precomputed":
            return as_spectra(X, self.input)
        distances = as_vectors(X)
        if (distances < 0).any():
            raise InputError('Negative values in data: with metric="precomputed", X must hold distances.')
        return distances

    def _training_data(self, X: Any, y: Any, groups: Any) -> tuple[Any, Array, Array | None]:
        self._check_settings()
        samples = self._prepare(X)
        if self.metric == "precomputed" and samples.shape[0] != samples.shape[1]:
            raise InputError(
                f'With metric="precomputed", fit takes a square matrix of distances, not {samples.shape}.'
            )
        return samples, *self._start_fit(X, len(samples), y, groups)

    def _queries(self, X: Any) -> Any:
        self._check_fitted_on(X)
        return self._prepare(X)

    def _keep(self, samples: Any, rows: Array) -> Any:
        """What must be stored of some training samples in order to measure distances to them."""
        return rows if self.metric == "precomputed" else samples[rows]

    def _squared(self, queries: Any, kept: Any = None) -> Array:
        """Squared distances from prepared samples to kept ones, or among themselves."""
        if self.metric == "precomputed":
            return (queries if kept is None else queries[:, kept]) ** 2
        if self.metric == "log-euclidean":
            return squared_distances(queries, kept)
        return pairwise_distances(queries, kept, metric=self.metric) ** 2

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
