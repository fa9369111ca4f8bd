import numpy as np
import pytest

from eigenmetric.estimators.classifiers.kernel_covariance import CovJHSVM, divergences


def linear(A, B):
    return A @ B.T


def test_with_a_linear_kernel_the_divergence_is_a_limit_of_the_jeffreys_divergence():
    random, ridge = np.random.default_rng(0), 1e-7
    series = [random.normal(size=(3 + i % 4, 8)) for i in range(18)]
    for rank, found in zip([2, 5], divergences(series, None, linear, [2, 5]), strict=True):
        values, U = np.linalg.eigh([np.cov(table.T, bias=True) for table in series])
        C = (U[..., -rank:] * values[:, None, -rank:]) @ U[..., -rank:].mT + ridge * np.eye(8)
        traces = np.einsum("aij,bij->ab", np.linalg.inv(C), C)
        np.testing.assert_allclose(found, 2 * ridge * ((traces + traces.T) / 2 - 8), atol=1e-4)
        np.testing.assert_allclose(divergences(series[:3], series, linear, [rank])[0], found[:3], atol=1e-10)


def test_it_tells_apart_series_whose_plain_covariances_are_equal():
    random, y = np.random.default_rng(0), np.tile(["ring", "cloud"], 20)
    series = [random.normal(size=(40 + i, 2)) for i in range(40)]
    series[::2] = [np.sqrt(2) * table / np.linalg.norm(table, axis=1, keepdims=True) for table in series[::2]]
    model = CovJHSVM((0.25, 1.0), (3, 6), gamma=1.0, max_frames=60).fit(series[:20], y[:20])
    assert model.score(series[20:], y[20:]) >= 0.95
    assert set(model.best_params_) == {"width", "rank", "gamma", "C"}
    assert max(map(len, model.series_)) <= 60


@pytest.mark.parametrize(
    ("odd", "message"),
    [(np.ones((1, 2)), r"\(1, 2\)"), (np.ones((4, 3)), r"\(4, 3\)"), (np.full((4, 2), np.nan), "NaN")],
)
def test_a_faulty_series_is_named(odd, message):
    with pytest.raises(ValueError, match=f"Sample 1 of X.*{message}"):
        CovJHSVM().fit([np.eye(2), odd], [0, 1])
