"""α-CML in every leave-one-out fold of the hardest pairs of Brodatz classes."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import Data
from benchmarks.floor import floor_seconds
from benchmarks.timing import THREADS, Measurement, fastest, peak_gigabytes
from eigenmetric.arrays import Array
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.estimators.metric_learning.alpha_cml.learner import AlphaCML
from eigenmetric.evaluation.design.hardest_pairs import hardest_pairs
from eigenmetric.geometry.validation import as_points, as_spectra

Pair = tuple[Array, Array]


def alpha_cml(data: Data) -> Measurement:
    X, y = data.load("tiles")
    labels, step = y.astype(str), data.pick(1, 4)
    masks = [np.isin(labels, names) for names in hardest_pairs(as_points(X), labels, data.pick(15, 2))]
    pairs = [(X[mask][::step], y[mask][::step]) for mask in masks]
    small = pairs[0][0][::4], pairs[0][1][::4]
    with ProcessPoolExecutor(THREADS, get_context("spawn"), fit_folds, (small,)) as pool:
        list(pool.map(fit_folds, [small] * 2 * THREADS))
        ours = fastest(lambda: list(pool.map(fit_folds, pairs)), 0)
    models, peaks = zip(*ours.answer, strict=True)
    return Measurement(
        ours.seconds,
        max(*peaks, peak_gigabytes()),
        f"Decomposing, mining and learning with t = 3, for {len(pairs)} pairs of classes in {THREADS} "
        "processes of one thread each; the memory is that of the largest. In the first fold of each pair, a "
        "plain `fit` must find the same 7 neighbours of the test sample.",
        floor_seconds(data),
        all(_as_plain(fitted[0], *pair) for fitted, pair in zip(models, pairs, strict=True)),
    )


def fit_folds(pair: Pair) -> tuple[list[AlphaCML], float]:
    X, y = pair
    folds = [np.delete(np.arange(len(y)), i) for i in range(len(y))]
    with threadpool_limits(1):
        return AlphaCML(output="log").fit_folds(as_spectra(X), y, None, folds), peak_gigabytes()


def _as_plain(shared: AlphaCML, X: Array, y: Array) -> bool:
    logs = [model.transform(X) for model in (shared, AlphaCML(output="log").fit(X[1:], y[1:]))]
    fast, plain = (KNN(7, input="log").fit(L[1:], y[1:]).kneighbors(L[:1])[1] for L in logs)
    return np.array_equal(fast, plain)
