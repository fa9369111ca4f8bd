"""A stack of matrices decomposed on one thread, beside NumPy."""

import numpy as np

from benchmarks.data import Data
from benchmarks.timing import Measurement, fastest, peak_gigabytes
from eigenmetric.geometry.eigen import eigh_descending, solver_for


def decompose(data: Data, name: str, d: int) -> Measurement:
    """Of the first ``d`` channels of the samples ``name``."""
    X = data.load(name)[0]
    X, budget = np.ascontiguousarray(X[: min(2048, 12_000_000 // d**2), :d, :d]), data.pick(1.5, 0)
    ours, peak = fastest(lambda: eigh_descending(X), budget, threads=1), peak_gigabytes()
    peer = fastest(lambda: np.linalg.eigh(X), budget, threads=1)
    (values, vectors), expected = ours.answer, peer.answer[0][:, ::-1]
    errors = np.maximum(
        np.abs(values - expected), np.abs(X @ vectors - vectors * values[:, None]).max(axis=1)
    )
    error = float((errors / expected[:, :1]).max())
    solver = f"{kernel.lanes} lanes" if (kernel := solver_for(d)) else "LAPACK"
    method = (
        f"{len(X):,} matrices, by {solver}. Eigenvalues and residuals are off by {error:.0e} of the largest "
        "eigenvalue, and 1e-13 is allowed."
    )
    return Measurement(ours.seconds, peak, method, peer.seconds, error < 1e-13)
