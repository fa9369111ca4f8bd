from functools import partial

import numpy as np
import pytest
from scipy.linalg import logm
from scipy.spatial.distance import pdist
from synthetic import from_spectrum, rotations, wishart_classes
from threadpoolctl import threadpool_limits

from eigenmetric.errors import InputError
from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.estimators.metric_learning.spectral.learner import SpectralMetric
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates
from eigenmetric.estimators.metric_learning.spectral.shared_map import SharedMap
from eigenmetric.estimators.metric_learning.spectral.soft_solver import objective
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.geometry.validation import as_logs, as_points, as_spectra

OPTIONS = [
    {},
    {"offsets": False},
    {"congruence": False},
    {"smoothness": 0.0},
    {"recentre": True},
    {"across_groups": False},
]


def distances(X, y, groups=None, **settings):
    logs = SpectralMetric(output="log", **settings).fit_transform(X, y, groups=groups)
    return pdist(as_points(logs, "log"))


def with_ties(n=30, d=6):
    """A ridge on covariances of rank 3 or 4."""
    frames = np.random.default_rng(0).normal(size=(n, d, 4))
    frames[::3, :, 0] = 0
    y = np.arange(n) % 2
    frames[:, 0] *= 1 + y[:, None]
    return frames @ frames.mT + 0.01 * np.eye(d), y


@pytest.mark.parametrize("offsets", [False, True])
@pytest.mark.parametrize("smoothness", [0.0, 2.0])
@pytest.mark.parametrize("congruence", [False, True])
def test_gradient_equals_finite_differences(offsets, smoothness, congruence):
    X, y = with_ties()
    spectra = as_spectra(X)
    coordinates = Coordinates(spectra, offsets, smoothness, congruence)
    problem = SharedMap(spectra, coordinates)
    neighbors, measure = problem.mine(np.zeros(coordinates.size), y, np.arange(30) // 25, 8)
    f = partial(objective, distances=measure, neighbors=neighbors, sharpness=3.0, pull=0.1)
    x = 0.3 * np.random.default_rng(1).normal(size=coordinates.size + 1)
    numeric = [(f(x + step)[0] - f(x - step)[0]) / 2e-6 for step in 1e-6 * np.eye(len(x))]
    np.testing.assert_allclose(f(x)[1], numeric, atol=1e-7)


def test_transform_is_the_stated_map():
    X, y = wishart_classes()
    model = SpectralMetric().fit(X, y)
    level, W = model.map_.level, model.map_.congruence
    values, U = np.linalg.eigh(X[0])
    new = model.alpha_[::-1] * (np.log(values) - level) + model.map_.offsets[::-1]
    expected = W.T @ U @ np.diag(new) @ U.T @ W + level * np.eye(5)
    np.testing.assert_allclose(logm(model.transform(X[:1])[0]), expected, atol=1e-9)


@pytest.mark.parametrize("settings", OPTIONS, ids=str)
def test_units_and_channel_order_change_no_distance_even_at_ties(settings):
    X, y = with_ties()
    order, groups = np.random.default_rng(2).permutation(6), np.arange(30) // 6
    expected = distances(X, y, groups, **settings)
    for changed in (1e-12 * X, X[:, order][:, :, order]):
        np.testing.assert_allclose(distances(changed, y, groups, **settings), expected, rtol=1e-6)


@pytest.mark.parametrize("settings", OPTIONS[1:], ids=str)
def test_each_option_matters(settings):
    X, y = wishart_classes()
    groups = np.arange(60) // 12
    assert not np.allclose(distances(X, y, groups, **settings), distances(X, y, groups), rtol=1e-3)


def test_finds_the_eigenvalues_that_tell_the_class():
    random, y = np.random.default_rng(0), np.arange(240) % 2
    e = np.linspace(6, -6, 6) + random.normal(size=(240, 6)) * [0.6, 0.6, 0.6, 0.6, 0.1, 0.1]
    e[:, 4:] += 0.4 * y[:, None]
    X = from_spectrum(e, np.linalg.qr(np.eye(6) + 0.05 * random.normal(size=(240, 6, 6)))[0])
    model = SpectralMetric(congruence=False).fit(X[:120], y[:120])
    before, after = (KNN().fit(Z[:120], y[:120]).score(Z[120:], y[120:]) for Z in (X, model.transform(X)))
    assert np.abs(model.alpha_[4:]).min() > 2 * np.abs(model.alpha_[:3]).max()
    assert after > max(before + 0.1, 0.95)


def test_recentring_undoes_a_shared_mixing():
    X, y = wishart_classes()
    A = np.random.default_rng(3).normal(size=(5, 5))
    np.testing.assert_allclose(
        distances(A @ X @ A.T, y, recentre=True), distances(X, y, recentre=True), rtol=1e-5
    )


def test_recentring_keeps_determinants_of_ill_conditioned_matrices():
    spectra = as_spectra(from_spectrum(np.tile(np.linspace(0, -28, 4), (6, 1)), rotations(6, 4)))
    whitener = np.diag([1e3, 1.0, 1.0, 1e-3])
    np.testing.assert_allclose(recentre(spectra, whitener).log_values.sum(axis=1), -56, atol=0.01)
    assert np.linalg.eigvalsh(mean_whitener(spectra)).min() > 0


def test_logarithms_in_give_the_same_as_matrices():
    X, y = wishart_classes()
    np.testing.assert_allclose(distances(as_logs(X), y, input="log"), distances(X, y), rtol=1e-6)


@pytest.mark.parametrize("identical", [False, True])
def test_keeps_the_unlearned_metric_without_neighbours(identical):
    X, y = wishart_classes(1)
    if identical:
        X, y = np.repeat(X[:1], 8, axis=0), np.arange(8) % 2
    with pytest.warns(NothingToLearnWarning):
        model = SpectralMetric().fit(X, y)
    np.testing.assert_allclose(model.transform(X), X, atol=1e-12)
    assert model.stop_reason_ == "nothing to learn"


def test_records_its_steps():
    model = SpectralMetric(max_iter=6).fit(*wishart_classes())
    assert (model.n_iter_, model.stop_reason_) == (6, "reached max_iter")
    assert model.fit_summary()["objective"][-1] < model.objective_[0]


def test_refuses_a_list_of_one():
    with pytest.raises(InputError, match="n_neighbors=1"):
        SpectralMetric(n_neighbors=1).fit(*wishart_classes())


@pytest.mark.slow
def test_threads_change_nothing():
    X, y = wishart_classes(30, d=110, n_classes=3)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(SpectralMetric(max_iter=2).fit(X, y).map_.congruence)
    np.testing.assert_array_equal(*results)
