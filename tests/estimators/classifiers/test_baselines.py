"""Tangent space with logistic regression, and minimum distance to mean."""

import numpy as np
import pytest
from planted import hidden_classes, texture_covariances
from pyriemann.classification import MDM as TheirMDM
from pyriemann.tangentspace import TangentSpace as TheirTangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from synthetic import wishart_classes

from eigenmetric import MDM, TangentSpace
from eigenmetric.estimators.classifiers.logistic import Logistic
from eigenmetric.geometry.validation import as_logs
from eigenmetric.model.classify import decision_scores


def their_logistic(C, points):
    return LogisticRegression(C=C / points.var(axis=0).sum(), tol=1e-9, max_iter=5000)


@pytest.mark.slow
def test_mdm_agrees_with_pyriemann_on_real_matrices():
    X, y = texture_covariances()
    expected = TheirMDM().fit(X[:45], y[:45]).predict(X[45:])
    assert (expected != y[45:]).any()
    np.testing.assert_array_equal(MDM().fit(X[:45], y[:45]).predict(X[45:]), expected)


@pytest.mark.parametrize("metric", ["riemann", "logeuclid", "euclid"])
def test_each_method_of_mdm_agrees_with_pyriemann(metric):
    X, y = wishart_classes()
    ours, theirs = MDM(metric).fit(X[:45], y[:45]), TheirMDM(metric).fit(X[:45], y[:45])
    np.testing.assert_allclose(ours.covmeans_, theirs.covmeans_, atol=1e-4)
    for method in "transform", "predict_proba", "predict":
        np.testing.assert_allclose(getattr(ours, method)(X[45:]), getattr(theirs, method)(X[45:]), atol=1e-3)


@pytest.mark.parametrize("metric", ["riemann", "logeuclid", "euclid"])
def test_the_tangent_space_agrees_with_pyriemann_there_and_back(metric):
    X, _ = wishart_classes()
    ours, theirs = TangentSpace(metric).fit(X[:45]), TheirTangentSpace(metric).fit(X[:45])
    np.testing.assert_allclose(ours.reference_, theirs.reference_, atol=1e-4)
    vectors = ours.transform(X[45:])
    np.testing.assert_allclose(vectors, theirs.transform(X[45:]), atol=1e-4)
    np.testing.assert_allclose(ours.inverse_transform(vectors), X[45:], atol=1e-10)
    of_logs = TangentSpace(metric, input="log").fit(as_logs(X[:45]))
    np.testing.assert_allclose(of_logs.inverse_transform(vectors), as_logs(X[45:]), atol=1e-6)
    with pytest.raises(ValueError, match=r"14 .*15"):
        ours.inverse_transform(vectors[:, 1:])


def test_multiples_of_the_identity_have_their_geometric_mean_and_logarithmic_distances():
    X = np.multiply.outer([1.0, 4.0, 16.0, 64.0], np.eye(2))
    space, mdm = TangentSpace().fit(X), MDM().fit(X, ["a", "a", "b", "b"])
    np.testing.assert_allclose(space.reference_, 8 * np.eye(2), atol=1e-12)
    np.testing.assert_allclose(space.transform(X[2:3]), [[np.log(2), 0, np.log(2)]], atol=1e-12)
    np.testing.assert_allclose(mdm.covmeans_, [2 * np.eye(2), 32 * np.eye(2)], atol=1e-12)
    np.testing.assert_allclose(mdm.transform(X[:1]), np.sqrt(2) * np.log([[2, 32]]))


def test_a_run_scores_mdm_by_its_distances_and_not_by_its_uncalibrated_probabilities():
    X, y = wishart_classes()
    mdm = MDM().fit(X, y)
    for model in mdm, make_pipeline(mdm):
        np.testing.assert_array_equal(decision_scores(model, X, {}, 3), -mdm.transform(X))


def test_the_tangent_baseline_agrees_with_pyriemann_on_real_matrices():
    X, y = texture_covariances()
    ours = make_pipeline(TangentSpace(), Logistic(10.0)).fit(X[:45], y[:45])
    theirs = make_pipeline(TheirTangentSpace(), their_logistic(10.0, ours[0].transform(X[:45])))
    theirs.fit(X[:45], y[:45])
    np.testing.assert_allclose(ours[0].transform(X[45:]), theirs[0].transform(X[45:]), atol=1e-4)
    np.testing.assert_array_equal(ours.predict(X[45:]), theirs.predict(X[45:]))


@pytest.mark.parametrize(("n", "p", "k"), [(60, 4, 2), (30, 50, 3)])
@pytest.mark.parametrize("C", [1.0, 1e3])
def test_logistic_reaches_the_optimum_of_scikit_learn(n, p, k, C):
    y = np.arange(2 * n) % k
    X = np.random.default_rng(0).normal(size=(2 * n, p)) + np.eye(k, p)[y] + 3
    expected = their_logistic(C, X[:n]).fit(X[:n], y[:n]).predict_proba(X[n:])
    np.testing.assert_allclose(Logistic(C).fit(X[:n], y[:n]).predict_proba(X[n:]), expected, atol=5e-3)


def test_logistic_tunes_itself_whatever_the_units():
    X, y, _ = hidden_classes()
    points = TangentSpace().fit_transform(X, y)
    plain, tiny = (Logistic().fit(unit * points[:90], y[:90]) for unit in (1, 1e-12))
    assert plain.score(points[90:], y[90:]) > 0.95
    assert plain.fit_summary()["validation_score"] > 0.9
    np.testing.assert_array_equal(tiny.predict(1e-12 * points[90:]), plain.predict(points[90:]))
