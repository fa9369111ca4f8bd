import json
import tracemalloc
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from eigenmetric.errors import InputError
from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.metric_learning.cayley_klein import pair_sums
from eigenmetric.estimators.metric_learning.cayley_klein.base import penalised
from eigenmetric.estimators.metric_learning.cayley_klein.lmnn import LMNN, CayleyKleinLMNN, target_neighbours
from eigenmetric.estimators.metric_learning.cayley_klein.mmc import MMC, CayleyKleinMMC
from eigenmetric.estimators.metric_learning.descent import descend
from eigenmetric.estimators.tuning.folds import inner_folds
from eigenmetric.evaluation.scoring.retrieval import retrieval_scores
from eigenmetric.geometry.cayley_klein import OutsideDomainWarning, distance, lift

GEOMETRIES = ("elliptic", "hyperbolic", "mixed")
UNSEARCHED = {"penalty": 0.01, "whitening": 0.3}
FIXED = [
    LMNN(**UNSEARCHED),
    MMC(**UNSEARCHED),
    *(CayleyKleinLMNN(geometry=g, curvature=1.0, **UNSEARCHED) for g in GEOMETRIES),
    *(CayleyKleinMMC(geometry=g, curvature=1.0, **UNSEARCHED) for g in GEOMETRIES),
]
EVERY = pytest.mark.parametrize(
    "learner", FIXED, ids=lambda learner: f"{type(learner).__name__}-{learner._geometry}"
)
CURVATURES = pytest.mark.parametrize("curvature", [1.5, 0.0, -0.02])

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def planted(n=60, seed=0):
    """Three classes in two quiet features, hidden by four loud ones."""
    y = np.arange(n) % 3
    X = np.random.default_rng(seed).normal(size=(n, 6)) * [0.15, 0.15, 2, 2, 2, 2]
    X[:, :2] += np.array([[0, 0], [1, 0], [0, 1]])[y]
    return X, y


