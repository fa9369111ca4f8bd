from functools import partial

import numpy as np
import pytest
from synthetic import from_spectrum, wishart_classes

from eigenmetric.estimators.base import NothingToLearnWarning
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.estimators.metric_learning.spectral.class_specific import ClassMaps, ClassSpecificAlpha
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates
from eigenmetric.estimators.metric_learning.spectral.soft_solver import objective
from eigenmetric.geometry.validation import as_logs, as_spectra


def test_distances_use_the_neighbours_class_and_gradient_equals_finite_differences():
    X, y = wishart_classes(6, d=3)
    spectra = as_spectra(X)
    problem = ClassMaps(spectra, y, Coordinates(spectra, True, 1.0, False), 0.5)
    x = 0.3 * np.random.default_rng(1).normal(size=problem.size + 1)
    neighbors, measure = problem.mine(x[:-1], None, 6)
    points = np.array([mapping.embed(spectra) for mapping in problem.maps(x[:-1])])
    plain = [
        [np.sum((points[y[j], i] - points[y[j], j]) ** 2) for j in row]
        for i, row in enumerate(neighbors.index)
    ]
    np.testing.assert_allclose(measure(x[:-1])[0], plain)

    f = partial(objective, distances=measure, neighbors=neighbors, sharpness=3.0, pull=0.1)
    numeric = [(f(x + step)[0] - f(x - step)[0]) / 2e-6 for step in 1e-6 * np.eye(len(x))]
    np.testing.assert_allclose(f(x)[1], numeric, atol=1e-7)


def test_each_class_weighs_the_eigenvalues_that_are_steady_in_it():
    random, y = np.random.default_rng(0), np.arange(300) % 2
    e = np.array([4.0, -4.0]) + random.normal(size=(300, 2)) * np.array([[0.05, 1.0], [1.0, 0.05]])[y]
    X = from_spectrum(e, np.tile(np.eye(2), (300, 1, 1)))
    model = ClassSpecificAlpha(specificity=1.0).fit(X[:100], y[:100])
    first, second = np.abs(model.alpha_)
    assert first[0] > first[1] and second[1] > second[0]
    assert model.score(X[100:], y[100:]) > 0.85


def test_no_specificity_gives_all_classes_the_same_powers():
    alpha = ClassSpecificAlpha(specificity=0.0, offsets=False).fit(*wishart_classes()).alpha_
    assert alpha.shape == (3, 5) and np.ptp(alpha, axis=0).max() == 0 and np.ptp(alpha) > 0


def test_predicts_the_most_probable_label_whatever_the_units_order_and_form():
    X, y = wishart_classes()
    labels = np.array(["b", "a", "c"])[y]
    model = ClassSpecificAlpha().fit(X[:40], labels[:40])
    probabilities = model.predict_proba(X[40:])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (model.predict(X[40:]) == model.classes_[probabilities.argmax(axis=1)]).all()
    logs = as_logs(1e9 * X[:, ::-1, ::-1])
    other = ClassSpecificAlpha(input="log").fit(logs[:40], labels[:40])
    np.testing.assert_allclose(other.predict_proba(logs[40:]), probabilities, atol=1e-6)


def test_is_the_nearest_neighbour_where_nothing_can_be_learned():
    X, y = wishart_classes()
    with pytest.warns(NothingToLearnWarning):
        model = ClassSpecificAlpha().fit(X[:3], y[:3])
    assert (model.predict(X) == KNN().fit(X[:3], y[:3]).predict(X)).all()
