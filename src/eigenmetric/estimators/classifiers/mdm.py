"""Minimum distance to mean (Barachant et al., 2012)."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.geometry.distances import pairwise_distances
from eigenmetric.geometry.means import MeanMetric, frechet_mean
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra, from_logarithms
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress


class MDM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseClassifier):
    """Minimum distance to mean: label an SPD matrix by the class whose mean is nearest [1]_.

    Parameters
    ----------
    metric : {"affine-invariant", "log-euclidean", "euclidean"}, default="affine-invariant"
        The metric used for the class means and the distances. pyRiemann's names "riemann", "logeuclid" and
        "euclid" also work.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.

    Attributes
    ----------
    covmeans_ : ndarray of shape (n_classes, n_channels, n_channels)
        The mean of each class.
    log_means_ : ndarray of shape (n_classes, n_channels, n_channels)
        The matrix logarithm of each class mean.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    KNN : Classify by the nearest samples.
    AutoClassifier : Usually more accurate, with calibrated probabilities.

    References
    ----------
    .. [1] A. Barachant, S. Bonnet, M. Congedo and C. Jutten, "Multiclass brain-computer interface
       classification by Riemannian geometry", IEEE Transactions on Biomedical Engineering 59(4), 920–928,
       2012.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import MDM, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = MDM(metric="riemann").fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model.transform(X[40:]).shape
    (20, 2)
    """

    response_methods = ("decision_function",)
    """Its probabilities are an uncalibrated softmax, so a run takes the distances as its decision scores."""

    def __init__(self, metric: MeanMetric = "affine-invariant", *, input: Form = "spd"):
        self.metric = metric
        self.input = input

    @property
    def covmeans_(self) -> Array:
        """The mean of each class."""
        return from_logarithms(self.log_means_).matrices()

    @property
    def _n_features_out(self) -> int:
        return len(self.classes_)

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        classes = progress(range(len(self.classes_)), "Class means")
        means = [frechet_mean(spectra[codes == code], self.metric) for code in classes]
        self.log_means_ = np.concatenate([mean.compose(mean.log_values) for mean in means])

    def transform(self, X: Any) -> Array:
        """Measure the distance to the mean of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        distances : ndarray of shape (n_samples, n_classes)
            One column for each class, in the order of ``classes_``.
        """
        return self._distances(X)

    def decision_function(self, X: Any) -> Array:
        """Score each class by how near its mean is.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
            The negative distance to each class mean. With two classes, the score is the distance to the first
            mean minus the distance to the second, so a positive value favours ``classes_[1]``.
        """
        distances = self._distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def predict_proba(self, X: Any) -> Array:
        """Convert the distances to the class means into probabilities, as pyRiemann does.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The softmax of the negative squared distances. These probabilities are not calibrated.
        """
        return softmax(-(self._distances(X) ** 2), axis=1)

    def predict(self, X: Any) -> Array:
        nearest = self._distances(X).argmin(axis=1)
        return self.classes_[nearest]

    @serial_blas()
    def _distances(self, X: Any) -> Array:
        spectra = self._queries(X)
        # The kernel takes its second stack eight at a time, which a few means would not fill.
        return pairwise_distances(self.log_means_, spectra, self.metric, input="log").T
