"""k nearest neighbours among SPD matrices or vectors."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Count
from eigenmetric.estimators.classifiers.base import Distance, DistanceClassifier
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.ranking import others_than_self, smallest
from eigenmetric.geometry.validation import Form

_BLOCK_ENTRIES = 8_000_000


class KNN(DistanceClassifier):
    """Classify a sample by a vote among its nearest training samples.

    If two training samples are equally near, the one that comes first in the training data counts as nearer.
    If classes tie in the vote, the class with the nearest sample wins.

    Parameters
    ----------
    n_neighbors : int, default=1
        The number of neighbours that vote.
    metric : str, default="log-euclidean"
        Any metric that ``pairwise_distances`` accepts, including pyRiemann's names, or "precomputed". With
        "precomputed", ``X`` holds the distances to the training samples. With "log-euclidean" or "euclidean",
        ``X`` may also hold vectors of shape (n_samples, n_features), which are compared by Euclidean
        distance.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels or features seen in ``fit``.

    See Also
    --------
    AutoMetric : Learn a metric, as the step before this classifier.
    pairwise_distances : The definitions of the metrics.

    References
    ----------
    .. [1] T. Cover and P. Hart, "Nearest neighbor pattern classification", IEEE Transactions on Information
       Theory 13(1), 21–27, 1967.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, Covariances
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = KNN(n_neighbors=3, metric="affine-invariant").fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> distances, indices = model.kneighbors(X[40:], n_neighbors=5)
    >>> indices.shape
    (20, 5)
    """

    def __init__(self, n_neighbors: Count = 1, *, metric: Distance = "log-euclidean", input: Form = "spd"):
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.input = input

    def _learn(self, samples: Any, codes: Array, groups: Array | None) -> None:
        if self.n_neighbors > len(samples):
            raise InputError(
                f"n_neighbors={self.n_neighbors} is more than the {len(samples)} training samples. Lower it."
            )
        self.samples_ = self._keep(samples, np.arange(len(samples)))
        self.codes_ = codes

    @serial_blas()
    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Find the nearest training samples of each sample.

        Parameters
        ----------
        X : array-like of shape (n_queries, ...), default=None
            Samples of the same kind and size as in ``fit``. If None, the neighbours of the training samples
            are returned, and a sample does not count as its own neighbour. None is not allowed with
            ``metric="precomputed"``.
        n_neighbors : int, default=None
            The number of neighbours to find. If None, the value given to the constructor is used.
        return_distance : bool, default=True
            Whether to return the distances too.

        Returns
        -------
        distances : ndarray of shape (n_queries, n_neighbors)
            The distance to each neighbour, nearest first. Returned only if ``return_distance`` is True.
        indices : ndarray of shape (n_queries, n_neighbors)
            The position of each neighbour in the training data.
        """
        check_is_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        available = len(self.codes_) - (X is None)
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or not 1 <= k <= available:
            raise InputError(
                f"n_neighbors={k!r} should be a whole number from 1 to {available}, "
                "the number of training samples that can be neighbours."
            )
        if X is not None:
            indices, squared = self._nearest(self._queries(X), k)
        elif self.metric == "precomputed":
            raise InputError('With metric="precomputed" no training distances are kept. Pass them as X.')
        else:
            indices, squared = self._nearest(self.samples_, k + 1)
            others = others_than_self(indices)
            indices, squared = (np.take_along_axis(part, others, axis=1) for part in (indices, squared))
        return (np.sqrt(squared), indices) if return_distance else indices

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """Estimate the probability of each class, as its share of the votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            Samples of the same kind and size as in ``fit``.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class, in the order of ``classes_``. If the vote is tied, about 1e-9 is added
            to the winning class, so that it has the highest probability.
        """
        indices, _ = self._nearest(self._queries(X), self.n_neighbors)
        return vote_shares(self.codes_[indices], len(self.classes_))

    def _nearest(self, queries: Any, k: int) -> tuple[Array, Array]:
        """The indices of the ``k`` nearest training samples, and their squared distances."""
        if self._on_vectors:
            return nearest(queries, self.samples_, k)
        size = max(1, _BLOCK_ENTRIES // len(self.codes_))
        blocks = [
            smallest(self._squared(queries[start : start + size], self.samples_), k)
            for start in range(0, len(queries), size)
        ]
        indices, squared = map(np.concatenate, zip(*blocks, strict=True))
        return indices, squared


def vote_shares(voters: Array, n_classes: int) -> Array:
    """(n, n_classes): shares from the (n, k) class codes of the neighbours, nearest first."""
    rows = np.arange(len(voters))
    votes = np.zeros((len(voters), n_classes))
    np.add.at(votes, (rows[:, None], voters), 1.0)
    leading = votes == votes.max(axis=1, keepdims=True)
    winner = voters[rows, leading[rows[:, None], voters].argmax(axis=1)]
    votes[rows, winner] += 1e-9 * (leading.sum(axis=1) > 1)
    return votes / votes.sum(axis=1, keepdims=True)
