"""What holds for every public estimator. A new public name is covered as soon as it is exported."""

import inspect
import io
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from synthetic import from_spectrum, rotations, wishart_classes
from threadpoolctl import threadpool_limits

import eigenmetric
from eigenmetric import KNN, SVM, load, save
from eigenmetric.estimators import protocols
from eigenmetric.estimators.base import NothingToLearnWarning

WITHOUT_CLASSES = ["Align", "AutoRegressor", "Covariances", "TangentSpace"]
ALL = [name for name in eigenmetric.__all__ if name[0].isupper() and name not in WITHOUT_CLASSES]
"""Those that learn from classes."""
OF_VECTORS = [name for name in ALL if hasattr(getattr(eigenmetric, name), "pairwise_distances")]
OF_EPOCHS = ["AutoDecoder"]
OF_MATRICES = [name for name in ALL if name not in OF_VECTORS + OF_EPOCHS]
CLASSIFIERS = [name for name in ALL if hasattr(getattr(eigenmetric, name), "predict")]
TO_MATRICES = [name for name in OF_MATRICES if "output" in getattr(eigenmetric, name)().get_params()]
SEEDED = [
    name for name in [*ALL, "AutoRegressor"] if "random_state" in getattr(eigenmetric, name)().get_params()
]
SEARCHING = [
    name
    for name in SEEDED
    if name not in ("AutoClassifier", "AutoRegressor", "AdaptiveClassifier", "AutoDecoder")
]

MATRICES, Y = wishart_classes(12, d=4, separation=0.5)
VECTORS = MATRICES[:, *np.triu_indices(4)][:, :5].copy()
EPOCHS = np.linalg.cholesky(MATRICES) @ np.random.default_rng(0).normal(size=(len(Y), 4, 64))
GROUPS = np.arange(len(Y)) // 6

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def data(name):
    return VECTORS if name in OF_VECTORS else EPOCHS if name in OF_EPOCHS else MATRICES


def usual(name):
    return getattr(eigenmetric, name)(**{"sampling_rate": 64} if name in OF_EPOCHS else {})


def quick(name, **settings):
    """The estimator with two values at most of each setting that it searches, and few steps."""
    estimator = usual(name)
    short = {key: value[:2] for key, value in estimator.get_params().items() if isinstance(value, tuple)}
    steps = {key: 2 for key in ("max_iter", "n_folds") if key in estimator.get_params()}
    return estimator.set_params(**short | steps | settings)


def before_knn(estimator):
    if is_classifier(estimator):
        return make_pipeline(estimator)
    return make_pipeline(estimator, KNN(input=getattr(estimator, "output", "spd")))


@cache
def fitted(name):
    return quick(name).fit(data(name), Y)


def apply(estimator, X):
    """The most detailed output that an estimator has."""
    methods = ("transform", "decision_function", "predict_proba", "predict")
    return next(getattr(estimator, method) for method in methods if hasattr(estimator, method))(X)


def options():
    """Each value of each setting that is a word or a switch."""

    def values(hint):
        if get_origin(hint) is Literal:
            return get_args(hint)
        if get_origin(hint) is dict:
            return ()
        return (False, True) if hint is bool else [value for part in get_args(hint) for value in values(part)]

    for name in ALL:
        estimator = getattr(eigenmetric, name)
        for key, hint in get_type_hints(estimator.__init__).items():
            yield from ((name, key, v) for v in values(hint) if v != estimator().get_params()[key])


@pytest.mark.parametrize("name", ALL)
@pytest.mark.slow
def test_the_defaults_classify_and_survive_save_and_load(name, tmp_path):
    X, labels = data(name), np.array(["<b>", "=1+1", "é"])[Y]
    model = before_knn(usual(name)).fit(X[:24], labels[:24])
    assert model.score(X[24:], labels[24:]) > 1 / 3
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert loaded[0].get_params() == model[0].get_params()
    np.testing.assert_array_equal(apply(loaded[0], X), apply(model[0], X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))


