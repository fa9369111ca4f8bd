import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import pdist
from sklearn.cross_decomposition import PLSRegression
from synthetic import wishart_classes

from eigenmetric import CDL
from eigenmetric.estimators.classifiers.largest_score import LargestScore
from eigenmetric.geometry.validation import as_points


@pytest.mark.parametrize("d", [3, 9])
def test_lda_solves_fishers_eigenproblem(d):
    X, y = wishart_classes(12, d)
    z = as_points(X)
    centred, labels = z[:25] - z[:25].mean(axis=0), y[:25]
    means = np.array([centred[labels == label].mean(axis=0) for label in labels])
    total = centred.T @ centred
    ridge = 0.1 * np.trace(total) / np.linalg.matrix_rank(total)
    W = eigh(means.T @ means, total + ridge * np.eye(len(total)))[1][:, -2:]
    np.testing.assert_allclose(pdist(CDL(ridge=0.1).fit(X[:25], labels).transform(X)), pdist(z @ W))


@pytest.mark.parametrize(("d", "n_components"), [(3, 2), (3, 6), (9, 4)])
def test_pls_equals_that_of_scikit_learn(d, n_components):
    X, y = wishart_classes(12, d)
    z = as_points(X)
    theirs = PLSRegression(n_components, scale=False, tol=1e-16).fit(z[:25], np.eye(3)[y[:25]])
    ours = CDL("pls", n_components=n_components).fit(X[:25], y[:25])
    np.testing.assert_allclose(ours.transform(X), theirs.predict(z), atol=1e-5)


def test_the_largest_score_names_its_class_and_needs_a_column_for_each():
    model = LargestScore().fit(np.eye(2), ["b", "a"])
    assert model.predict([[0.2, 0.1], [-3, -2]]).tolist() == ["a", "b"]
    with pytest.raises(ValueError, match=r"^X .*3.*y .*2"):
        LargestScore().fit(np.eye(2, 3), ["b", "a"])
