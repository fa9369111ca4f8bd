import json

import numpy as np
import pytest
from made_up_studies import study_of
from scipy.linalg import logm
from scipy.spatial.distance import pdist
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from synthetic import from_spectrum, rotations, wishart_classes
from threadpoolctl import threadpool_limits

from eigenmetric.datasets import brodatz
from eigenmetric.datasets.locate import find
from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.estimators.metric_learning.alpha_cml.learner import AlphaCML
from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_triplets
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import as_points, as_spectra

READINGS = [
    {},
    {"n_neighbors": 5, "penalty": 3.0},
    {"loss": "mean", "penalty": 1.5},
    {"scale": 0.01},
    {"scale": "auto"},
    {"line_search": "before", "max_iter": 15},
    {"n_rounds": 3, "max_iter": 8},
    {"max_triplets": 100},
]


def algorithm_1(X, triplets, penalty, line_search, n_steps):
    """The paper's lines, with a matrix for each triplet. Returns α and the objective after each step."""
    values, U = np.linalg.eigh(X)
    e, U = np.log(values[:, ::-1]), U[:, :, ::-1]

    def M(x, y):
        C = (U[x].T @ U[y]) ** 2 * np.outer(e[x], e[y])
        return np.diag(e[x] ** 2 + e[y] ** 2) - C - C.T

    def f(L, r):
        return -r + penalty * np.maximum(0, r - np.tensordot(delta, L)).sum()

    def best_r(L):
        return min([0.0, *np.sort(np.maximum(np.tensordot(delta, L), 0))], key=lambda r: f(L, r))

    def rank_one(S):
        v = np.linalg.eigh(S)[1][:, -1]
        return np.outer(v, v)

    delta = np.array([M(i, k) - M(i, j) for i, j, k in triplets])
    L = np.ones_like(X[0]) / len(X[0])
    r = best_r(L)
    history = [f(L, r)]
    for _ in range(n_steps):
        step = rank_one(delta[np.tensordot(delta, L) < r].sum(axis=0))
        tried = [(1 - beta) * L + beta * step for beta in 0.5 ** np.arange(12)]
        best = min(map(rank_one, tried) if line_search == "after" else tried, key=lambda L: f(L, r))
        if f(best, r) >= f(L, r):
            break
        L = rank_one(best)
        r = best_r(L)
        history.append(f(L, r))
    alpha = np.linalg.eigh(L)[1][:, -1]
    return alpha * np.sign(alpha.sum()) * np.sqrt(len(alpha)), history


def planted(n, seed):
    """The two smallest eigenvalues tell the class, and the largest two are noise: α = (0, 0, 1, 1)."""
    random, y = np.random.default_rng(seed), np.arange(n) % 2
    noise = random.uniform([6, 1], [12, 5], size=(n, 2))
    signal = np.array([[-1.0, -2.0], [-1.2, -2.2]])[y] + 0.03 * random.normal(size=(n, 2))
    return from_spectrum(np.hstack([noise, signal]), np.repeat(rotations(1, 4), n, axis=0)), y


def tied_classes():
    """Covariances of three to five frames of eight channels, and a ridge."""
    random, y = np.random.default_rng(0), np.arange(40) % 2
    frames = random.normal(size=(40, 8, 5)) * (1 + 0.3 * y[:, None, None] * random.normal(size=(8, 1)))
    frames *= np.arange(5) < random.integers(3, 6, size=(40, 1, 1))
    return frames @ frames.mT + 0.1 * np.eye(8), y


def distances(model, X):
    return pdist(model.transform(X).reshape(len(X), -1))


def leave_one_out(n):
    return [np.delete(np.arange(n), i) for i in range(n)]


@pytest.mark.parametrize("line_search", ["after", "before"])
@pytest.mark.parametrize(("penalty", "loss"), [(1.0, "sum"), (0.007, "sum"), (1.3, "mean")])
def test_the_solver_takes_the_steps_of_algorithm_1(penalty, loss, line_search):
    X, y = wishart_classes(12, d=7, separation=0.15)
    triplets = mine_triplets(as_points(X), y, 3, 10**6)
    weight = penalty / len(triplets) if loss == "mean" else penalty
    alpha, history = algorithm_1(X, triplets, weight, line_search, 10)
    model = AlphaCML(3, penalty, loss=loss, line_search=line_search, max_iter=10, tol=0).fit(X, y)
    assert model.n_iter_ == len(history) - 1 >= 2
    assert (model.margin_ > 0) == (weight < 1)
    np.testing.assert_allclose(model.objective_, history, rtol=1e-7)
    np.testing.assert_allclose(model.alpha_, alpha, atol=1e-7)