@pytest.mark.parametrize("name", ALL + WITHOUT_CLASSES)
def test_the_checks_of_scikit_learn_that_need_no_data(name):
    for check in (
        "estimator_cloneable",
        "estimator_repr",
        "estimator_tags_renamed",
        "valid_tag_types",
        "mixin_order",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "do_not_raise_errors_in_init_or_set_params",
    ):
        getattr(estimator_checks, f"check_{check}")(name, getattr(eigenmetric, name)())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [KNN(3), SVM(gamma=(0.1, 1.0), C=10.0)], ids=["KNN", "SVM"])
@pytest.mark.slow
def test_all_the_checks_of_scikit_learn_where_vectors_are_taken(estimator):
    """The tests of the vector learners do the same for them."""
    unlike_repeats = {"check_sample_weight_equivalence_on_dense_data": "as for scikit-learn's SVC"}
    estimator_checks.check_estimator(estimator, expected_failed_checks=unlike_repeats)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.slow
def test_a_fit_depends_on_its_arguments_alone_and_leaves_them_whole(name):
    X = data(name).copy()
    X.setflags(write=False)
    estimator = clone(fitted(name))
    assert not hasattr(estimator, "classes_")
    assert estimator.fit(X[:20], Y[:20] % 2).fit(X, Y) is estimator
    assert estimator.get_params() == quick(name).get_params()
    np.testing.assert_array_equal(apply(estimator, X), apply(fitted(name), X))


@pytest.mark.parametrize("name", ALL)
def test_a_result_depends_on_its_own_sample_alone(name):
    whole = apply(fitted(name), data(name))
    np.testing.assert_allclose(apply(fitted(name), data(name)[::-1]), whole[::-1], 1e-7, 1e-9)
    np.testing.assert_allclose(apply(fitted(name), data(name)[5:6]), whole[5:6], 1e-7, 1e-9)


@pytest.mark.parametrize("name", ALL)
def test_joblib(name):
    joblib.dump(fitted(name), file := io.BytesIO())
    loaded = joblib.load(io.BytesIO(file.getvalue()))
    np.testing.assert_array_equal(apply(loaded, data(name)), apply(fitted(name), data(name)))


@pytest.mark.parametrize("name", ALL)
@pytest.mark.slow
def test_a_grid_search(name):
    estimator = quick(name)
    values = {"random_state": [2, 3], "n_neighbors": [2, 3], "metric": ["riemann", "euclid"]}
    key = next(key for key in values if key in estimator.get_params())
    search = GridSearchCV(before_knn(estimator), {f"{name.lower()}__{key}": np.array(values[key])}, cv=2)
    assert search.set_params(error_score="raise").fit(data(name), Y).best_score_ > 1 / 3


@pytest.mark.parametrize("name", ALL)
@pytest.mark.slow
def test_cross_validation_routes_groups_to_fit(name, monkeypatch):
    estimator, seen = quick(name), []
    start = type(estimator)._start_fit

    def spy(self, X, n, y, groups):
        seen.append(groups)
        return start(self, X, n, y, groups)

    monkeypatch.setattr(type(estimator), "_start_fit", spy)
    with sklearn.config_context(enable_metadata_routing=True):
        model = before_knn(estimator)
        scores = cross_val_score(
            model, data(name), Y, cv=GroupKFold(2), params={"groups": GROUPS}, error_score="raise"
        )
    assert scores.shape == (2,)
    np.testing.assert_array_equal(seen[0], GROUPS[next(GroupKFold(2).split(Y, Y, GROUPS))[0]])


@pytest.mark.parametrize("name", TO_MATRICES)
def test_before_the_classifiers_of_pyriemann(name):
    from pyriemann.classification import MDM, TSClassifier

    for classifier in (MDM(), TSClassifier()):
        assert make_pipeline(quick(name), classifier).fit(MATRICES, Y).score(MATRICES, Y) > 0.5


@pytest.mark.parametrize(("name", "key", "value"), list(options()))
@pytest.mark.slow
def test_each_value_of_each_option_fits(name, key, value):
    X = eigenmetric.pairwise_distances(MATRICES) if value == "precomputed" else data(name)
    estimator = quick(name, **{key: value}).fit(X, Y)
    result = estimator.pairwise_distances(X, X) if name in OF_VECTORS else apply(estimator, X)
    assert len(result) == len(X) and np.isfinite(result).all()


