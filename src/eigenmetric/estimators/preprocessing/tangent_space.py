"""The tangent space at the training mean (Tuzel et al., 2008; Barachant et al., 2012)."""

from typing import Any, Self

import numpy as np
from scipy.special import exprel
from sklearn.utils.validation import check_is_fitted

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.geometry.distances import canonical_metric
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.means import MeanMetric, frechet_mean, inverse_root
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import (
    Spectra,
    from_eigenvalues,
    from_logarithms,
    unvectorize,
    vectorize,
)
from eigenmetric.geometry.validation import Form, as_logs, as_vectors, storable_matrices


class TangentSpace(Embedding):
    """Turn SPD matrices into vectors, so that any ordinary classifier can use them.

    The vectors lie in the tangent space, a flat approximation of the space of SPD matrices around the
    training mean M. Each matrix X is first mapped to a symmetric matrix, in a way that depends on ``metric``:

    - "affine-invariant": log(M^(−½) X M^(−½)) [1]_.
    - "euclidean": X − M.
    - "log-euclidean": the derivative of the matrix exponential at log M, applied to log X − log M.

    The vector is the upper triangle of the result, with the off-diagonal entries multiplied by √2. These
    definitions are the same as pyRiemann's.

    Parameters
    ----------
    metric : {"affine-invariant", "log-euclidean", "euclidean"}, default="affine-invariant"
        The metric that defines the mean and the tangent space. pyRiemann's names "riemann", "logeuclid" and
        "euclid" also work.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.

    Attributes
    ----------
    reference_ : ndarray of shape (n_channels, n_channels)
        The training mean M.
    whitener_ : ndarray of shape (n_channels, n_channels)
        The inverse square root of the training mean, M^(−½).
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    Covariances : Make the matrices from time series.
    MDM : Classify the matrices directly.

    References
    ----------
    .. [1] A. Barachant, S. Bonnet, M. Congedo and C. Jutten, "Multiclass brain-computer interface
       classification by Riemannian geometry", IEEE Transactions on Biomedical Engineering 59(4), 920–928,
       2012.
    .. [2] X. Pennec, P. Fillard and N. Ayache, "A Riemannian framework for tensor computing", International
       Journal of Computer Vision 66(1), 41–66, 2006.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import Covariances, TangentSpace
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> space = TangentSpace().fit(X)
    >>> vectors = space.transform(X)
    >>> vectors.shape
    (60, 10)
    >>> np.allclose(space.inverse_transform(vectors), X)
    True
    """

    _requires_y = False

    def __init__(self, metric: MeanMetric = "affine-invariant", *, input: Form = "spd"):
        self.metric = metric
        self.input = input

    @property
    def reference_(self) -> Array:
        """The training mean M."""
        return self._reference().matrices()[0]

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Find the mean of the training matrices.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.
        y, groups : None
            Ignored.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        return super().fit(X, y, groups)

    @serial_blas()
    def inverse_transform(self, X: Any) -> Array:
        """Map tangent vectors back to matrices.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels * (n_channels + 1) / 2)
            Tangent vectors.

        Returns
        -------
        X_original : ndarray of shape (n_samples, n_channels, n_channels)
            The matrices that ``transform`` would map to these vectors, or with ``input="log"`` their
            logarithms. With the Euclidean metric, a vector with a large norm can give a matrix that is not
            positive definite.
        """
        check_is_fitted(self)
        vectors, mean = as_vectors(X), self._reference()
        if vectors.shape[1] != self._n_features_out:
            raise InputError(
                f"X has {vectors.shape[1]} features, but a tangent vector has {self._n_features_out}."
            )
        tangents = unvectorize(vectors)
        match canonical_metric(self.metric):
            case "affine-invariant":
                spectra = congruence(from_logarithms(tangents), mean.compose(np.exp(mean.log_values / 2))[0])
            case "log-euclidean":
                steps = _derivative_of_exp(mean, tangents, inverse=True)
                spectra = from_logarithms(mean.compose(mean.log_values) + steps)
            case _:
                matrices = tangents + mean.matrices()
                return as_logs(matrices) if self.input == "log" else matrices
        return spectra.compose(spectra.log_values) if self.input == "log" else storable_matrices(spectra)

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self.whitener_ = inverse_root(frechet_mean(spectra, self.metric))

    def _embed(self, spectra: Spectra) -> Array:
        if canonical_metric(self.metric) == "affine-invariant":
            whitened = congruence(spectra, self.whitener_)
            return whitened.embed(whitened.log_values)
        mean = self._reference()
        if canonical_metric(self.metric) == "euclidean":
            return vectorize(spectra.matrices() - mean.matrices())
        steps = spectra.compose(spectra.log_values) - mean.compose(mean.log_values)
        return vectorize(_derivative_of_exp(mean, steps))

    def _reference(self) -> Spectra:
        values, vectors = np.linalg.eigh(self.whitener_)
        return from_eigenvalues(values[None] ** -2, vectors[None])


def _derivative_of_exp(mean: Spectra, steps: Array, inverse: bool = False) -> Array:
    """The derivative of the matrix exponential at log M, or its inverse, applied to (n, d, d) ``steps``.

    In M's eigenvectors it multiplies entry (a, b) by (exp e_a − exp e_b) / (e_a − e_b).
    """
    (e,), (U,) = mean.log_values, mean.vectors
    slopes = np.exp(e) * exprel(e[:, None] - e)
    return U @ (U.T @ steps @ U * (1 / slopes if inverse else slopes)) @ U.T
