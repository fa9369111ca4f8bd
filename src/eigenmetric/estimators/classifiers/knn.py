"""k nearest neighbours among SPD matrices or vectors."""

from typing import Any, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Count
from eigenmetric.estimators.classifiers.base import Distance, DistanceClassifier
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.ranking import smallest
from eigenmetric.geometry.validation import Form

_BLOCK_ENTRIES = 8_000_000


class KNN(DistanceClassifier):
    """Label a sample by the vote of its nearest training samples.

    Of equally near samples the earlier one counts. Of classes with equal votes, the one with the
    nearest sample wins.

    Parameters
    ----------
    n_neighbors : the number of voters, k.
    metric : a metric of ``pairwise_distances``, or "precomputed" where X holds distances to the training
        samples. Under "log-euclidean", X may also hold (n, p) vectors, whose distance is Euclidean.
    input : "log" where X holds matrix logarithms.

    Attributes
    ----------
    classes_ : the sorted labels, in the order of the columns of ``predict_proba``.
    """

    def __init__(self, n_neighbors: Count = 1, *, metric: Distance = "log-euclidean", input: Form = "spd"):
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.input = input

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Store the training samples. ``groups`` is accepted and not needed."""
        samples, codes, _ = self._training_data(X, y, groups)
        if self.n_neighbors > len(samples):
            raise InputError(
                f"n_neighbors={self.n_neighbors} is more than the {len(samples)} training samples. Lower it."
            )
        self.samples_ = self._keep(samples, np.arange(len(samples)))
        self.codes_ = codes
        return self

    @serial_blas()
    def kneighbors(self, X: Any) -> tuple[Array, Array]:
        """Distances to, and indices of, the nearest training samples, each (n, k) with the nearest first."""
        queries = self._queries(X)
        if self.metric == "log-euclidean":
            indices, squared = nearest(queries, self.samples_, self.n_neighbors)
        else:
            size = max(1, _BLOCK_ENTRIES // len(self.codes_))
            blocks = [
                smallest(self._squared(queries[start : start + size], self.samples_), self.n_neighbors)
                for start in range(0, len(queries), size)
            ]
            indices, squared = map(np.concatenate, zip(*blocks, strict=True))
        return np.sqrt(squared), indices

    def predict_proba(self, X: Any) -> Array:
        """(n, classes): the share of the votes. The winner of a tie is ahead by about 1e-9."""
        _, indices = self.kneighbors(X)
        return vote_shares(self.codes_[indices], len(self.classes_))

    def predict(self, X: Any) -> Array:
        """The class with the largest entry of ``predict_proba``."""
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]


def vote_shares(voters: Array, n_classes: int) -> Array:
    """(n, n_classes): shares from the (n, k) class codes of the neighbours, nearest first."""
    rows = np.arange(len(voters))
    votes = np.zeros((len(voters), n_classes))
    np.add.at(votes, (rows[:, None], voters), 1.0)
    leading = votes == votes.max(axis=1, keepdims=True)
    winner = voters[rows, leading[rows[:, None], voters].argmax(axis=1)]
    votes[rows, winner] += 1e-9 * (leading.sum(axis=1) > 1)
    return votes / votes.sum(axis=1, keepdims=True)
