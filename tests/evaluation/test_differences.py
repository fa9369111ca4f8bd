"""The statistics of a benchmark, against textbook cases."""

import numpy as np
import pytest
from scipy import stats

from eigenmetric.evaluation.design.train_sizes import cut_to, largest_size
from eigenmetric.evaluation.statistics.differences import Measured, difference_in_study, holm, over_studies


def test_subjects_with_models_of_their_own_give_the_paired_t_test():
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(7), 50)
    values = random.normal(0.5, 1, 7)[subjects] + random.normal(size=350)
    found = difference_in_study(values, np.ones(350), [np.arange(350)], subjects, 0.0, 0.0).estimate
    expected = stats.ttest_1samp(values.reshape(7, 50).mean(axis=1), 0)
    assert (found.p_value, found.low) == pytest.approx((expected.pvalue, expected.confidence_interval().low))


def test_rows_that_all_agree_are_not_certain():
    rows = np.arange(4)
    assert difference_in_study(np.ones(4), np.ones(4), [rows], rows, 0.0, 0.1).variance == 0.1


def test_two_studies_combine_as_in_welchs_test():
    first, second = np.random.default_rng(0).normal(1, [[1], [3]], (2, 6))
    studies = [Measured(one.mean(), one.var(ddof=1) / 6, 5) for one in (first, second)]
    expected = stats.ttest_ind(first, -second, equal_var=False).pvalue
    assert over_studies(studies, ["a", "b"]).estimate.p_value == pytest.approx(expected)


def test_the_same_data_twice_is_no_more_evidence():
    study = Measured(0.1, 0.01, 5)
    assert vars(over_studies([study] * 3, ["a"] * 3)) == pytest.approx(vars(study))


def test_holm():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.6]), [0.04, 0.09, 0.09, 0.6])


def test_smaller_training_parts_are_nested_and_keep_the_test_part():
    labels, folds = np.array(list("aab" * 10)), [(np.arange(21), np.arange(21, 30))]
    ((small, test),), ((large, _),) = (cut_to(n, labels, folds, np.random.default_rng(0)) for n in (2, 5))
    assert sorted(labels[small]) == list("aabb") and set(small) < set(large) < set(range(21))
    assert test is folds[0][1] and largest_size(labels, folds) == 7


def test_two_folds_give_no_jump_in_the_interval():
    noise, folds, reaches = np.random.default_rng(0).normal(size=60), np.arange(60) // 30, []
    noise -= np.bincount(folds, noise)[folds] / 30
    for gap in np.linspace(0, 0.5, 51):
        found = difference_in_study(
            noise + gap * folds, np.ones(60), [np.arange(60)], folds, 1.0, 0.0
        ).estimate
        reaches.append(found.high - found.value)
    assert np.diff(reaches).min() >= 0 and np.diff(reaches).max() < 0.12
