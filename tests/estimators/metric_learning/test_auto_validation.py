import numpy as np
import pytest
from scipy.spatial.distance import cdist

from eigenmetric.estimators.metric_learning.auto_metric.validation import Validation, validation_rows

POINTS = np.random.default_rng(0).normal(size=(60, 4))
CODES, GROUPS = (np.arange(60) % 4 == 0).astype(int), np.arange(60) // 12


def test_a_margin_compares_the_nearest_of_each_side_in_other_groups():
    validation = Validation(CODES, GROUPS, 0)
    squared = np.where(GROUPS[:, None] == GROUPS, np.inf, cdist(POINTS, POINTS, "sqeuclidean"))
    same = CODES[:, None] == CODES
    own, other = (np.where(side, squared, np.inf).min(axis=1) for side in (same, ~same))
    margins = validation.margins(POINTS, validation.folds)
    np.testing.assert_allclose(margins[0], (other - own) / (other + own))
    assert ((validation.soft_hits(margins)[0] > 0.5) == (own < other)).all()


def test_every_class_counts_alike():
    np.testing.assert_allclose(np.bincount(CODES, Validation(CODES, None, 0).weights), 0.5)


@pytest.mark.parametrize("n_parts", [2, 5])
def test_a_map_that_remembers_its_samples_gains_nothing(n_parts):
    validation = Validation(CODES, GROUPS, 0)

    def remember(rows):
        return np.c_[POINTS, 100 * np.isin(np.arange(60), rows) * CODES]

    soft_hits = validation.soft_hits(validation.cross_fitted_margins(remember, n_parts))
    assert (soft_hits @ validation.weights).max() < 0.65


def test_a_large_set_thins_its_largest_classes():
    uneven = (np.arange(5000) < 30).astype(int)
    assert np.bincount(uneven[validation_rows(uneven, 0)]).tolist() == [3970, 30]
    assert validation_rows(CODES, 0).tolist() == list(range(60))


def test_one_fold_is_enough_only_for_a_large_even_set_without_groups():
    even, uneven, groups = np.arange(4000) % 2, (np.arange(4000) < 30).astype(int), np.arange(4000) // 1000
    cases = (even, None), (uneven, None), (even, groups)
    assert [len(Validation(*case, 0).folds) for case in cases] == [1, 4, 4]