def test_powers_of_one_give_the_matrices_back():
    X, y = wishart_classes()
    model = AlphaCML().fit(X, y)
    model.alpha_ = np.ones(5)
    np.testing.assert_allclose(model.transform(X), X, atol=1e-12)


def test_the_map_is_a_congruence_of_the_logarithm_and_linear_in_alpha():
    """Eq. 13, which needs α ≥ 0, and the proposition of section 3.5.2."""
    X, y = wishart_classes()
    model = AlphaCML(output="log").fit(X, y)
    alpha = model.alpha_ = np.abs(model.alpha_)
    for matrix, mapped in zip(X[:5], model.transform(X[:5]), strict=True):
        U, values, _ = np.linalg.svd(matrix)
        W = U @ np.diag(np.sqrt(alpha)) @ U.T
        np.testing.assert_allclose(mapped, W.T @ logm(matrix) @ W, atol=1e-10)
        gamma = np.array(
            [np.log(value) * np.outer(u, u).ravel() for value, u in zip(values, U.T, strict=True)]
        ).T
        np.testing.assert_allclose(mapped.ravel(), gamma @ alpha, atol=1e-10)
        np.testing.assert_allclose(gamma.T @ gamma, np.diag(np.log(values) ** 2), atol=1e-10)


def test_a_planted_alpha_is_found_and_improves_nearest_neighbours():
    train, test = planted(60, 0), planted(200, 1)
    model = make_pipeline(AlphaCML(), KNN()).fit(*train)
    assert np.abs(model[0].alpha_[:2]).max() < 0.2 * np.abs(model[0].alpha_[2:]).max()
    assert model.score(*test) > max(0.95, KNN().fit(*train).score(*test) + 0.15)


@pytest.mark.parametrize("make", [wishart_classes, tied_classes])
def test_permuting_the_channels_changes_nothing(make):
    X, y = make()
    order = np.random.default_rng(0).permutation(X.shape[1])
    permuted = X[:, order][:, :, order]
    model, other = AlphaCML(output="log").fit(X, y), AlphaCML(output="log").fit(permuted, y)
    assert model.n_iter_ > 0
    np.testing.assert_allclose(other.alpha_, model.alpha_, atol=1e-8)
    np.testing.assert_allclose(distances(other, permuted), distances(model, X), rtol=1e-7)


def test_ranks_that_are_tied_in_every_sample_share_one_power():
    alpha = AlphaCML().fit(*tied_classes()).alpha_
    np.testing.assert_allclose(alpha[5:], alpha[5])


@pytest.mark.parametrize("settings", READINGS, ids=str)
@pytest.mark.parametrize("make", [lambda: wishart_classes(10), tied_classes], ids=["distinct", "tied"])
@pytest.mark.slow
def test_folds_that_share_their_work_equal_plain_fits(make, settings):
    X, y = make()
    folds = leave_one_out(len(y))[:6]
    models = AlphaCML(**settings).fit_folds(as_spectra(X), y.astype(str), None, folds, None)
    for fold, model in zip(folds, models, strict=True):
        plain = AlphaCML(**settings).fit(X[fold], y[fold].astype(str))
        assert vars(model).keys() == vars(plain).keys()
        assert (model.n_iter_, model.stop_reason_) == (plain.n_iter_, plain.stop_reason_)
        np.testing.assert_allclose(model.alpha_, plain.alpha_, atol=1e-6)


@pytest.mark.parametrize("settings", [{}, {"scale": "auto", "n_rounds": 2}], ids=str)
@pytest.mark.slow
def test_a_test_sample_and_its_label_do_not_reach_the_model_of_their_fold(settings):
    X, y = wishart_classes(8)
    changed_X, changed_y = X.copy(), y.copy()
    changed_X[0], changed_y[0] = 1.1 * X[4], y[4] + 1
    before = AlphaCML(**settings).fit_folds(as_spectra(X), y, None, leave_one_out(len(y)))
    after = AlphaCML(**settings).fit_folds(as_spectra(changed_X), changed_y, None, leave_one_out(len(y)))
    np.testing.assert_allclose(after[0].alpha_, before[0].alpha_, atol=1e-10)
    assert after[0].log_scale_ == before[0].log_scale_
    assert not np.allclose(after[1].alpha_, before[1].alpha_, atol=1e-3)


