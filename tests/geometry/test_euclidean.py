import numpy as np
import pytest
from scipy.spatial.distance import cdist
from synthetic import random_spd
from threadpoolctl import threadpool_limits

from eigenmetric.geometry.euclidean import nearest, squared_distances
from eigenmetric.geometry.ranking import order_in_rows, smallest
from eigenmetric.geometry.spectra import unvectorize, vectorize

POINTS = np.random.default_rng(0).normal(size=(300, 40)) + 1e4


def test_distances_stay_accurate_far_from_the_origin_and_between_near_twins():
    points = np.r_[POINTS, POINTS[:2] + 1e-7, POINTS[:2]]
    np.testing.assert_allclose(squared_distances(points), cdist(points, points, "sqeuclidean"), rtol=1e-8)


@pytest.mark.parametrize("k", [1, 3, 30])
def test_equally_near_columns_come_in_their_own_order(k):
    distances = np.random.default_rng(0).integers(5, size=(20, 40)).astype(float)
    np.testing.assert_array_equal(smallest(distances, k)[0], distances.argsort(kind="stable")[:, :k])


def test_the_number_of_threads_changes_no_bit():
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(nearest(POINTS, POINTS[::-1], 5)[1])
    np.testing.assert_array_equal(*results)


def test_vectors_keep_the_inner_products_of_their_matrices():
    X = random_spd(4, 5)
    z = vectorize(X)
    np.testing.assert_allclose(z @ z.T, np.einsum("aij,bij->ab", X, X))
    np.testing.assert_allclose(unvectorize(z), X)


@pytest.mark.parametrize("decimals", [1, 15])
def test_the_order_in_rows_is_that_of_lexsort(decimals):
    random = np.random.default_rng(0)
    row, values = np.sort(random.integers(300, size=5000)), random.random(5000).round(decimals)
    np.testing.assert_array_equal(order_in_rows(row, values), np.lexsort((values, row)))


@pytest.mark.parametrize("period", [1, 2, 79, 500])
def test_the_smallest_of_long_rows_are_those_of_a_stable_sort(period):
    distances = np.random.default_rng(0).integers(300, size=(20, 1000)).astype(float)
    distances[:, np.arange(1000) % period > 0] = np.inf
    np.testing.assert_array_equal(smallest(distances, 3)[0], distances.argsort(axis=1, kind="stable")[:, :3])
