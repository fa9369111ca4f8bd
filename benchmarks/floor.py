"""The floor: one ``eigh`` of the training matrices of a split, and one Gram product of their log-vectors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.data import Data, ranks_in_class
from benchmarks.timing import THREADS, at_best_setting, fastest
from eigenmetric.arrays import Array
from eigenmetric.geometry.validation import as_points


def half_split(data: Data) -> tuple[Array, Array]:
    """The training half of the Brodatz tiles."""
    X, y = data.load("tiles")
    train = ranks_in_class(y) < 32
    return X[train], y[train]


def floor_seconds(data: Data) -> float:
    """Each of the two parts at its best thread setting. Measured once in a run."""
    path = data.work / "floor.txt"
    if not path.exists():
        X, _ = half_split(data)
        Z, budget = as_points(X), data.pick(1.5, 0)
        with ThreadPoolExecutor(THREADS) as pool:
            shared = fastest(lambda: list(pool.map(np.linalg.eigh, np.array_split(X, 16))), budget, threads=1)
        whole = at_best_setting(lambda: np.linalg.eigh(X), 0)
        gram = at_best_setting(lambda: Z @ Z.T, budget / 2)
        path.write_text(str(min(shared.seconds, whole.seconds) + gram.seconds))
    return float(path.read_text())