@pytest.mark.parametrize("name", ALL)
@pytest.mark.slow
def test_other_containers_and_types_give_the_clean_result(name):
    whole = np.round(1000 * data(name))
    clean = apply(quick(name).fit(whole, Y), whole)
    for X, y in [
        (whole.astype(np.int32), pd.Series(Y.astype(str), index=Y[::-1])),
        (list(whole.astype(np.float32)), Y.tolist()),
    ]:
        np.testing.assert_array_equal(apply(quick(name).fit(X, y), X), clean)
    skewed = whole * (1 + 2e-16 * np.random.default_rng(0).normal(size=whole.shape))
    np.testing.assert_allclose(apply(quick(name).fit(skewed, Y), skewed), clean, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", ALL)
def test_each_misuse_has_its_own_error(name):
    X = data(name)
    with pytest.raises(NotFittedError):
        apply(quick(name), X)
    with pytest.raises(ValueError, match=r"^y .*35.*36"):
        quick(name).fit(X, Y[1:])
    with pytest.raises(ValueError, match=r"^groups .*35"):
        quick(name).fit(X, Y, GROUPS[1:])
    with pytest.raises(ValueError, match=r"^y .*\(0\)"):
        quick(name).fit(X, 0 * Y)
    with pytest.raises(ValueError, match=r"^X .*\b3\b.*\b[45]\b"):
        apply(fitted(name), X[:, :3] if name not in OF_MATRICES else X[:, :3, :3])
    key = next(iter(quick(name).get_params()))
    with pytest.raises(ValueError, match=f"{key}='nonsense'"):
        quick(name, **{key: "nonsense"}).fit(X, Y)


@pytest.mark.parametrize("name", OF_MATRICES)
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.ones((4, 4)), "singular"),
        (np.diag([1, 1, 1, -1]), "indefinite"),
        (np.triu(np.ones((4, 4))), "not symmetric"),
        (np.full((4, 4), np.nan), "NaN"),
    ],
)
def test_a_bad_matrix_is_named_with_its_cause_and_never_labelled(name, matrix, cause):
    X = MATRICES.copy()
    X[7] = matrix
    with pytest.raises(ValueError, match=rf"sample 7\).*{cause}"):
        quick(name).fit(X, Y)
    with pytest.raises(ValueError, match=rf"sample 7\).*{cause}"):
        apply(fitted(name), X)


@pytest.mark.parametrize("name", OF_MATRICES)
def test_average_referenced_covariances_are_counted_and_the_remedy_is_named(name):
    centre = np.eye(8) - 1 / 8
    X, y = wishart_classes(10, d=8)
    with pytest.raises(ValueError, match=r"30 of 30 .*sample 0.*singular.*shrinkage"):
        quick(name).fit((centre @ X @ centre).astype(np.float32), y)


@pytest.mark.parametrize("name", OF_MATRICES)
def test_squared_volts_and_a_condition_number_of_1e10_are_accepted(name):
    logs = np.linspace(0, -np.log(1e10), 4) + np.random.default_rng(0).normal(0, 0.3, (36, 4)) + Y[:, None]
    settings = {"output": "log"} if name in TO_MATRICES else {}
    for X in (1e-12 * MATRICES, from_spectrum(logs, rotations(1, 4))):
        assert before_knn(quick(name, **settings)).fit(X[:24], Y[:24]).score(X[24:], Y[24:]) > 1 / 3


@pytest.mark.filterwarnings("ignore::eigenmetric.estimators.base.NothingToLearnWarning")
@pytest.mark.parametrize("name", ALL)
def test_a_class_of_one_and_samples_that_coincide(name):
    rows = [0, 0, 0, 3, 6, 1, 4, 7, 7, 2]
    X = data(name)[rows]
    assert np.isfinite(apply(quick(name).fit(X, Y[rows]), X)).all()


