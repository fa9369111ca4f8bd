import os
import shutil
import subprocess
import sys
from decimal import Decimal, localcontext
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from planted import texture_covariances
from pyriemann.geometry.distance import distance_poweuclid, pairwise_distance
from synthetic import from_spectrum, random_spd, rotations
from threadpoolctl import threadpool_limits

from eigenmetric import pairwise_distances
from eigenmetric.geometry import curved
from eigenmetric.geometry.distances import Metric, canonical_metric
from eigenmetric.geometry.kernels import compiler
from eigenmetric.geometry.validation import as_logs

METRICS = get_args(Metric)
CURVED = ("affine-invariant", "stein", "bures-wasserstein")


def apply(function, X):
    values, U = np.linalg.eigh(X)
    return (U * function(values)) @ U.T


def log_cholesky(X):
    L = np.linalg.cholesky(X)
    return np.tril(L, -1) + np.diag(np.log(np.diag(L)))


def plain(X, Y, metric):
    """Each formula as it is printed."""
    norm, logdet = np.linalg.norm, lambda A: np.linalg.slogdet(A)[1]
    root, whitener = apply(np.sqrt, X), apply(lambda w: w**-0.5, X)
    return {
        "log-euclidean": norm(apply(np.log, X) - apply(np.log, Y)),
        "affine-invariant": norm(apply(np.log, whitener @ Y @ whitener)),
        "stein": np.sqrt(logdet((X + Y) / 2) - logdet(X) / 2 - logdet(Y) / 2),
        "cholesky": norm(np.linalg.cholesky(X) - np.linalg.cholesky(Y)),
        "log-cholesky": norm(log_cholesky(X) - log_cholesky(Y)),
        "power-euclidean": 2 * norm(root - apply(np.sqrt, Y)),
        "euclidean": norm(X - Y),
        "harmonic": norm(np.linalg.inv(X) - np.linalg.inv(Y)),
        "bures-wasserstein": np.sqrt(np.trace(X + Y - 2 * apply(np.sqrt, root @ Y @ root))),
    }[metric]


@pytest.mark.parametrize("d", [1, 2, 3, 8, 21])
@pytest.mark.parametrize("metric", METRICS)
def test_each_distance_equals_its_formula(metric, d):
    X, Y = random_spd(3, d, 1), random_spd(11, d, 2)
    expected = [[plain(x, y, metric) for y in Y] for x in X]
    np.testing.assert_allclose(pairwise_distances(X, Y, metric), expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("metric", "theirs"),
    [
        ("log-euclidean", "logeuclid"),
        ("affine-invariant", "riemann"),
        ("euclidean", "euclid"),
        ("harmonic", "harmonic"),
        ("stein", "logdet"),
        ("cholesky", "chol"),
        ("log-cholesky", "logchol"),
        ("bures-wasserstein", "wasserstein"),
    ],
)
def test_distances_agree_with_pyriemann_on_real_matrices(metric, theirs):
    X, _ = texture_covariances()
    expected = pairwise_distance(X[:10], X[10:25], metric=theirs)
    np.testing.assert_allclose(pairwise_distances(X[:10], X[10:25], theirs), expected, rtol=1e-7)
    assert canonical_metric(theirs) == canonical_metric(metric) == metric


@pytest.mark.parametrize("power", [-1.0, 0.25, 2])
def test_the_power_euclidean_distance_agrees_with_pyriemann(power):
    X, _ = texture_covariances()
    ours = pairwise_distances(X[:1], X[1:2], "power-euclidean", power=power)
    assert ours[0, 0] == pytest.approx(distance_poweuclid(X[0], X[1], power))


