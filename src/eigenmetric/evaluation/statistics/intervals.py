"""95% intervals and paired tests: arrays in, an ``Estimate`` out.

``values`` holds a number for each test row: 1 or 0 for a score, or the difference of two methods' numbers on
the same row for a gain. That subtraction is what makes every interval of a gain a paired one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from eigenmetric.arrays import Array
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoring.scorers import stratified_mean

UPPER = 0.975
N_RESAMPLES = 10_000
LOPSIDED = 2.0
"""The ratio of test to training samples beyond which splits share mostly their test part."""


def student(value: float, variance: float, n_units: float) -> Estimate:
    """The interval and test of Student's t with ``n_units`` − 1 degrees of freedom."""
    if n_units < 2 or not np.isfinite(variance):
        return Estimate(value)
    error = float(np.sqrt(variance))
    reach = float(stdtrit(n_units - 1, UPPER)) * error
    p_value = 2 * float(stdtr(n_units - 1, -abs(value) / error)) if error > 0 else float(value == 0)
    return Estimate(value, value - reach, value + reach, p_value)


def paired_t(scores: Array, overlap: float = 0.0) -> Estimate:
    """The mean of J scores, with variance s²(1/J + overlap).

    ``overlap`` = 0 is the plain t-test, which equals the jackknife over the scores. n_test / n_train is the
    correction of Nadeau and Bengio (2003) for splits of the same samples.
    """
    spread = float(np.var(scores, ddof=1)) if len(scores) > 1 else np.nan
    return student(float(np.mean(scores)), spread * (1 / len(scores) + overlap), len(scores))


def typical(scores: Array) -> Estimate:
    """The median of the means of all pairs of scores (Hodges and Lehmann 1963), which no one score can drag.

    Its interval and p-value are those of Wilcoxon's signed-rank test. Fewer than six scores give no interval.
    """
    first, second = np.triu_indices(len(scores))
    means = np.sort((scores[first] + scores[second]) / 2).round(12)
    # Each rank is in the test's sum or not, with equal chance.
    chances = np.ones(1)
    for rank in range(1, len(scores) + 1):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    at_most = np.cumsum(chances)
    n_cut = np.count_nonzero(at_most <= 1 - UPPER)
    if not n_cut:
        return Estimate(float(np.median(means)))
    p_value = min(1.0, 2 * at_most[min(np.count_nonzero(means <= 0), np.count_nonzero(means >= 0))])
    return Estimate(float(np.median(means)), float(means[n_cut - 1]), float(means[-n_cut]), float(p_value))


def overlapping_splits(scores: Array, ratio: float, values: Array, strata: Array, units: Array) -> Estimate:
    """The mean score of random splits whose test parts are ``ratio`` times their training parts.

    Nadeau and Bengio put all the spread between splits down to the test samples. With a small training part
    it comes from the training samples instead, and their correction is many times too large. There the
    training parts overlap by 1 / ``ratio``, and the share of the test ``units`` is measured by the jackknife.
    """
    if ratio <= LOPSIDED:
        return paired_t(scores, ratio)
    shared, n_units = _jackknife_variance(values, strata, units)
    variance = float(np.var(scores, ddof=1)) * (1 / len(scores) + 1 / ratio) + shared
    return student(float(np.mean(scores)), variance, min(len(scores), n_units))


def jackknife(values: Array, strata: Array, units: Array) -> Estimate:
    """``stratified_mean``, with the interval from leaving out each unit in turn."""
    return student(stratified_mean(values, strata), *_jackknife_variance(values, strata, units))


