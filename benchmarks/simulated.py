"""Studies that are larger than any of the public data sets."""

import numpy as np

from eigenmetric.arrays import Array

Arrays = dict[str, Array]
_N_TIMES = 52


def gestures(n: int) -> Arrays:
    """The covariances of ``gesture_trials``."""
    found = gesture_trials(n)
    return found | {"X": found["X"] @ found["X"].mT / _N_TIMES}


def gesture_trials(n: int) -> Arrays:
    """8 channels over 52 time points. Each subject mixes the sources otherwise."""
    random, n_classes, n_subjects = np.random.default_rng(0), 7, 20
    sizes = np.exp(
        0.3 * random.normal(size=(n_classes, 8)) + 0.2 * random.normal(size=(n_subjects, n_classes, 8))
    )
    mixing = np.eye(8) + 0.15 * random.normal(size=(n_subjects, 8, 8))
    y, subjects = random.integers(n_classes, size=n), random.integers(n_subjects, size=n)
    sources = random.normal(size=(n, 8, _N_TIMES))
    return {"X": (mixing[subjects] * sizes[subjects, y, None]) @ sources, "y": y, "groups": subjects}


def connectomes(n: int, d: int) -> Arrays:
    """Shrunk correlations of ``d`` regions in 17 networks. In patients, some regions join a second one."""
    random, y, X = np.random.default_rng(0), np.arange(n) % 2, np.empty((n, d, d))
    loadings = np.tile(np.eye(17)[np.arange(d) * 17 // d], (2, 1, 1))
    loadings[1, : d // 17, 5] = 0.25
    for row in range(n):
        own = loadings[y[row]] + 0.25 * random.normal(size=(d, 17))
        signals = own @ random.normal(size=(17, 200)) + random.normal(size=(d, 200))
        X[row] = 0.8 * np.corrcoef(signals) + 0.2 * np.eye(d)
    return {"X": X, "y": y}