def test_classes_far_apart_keep_the_unlearned_metric_and_say_why():
    X = MATRICES * 1e3 ** Y[:, None, None]
    with pytest.warns(NothingToLearnWarning, match="triplet"):
        learner = eigenmetric.AlphaCML().fit(X, Y)
    np.testing.assert_allclose(learner.transform(X), X, rtol=1e-7)


@pytest.mark.parametrize("name", [name for name in CLASSIFIERS if hasattr(quick(name), "predict_proba")])
def test_predict_is_the_largest_probability_where_classes_overlap(name):
    X, y = wishart_classes(20, d=4, separation=0.05)
    if name in OF_EPOCHS:
        X = np.linalg.cholesky(X) @ np.random.default_rng(0).normal(size=(60, 4, 64))
    settings = {"n_neighbors": 4} if "n_neighbors" in quick(name).get_params() else {}
    classifier = quick(name, **settings).fit(X[:30], y[:30])
    np.testing.assert_array_equal(classifier.predict(X[30:]), classifier.predict_proba(X[30:]).argmax(axis=1))


@pytest.mark.parametrize("name", SEEDED)
@pytest.mark.slow
def test_a_random_state_is_drawn_from_once_and_none_draws_from_numpys_own(name):
    X, random = data(name), np.random.RandomState(5)
    expected = apply(quick(name, random_state=random.randint(2**31 - 1)).fit(X, Y), X)
    given = quick(name, random_state=np.random.RandomState(5))
    for estimator in clone(given), given:
        np.testing.assert_array_equal(apply(estimator.fit(X, Y), X), expected)
    assert given.random_state.randint(2**31 - 1) == random.randint(2**31 - 1)
    np.random.seed(5)  # noqa: NPY002
    np.testing.assert_array_equal(apply(quick(name, random_state=None).fit(X, Y), X), expected)


def test_two_fits_with_one_random_state_draw_other_pairs():
    learner = quick("LEML", random_state=np.random.RandomState(0))
    assert not np.allclose(learner.fit(MATRICES, Y).components_, learner.fit(MATRICES, Y).components_)


@pytest.mark.parametrize("value", [-1, 0.5, np.random.default_rng(0)], ids=["negative", "float", "Generator"])
def test_any_other_random_state_is_refused(value):
    with pytest.raises(ValueError, match="random_state="):
        SVM(random_state=value).fit(MATRICES, Y)


def test_a_random_state_is_saved_where_it_stands(tmp_path):
    model = quick("SVM", random_state=np.random.RandomState(0)).fit(MATRICES, Y)
    save(model, tmp_path / "model.npz")
    assert load(tmp_path / "model.npz").random_state.rand() == model.random_state.rand()


@pytest.mark.parametrize("name", [name for name in SEARCHING if name != "AutoMetric"])
def test_best_params_refit_to_the_same_model_without_a_search(name):
    searched = fitted(name)
    fixed = clone(searched).set_params(**searched.best_params_)
    assert not hasattr(fixed, "best_params_") and not hasattr(fixed, "best_score_")
    fixed.fit(data(name), Y)
    np.testing.assert_array_equal(apply(fixed, data(name)), apply(searched, data(name)))
    assert fixed.best_score_ is None and 1 / 3 < searched.best_score_ <= 1


@pytest.mark.parametrize("release", ["released", "release-1.1/estimators"])
@pytest.mark.parametrize("name", SEARCHING)
def test_a_model_of_an_earlier_release_has_best_params(name, release):
    model = load(Path(__file__).parents[1] / "storage" / release / f"{name}.npz")
    assert model.best_params_.keys() == fitted(name).best_params_.keys()
    assert model.best_score_ is None or 0 < model.best_score_ <= 1


@pytest.mark.parametrize(
    ("name", "theirs", "ours"),
    [
        ("KNN", "logeuclid", "log-euclidean"),
        ("SVM", "logchol", "log-cholesky"),
        ("MDM", "riemann", "affine-invariant"),
        ("TangentSpace", "riemann", "affine-invariant"),
        ("RSRML", "logdet", "stein"),
        ("RSRML", "riemann", "affine-invariant"),
    ],
)
def test_pyriemanns_name_of_a_metric_means_ours_and_is_kept_as_given(name, theirs, ours):
    first, second = (quick(name, metric=metric).fit(MATRICES, Y) for metric in (theirs, ours))
    np.testing.assert_array_equal(apply(first, MATRICES), apply(second, MATRICES))
    assert first.get_params()["metric"] == theirs


