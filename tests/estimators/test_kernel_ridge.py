import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from eigenmetric.estimators.ensemble import fourier_ridge, masking
from eigenmetric.estimators.ensemble.exact_kernel import RidgeProblem
from eigenmetric.estimators.ensemble.fourier_ridge import Draw
from eigenmetric.estimators.ensemble.last_steps import TrainingTargets, class_targets, kernel_ridge
from eigenmetric.estimators.ensemble.linear_part import linear_ridge
from eigenmetric.estimators.ensemble.random_features import FourierScorer, fourier_features


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("power", [1.0, 0.5])
@pytest.mark.parametrize(
    ("n", "counts"),
    [(300, (8192, 1)), (1100, (512, 1)), (300, (1e-9, 32768))],
    ids=["fitted to few samples", "fitted to many", "translated"],
)
def test_kernel_ridge_is_that_of_scikit_learn_and_random_features_come_close(power, n, counts, monkeypatch):
    monkeypatch.setattr(masking, "LEAST_ERROR", 0.0)
    monkeypatch.setattr(fourier_ridge, "_n_frequencies", lambda *_: counts)
    random = np.random.default_rng(0)
    points, queries = random.normal(size=(2, n, 3))
    weights = random.uniform(0.5, 2, n)
    targets = TrainingTargets(np.arange(n) % 2, np.sin(points[:, :1]) + 3, weights)
    unit = cdist(points, points, "sqeuclidean").mean()
    of_points, of_queries = (
        1 + np.exp(-((cdist(some, points, "sqeuclidean") / unit) ** power)) for some in (points, queries)
    )
    peer = KernelRidge(0.5, kernel="precomputed").fit(of_points, targets.values, weights)
    expected = peer.predict(of_queries)
    exact, drawn = (kernel_ridge(points, targets, draw, 1.0, 0.5, power) for draw in (None, Draw(0)))
    np.testing.assert_allclose(exact.scores(queries), expected, atol=2e-3)
    assert isinstance(drawn, FourierScorer)
    assert rms(drawn.scores(queries) - expected) < 0.04 * expected.std()


@pytest.mark.parametrize("p", [40, 200])
@pytest.mark.parametrize("settings", [(3.0, 0.3, 1.0), (1.0, 0.1, 0.5)], ids=["local", "sharp"])
def test_random_features_keep_the_accuracy_where_each_subject_has_classes_of_its_own(p, settings):
    random = np.random.default_rng(0)
    subject, y = random.integers(20, size=3000), random.integers(4, size=3000)
    places = random.normal(size=(20, 1, p)) + 1.6 / np.sqrt(p) * random.normal(size=(20, 4, p))
    points = places[subject, y] + 0.7 * random.normal(size=(3000, p))
    exact, drawn = (
        kernel_ridge(points[:1000], class_targets(y[:1000]), draw, *settings).scores(points[1000:])
        for draw in (None, Draw(0))
    )
    of_exact, of_drawn = (np.mean(scores.argmax(axis=1) == y[1000:]) for scores in (exact, drawn))
    assert of_exact > 0.4
    assert of_drawn > of_exact - 0.045


def test_the_mean_of_the_fits_on_parts_of_many_samples_comes_close_to_the_whole_fit(monkeypatch):
    random = np.random.default_rng(0)
    y = np.arange(1200) % 2
    points = random.normal(size=(1200, 30)) + y[:, None]
    exact = kernel_ridge(points[:900], class_targets(y[:900]), None, 1.0, 1.0).scores(points[900:])
    monkeypatch.setattr(fourier_ridge, "_n_frequencies", lambda *_: (1e-9, 16384))
    monkeypatch.setattr(fourier_ridge, "_MOST_SOLVED_TOGETHER", 450)
    drawn = kernel_ridge(points[:900], class_targets(y[:900]), Draw(0), 1.0, 1.0).scores(points[900:])
    assert rms(drawn - exact) < 0.1 * rms(exact)


def test_a_nearly_linear_kernel_fits_a_target_without_noise():
    random = np.random.default_rng(0)
    points = random.normal(size=(4000, 55))
    values = points @ random.normal(size=(55, 1))
    targets = TrainingTargets(np.zeros(3000, int), values[:3000], np.ones(3000))
    scorer = kernel_ridge(points[:3000], targets, Draw(0, 0.1), 0.01, 1e-4)
    assert rms(scorer.scores(points[3000:]) - values[3000:]) < 0.01 * values.std()


@pytest.mark.parametrize("p", [5, 300, 2500])
def test_a_scorer_that_works_in_parts_weighs_each_feature_by_its_own_coefficient(p):
    random = np.random.default_rng(0)
    points, coefficients = random.normal(size=(70, p)), random.normal(size=(2 * 5120, 3))
    features = fourier_features(np.zeros(p), 1 / p, 1.0, 0, 5120)
    assert len(features.parts) > 1
    expected = features.of(points) @ coefficients / np.sqrt(5120) + 1
    found = FourierScorer(features, coefficients, np.ones(3)).scores(points)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("points", [np.ones((1, 3)), np.ones((6, 3)), np.repeat(np.eye(3), 2, axis=0)])
def test_points_that_coincide_are_fitted(points, monkeypatch):
    monkeypatch.setattr(masking, "LEAST_ERROR", 1e-3)
    targets = TrainingTargets(np.zeros(len(points), int), points[:, :1], np.ones(len(points)))
    scorer = kernel_ridge(points, targets, Draw(0), 1.0, 0.01, 0.5)
    np.testing.assert_allclose(scorer.scores(points), points[:, :1], atol=0.02)


@pytest.mark.parametrize("p", [5, 80])
def test_the_linear_part_is_a_weighted_ridge_under_the_tangent_of_the_kernel(p):
    random = np.random.default_rng(0)
    points, values, weights = (
        random.normal(size=(30, p)),
        random.normal(size=(30, 2)),
        random.uniform(1, 9, 30),
    )
    points -= points.mean(axis=0)
    points /= rms(points) * np.sqrt(p)
    slopes, intercepts = linear_ridge(RidgeProblem(np.zeros(p), points, values, weights, 0.5, 1.0, 0.3))
    # For points of unit length, exp(−d² / 2) = exp(x·y − 1) ≈ (1 + x·y) / e, but it is 1 on the diagonal.
    peer = Ridge(np.e).fit(points, values, 1 / (1 - 2 / np.e + 0.3 / weights))
    np.testing.assert_allclose(slopes, peer.coef_.T, atol=1e-12)
    np.testing.assert_allclose(intercepts, peer.intercept_, atol=1e-12)
