from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from eigenmetric.estimators.metric_learning.spectral.soft_neighbors import (
    Pairs,
    find_neighbors,
    soft_neighbor_loss,
)
from eigenmetric.estimators.tuning.folds import usable_groups
from eigenmetric.geometry.euclidean import map_distance_blocks

POINTS = np.random.default_rng(0).normal(size=(40, 6))
CODES = np.r_[np.zeros(25, int), np.ones(14, int), 2]


def lists(k, groups=None):
    return find_neighbors(partial(map_distance_blocks, A=POINTS, B=POINTS), CODES, groups, k)


def test_full_lists_give_the_plain_loss():
    squared = cdist(POINTS, POINTS, "sqeuclidean")
    kernel = np.exp(-3 * squared / (squared.sum() / (40 * 39))) - np.eye(40)
    right = (kernel * (CODES[:, None] == CODES)).sum(axis=1) / kernel.sum(axis=1)
    plain = np.mean([-np.log((right[code == CODES] + 0.01) / 1.01).mean() for code in (0, 1)])

    neighbors = lists(100)
    fast = Pairs(np.arange(40)[:, None], neighbors.index, 40).squared(POINTS)
    assert soft_neighbor_loss(fast, neighbors, 3.0)[0] == pytest.approx(plain)


def test_a_list_holds_the_nearest_of_the_class_and_of_the_rest():
    squared = cdist(POINTS, POINTS) + np.diag(np.full(40, np.inf))
    for row, index in enumerate(lists(4).index[:-1]):
        for side in (CODES[row] == CODES, CODES[row] != CODES):
            assert np.where(side, squared[row], np.inf).argmin() in index


def test_a_list_holds_no_further_classmate_for_its_class_alone():
    """With a quarter of each list kept for classmates, learned powers lowered accuracy."""
    squared = cdist(POINTS, POINTS) + np.diag(np.full(40, np.inf))
    for row, index in enumerate(lists(16).index[:-1]):
        assert set(squared[row].argsort()[:15]) <= set(index)


def test_neighbours_come_from_other_groups():
    groups = np.arange(40) // 30
    neighbors = lists(16, groups)
    assert (groups[neighbors.index] != groups[:, None])[neighbors.valid].all()
    assert neighbors.valid.sum(axis=1).tolist() == [10] * 30 + [16] * 10


def test_groups_are_set_aside_where_they_hold_whole_classes():
    assert usable_groups(CODES, CODES) is None
    assert usable_groups(CODES, np.arange(40) % 2) is not None
