"""The answer to one raw trial, as a brain-computer interface waits for it."""

from functools import partial
from typing import Any

import numpy as np
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import eigenmetric
from benchmarks import runs, simulated
from benchmarks.data import Data
from benchmarks.timing import Measurement, fastest, peak_gigabytes
from eigenmetric.arrays import Array


def one_trial(data: Data) -> Measurement:
    trials, n = simulated.gesture_trials(1100), 1000
    X, y, file = trials["X"], trials["y"], data.work / "trials-of-gestures.npz"
    np.savez(file, X=X[:n], y=y[:n])
    settings = "reading.time_axis=columns", "comparison.methods=[auto-classifier]"
    out = runs.run(data.work, ["--data", file, *(f"--set={one}" for one in settings)]).out
    models = [eigenmetric.load(out / "model.npz")]
    models += [
        make_pipeline(Covariances(one), TangentSpace(), LogisticRegression()).fit(X[:n], y[:n])
        for one in ("lwf", "scm")
    ]
    ours, peer, unshrunk = (
        fastest(partial(_one_by_one, model, X[n:]), data.pick(2, 0), 1) for model in models
    )
    scores, n_queries = [np.mean(one.answer == y[n:]) for one in (ours, peer)], len(X) - n
    method = (
        "The loaded model of a run, on simulated trials of 8 channels, with its checks of the input. Both "
        "shrink the covariance by Ledoit and Wolf's rule. Without that the peer takes "
        f"{unshrunk.seconds / n_queries:.2g} s. "
        f"Ours labels {scores[0]:.0%} rightly, which must not be below the peer's {scores[1]:.0%}."
    )
    return Measurement(
        ours.seconds / n_queries,
        peak_gigabytes(),
        method,
        peer.seconds / n_queries,
        bool(scores[0] >= scores[1]),
    )


def _one_by_one(model: Any, trials: Array) -> Array:
    return np.concatenate([model.predict(one[None]) for one in trials])