def masked(values):
    """With sample 7 hidden."""
    values = np.ma.array(values)
    values[7] = np.ma.masked
    return values


@pytest.mark.parametrize("container", [np.asanyarray, list])
@pytest.mark.parametrize("name", [*ALL, "Align", "AutoRegressor", "TangentSpace"])
def test_a_masked_array_is_refused(name, container):
    X, groups = data(name), "domains" if name == "Align" else "groups"
    with pytest.raises(ValueError, match=r"^X .*masked.*sample 7"):
        quick(name).fit(container(masked(X)), Y)
    with pytest.raises(ValueError, match=r"^X .*masked.*sample 7"):
        apply(fitted(name), container(masked(X)))
    with pytest.raises(ValueError, match=rf"^{groups} .*masked.*sample 7"):
        quick(name).fit(X, Y, container(masked(GROUPS)))
    if name not in ("Align", "TangentSpace"):
        with pytest.raises(ValueError, match=r"^y .*masked.*sample 7"):
            quick(name).fit(X, container(masked(Y)))


@pytest.mark.parametrize("name", ALL + WITHOUT_CLASSES)
def test_each_documented_attribute_is_there_after_fit(name):
    estimator = quick(name, stop="accuracy").fit(MATRICES, Y) if name == "AlphaCML" else fitted(name)
    section = inspect.getdoc(estimator).partition("\nAttributes\n")[2].partition("\nSee Also\n")[0]
    names = ", ".join(re.findall(r"^(\w.*?) : ", section, re.MULTILINE)).split(", ")
    assert [one for one in names if not hasattr(estimator, one)] == []


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        (protocols.SummarisesFit, ALL + WITHOUT_CLASSES),
        (protocols.FitsFolds, ["AlphaCML"]),
        (protocols.Embeds, ["AutoClassifier", "AutoDecoder", "AutoRegressor"]),
        (protocols.HasMainMetric, ["AutoClassifier", "AutoRegressor"]),
        (protocols.MayGiveDistances, OF_VECTORS),
    ],
)
def test_which_estimators_offer_each_protocol_of_the_workflow(protocol, expected):
    assert [name for name in ALL + WITHOUT_CLASSES if isinstance(fitted(name), protocol)] == expected


@pytest.mark.slow
def test_two_processes_on_one_and_two_threads_agree_to_the_last_bit():
    code = (
        "from estimators.test_conventions import *; "
        "print([joblib.hash(apply(fitted(name), data(name))) for name in ALL])"
    )
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "2")
    environment = os.environ | threads | {"PYTHONPATH": os.pathsep.join(sys.path)}
    other = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    with threadpool_limits(1):
        here = [joblib.hash(apply(quick(name).fit(data(name), Y), data(name))) for name in ALL]
    assert other.stdout.decode().strip() == str(here)


@pytest.mark.parametrize("name", ["KNN", "SVM", "LMNN", "MMC", "CayleyKleinLMNN", "CayleyKleinMMC"])
@pytest.mark.slow
def test_the_columns_of_a_data_frame_must_keep_their_order(name, tmp_path):
    frame, y = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(24, 3)), columns=list("abc")),
        np.arange(24) % 2,
    )
    eigenmetric.save(getattr(eigenmetric, name)().fit(frame, y), tmp_path / "model.npz")
    model = eigenmetric.load(tmp_path / "model.npz")
    with pytest.raises(ValueError, match="feature names"):
        (model.predict if hasattr(model, "predict") else model.transform)(frame[list("cba")])
    if hasattr(model, "transform"):
        mapped = model.set_output(transform="pandas").transform(frame)
        assert list(mapped) == list(model.get_feature_names_out())
        eigenmetric.save(model, tmp_path / "model.npz")