@pytest.mark.parametrize("metric", METRICS)
def test_the_axioms_of_a_metric_hold(metric):
    X = random_spd(20, 4)
    X[7] = X[3]
    D = pairwise_distances(X, metric=metric)
    np.testing.assert_array_equal(D, D.T)
    np.testing.assert_array_equal(D == 0, (X[:, None] == X).all(axis=(2, 3)))
    assert (D[:, None, :] <= D[:, :, None] + D + 1e-12).all()
    np.testing.assert_allclose(pairwise_distances(X, X.copy(), metric), D, rtol=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_each_metric_has_just_its_own_invariances(metric):
    X, (R,) = random_spd(6, 4), rotations(1, 4)
    A = R * [1, 2, 3, 4]
    changed = {
        "rotation": (R @ X @ R.T, set(METRICS) - {"cholesky", "log-cholesky"}),
        "congruence": (A @ X @ A.T, {"affine-invariant", "stein"}),
        "inversion": (np.linalg.inv(X), {"affine-invariant", "stein", "log-euclidean"}),
        "units": (1e-12 * X, {"affine-invariant", "stein", "log-euclidean"}),
    }
    D = pairwise_distances(X, metric=metric)
    for name, (Y, invariant) in changed.items():
        assert np.allclose(pairwise_distances(Y, metric=metric), D, rtol=1e-9) == (metric in invariant), name


@pytest.mark.parametrize("metric", ["cholesky", "power-euclidean", "bures-wasserstein"])
@pytest.mark.parametrize("unit", [1e-12, 1e60])
def test_the_other_distances_scale_with_the_root_of_the_units(metric, unit):
    X = random_spd(6, 4)
    expected = np.sqrt(unit) * pairwise_distances(X, metric=metric)
    np.testing.assert_allclose(pairwise_distances(unit * X, metric=metric), expected, rtol=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_logarithms_give_the_same_distances(metric):
    X = random_spd(5, 4)
    from_logs = pairwise_distances(as_logs(X), metric=metric, input="log")
    np.testing.assert_allclose(from_logs, pairwise_distances(X, metric=metric), rtol=1e-9)


def precise_apply(function, A):
    """A function of a symmetric matrix of Decimals, by Jacobi's rotations."""
    A, U = A.copy(), np.eye(len(A), dtype=int).astype(object)
    for _ in range(9):
        for p, q in zip(*np.triu_indices(len(A), 1), strict=True):
            if abs(A[p, q]) > Decimal("1e-90"):
                theta = (A[q, q] - A[p, p]) / (2 * A[p, q])
                t = (1 / (abs(theta) + (theta**2 + 1).sqrt())).copy_sign(theta)
                R = np.array([[1, t], [-t, 1]]) / (t**2 + 1).sqrt()
                A[:, [p, q]], U[:, [p, q]] = A[:, [p, q]] @ R, U[:, [p, q]] @ R
                A[[p, q]] = R.T @ A[[p, q]]
    return (U * [function(value) for value in np.diag(A)]) @ U.T


def precise_cholesky(A, diagonal):
    A, L = A.copy(), np.zeros(A.shape, dtype=object)
    for k in range(len(A)):
        L[k:, k] = A[k:, k] / A[k, k].sqrt()
        A -= np.outer(L[:, k], L[:, k])
        L[k, k] = diagonal(L[k, k])
    return L


def precise_distances(X, Y):
    """The distances between two stored matrices, worked to 70 digits."""
    with localcontext(prec=70):
        X, Y = (np.vectorize(Decimal)(A) for A in (X, Y))
        log, root = (lambda A, f=f: precise_apply(f, A) for f in (Decimal.ln, Decimal.sqrt))
        half, whitener = root(X), precise_apply(lambda value: 1 / value.sqrt(), X)
        squared = {
            "log-euclidean": ((log(X) - log(Y)) ** 2).sum(),
            "affine-invariant": (log(whitener @ Y @ whitener) ** 2).sum(),
            "stein": np.trace(log((X + Y) / 2) - (log(X) + log(Y)) / 2),
            "power-euclidean": 4 * ((half - root(Y)) ** 2).sum(),
            "euclidean": ((X - Y) ** 2).sum(),
            "harmonic": ((whitener @ whitener - precise_apply(lambda value: 1 / value, Y)) ** 2).sum(),
            "bures-wasserstein": np.trace(X + Y - 2 * root(half @ Y @ half)),
        }
        for name, diagonal in (("cholesky", abs), ("log-cholesky", Decimal.ln)):
            squared[name] = ((precise_cholesky(X, diagonal) - precise_cholesky(Y, diagonal)) ** 2).sum()
        return {name: float(value.sqrt()) for name, value in squared.items()}


@pytest.mark.parametrize("kind", ["unrelated", "same axes", "opposed", "near"])
def test_distances_are_accurate_at_condition_number_1e10(kind):
    e, U = np.tile(np.linspace(0, -np.log(1e10), 6), (2, 1)), rotations(2, 6, 3)
    if kind != "unrelated":
        U[1] = U[0]
        noise = np.random.default_rng(0).normal(size=6)
        e[1] = {"same axes": e[0] + noise, "opposed": e[0, ::-1], "near": e[0] + noise / 30}[kind]
    X = from_spectrum(e, U)
    for metric, expected in precise_distances(*X).items():
        # One rounding of the entries moves the smallest eigenvalue by a millionth.
        # The harmonic distance rests on the smallest eigenvalues, which keep only six digits here.
        rel = 1e-4 if metric == "harmonic" else 1e-5
        assert pairwise_distances(X, metric=metric)[0, 1] == pytest.approx(expected, rel=rel, abs=0), metric


@pytest.mark.parametrize("metric", METRICS)
def test_nearly_equal_matrices_keep_their_digits(metric):
    X = random_spd(3, 4)
    X[1] = X[0] + 1e-8 * X[2]
    expected = precise_distances(X[0], X[1])[metric]
    assert pairwise_distances(X, metric=metric)[0, 1] == pytest.approx(expected, rel=1e-5, abs=0)


@pytest.mark.parametrize("metric", CURVED)
def test_neither_threads_nor_tiles_change_a_distance(metric):
    X = random_spd(530, 3)
    with threadpool_limits(1):
        serial = pairwise_distances(X, metric=metric)
    with threadpool_limits(2):
        np.testing.assert_array_equal(pairwise_distances(X, metric=metric), serial)
    for i, j in [(0, 529), (529, 255), (513, 520), (256, 257)]:
        assert serial[i, j] == pytest.approx(plain(X[i], X[j], metric))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "stien"}, "'stien'.*'stein'"),
        ({"input": "logs"}, "'logs'.*'log'"),
        ({"power": 0}, "power=0"),
        ({"Y": random_spd(2, 4)}, r"\(3, 3\).*\(4, 4\)"),
        ({"Y": np.ma.array(random_spd(2, 3))}, "^Y .*masked"),
        ({"Y": [[np.ma.array(row) for row in np.eye(3)]], "metric": "stein"}, "^Y .*masked"),
        ({"Y": np.zeros((2, 3, 3)), "metric": "stein"}, "Y: 2 of 2 samples .* singular"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        pairwise_distances(random_spd(2, 3), **arguments)


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME names the user's cache on Linux")
@pytest.mark.parametrize("user_cache", [True, False])
@pytest.mark.slow
def test_kernels_run_from_an_install_that_cannot_be_written(tmp_path, user_cache):
    for name in ("compiler.py", "lanes.py"):
        shutil.copy(Path(compiler.__file__).with_name(name), tmp_path)
    source = "from compiler import compiled\n@compiled\ndef double(x):\n    return 2 * x\n"
    Path(tmp_path, "kernel.py").write_text(source)
    # A file in the folder's place stops even a user who may write anywhere.
    (tmp_path / "__pycache__").touch()
    cache = tmp_path / ("cache" if user_cache else "__pycache__/cache")
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", "import kernel; assert kernel.double(2) == 4"]
    subprocess.run(command, cwd=tmp_path, env=environment | {"XDG_CACHE_HOME": str(cache)}, check=True)
    assert any(tmp_path.rglob("*.nbc")) == user_cache


@pytest.mark.parametrize("condition", [1e6, 1e10, 1e22])
@pytest.mark.parametrize("metric", CURVED)
def test_the_kernels_equal_the_slow_path_however_ill_conditioned(metric, condition, monkeypatch):
    e = np.linspace(0, -np.log(condition), 7) + np.random.default_rng(0).normal(size=(20, 7))
    U = rotations(20, 7)
    logs = (U * e[:, None, :]) @ U.mT
    cases = [(logs, None), (logs[:11], logs[9:])]
    fast = [pairwise_distances(X, Y, metric, input="log") for X, Y in cases]
    monkeypatch.setattr(curved, "_TOLERANCE", 0.0)
    for (X, Y), found in zip(cases, fast, strict=True):
        exact = pairwise_distances(X, Y, metric, input="log")
        # Beyond what float64 can store, the kernel can miss that two matrices are identical.
        slack = 1e-3 if condition > 1e16 and metric == "affine-invariant" else 0
        np.testing.assert_allclose(found, exact, rtol=3e-6, atol=slack)
