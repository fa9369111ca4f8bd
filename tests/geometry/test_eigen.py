"""The C kernel, in every width that this processor can run, beside LAPACK."""

import shutil

import numpy as np
import pytest
from scipy.linalg import block_diag

from eigenmetric.geometry import eigen
from eigenmetric.geometry.eigen import eigh_descending
from eigenmetric.geometry.native.library import eigensolvers

EPS = np.finfo(float).eps


def rotated(values, random):
    axes = np.linalg.qr(random.normal(size=(len(values),) * 2))[0]
    return (axes * values) @ axes.T


def in_unequal_units(d, random):
    units = 10.0 ** random.uniform(-5, 5, d)
    return units[:, None] * rotated(random.uniform(1, 10, d), random) * units


def short_series(d, random):
    series = random.normal(size=(d, d // 3 + 1))
    return series @ series.T


KINDS = {
    "plain": lambda d, random: rotated(random.lognormal(size=d), random),
    "indefinite": lambda d, random: rotated(random.normal(size=d), random),
    "tied": lambda d, random: rotated(random.integers(1, 4, d).astype(float), random),
    "nearly tied": lambda d, random: rotated(1 + 1e-13 * random.normal(size=d), random),
    "graded": lambda d, random: rotated(np.logspace(0, -15, d), random),
    "unequal units": in_unequal_units,
    "singular": short_series,
    "shrunk": lambda d, random: short_series(d, random) + 0.1 * np.eye(d),
    "ones": lambda d, random: np.ones((d, d)),
    "diagonal": lambda d, random: np.diag(random.integers(0, 3, d) + 1.0),
    "blocks": lambda d, random: block_diag(*[rotated(np.arange(1.0, 4), random)] * d)[:d, :d],
    "wilkinson": lambda d, random: np.diag(np.abs(np.arange(d) - d // 2)) + np.eye(d, k=1) + np.eye(d, k=-1),
    "no diagonal": lambda d, random: np.eye(d, k=1) + np.eye(d, k=-1) + (d == 1),
    "huge": lambda d, random: 1e200 * rotated(random.lognormal(size=d), random),
    "tiny": lambda d, random: 1e-200 * rotated(random.lognormal(size=d), random),
}


@pytest.fixture(params=[8, 4, 2])
def kernel(request):
    found = [kernel for kernel in eigensolvers() if kernel.lanes == request.param]
    return found[0] if found else pytest.skip(f"no kernel of {request.param} lanes here")


def decomposed(kernel, S):
    values, vectors = np.empty(S.shape[:2]), np.empty(S.shape)
    kernel.decompose(S, values, vectors)
    return values, vectors


def of_every_kind(d, seed):
    random = np.random.default_rng([d, seed])
    stack = np.array([make(d, random) for make in KINDS.values()], dtype=float)
    return (stack + stack.mT) / 2


@pytest.mark.skipif(not shutil.which("cc"), reason="without a compiler, LAPACK does all the work")
def test_installing_has_built_the_kernel():
    assert eigensolvers()[-1].lanes == 2


@pytest.mark.parametrize("d", [1, 2, 3, 4, 5, 8, 13, 22, 43, 90, 161])
@pytest.mark.slow
def test_it_is_as_accurate_as_lapack(kernel, d):
    for seed in range(20 if d < 30 else 2):
        S = of_every_kind(d, seed)
        S = S[S.any(axis=(1, 2))]
        values, vectors = decomposed(kernel, S)
        expected = np.linalg.eigvalsh(S)[:, ::-1]
        size, bound = np.abs(expected).max(axis=1, keepdims=True), (20 + 2 * d) * EPS
        assert (np.diff(values, axis=1) <= 0).all()
        assert np.abs((values - expected) / size).max() < bound
        assert np.abs((S @ vectors - vectors * values[:, None]) / size[:, None]).max() < bound
        assert np.abs(vectors.mT @ vectors - np.eye(d)).max() < bound


@pytest.mark.parametrize("d", [4, 22, 43])
def test_channels_in_unequal_units_keep_their_small_eigenvalues(kernel, d):
    random = np.random.default_rng(d)
    S = np.array([in_unequal_units(d, random) for _ in range(24)])
    # A Cholesky factor is accurate whatever the units, and so is its determinant.
    expected = 2 * np.log(np.diagonal(np.linalg.cholesky(S), axis1=1, axis2=2)).sum(axis=1)
    np.testing.assert_allclose(np.log(decomposed(kernel, S)[0]).sum(axis=1), expected, atol=1e-6)


@pytest.mark.parametrize("d", [2, 7, 43, 90])
def test_no_bit_depends_on_the_neighbours_in_the_stack(kernel, d):
    S = of_every_kind(d, 0)
    bad = np.stack([np.full((d, d), value) for value in (np.nan, np.inf, 0.0)])
    order = np.random.default_rng(0).permutation(len(S) + len(bad))
    values, vectors = (part[order.argsort()] for part in decomposed(kernel, np.concatenate([S, bad])[order]))
    assert np.isnan(values[len(S) :]).all()
    for row in range(len(S)):
        alone = decomposed(kernel, S[row : row + 1])
        assert (values[row].tobytes(), vectors[row].tobytes()) == (alone[0].tobytes(), alone[1].tobytes())


def test_lapack_takes_what_the_kernel_leaves_and_all_where_there_is_none(monkeypatch):
    S = np.stack([np.zeros((3, 3)), np.diag([1e-305, 3e-305, 2e-305]), np.triu(np.full((3, 3), 2.0))])
    expected = [[0, 0, 0], [3e-305, 2e-305, 1e-305], [4, 1, 1]]
    np.testing.assert_allclose(eigh_descending(S)[0], expected)
    monkeypatch.setattr(eigen, "eigensolvers", list)
    np.testing.assert_allclose(eigh_descending(S)[0], expected)
