import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from synthetic import from_spectrum, random_spd, wishart_classes
from threadpoolctl import threadpool_limits

from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.estimators.metric_learning.auto_metric import learner as auto
from eigenmetric.estimators.metric_learning.auto_metric.candidates import MetricCandidate
from eigenmetric.estimators.metric_learning.auto_metric.learner import AutoMetric
from eigenmetric.geometry.validation import as_logs, as_points, as_spectra
from eigenmetric.model.files import load, save

CANDIDATES = [
    MetricCandidate(False, 0.5, 10.0, 0.1),
    MetricCandidate(False, -0.5, 0.0, 0.3),
    MetricCandidate(True, 0.0),
    MetricCandidate(False, None, 1.0, 0.1),
    MetricCandidate(True, None, 100.0, 1.0),
]


def mixed_sources(n, d=8, frames=60, ridge=0.0, seed=0):
    """Covariances of mixed sources. The first tells the class, and the others vary more."""
    random, y = np.random.default_rng(seed), np.arange(n) % 2
    powers = random.normal(size=(n, d)) * np.r_[0.1, [0.8] * (d - 1)]
    powers[:, 0] += 1.2 * y
    series = random.normal(size=(d, d)) @ (
        np.exp(powers / 2)[:, :, None] * random.normal(size=(n, d, frames))
    )
    return series @ series.mT / frames + ridge * np.eye(d), y


def accuracy(X, y, n):
    return KNN().fit(X[:n], y[:n]).score(X[n:], y[n:])


def distances(X, y, **settings):
    return pdist(as_points(AutoMetric(output="log", **settings).fit_transform(X, y), "log"))


def force(monkeypatch, candidate):
    monkeypatch.setattr(auto, "try_candidates", lambda *_: None)
    monkeypatch.setattr(auto, "choose", lambda *_: (candidate, {}, ""))


def test_finds_a_planted_source_and_says_why():
    X, y = mixed_sources(400)
    model = AutoMetric().fit(X[:100], y[:100])
    assert accuracy(model.transform(X), y, 100) > max(accuracy(X, y, 100) + 0.1, 0.95)
    summary = json.loads(json.dumps(model.fit_summary()))
    scores = summary["scores"]
    assert scores[summary["chosen"]] > scores["log-euclidean"] + 0.1
    assert f"{scores[model.chosen_]:.1%}" in summary["reason"]


@pytest.mark.parametrize("seed", range(3))
def test_changes_nothing_on_noise(seed):
    X, y = random_spd(80, 6, seed), np.arange(80) % 2
    model = AutoMetric().fit(X, y)
    assert model.chosen_ == "log-euclidean" and "50.0%" in model.reason_
    np.testing.assert_allclose(model.transform(X), X, atol=1e-12)


def test_changes_nothing_where_the_classes_are_far_apart():
    X, y = random_spd(40, 4), np.arange(40) % 2
    model = AutoMetric().fit(X * 1e4 ** y[:, None, None], y)
    assert model.chosen_ == "log-euclidean" and model.best_score_ == pytest.approx(1)


@pytest.mark.slow
def test_what_only_tells_the_groups_apart_is_not_learned():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(16), 8)
    e = random.normal(size=(128, 12)) * np.r_[[2.0] * 4, [0.05] * 8]
    e[:, 4:] += 0.3 * random.normal(size=(16, 8))[groups]
    X, y = from_spectrum(e, np.tile(np.eye(12), (128, 1, 1))), groups % 2
    assert AutoMetric().fit(X, y).chosen_ != "log-euclidean"
    model = AutoMetric().fit(X, y, groups)
    assert model.chosen_ == "log-euclidean"


@pytest.mark.parametrize("one_for_each_class", [False, True])
def test_groups_that_cannot_be_held_out_are_ignored(one_for_each_class):
    X, y = mixed_sources(40, d=4)
    model = AutoMetric().fit(X, y, y * one_for_each_class)
    assert model.scores_ == AutoMetric().fit(X, y).scores_


@pytest.mark.parametrize("candidate", [None, *CANDIDATES], ids=str)
@pytest.mark.slow
def test_units_channel_order_and_form_change_no_distance_even_at_ties(candidate, monkeypatch):
    if candidate:
        force(monkeypatch, candidate)
    X, y = mixed_sources(60, d=7, frames=5, ridge=0.01)
    y = np.where(X[:, 0, 0] > np.median(X[:, 0, 0]), "a", "b")
    order, expected = np.random.default_rng(1).permutation(7), distances(X, y)
    assert not np.allclose(expected, pdist(as_points(X)))
    np.testing.assert_allclose(distances(1e-12 * X[:, order][:, :, order], y), expected, rtol=1e-5)
    np.testing.assert_allclose(distances(as_logs(X), y, input="log"), expected, rtol=1e-5)


@pytest.mark.parametrize("candidate", CANDIDATES, ids=str)
def test_a_saved_model_maps_each_sample_alone_and_is_not_changed_by_it(candidate, monkeypatch, tmp_path):
    force(monkeypatch, candidate)
    X, y = mixed_sources(50, d=5)
    model = AutoMetric().fit(X[:40], y[:40])
    save(model, tmp_path / "before.npz")
    together = model.transform(X[40:])
    save(model, tmp_path / "after.npz")
    assert (tmp_path / "before.npz").read_bytes() == (tmp_path / "after.npz").read_bytes()
    np.testing.assert_allclose(load(tmp_path / "before.npz").transform(X[-1:]), together[-1:], atol=1e-12)
    assert ("alpha" in model.fit_summary()) == (model.alpha_ is not None) == (candidate.bend is None)


def test_an_outlier_stays_finite_under_a_power(monkeypatch):
    force(monkeypatch, CANDIDATES[0])
    X, y = mixed_sources(40, d=4)
    assert np.abs(AutoMetric(output="log").fit(X, y).transform(1e100 * X[:1])).max() < 1e4


def test_warns_where_nothing_can_be_validated():
    X, y = wishart_classes(1)
    with pytest.warns(NothingToLearnWarning):
        model = AutoMetric().fit(X, y)
    assert (model.best_params_, model.best_score_) == ({"metric": "log-euclidean"}, None)
    np.testing.assert_allclose(model.transform(X), X, atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "y"),
    [
        wishart_classes(2, n_classes=2),
        wishart_classes(10, d=1, separation=2.0),
        (np.tile(np.eye(3), (12, 1, 1)), np.arange(12) % 2),
        (np.tile(random_spd(2, 3), (6, 1, 1)), np.arange(12) % 2),
        (random_spd(21, 3), np.r_[np.arange(20) % 2, 2]),
    ],
    ids=["two of each class", "d = 1", "all equal", "duplicates", "a class of one"],
)
def test_degenerate_data_gives_spd_matrices(X, y):
    assert as_spectra(AutoMetric().fit_transform(X, y)).shape == X.shape


@pytest.mark.slow
def test_threads_change_nothing():
    X, y = mixed_sources(150, d=12)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(AutoMetric().fit_transform(X, y))
    np.testing.assert_array_equal(*results)
