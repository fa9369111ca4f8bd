"""Studies that are larger than any of the public data sets."""

import numpy as np

from eigenmetric.arrays import Array

Arrays = dict[str, Array]


def gestures(n: int) -> Arrays:
    """Covariances of 8 channels over 52 time points. Each subject mixes the sources otherwise."""
    random, n_classes, n_subjects = np.random.default_rng(0), 7, 20
    sizes = np.exp(
        0.3 * random.normal(size=(n_classes, 8)) + 0.2 * random.normal(size=(n_subjects, n_classes, 8))
    )
    mixing = np.eye(8) + 0.15 * random.normal(size=(n_subjects, 8, 8))
    y, subjects, X = (
        random.integers(n_classes, size=n),
        random.integers(n_subjects, size=n),
        np.empty((n, 8, 8)),
    )
    for rows in np.array_split(np.arange(n), n // 10_000 + 1):
        sources = sizes[subjects[rows], y[rows], :, None] * random.normal(size=(len(rows), 8, 52))
        signals = mixing[subjects[rows]] @ sources
        X[rows] = signals @ signals.mT / 52
    return {"X": X, "y": y, "groups": subjects}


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