@pytest.mark.parametrize("settings", READINGS[1:], ids=str)
def test_each_reading_fits_and_changes_the_result(settings):
    X, y = wishart_classes()
    model = AlphaCML(**settings).fit(X, y)
    assert np.mean(model.alpha_**2) == pytest.approx(1)
    assert model.alpha_.sum() > 0
    assert not np.allclose(model.alpha_, AlphaCML().fit(X, y).alpha_)
    assert json.loads(json.dumps(model.fit_summary()))["n_iter"] == model.n_iter_


def test_scale_is_a_change_of_units_and_auto_removes_them():
    X, y = wishart_classes()
    scaled, plain = AlphaCML(scale=50, output="log").fit(X, y), AlphaCML(output="log").fit(50 * X, y)
    np.testing.assert_allclose(scaled.transform(X), plain.transform(50 * X), atol=1e-8)
    auto = AlphaCML(scale="auto", output="log")
    np.testing.assert_allclose(auto.fit_transform(1e-12 * X, y), auto.fit_transform(X, y), atol=1e-8)


def test_logarithms_in_and_out_match_matrices():
    X, y = wishart_classes()
    logs = AlphaCML(input="log", output="log").fit_transform([logm(matrix) for matrix in X], y)
    np.testing.assert_allclose(logs, [logm(matrix) for matrix in AlphaCML().fit_transform(X, y)], atol=1e-8)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"max_iter": 1}, "reached max_iter"),
        ({"tol": 1.0}, "converged"),
        ({"tol": 0.0}, "no step lowers the objective"),
        ({"max_triplets": 1}, "all triplets satisfied"),
    ],
)
def test_the_solver_says_why_it_stopped(settings, reason):
    assert AlphaCML(**settings).fit(*wishart_classes()).stop_reason_ == reason


def test_without_triplets_the_metric_stays_unlearned():
    X, y = wishart_classes()
    X *= 1e3 ** y[:, None, None]
    with pytest.warns(NothingToLearnWarning) as warned:
        model = AlphaCML(n_rounds=2).fit(X, y)
    np.testing.assert_array_equal(model.alpha_, 1)
    assert (model.n_triplets_, model.stop_reason_) == (0, "no triplets")
    assert model.fit_summary()["reason"] in str(warned[0].message)


def test_matrices_that_float64_cannot_hold_are_refused_and_their_logarithms_work():
    X, y = planted(60, 0)
    X *= 1e-12
    model = AlphaCML().fit(X, y)
    with pytest.raises(ValueError, match='output="log"'):
        model.transform(X)
    logs = model.set_params(output="log").transform(X)
    assert KNN(input="log").fit(logs, y).score(logs, y) == 1


@pytest.mark.slow
def test_the_brodatz_pair_d107_d108_is_refused_as_matrices_and_classified_as_logarithms(shared_data):
    pictures = brodatz.read(find("brodatz", shared_data))
    names = np.array(["D107", "D108"])
    pair = study_of(
        "picture", [pictures.samples[list(pictures.ids).index(name)] for name in names], names, names
    )
    tiles = describe(pair, Descriptor(shrinkage="none", picture_size=256, tile_size=32))
    X, y = np.stack(tiles.samples), tiles.labels
    model = AlphaCML().fit(X, y)
    with pytest.raises(ValueError, match=r'output="log"'):
        model.transform(X)
    logs = model.set_params(output="log").transform(X)
    np.testing.assert_array_equal(KNN(input="log").fit(logs, y).predict(logs), y)


def test_one_and_two_threads_give_the_same_bits():
    X, y = wishart_classes(60, d=24, separation=0.1)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            learner = AlphaCML(max_iter=5)
            folds = learner.fit_folds(as_spectra(X), y, None, leave_one_out(40))
            results.append([model.alpha_ for model in [*folds, learner.fit(X, y)]])
    np.testing.assert_array_equal(*results)


def test_it_can_be_tuned_in_a_pipeline():
    grid = {"alphacml__n_neighbors": np.array([2, 4])}
    search = GridSearchCV(make_pipeline(AlphaCML(), KNN()), grid, cv=2, error_score="raise")
    assert search.fit(*planted(60, 0)).best_score_ > 0.8


@pytest.mark.parametrize("settings", [{"penalty": 0}, {"scale": "big"}, {"line_search": "exact"}], ids=str)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        AlphaCML(**settings).fit(*wishart_classes())
