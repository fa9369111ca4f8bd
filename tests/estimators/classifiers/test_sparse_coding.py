import numpy as np
from sklearn.linear_model import Lasso
from synthetic import wishart_classes

from eigenmetric import KNN, pairwise_distances
from eigenmetric.estimators.classifiers.sparse_coding import SparseCoding


def test_predictions_are_those_of_a_lasso_in_the_feature_space():
    X, y = wishart_classes(20, separation=0.15)
    model = SparseCoding(2.0, 0.05).fit(X[:30], y[:30])
    kernel = np.exp(-2.0 / model.scale_ * pairwise_distances(X, X[:30], "stein") ** 2)
    atoms = np.linalg.cholesky(kernel[:30]).T
    targets = np.linalg.solve(atoms.T, kernel[30:].T)
    codes = Lasso(0.05 / 60, fit_intercept=False, tol=1e-9).fit(atoms, targets).coef_
    residuals = [np.linalg.norm(targets - atoms @ (codes * (y[:30] == c)).T, axis=0) for c in range(3)]
    np.testing.assert_array_equal(model.predict(X[30:]), np.argmin(residuals, axis=0))


def test_an_empty_code_and_a_single_atom_give_the_nearest_neighbour():
    X, y = wishart_classes(20, separation=0.15)
    expected = KNN(metric="stein").fit(X[:30], y[:30]).predict(X[30:])
    for model in (SparseCoding(1.0, 5.0), SparseCoding(n_atoms=1)):
        np.testing.assert_array_equal(model.fit(X[:30], y[:30]).predict(X[30:]), expected)


def test_the_defaults_separate_distinct_classes():
    X, y = wishart_classes(20, separation=0.6)
    assert SparseCoding().fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9
