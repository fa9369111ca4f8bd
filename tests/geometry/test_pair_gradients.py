import numpy as np
import pytest
from synthetic import random_spd

from eigenmetric import pairwise_distances
from eigenmetric.geometry.pair_gradients import affine_invariant_sum, stein_sum

SUMS = {"stein": stein_sum, "affine-invariant": affine_invariant_sum}


@pytest.mark.parametrize("r", [1, 2, 7])
@pytest.mark.parametrize("metric", SUMS)
def test_sums_and_gradients_are_those_of_the_distances(metric, r):
    Y, direction = random_spd(6, r), random_spd(6, r, 1) - random_spd(6, r, 2)
    i, j = np.triu_indices(6, 1)
    weights = np.random.default_rng(0).normal(size=len(i))

    def plain(Y):
        return pairwise_distances(Y, metric=metric)[i, j] ** 2 @ weights

    value, gradient = SUMS[metric](Y, np.column_stack([i, j]), weights)
    assert value == pytest.approx(plain(Y))
    slope = (plain(Y + 1e-6 * direction) - plain(Y - 1e-6 * direction)) / 2e-6
    assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("metric", SUMS)
def test_an_indefinite_matrix_gives_no_finite_sum(metric):
    Y = np.stack([np.eye(2), np.diag([1.0, -2.0])])
    assert not np.isfinite(SUMS[metric](Y, np.array([[0, 1]]), np.ones(1))[0])
