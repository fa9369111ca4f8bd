import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf
from sklearn.metrics import balanced_accuracy_score
from subjects import subjects
from synthetic import wishart_classes

from eigenmetric import AutoClassifier, AutoRegressor, load, save
from eigenmetric.estimators.ensemble.last_steps import TrainingTargets, discriminant
from eigenmetric.estimators.tangent_ridge import TangentRidge


def one_subject(n, **settings):
    return subjects(1, n, **settings)[:2]


def powers(n, seed=0):
    """Matrices, and the log-power of one of their hidden sources."""
    random = np.random.default_rng(seed)
    logs = random.normal(size=(n, 6))
    series = random.normal(size=(6, 6)) @ (np.exp(logs / 2)[:, :, None] * random.normal(size=(n, 6, 200)))
    return series @ series.mT, logs[:, 0]


def test_probabilities_are_calibrated():
    X, y = one_subject(3400, n_classes=3, effect=1.2)
    proba = AutoClassifier().fit(X[:400], y[:400]).predict_proba(X[400:])
    sure, right = proba.max(axis=1), proba.argmax(axis=1) == y[400:]
    assert 0.55 < right.mean() < 0.9
    for third in np.array_split(sure.argsort(), 3):
        assert sure[third].mean() == pytest.approx(right[third].mean(), abs=0.06)


def test_noise_gives_no_confidence():
    X, y = one_subject(600, effect=1.0)
    assert AutoClassifier().fit(X[:200], y[:200]).predict_proba(X[200:]).max(axis=1).mean() < 0.58


def test_a_rare_class_is_found_as_often_as_a_common_one():
    X, y = one_subject(3000, effect=1.2)
    train = np.flatnonzero((np.arange(3000) < 1200) & ((y == 0) | (np.arange(3000) < 60)))
    predicted = AutoClassifier().fit(X[train], y[train]).predict(X[1200:])
    recalls = [np.mean(predicted[y[1200:] == label] == label) for label in (0, 1)]
    assert min(recalls) > 0.65 and abs(recalls[0] - recalls[1]) < 0.15


def test_groups_keep_it_from_trusting_what_only_tells_subjects_apart():
    X, _, groups = subjects(40, 10, effect=1.0)
    y, train = groups % 2, groups < 30
    sure = [
        AutoClassifier().fit(X[train], y[train], given).predict_proba(X[~train]).max(axis=1).mean()
        for given in (groups[train], None)
    ]
    assert sure[0] < 0.68 and sure[1] > sure[0] + 0.1


@pytest.mark.slow
def test_five_hundred_classes_of_two_samples():
    X, y = wishart_classes(3, n_classes=500, d=6, separation=1.0)
    model = AutoClassifier().fit(X[:1000], y[:1000])
    assert model.predict_proba(X[1000:]).shape == (500, 500) and model.score(X[1000:], y[1000:]) > 0.9


@pytest.mark.parametrize("rows", [[0, 1], [0, 1, 2], [0, 0, 1, 1]])
def test_the_fewest_samples_give_an_answer(rows):
    X, y = one_subject(4, effect=3.0)
    assert AutoClassifier().fit(X[rows], y[rows]).predict(X[:2]).tolist() == [0, 1]
    assert np.isfinite(AutoRegressor().fit(X[rows], y[rows]).predict(X)).all()


@pytest.mark.parametrize("change", ["unit", "order"])
def test_the_unit_and_the_order_of_the_channels_do_not_matter(change):
    X, y = one_subject(120, effect=1.2)
    other = 1e-12 * X if change == "unit" else X[:, ::-1, ::-1]
    one, two = (AutoClassifier().fit(Z[:80], y[:80]).predict_proba(Z[80:]) for Z in (X, other))
    np.testing.assert_allclose(one, two, atol=2e-3)


@pytest.mark.parametrize("kind", ["correlations", "diagonal", "scalars"])
def test_a_view_that_never_varies_does_no_harm(kind):
    X, y = one_subject(200, effect=2.0)
    variances = np.einsum("nii->ni", X)
    X = {
        "correlations": X / np.sqrt(variances[:, :, None] * variances[:, None, :]),
        "diagonal": X * np.eye(6),
        "scalars": X[:, :1, :1],
    }[kind]
    assert balanced_accuracy_score(y[100:], AutoClassifier().fit(X[:100], y[:100]).predict(X[100:])) > 0.85


@pytest.mark.parametrize("p", [5, 60])
def test_the_discriminant_is_lda_with_the_shrinkage_of_ledoit_and_wolf(p):
    random, codes = np.random.default_rng(0), np.arange(40) % 2
    points = random.normal(size=(40, p)) * np.geomspace(1, 9, p) + codes[:, None]
    means = np.array([points[codes == code].mean(axis=0) for code in (0, 1)])
    expected = np.linalg.solve(ledoit_wolf(points - means[codes])[0], means[1] - means[0])
    found = discriminant(points, TrainingTargets(codes, None, None), None, None).coefficients[:, 1]
    np.testing.assert_allclose(found / np.linalg.norm(found), expected / np.linalg.norm(expected), atol=1e-9)


@pytest.mark.parametrize("unit", [1e-50, 1e50])
def test_targets_beyond_single_precision_are_predicted_alike(unit):
    X, y = powers(80)
    expected = AutoRegressor().fit(X[:60], y[:60]).predict(X[60:])
    np.testing.assert_allclose(
        AutoRegressor().fit(X[:60], unit * y[:60]).predict(X[60:]) / unit, expected, atol=1e-4
    )


@pytest.mark.parametrize("regressor", [AutoRegressor, TangentRidge])
def test_a_regressor_finds_a_hidden_source_in_any_unit_and_is_saved(regressor, tmp_path):
    X, y = powers(300)
    model = regressor().fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.95
    scaled = regressor().fit(X[:150], 1e-6 * y[:150] + 3).predict(X[150:])
    np.testing.assert_allclose((scaled - 3) * 1e6, model.predict(X[150:]), atol=1e-4)
    save(model, tmp_path / "model.npz")
    np.testing.assert_array_equal(load(tmp_path / "model.npz").predict(X), model.predict(X))


def test_skewed_targets_are_learned_on_a_better_scale():
    X, logs = powers(400)
    y = np.exp(logs)
    ours, ridge = (
        np.abs(one().fit(X[:200], y[:200]).predict(X[200:]) - y[200:]).mean()
        for one in (AutoRegressor, TangentRidge)
    )
    assert ours < 0.5 * ridge


def test_without_a_signal_the_regressor_stays_near_the_mean():
    X, y = powers(500)[0], np.random.default_rng(1).normal(size=500)
    assert AutoRegressor().fit(X[:200], y[:200]).score(X[200:], y[200:]) > -0.05


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([1, np.nan, 2], "^y .*sample 1"),
        ([2, 2, 2], r"^y .*\(2\)"),
        (list("abc"), "^y .*'a'"),
        ([1, 2], "^y .*2.*3"),
    ],
)
def test_faulty_targets_are_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        AutoRegressor().fit(powers(3)[0], y)
