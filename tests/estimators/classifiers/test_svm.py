import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC
from subjects import subjects
from synthetic import wishart_classes

from eigenmetric import SVM, pairwise_distances
from eigenmetric.estimators.classifiers.logistic import Logistic
from eigenmetric.estimators.tuning.folds import VALIDATION_SAMPLES, validation_folds
from eigenmetric.geometry.kernels.support_vectors import MOST_SAMPLES, count_votes


@pytest.mark.parametrize("n_classes", [2, 5])
def test_decisions_equal_those_of_scikit_learn_on_the_same_kernel(n_classes):
    X, y = wishart_classes(n_classes=n_classes)
    n = len(y) // 2
    squared = pairwise_distances(X, X[:n]) ** 2
    kernel = np.exp(-0.3 * squared / (squared[:n].sum() / (n * n - n)))
    expected = SVC(kernel="precomputed", C=10).fit(kernel[:n], y[:n]).decision_function(kernel[n:])
    np.testing.assert_allclose(SVM(0.3, 10).fit(X[:n], y[:n]).decision_function(X[n:]), expected, atol=1e-6)


def test_the_search_rejects_a_kernel_that_only_memorises():
    X, y = wishart_classes(separation=0.8)
    model = SVM(gamma=(1e4, 0.3), C=(10, 1000)).fit(X, y)
    assert model.gamma_ == 0.3
    assert model.validation_score_ > 0.8


def test_validation_holds_out_whole_groups():
    codes, groups = np.arange(60) % 3, np.arange(60) // 10
    folds = validation_folds(codes, groups)
    assert len(folds) == 5
    assert all(set(groups[train]).isdisjoint(groups[held_out]) for train, held_out in folds)


def test_a_large_set_is_validated_on_whole_classes():
    codes = np.arange(3000) % 100
    train, held_out = validation_folds(codes, None)[0]
    counts = np.bincount(codes[np.r_[train, held_out]])
    assert counts.sum() <= VALIDATION_SAMPLES
    assert set(counts) == {0, 30}


@pytest.mark.parametrize("classifier", [SVM, Logistic])
@pytest.mark.slow
def test_balanced_weights_find_a_rare_class(classifier):
    X, y, _ = subjects(1, 1600, effect=1.12)
    train = np.flatnonzero((np.arange(1600) < 800) & ((y == 0) | (np.arange(1600) < 80)))
    rare = X[800:][y[800:] == 1]
    plain, balanced = (classifier(class_weight=way).fit(X[train], y[train]) for way in (None, "balanced"))
    assert balanced.predict(rare).mean() > 0.55 > 0.4 > plain.predict(rare).mean()


def test_weights_are_those_of_scikit_learn_and_zero_leaves_a_sample_out():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    points, weights = random.normal(size=(60, 3)) + y[:, None], random.integers(0, 4, 60)
    ours = SVM(1.0, 2.0, class_weight={1: 3.0}).fit(points, y, sample_weight=weights)
    used = weights > 0
    theirs = SVC(gamma=1 / ours.scale_, C=2.0, class_weight={1: 3.0}).fit(
        points[used], y[used], weights[used]
    )
    np.testing.assert_allclose(ours.decision_function(points), theirs.decision_function(points), atol=5e-3)
    for settings, given, cause in [
        ({}, -weights, f"sample_weight .*sample {weights.argmax()}"),
        ({}, weights * y, "sample_weight .*class 0"),
        ({}, np.ma.array(weights), "sample_weight .*masked"),
        ({"class_weight": {"1": 2.0}}, None, "class_weight .*'1'.*0, 1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SVM(**settings).fit(points, y, sample_weight=given)


def test_a_large_set_of_very_many_classes_is_validated():
    codes = np.arange(4000) % 200
    (train, held_out), *_ = validation_folds(codes, None)
    assert len(train) + len(held_out) == VALIDATION_SAMPLES <= MOST_SAMPLES
    assert len(set(codes[train])) == 50


@pytest.mark.parametrize(("n_classes", "n"), [(2, 1000), (4, 200), (3, 4)])
def test_the_search_votes_as_libsvm_does(n_classes, n):
    random = np.random.default_rng(0)
    codes, weights = np.sort(np.arange(n) % n_classes), random.uniform(0.2, 3, n)
    points = random.normal(size=(n + 300, 4))
    points[:n] += np.eye(4)[codes]
    points[1] = points[-301]  # One sample in two classes.
    kernel, penalties = np.exp(-0.2 * cdist(points[:n], points, "sqeuclidean")), np.array([0.01, 1.0, 100.0])
    ends = np.searchsorted(codes, np.arange(n_classes + 1))
    votes, n_solved = count_votes(kernel.astype(np.float32), ends, weights, penalties, 10**4)
    assert n_solved == 3
    for C, of_penalty in zip(penalties, votes, strict=True):
        theirs = SVC(kernel="precomputed", C=C).fit(kernel[:, :n], codes, weights).predict(kernel[:, n:].T)
        assert np.mean(of_penalty.argmax(axis=0) == theirs) >= 0.99
    assert count_votes(kernel.astype(np.float32), ends, weights, penalties, 0)[1] == 1


def test_a_large_penalty_wins_where_a_gain_hides_the_classes():
    random, y = np.random.default_rng(0), np.arange(600) % 2
    series = random.normal(size=(600, 3, 2000))
    series[y == 1, 0] *= 1.08
    series *= np.exp(1.5 * random.normal(size=(600, 1, 1)))
    X = series @ series.mT / 2000
    assert SVM().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.93
