"""Fit and predict on ten times the largest split, and on large matrices."""

from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

import eigenmetric
from benchmarks.data import Data, ranks_in_class
from benchmarks.timing import Measurement, fastest, peak_gigabytes
from eigenmetric.arrays import Array

Split = tuple[Array, Array, Array]
"""Training matrices, their labels, and queries."""


def alpha_cml(data: Data) -> Measurement:
    model = eigenmetric.AlphaCML(5, 5.0)
    X, y, queries = _split(data, "many_tiles", data.pick(320, 60), data.pick(32, 10))
    _seconds(model, (X[:40], np.arange(40) % 2, queries[:1]))  # Loads the compiled kernels.
    tenth = _seconds(model, (X[::10], y[::10], queries[::10]))
    seconds = _seconds(model, (X, y, queries))
    method = (
        f"t = 5, on tiles of 16 pixels, with {len(queries):,} queries: {model.n_triplets_:,} triplets, "
        f"{model.n_iter_} steps. An exact neighbour search takes 100 times as long on ten times the samples."
    )
    return Measurement(seconds, peak_gigabytes(), method, tenth)


def overlap(data: Data) -> Measurement:
    model = eigenmetric.AlphaCML(5, 5.0, max_iter=3)
    X, y, queries = _split(data, "many_tiles", data.pick(320, 60), 4)
    seconds = _seconds(model, (X, np.random.default_rng(0).permutation(len(y)) // 6, queries))
    method = (
        "The matrices are dealt at random into classes of six, which gives about 2.5 n² triplets, of which "
        f"the cap keeps {model.n_triplets_:,}. {model.n_iter_} steps, since more take no more memory, and "
        f"{len(queries):,} queries."
    )
    return Measurement(seconds, peak_gigabytes(), method)


def spectral(data: Data) -> Measurement:
    split = _split(data, "many_tiles", data.pick(320, 60), 32)
    return _measure(eigenmetric.SpectralMetric(), split, "The defaults")


def wide_alpha_cml(data: Data) -> Measurement:
    return _wide(data, eigenmetric.AlphaCML())


def wide_spectral(data: Data) -> Measurement:
    return _wide(data, eigenmetric.SpectralMetric())


def _wide(data: Data, model: Any) -> Measurement:
    steps = data.pick(10, 2)
    split = _split(data, "wide", data.pick(10, 4), 6)
    return _measure(model.set_params(max_iter=steps), split, f"`max_iter={steps}`")


def _measure(model: Any, split: Split, settings: str) -> Measurement:
    seconds = _seconds(model, split)
    X, _, queries = split
    method = f"{settings}, on {len(X):,} matrices and {len(queries):,} queries: {model.n_iter_} steps."
    return Measurement(seconds, peak_gigabytes(), method)


def _split(data: Data, name: str, n_train: int, n_queries: int) -> Split:
    """So many of each class."""
    X, y = data.load(name)
    ranks = ranks_in_class(y)
    train = ranks < n_train
    return X[train], y[train], X[~train & (ranks < n_train + n_queries)]


def _seconds(learner: Any, split: Split) -> float:
    X, y, queries = split
    pipeline = make_pipeline(learner.set_params(output="log"), eigenmetric.KNN(input="log"))
    return fastest(lambda: pipeline.fit(X, y).predict(queries), 0).seconds
