import numpy as np
import pytest
from scipy import stats

from eigenmetric.evaluation.statistics import intervals as statistics


def test_the_paired_t_test_is_scipys():
    scores = np.random.default_rng(0).normal(0.5, 1, 12)
    ours, theirs = statistics.paired_t(scores), stats.ttest_1samp(scores, 0)
    assert (ours.low, ours.high, ours.p_value) == pytest.approx(
        (*theirs.confidence_interval(), theirs.pvalue)
    )


def test_ten_half_splits_widen_the_interval_by_the_root_of_eleven():
    scores = np.random.default_rng(0).normal(size=10)
    plain, corrected = statistics.paired_t(scores), statistics.paired_t(scores, overlap=1.0)
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(np.sqrt(11))


def test_one_score_has_no_interval():
    found = statistics.paired_t(np.array([0.3]))
    assert found.value == 0.3
    assert np.isnan([found.low, found.high, found.p_value]).all()


@pytest.mark.parametrize("n_strata", [1, 3])
def test_the_jackknife_equals_leaving_out_each_unit(n_strata):
    random = np.random.default_rng(1)
    values, strata, units = random.random(60), random.integers(n_strata, size=60), random.integers(7, size=60)
    strata[units == 0], strata[0] = n_strata, 0  # A class that only one unit has.

    def balanced(kept):
        return np.mean([values[kept & (strata == stratum)].mean() for stratum in np.unique(strata[kept])])

    without = [balanced(units != unit) for unit in range(7)]
    found = statistics.jackknife(values, strata, units)
    assert found.value == pytest.approx(balanced(units >= 0))
    assert found.high - found.value == pytest.approx(stats.t.ppf(0.975, 6) * np.sqrt(6 * np.var(without)))


def test_the_interval_over_groups_covers_the_truth_where_that_over_samples_does_not():
    random, groups, rows = np.random.default_rng(2), np.repeat(np.arange(6), 40), np.arange(240)
    covered = []
    for _ in range(300):
        values = random.normal(size=6)[groups] + random.normal(size=240)
        found = [statistics.jackknife(values, 0 * rows, units) for units in (groups, rows)]
        covered.append([one.low < 0 < one.high for one in found])
    by_group, by_sample = np.mean(covered, axis=0)
    assert 0.91 < by_group < 0.99
    assert by_sample < 0.6


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_wilsons_interval_is_scipys(hits):
    found = statistics.wilson(hits / 20, 20)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(hits, 20).proportion_ci(method="wilson"))


def test_units_that_agree_by_chance_do_not_make_a_gain_certain():
    wins = np.zeros(100)
    wins[[0, 50]] = 1
    by_unit = statistics.jackknife(wins, np.zeros(100, int), np.arange(100) // 50)
    assert by_unit.low > 0
    floored = statistics.sign_floor(by_unit, wins, np.zeros(len(wins)))
    assert floored.low < 0 < floored.value
    assert floored.p_value > 0.05


def test_a_small_training_part_is_not_corrected_as_if_all_spread_came_from_the_test_part():
    random = np.random.default_rng(3)
    scores, values, units = random.normal(size=10), random.normal(size=1000), np.arange(1000)
    found = statistics.overlapping_splits(scores, 10.0, values, 0 * units, units)
    assert statistics.paired_t(scores).high < found.high < statistics.paired_t(scores, 10.0).high


def test_the_bootstrap_is_seeded_and_surrounds_its_statistic():
    scores = np.random.default_rng(4).normal(size=15)
    first, second = (statistics.bootstrap(scores, np.median) for _ in range(2))
    assert (first.low, first.high) == (second.low, second.high)
    assert scores.min() < first.low < np.median(scores) < first.high < scores.max()


@pytest.mark.parametrize("n", [6, 10, 15])
def test_the_typical_value_inverts_the_signed_rank_test(n):
    scores = np.random.default_rng(n).standard_t(2, n) + 0.5
    found = statistics.typical(scores)
    assert found.value == pytest.approx(
        np.median([(a + b) / 2 for i, a in enumerate(scores) for b in scores[i:]])
    )
    assert found.p_value == pytest.approx(stats.wilcoxon(scores).pvalue)
    for end, outwards in (found.low, -1e-9), (found.high, 1e-9):
        assert (
            stats.wilcoxon(scores - end - outwards).pvalue
            <= 0.05
            < stats.wilcoxon(scores - end + outwards).pvalue
        )


def test_five_scores_give_a_typical_value_without_an_interval():
    found = statistics.typical(np.arange(5.0))
    assert found.value == 2
    assert np.isnan(found.low)


def test_the_interval_of_a_balanced_accuracy_covers_the_truth_with_a_rare_class():
    random, classes = np.random.default_rng(0), np.repeat([0, 1], [500, 5])
    draws = [statistics.wilson_in_strata(1.0 * (random.random(505) < 0.8), classes) for _ in range(400)]
    assert np.mean([found.low <= 0.8 <= found.high for found in draws]) > 0.92