def uneven(seed):
    """Classes of 1, 2, 9 and 12 samples."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(24, 3)), rng.permutation(np.repeat(range(4), [1, 2, 9, 12]))


def precision(distances, queries, gallery):
    return retrieval_scores(distances, queries, gallery)[0].mean()


@pytest.fixture(params=[(256, 0.0), (5, 0.0), (5, 1.0)], ids=["one block", "dense blocks", "sparse blocks"])
def every_path(request, monkeypatch):
    monkeypatch.setattr(pair_sums, "_BLOCK_ROWS", request.param[0])
    monkeypatch.setattr(pair_sums, "_SPARSE", request.param[1])


@CURVATURES
@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.usefixtures("every_path")
def test_lmnn_loss_is_the_sum_over_all_triplets(curvature, squared):
    X, y = uneven(0)
    d = distance(X, X, curvature) ** (2 if squared else 1)
    terms = [
        d[i, j] + 0.7 * np.maximum(0.4 + d[i, j] - d[i, y != y[i]], 0).sum()
        for i in range(len(X))
        for j in [j for j in cdist(X, X)[i].argsort() if j != i and y[j] == y[i]][:3]
    ]
    loss = LMNN(push_weight=0.7, squared=squared)._loss(X, y)
    assert loss(lift(X, curvature), curvature, {"margin": 0.4})[0] == pytest.approx(np.mean(terms))


@CURVATURES
@pytest.mark.usefixtures("every_path")
def test_mmc_loss_is_the_ratio_of_mean_distances(curvature):
    X, y = uneven(0)
    d, same = distance(X, X, curvature), y[:, None] == y
    expected = d[same & ~np.eye(len(X), dtype=bool)].mean() / d[~same].mean()
    assert MMC()._loss(X, y)(lift(X, curvature), curvature, {})[0] == pytest.approx(expected)


@CURVATURES
@pytest.mark.parametrize("learner", [LMNN(push_weight=0.7), LMNN(squared=True), MMC()], ids=str)
@pytest.mark.usefixtures("every_path")
@pytest.mark.slow
def test_gradient_matches_finite_differences_even_with_equal_points(learner, curvature):
    for seed in range(2):
        X, y = uneven(seed)
        X[1:4] = X[0]
        objective = penalised(learner._loss(X, y), X, curvature, {"margin": 0.4, "penalty": 0.1})
        point = np.eye(4, 3).ravel() + 0.1 * np.random.default_rng(seed).normal(size=12)
        numeric = [(objective(point + h)[0] - objective(point - h)[0]) / 2e-7 for h in 1e-7 * np.eye(12)]
        np.testing.assert_allclose(objective(point)[1], numeric, rtol=1e-4, atol=1e-6)


def test_a_sample_is_never_its_own_target():
    targets = target_neighbours(np.zeros((7, 2)), np.array([0, 0, 0, 0, 1, 1, 2]), 2)
    assert targets.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [5, -1], [4, -1], [-1, -1]]


@EVERY
@pytest.mark.filterwarnings("ignore::eigenmetric.geometry.cayley_klein.OutsideDomainWarning")
def test_finds_planted_features(learner):
    (X, y), (new, labels) = planted(), planted(seed=1)
    model = clone(learner).fit(X, y)
    assert precision(cdist(new, X), labels, y) < 0.5
    assert precision(model.pairwise_distances(new, X), labels, y) > 0.85
    assert (np.diff(model.objective_) < 0).all()


def test_curvature_helps_where_classes_depend_on_ratios():
    X = np.array(list(product(range(1, 6), repeat=4)), dtype=float)
    y = np.sign(X[:, 0] * X[:, 1] - X[:, 2] * X[:, 3])
    train = np.random.default_rng(0).random(len(X)) < 0.4
    flat, curved = (
        precision(model.fit(X[train], y[train]).pairwise_distances(X[~train], X[train]), y[~train], y[train])
        for model in (clone(FIXED[0]), clone(FIXED[2]))
    )
    assert curved > flat + 0.02


@pytest.mark.parametrize(("flat", "curved"), [(FIXED[0], FIXED[2]), (FIXED[1], FIXED[6])])
def test_zero_curvature_is_the_flat_learner(flat, curved):
    X, y = planted()
    np.testing.assert_allclose(
        clone(curved).set_params(curvature=0.0).fit(X, y).pairwise_distances(X),
        clone(flat).fit(X, y).pairwise_distances(X),
    )


@EVERY
def test_transform_ranks_as_the_metric_or_names_the_way_out(learner):
    X, y = planted()
    model = clone(learner).fit(X, y)
    if model.gives_vectors:
        Z = model.transform(X)
        assert np.array_equal(cdist(Z, Z).argsort(), model.pairwise_distances(X).argsort())
    else:
        with pytest.raises(InputError, match="pairwise_distances"):
            model.transform(X)


def test_mixed_is_the_weighted_sum_of_the_two_geometries():
    X, y = planted()
    elliptic, hyperbolic, mixed = (
        clone(learner).set_params(elliptic_share=0.8).fit(X, y).pairwise_distances(X)
        for learner in FIXED[2:5]
    )
    np.testing.assert_allclose(mixed, 0.8 * elliptic + 0.2 * hyperbolic)


@EVERY
def test_the_unit_and_origin_of_the_features_do_not_matter(learner):
    X, y = planted()
    model = clone(learner).set_params(max_iter=5)
    expected = model.fit(X, y).pairwise_distances(X)
    small = (X + 100) * 1e-12
    np.testing.assert_allclose(model.fit(small, y).pairwise_distances(small), expected, atol=1e-6)


def test_full_whitening_starts_from_the_inverse_covariance_and_ignores_linear_maps():
    X, y = planted()
    model = CayleyKleinLMNN(curvature=0.0, penalty=1e12, whitening=1.0).fit(X, y)
    expected = cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X.T, bias=True)) / X.shape[1])
    np.testing.assert_allclose(model.pairwise_distances(X), expected, rtol=1e-3)
    model.set_params(curvature=1.0, penalty=0.01, max_iter=3)
    mixed = X @ (np.eye(6) + 0.3 * np.random.default_rng(0).normal(size=(6, 6)))
    np.testing.assert_allclose(
        model.fit(mixed, y).pairwise_distances(mixed), model.fit(X, y).pairwise_distances(X), rtol=0.01
    )


@pytest.mark.parametrize("whitening", [0.0, 0.6])
def test_learning_on_the_span_of_few_samples_equals_learning_in_the_whole_space(whitening):
    rng = np.random.default_rng(0)
    X, new, y = rng.normal(size=(9, 14)), rng.normal(size=(5, 14)), np.arange(9) % 3
    model = CayleyKleinLMNN(curvature=1.0, penalty=0.1, whitening=whitening, max_iter=4).fit(X, y)

    covariance = np.cov(X.T, bias=True)
    shrunk = whitening * covariance + (1 - whitening) * covariance.trace() / 8 * np.eye(14)
    U, V = ((points - X.mean(axis=0)) @ np.linalg.cholesky(np.linalg.inv(shrunk)) for points in (X, new))
    U, V = (points * 3 / np.linalg.norm(U) for points in (U, V))
    objective = penalised(model._loss(U, y), U, 1.0, model.chosen_)
    weights = descend(objective, np.eye(15, 14).ravel(), 4, 0.0).point.reshape(15, 14)
    expected = distance(V @ weights[:-1] + weights[-1], U @ weights[:-1] + weights[-1], 1.0)
    np.testing.assert_allclose(model.pairwise_distances(new, X), expected, rtol=1e-6)


@EVERY
def test_a_constant_feature_is_harmless_under_full_whitening(learner):
    X, y = planted()
    padded = np.column_stack([X, np.full(len(X), 7.0)])
    model = clone(learner).set_params(whitening=1.0, max_iter=3)
    np.testing.assert_allclose(
        model.fit(padded, y).pairwise_distances(padded), model.fit(X, y).pairwise_distances(X), atol=1e-6
    )


@EVERY
def test_equal_points_within_and_across_classes_give_no_nan(learner):
    X, y = planted(30)
    X, y = np.tile(X, (3, 1)), np.concatenate([y, y, (y + 1) % 3])
    d = clone(learner).fit(X, y).pairwise_distances(X)
    assert np.isfinite(d).all()
    assert d[:30, 30:60].diagonal().max() < 1e-9


@pytest.mark.parametrize("learner", [learner for learner in FIXED if not learner.gives_vectors])
def test_new_points_outside_the_hyperbolic_domain_give_a_warning_and_no_nan(learner):
    X, y = planted()
    model = clone(learner).fit(X, y)
    with pytest.warns(OutsideDomainWarning):
        assert np.isfinite(model.pairwise_distances(X * 1e6, X)).all()


@EVERY
@pytest.mark.parametrize("X", [np.full((3, 2), 0.1), np.eye(3)], ids=["all equal", "classes of one"])
def test_nothing_to_learn_keeps_the_start(learner, X):
    with pytest.warns(NothingToLearnWarning):
        model = clone(learner).fit(X, [0, 1, 2])
    assert model.n_iter_ == 0
    assert model.fit_summary()["reason"]
    assert np.isfinite(model.pairwise_distances(X)).all()


def test_search_scores_are_those_of_plain_fits_on_folds_of_whole_groups():
    (X, y), groups = planted(), np.arange(60) // 10
    model = CayleyKleinLMNN(curvature=[0.0, 1.0], penalty=(1e4, 0.01), whitening=0.0).fit(X, y, groups)
    assert len(model.validation_scores_) == 4
    for row in model.validation_scores_:
        plain = CayleyKleinLMNN(**{name: value for name, value in row.items() if name != "score"})
        scores = [
            precision(plain.fit(X[a], y[a]).pairwise_distances(X[b], X[a]), y[b], y[a])
            for a, b in inner_folds(y, groups, model.n_folds)
        ]
        assert row["score"] == pytest.approx(np.mean(scores))
    summary = json.loads(json.dumps(model.fit_summary()))
    assert summary["chosen"]["penalty"] == 0.01
    assert "(0.0, 1.0)" in summary["search"] and "(10000.0, 0.01)" in summary["search"]
    assert model.best_params_ | {"score": model.best_score_} in model.validation_scores_
    refit = CayleyKleinLMNN(**model.chosen_).fit(X, y)
    assert np.array_equal(refit.transform(X), model.transform(X))


def test_search_without_a_usable_fold_takes_the_first_values_and_has_no_score():
    X, y = planted()
    model = MMC(penalty=(0.5, 0.1), whitening=(0.2, 0.0)).fit(X[y < 2], y[y < 2], groups=y[y < 2])
    assert model.chosen_ == {"penalty": 0.5, "whitening": 0.2}
    assert model.best_score_ is None


@pytest.mark.parametrize(("flat", "curved"), [(LMNN, CayleyKleinLMNN), (MMC, CayleyKleinMMC)])
def test_flat_twin_has_the_same_defaults(flat, curved):
    assert flat().get_params().items() <= curved().get_params().items()


@pytest.mark.parametrize(
    "setting",
    [
        {"margin": ()},
        {"margin": (1.0, 0.0)},
        {"curvature": -1.0},
        {"geometry": "flat"},
        {"n_folds": 1},
        {"whitening": 1.5},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        CayleyKleinLMNN(**setting).fit(*planted())


@pytest.mark.parametrize("learner", [FIXED[2], FIXED[5]], ids=["LMNN", "MMC"])
def test_one_and_two_threads_give_the_same_bits(learner):
    X, y = planted(330)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(clone(learner).set_params(penalty=(0.1, 0.01), max_iter=3).fit(X, y).transform(X))
    assert np.array_equal(*results)


@pytest.mark.parametrize("learner", [FIXED[2], FIXED[5]], ids=["LMNN", "MMC"])
@pytest.mark.slow
def test_memory_stays_below_one_table_of_all_pairs(learner):
    clone(learner).fit(*planted())
    X, y = planted(3000)
    tracemalloc.start()
    with threadpool_limits(1):
        clone(learner).set_params(max_iter=1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2


def test_groups_are_routed_through_a_pipeline_in_a_grid_search():
    X, y = planted()
    with config_context(enable_metadata_routing=True):
        steps = make_pipeline(
            CayleyKleinMMC(whitening=0.0, max_iter=3).set_fit_request(groups=True), KNeighborsClassifier()
        )
        search = GridSearchCV(steps, {"cayleykleinmmc__curvature": [0.5, 1.0]}, cv=GroupKFold(2))
        search.fit(X, y, groups=np.arange(60) // 10)
    routed = search.best_estimator_[0]
    assert routed.best_score_ == clone(routed).fit(X, y, np.arange(60) // 10).best_score_
    assert routed.best_score_ != clone(routed).fit(X, y).best_score_


@pytest.mark.parametrize("learner", [*FIXED[:3], FIXED[5]], ids=lambda learner: type(learner).__name__)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(learner):
    check_estimator(clone(learner).set_params(max_iter=2))