def _jackknife_variance(values: Array, strata: Array, units: Array) -> tuple[float, int]:
    strata, units = (np.unique(codes, return_inverse=True)[1] for codes in (strata, units))
    n_strata, n_units = int(strata.max()) + 1, int(units.max()) + 1
    if n_units < 2:
        return np.nan, n_units
    sums, counts = np.bincount(strata, values), np.bincount(strata)
    means = sums / counts
    # A unit changes only the strata in which it has rows, so the work is linear in the rows.
    cells, cell_of_row = np.unique(units * n_strata + strata, return_inverse=True)
    unit, stratum = np.divmod(cells, n_strata)
    left = counts[stratum] - np.bincount(cell_of_row)
    rest = (sums[stratum] - np.bincount(cell_of_row, values)) / np.maximum(left, 1)
    change = np.where(left > 0, rest, 0) - means[stratum]
    without = (means.sum() + np.bincount(unit, change)) / (n_strata - np.bincount(unit, left == 0))
    return float((n_units - 1) * np.var(without)), n_units


def wilson(share: float, n: int) -> Estimate:
    """Wilson's interval for a share of n independent trials.

    SciPy's takes a whole number of hits, which a balanced accuracy or a mean over seeds does not have.
    """
    z2 = float(ndtri(UPPER)) ** 2 / n
    centre = (share + z2 / 2) / (1 + z2)
    reach = float(np.sqrt(z2 * share * (1 - share) + z2**2 / 4)) / (1 + z2)
    return Estimate(share, min(centre - reach, share), max(centre + reach, share))


def wilson_in_strata(hits: Array, strata: Array, shares: Array | None = None) -> Estimate:
    """For the mean of the strata's hit rates, which count alike or by their ``shares``.

    Each side combines those of the strata's own intervals (Zou and Donner 2008), so a rare class widens it
    even where all of its samples are right.
    """
    strata = np.unique(strata, return_inverse=True)[1]
    sizes = np.bincount(strata)
    shares = np.full(len(sizes), 1 / len(sizes)) if shares is None else np.bincount(strata, shares)
    each = [wilson(rate, n) for rate, n in zip(np.bincount(strata, hits) / sizes, sizes, strict=True)]
    rates, lows, highs = np.transpose([(one.value, one.low, one.high) for one in each])
    mean, below, above = shares @ rates, *(np.linalg.norm(shares * (rates - end)) for end in (lows, highs))
    return Estimate(float(mean), float(mean - below), float(mean + above))


def sign_floor(estimate: Estimate, differences: Array, strata: Array) -> Estimate:
    """Widen the interval of a gain in accuracy to at least that of independent samples.

    A few units can agree by chance, and the jackknife then sees no spread at all. The floor adds one win and
    one loss to the variance of the paired differences (Bonett and Price 2012). Where the ``strata`` count
    alike, the rare ones get most of those two.
    """

    def variance(codes: Array) -> float:
        sizes = np.bincount(codes)
        added = 2 / sizes / (1 / sizes).sum()
        n, sums, squares = sizes + added, np.bincount(codes, differences), np.bincount(codes, differences**2)
        return float((((squares + added) / n - (sums / n) ** 2) / n).mean() / len(sizes))

    codes = np.unique(strata, return_inverse=True)[1]
    return widest(estimate, student(estimate.value, max(variance(codes), variance(0 * codes)), len(codes)))


def widest(first: Estimate, second: Estimate) -> Estimate:
    """The first figure, with an interval that covers both, and the larger p-value."""
    low, high = np.fmin(first.low, second.low), np.fmax(first.high, second.high)
    return Estimate(first.value, float(low), float(high), float(np.fmax(first.p_value, second.p_value)))


def bootstrap(scores: Array, statistic: Callable[..., Any], seed: int = 0) -> Estimate:
    """Any ``statistic(scores, axis=-1)``, with the percentile interval of seeded resampling."""
    if len(scores) < 2:
        return Estimate(np.nan)
    # scipy.stats takes half a second to import, and only the papers' claims need it.
    from scipy import stats

    random = np.random.default_rng(seed)
    resampled = stats.bootstrap(
        (scores,),
        statistic,
        n_resamples=N_RESAMPLES,
        vectorized=True,
        method="percentile",
        random_state=random,
    )
    low, high = resampled.confidence_interval
    return Estimate(float(statistic(scores, axis=-1)), float(low), float(high))
