from itertools import product

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power, orth
from scipy.spatial.distance import cdist

from eigenmetric.estimators.metric_learning.auto_metric.discriminant import Scatter


def plain_map(points, codes, whitening, rest):
    means = np.array([points[codes == code].mean(axis=0) for code in range(3)])
    S, identity = (points - means[codes]).T @ (points - means[codes]), np.eye(points.shape[1])
    damp = fractional_matrix_power(identity + whitening * S * np.trace(S) / np.trace(S @ S), -0.5).real
    basis = orth(damp @ (means[1:] - means[0]).T)
    return damp @ (np.sqrt(rest) * identity + (1 - np.sqrt(rest)) * basis @ basis.T)


@pytest.mark.parametrize("p", [2, 6, 40])
def test_map_and_distances_equal_the_formula(p):
    random, codes = np.random.default_rng(0), np.arange(20) % 3
    points, queries = random.normal(size=(20, p)), random.normal(size=(5, p))
    scatter, grid = Scatter(points, codes), ((0.0, 10.0), (1.0, 0.1))
    blends = [
        rest * one + (1 - rest) * none
        for one, none in scatter.distances(queries, grid[0])
        for rest in grid[1]
    ]
    for settings, squared in zip(product(*grid), blends, strict=True):
        A = plain_map(points, codes, *settings)
        np.testing.assert_allclose(scatter.discriminant(*settings).apply(queries), queries @ A, atol=1e-10)
        np.testing.assert_allclose(squared, cdist(queries @ A, points @ A, "sqeuclidean"), atol=1e-10)
