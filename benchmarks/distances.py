"""Nearest neighbours and distance matrices, beside pyRiemann."""

from functools import partial

import numpy as np
from pyriemann.classification import KNearestNeighbor
from pyriemann.geometry.distance import pairwise_distance

from benchmarks.data import Data
from benchmarks.timing import THREADS, Measurement, at_best_setting, fastest, peak_gigabytes
from eigenmetric.arrays import Array
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.geometry.distances import Metric, pairwise_distances


def knn(data: Data) -> Measurement:
    X, y, queries = _split(data)
    ours, peak = fastest(lambda: KNN().fit(X, y).predict(queries), data.pick(2, 0)), peak_gigabytes()
    few = len(X) // 20

    def peer(jobs: int, count: int = few) -> Array:
        return KNearestNeighbor(1, "logeuclid", jobs).fit(X[:count], y[:count]).predict(queries)

    best = at_best_setting(partial(peer, 1), 0)
    peer(THREADS, 2 * THREADS)  # Starts its worker processes.
    jobs = fastest(partial(peer, THREADS), data.pick(1.5, 0), threads=1)
    setting = f"`n_jobs={THREADS}`" if jobs.seconds < best.seconds else best.setting
    return Measurement(
        ours.seconds,
        peak,
        f"Fit and predict. The peer ({setting}) loops over the training matrices, so it is timed on {few} "
        f"of the {len(X)} and scaled. On those, the predictions must be equal.",
        min(best.seconds, jobs.seconds) * len(X) / few,
        np.array_equal(best.answer, KNN().fit(X[:few], y[:few]).predict(queries)),
    )


def knn_argmin(data: Data) -> Measurement:
    X, y, queries = _split(data)
    budget = data.pick(1.5, 0)
    ours, peak = fastest(lambda: KNN().fit(X, y).predict(queries), budget), peak_gigabytes()
    peer = at_best_setting(lambda: y[pairwise_distance(queries, X, "logeuclid").argmin(axis=1)], budget)
    method = f"Fit and predict; the peer on {peer.setting}. The predictions must be equal."
    return Measurement(ours.seconds, peak, method, peer.seconds, np.array_equal(ours.answer, peer.answer))


def affine_invariant(data: Data) -> Measurement:
    return _distances(data, "affine-invariant", "riemann", 20)


def stein(data: Data) -> Measurement:
    return _distances(data, "stein", "logdet", 10)


def bures_wasserstein(data: Data) -> Measurement:
    return _distances(data, "bures-wasserstein", "wasserstein", 5)


def _distances(data: Data, metric: Metric, peer_metric: str, few: int) -> Measurement:
    X, _, Y = _split(data)
    pairwise_distances(X[:9], Y[:9], metric)
    ours, peak = fastest(lambda: pairwise_distances(X, Y, metric), data.pick(1.5, 0)), peak_gigabytes()
    peer = at_best_setting(lambda: pairwise_distance(X[:few], Y, peer_metric), data.pick(0.7, 0))
    error = float(np.abs(ours.answer[:few] / peer.answer - 1).max())
    return Measurement(
        ours.seconds,
        peak,
        f"The peer ({peer.setting}) works row by row, so it is timed on {few} of the {len(X)} rows and "
        f"scaled. There the largest relative difference is {error:.0e}, and 1e-05 is allowed.",
        peer.seconds * len(X) / few,
        error < 1e-5,
    )


def _split(data: Data) -> tuple[Array, Array, Array]:
    """Training matrices, their labels and queries, from the last ten pictures."""
    X, y = data.load("tiles")
    n = data.pick(400, 40)
    rows = np.random.default_rng(0).permutation(np.arange(len(y))[-640:])
    return X[rows[:n]], y[rows[:n]], X[rows[n : n + n // 2]]
