"""One fit on the training half of Brodatz, beside the floor."""

import numpy as np

import eigenmetric
from benchmarks.data import Data
from benchmarks.floor import floor_seconds, half_split
from benchmarks.timing import Measurement, fastest, peak_gigabytes
from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_triplets
from eigenmetric.geometry.validation import as_points


def alpha_cml(data: Data) -> Measurement:
    X, y = half_split(data)
    model = eigenmetric.AlphaCML(5, 5.0, output="log")
    model.fit(X[-128:], y[-128:])
    ours, peak = fastest(lambda: model.fit(X, y), data.pick(6, 0)), peak_gigabytes()

    points = model.transform(X).reshape(len(X), -1) / np.sqrt(X.shape[1])
    products = points @ points.T
    i, j, k = mine_triplets(as_points(X), y, 5, model.max_triplets).T
    margins = products[k, k] - 2 * products[i, k] - products[j, j] + 2 * products[i, j]
    plain = model.penalty * np.maximum(model.margin_ - margins, 0).sum() - model.margin_
    return Measurement(
        ours.seconds,
        peak,
        f"t = 5 and λ = 5: {model.n_triplets_:,} triplets, {model.n_iter_} steps. The solver's last "
        "objective must equal that of the transformed matrices.",
        floor_seconds(data),
        bool(np.isclose(model.objective_[-1], plain, rtol=1e-6)),
    )


def spectral(data: Data) -> Measurement:
    X, y = half_split(data)
    model = eigenmetric.SpectralMetric()
    model.fit(X[-128:], y[-128:])
    ours, peak = fastest(lambda: model.fit(X, y), data.pick(6, 0)), peak_gigabytes()
    return Measurement(ours.seconds, peak, f"The defaults: {model.n_iter_} steps.", floor_seconds(data))


def auto(data: Data) -> Measurement:
    X, y = half_split(data)
    ours = fastest(lambda: eigenmetric.AutoMetric().fit(X, y), 0)
    return Measurement(ours.seconds, peak_gigabytes(), "The defaults, with the whole search.")
