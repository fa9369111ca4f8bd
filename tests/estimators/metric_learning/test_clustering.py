from itertools import permutations

import numpy as np
import pytest
from synthetic import random_spd

from eigenmetric import SVM
from eigenmetric.estimators.preprocessing.local_clustering import LocalClustering


@pytest.mark.parametrize("n_edges", [1, 7, 15])
def test_coefficients_equal_a_count_of_triangles(n_edges):
    X = random_spd(2, 6)
    found = LocalClustering(n_edges / 15).fit_transform(X, [0, 1])[0]
    w = np.abs(X[0]) / np.sqrt(np.outer(np.diag(X[0]), np.diag(X[0]))) - np.eye(6)
    w = np.where(w >= np.sort(w.ravel())[-2 * n_edges], w / w.max(), 0)
    for i in range(6):
        triangles = [np.cbrt(w[i, j] * w[i, k] * w[j, k]) for j, k in permutations(np.flatnonzero(w[i]), 2)]
        assert found[i] == pytest.approx(np.mean(triangles or 0))


def test_a_planted_clique_is_found():
    y, X = np.arange(40) % 2, random_spd(40, 8)
    X[::2, :3, :3] += 10
    points = LocalClustering().fit(X[:20], y[:20]).transform(X)
    assert SVM(1.0, 10.0).fit(points[:20], y[:20]).score(points[20:], y[20:]) >= 0.95


def test_zeros_are_no_edges():
    path = 2 * np.eye(5) + np.eye(5, k=1) + np.eye(5, k=-1)
    assert not LocalClustering(1.0).fit_transform([path, np.eye(5)], [0, 1]).any()
