"""The base classes of the classifiers."""

from typing import Any, Literal

from sklearn.base import ClassifierMixin

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import SampleEstimator
from eigenmetric.geometry.distances import MetricName, canonical_metric, embed, pairwise_distances
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import as_spectra, as_vectors, sample_shape

Distance = Literal[MetricName, "precomputed"]


class BaseClassifier(ClassifierMixin, SampleEstimator):
    """A subclass writes ``_learn``, and either ``predict_proba`` or ``predict``."""

    def predict(self, X: Any) -> Array:
        """Predict the class of each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Samples of the same kind and size as in ``fit``.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The class with the highest score. A tie goes to the class that comes first in ``classes_``.
        """
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]


class DistanceClassifier(BaseClassifier):
    """A classifier that sees its samples through their distances under ``metric`` alone."""

    metric: Distance
    _input_ndim = (2, 3)

    @property
    def _on_vectors(self) -> bool:
        """Whether the prepared samples are vectors, whose Euclidean distances are the metric."""
        return canonical_metric(self.metric) in ("log-euclidean", "euclidean")

    def _prepare(self, X: Any) -> Array | Spectra:
        if self._on_vectors:
            return as_vectors(X) if len(sample_shape(X)) < 2 else embed(X, self.metric, self.input)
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

    def _keep(self, samples: Any, rows: Array) -> Any:
        """What must be stored of some training samples in order to measure distances to them."""
        return rows if self.metric == "precomputed" else samples[rows]

    def _squared(self, queries: Any, kept: Any = None) -> Array:
        """Squared distances from prepared samples to kept ones, or among themselves."""
        if self.metric == "precomputed":
            return (queries if kept is None else queries[:, kept]) ** 2
        if self._on_vectors:
            return squared_distances(queries, kept)
        return pairwise_distances(queries, kept, metric=self.metric) ** 2

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
