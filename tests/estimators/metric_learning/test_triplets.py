import numpy as np
import pytest
from synthetic import wishart_classes

from eigenmetric.estimators.metric_learning.alpha_cml import triplets as mining
from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_folds, mine_triplets
from eigenmetric.geometry.validation import as_points, as_spectra


def plain_triplets(points, codes, t, quota=None):
    found = []
    for i, point in enumerate(points):
        distance = np.linalg.norm(points - point, axis=1)
        order = [j for j in np.argsort(distance, kind="stable") if j != i]
        for j in [j for j in order if codes[j] == codes[i]][:t]:
            found += [[i, j, k] for k in order if codes[k] != codes[i] and distance[k] < distance[j]][:quota]
    return found


def overlapping(n, n_classes=3):
    random = np.random.default_rng(0)
    return random.normal(size=(n, 4)), random.integers(n_classes, size=n)


@pytest.mark.parametrize("t", [1, 3, 5])
def test_triplets_are_those_of_the_definition(t):
    points, codes = overlapping(150)
    triplets = mine_triplets(points, codes, t, 10**6)
    assert triplets.dtype == np.int32
    assert triplets.tolist() == plain_triplets(points, codes, t)


def test_small_classes_give_the_positives_that_they_have():
    points, _ = overlapping(7)
    codes = np.array([0, 1, 1, 2, 2, 2, 2])
    assert mine_triplets(points, codes, 10, 10**6).tolist() == plain_triplets(points, codes, 10)


def test_a_copy_of_a_positive_in_another_class_is_not_nearer_than_it():
    points, codes = overlapping(70, 2)
    points, codes = np.vstack([points, points]) + 100, np.concatenate([codes, 1 - codes])
    assert mine_triplets(points, codes, 3, 10**6).tolist() == plain_triplets(points, codes, 3)


def test_classes_far_apart_give_none():
    points, codes = overlapping(30)
    assert mine_triplets(points + 100 * codes[:, None], codes, 3, 10**6).shape == (0, 3)


@pytest.mark.parametrize("held", [10**6, 200])
@pytest.mark.parametrize("quota", [1, 4, 15])
def test_the_cap_keeps_as_many_nearest_negatives_as_fit(quota, held, monkeypatch):
    monkeypatch.setattr(mining, "_HELD", held)
    points, codes = overlapping(100, 8)
    expected, more = plain_triplets(points, codes, 3, quota), plain_triplets(points, codes, 3, quota + 1)
    for cap in (len(expected), len(more) - 1):
        assert mine_triplets(points, codes, 3, cap).tolist() == expected


def test_a_cap_below_one_negative_each_is_spread_over_the_anchors():
    points, codes = overlapping(100, 8)
    triplets = mine_triplets(points, codes, 3, 20).tolist()
    assert len({anchor for anchor, _, _ in triplets}) == len(triplets) == 20
    assert triplets[-1][0] > 90
    assert set(map(tuple, triplets)) <= set(map(tuple, plain_triplets(points, codes, 3, 1)))


@pytest.mark.parametrize("leave_one_out", [True, False])
def test_each_fold_mines_as_if_it_were_alone(leave_one_out):
    X, y = wishart_classes(8)
    rows = np.arange(len(y))
    folds = [np.delete(rows, i) for i in rows] if leave_one_out else [rows[:12], rows[:11:-1]]
    for fold, triplets in zip(folds, mine_folds(as_spectra(X), y, folds, 3, 10**6), strict=True):
        assert triplets.tolist() == plain_triplets(as_points(X[fold]), y[fold], 3)
