"""LMNN beside metric-learn, each judged by one plain statement of Weinberger and Saul's objective."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from benchmarks.data import Data, ranks_in_class
from benchmarks.timing import THREADS, Measurement, fastest, peak_gigabytes
from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.cayley_klein.lmnn import LMNN

_ENVIRONMENT = Path(__file__).parents[1] / ".venv-metric-learn"
_PACKAGES = ("metric-learn==0.7.0", "scikit-learn==1.5.2")
"""metric-learn fails with the scikit-learn that eigenmetric needs."""


def lmnn(data: Data) -> Measurement:
    X, y = data.load("vectors")
    train = ranks_in_class(y) < data.pick(30, 10)
    X, y = PCA(data.pick(40, 10), svd_solver="full").fit_transform(X[train]), y[train]
    X /= np.sqrt(np.mean(np.sum(X**2, axis=1)))

    source, target = data.work / "lmnn-in.npz", data.work / "lmnn-out.npz"
    np.savez(source, X=X, y=y)
    script = Path(__file__).with_name("lmnn_peer.py")
    subprocess.run(
        [_peer_python(), "-P", script, source, target, data.pick("1000", "20"), str(THREADS)], check=True
    )
    peer = np.load(target)
    goal = objective(peer["points"], X, y)

    model = LMNN(n_neighbors=3, margin=1.0, penalty=0.0, whitening=0.0, squared=True, tol=0.0)
    for steps in np.unique(np.geomspace(1, 1000, 50).astype(int)):
        reached = objective(model.set_params(max_iter=int(steps)).fit_transform(X, y), X, y)
        if reached <= goal:
            break
    ours = fastest(partial(model.fit, X, y), data.pick(1.5, 0))
    return Measurement(
        ours.seconds,
        peak_gigabytes(),
        f"{len(X)} PubFig faces on {X.shape[1]} principal axes, 3 target neighbours, squared distances, no "
        f"penalty and no search. From {objective(X, X, y):,.0f}, metric-learn 0.7.0 (BLAS threads: "
        f"{peer['threads']}; first rate 0.01) stops at {goal:,.1f} after {peer['steps']} steps. Ours is "
        f"given the steps that it needs to get as low, and reaches {reached:,.1f} in {model.n_iter_}.",
        float(peer["seconds"]),
        reached <= goal,
    )


def objective(points: Array, X: Array, y: Array) -> float:
    """Σ d²_ij + Σ [1 + d²_ij − d²_il]₊ among ``points``, with the 3 target neighbours j found in ``X``."""
    same = y[:, None] == y
    targets = np.where(same, cdist(X, X), np.inf).argsort(axis=1)[:, 1:4]
    squared = cdist(points, points, "sqeuclidean")
    near = np.take_along_axis(squared, targets, axis=1)
    return float(near.sum() + (np.maximum(1 + near[:, :, None] - squared[:, None], 0) * ~same[:, None]).sum())


def _peer_python() -> Path:
    """The interpreter of metric-learn's environment, which is made on first use."""
    python, ready = _ENVIRONMENT / "bin" / "python", _ENVIRONMENT / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", _ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *_PACKAGES], check=True)
        ready.touch()
    return python
