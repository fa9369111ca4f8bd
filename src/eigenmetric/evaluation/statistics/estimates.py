"""Statistics of held-out predictions, beyond a plain score."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.nesting import codes_of
from eigenmetric.evaluation.estimate import Estimate, WithinLevels
from eigenmetric.evaluation.statistics.intervals import (
    UPPER,
    jackknife,
    student,
    widest,
    wilson,
    wilson_in_strata,
)

_RESAMPLES, _WEIGHTS_AT_ONCE = 500, 10_000_000


def optimism(values: Array, strata: Array, units: Array, winner: int) -> float:
    """How far picking the best of several candidates flatters its score (Tsamardinos et al., 2018).

    ``values`` is (candidates, rows), higher for the better, and a score is their mean over the ``strata``.
    Each resample of the ``units`` picks its own best, which is then set against the ``winner`` on the rest.
    """
    strata, units = (pd.factorize(codes)[0] for codes in (strata, units))
    n = units.max() + 1
    sizes, *sums = (csr_array((one, (strata, units))) for one in (np.ones(len(units)), *values))

    def scores(weights: Array) -> Array:
        counts = sizes @ weights
        return np.sum([one @ weights / np.maximum(counts, 1) for one in sums], axis=1) / (counts > 0).sum(
            axis=0
        )

    random, at_once, leads = np.random.default_rng(0), max(_WEIGHTS_AT_ONCE // n, 1), []
    for start in range(0, _RESAMPLES, at_once):
        drawn = random.multinomial(n, np.full(n, 1 / n), min(at_once, _RESAMPLES - start))
        drawn = np.ascontiguousarray(drawn[(drawn == 0).any(axis=1)].T, dtype=float)
        picked, on_the_rest = scores(drawn).argmax(axis=0), scores((drawn == 0).astype(float))
        leads += (on_the_rest[winner] - on_the_rest[picked, np.arange(len(picked))]).tolist()
    return max(0.0, float(np.mean(leads))) if leads else 0.0


def within_levels(
    rows: pd.DataFrame, levels: Array, units: Array, folds: Array | None = None
) -> WithinLevels | None:
    """None if the label never varies within a level. A level counts by the size of its smaller classes.

    Numbers are compared only within their ``folds``, unless those are tiny. Holding out a level's high
    numbers lowers what its model predicts, so pooled folds would show a correlation below zero.
    """
    levels, units = pd.factorize(levels)[0], pd.factorize(units)[0]
    if folds is not None and pd.api.types.is_float_dtype(rows["label"]):
        cells = codes_of(levels, folds)
        levels = cells if np.mean(np.bincount(cells)[cells] > 1) >= 0.5 else levels
    varied = rows["label"].groupby(levels).transform("nunique").to_numpy() > 1
    if not varied.any():
        return None
    rows, levels, units = rows[varied], levels[varied], units[varied]
    if pd.api.types.is_float_dtype(rows["label"]):
        # Each two samples of different folds meet twice, which doubles the variance of no effect.
        n_free = (len(levels) - len(set(levels)) + 1) / (2 if folds is not None and np.ptp(folds) else 1)
        return WithinLevels(_correlation(rows, levels, units, n_free), 0.0)
    labels = pd.factorize(rows["label"])[0]
    n_classes = pd.Series(labels).groupby(levels).transform("nunique").to_numpy()
    weights = balancing_within(labels, levels)
    hits = (rows["label"].to_numpy(object) == rows["predicted"].to_numpy(object)).astype(float)
    value = float(weights @ hits)
    estimate = _clustered(value, weights * (hits - value), units)
    once = pd.DataFrame({"hit": hits, "weight": weights, "cell": codes_of(levels, labels)})
    once = once.groupby(rows["sample"].to_numpy()).agg({"hit": "mean", "weight": "sum", "cell": "first"})
    floor = wilson_in_strata(once["hit"].to_numpy(), once["cell"].to_numpy(), once["weight"].to_numpy())
    return WithinLevels(_share(widest(estimate, floor)), weights @ (1 / n_classes))


def balancing_within(labels: Array, levels: Array) -> Array:
    """Weights with the sum 1, under which the classes of each level count alike. Both are codes."""
    n_classes = pd.Series(labels).groupby(levels).transform("nunique").to_numpy()
    shares = 1 / n_classes / pd.Series(labels).groupby([levels, labels]).transform("size").to_numpy()
    weights = shares / np.bincount(levels, shares**2)[levels]
    return weights / weights.sum()


def share_of(hits: Array, samples: Array, units: Array) -> Estimate:
    """Such as a sensitivity. The interval is no narrower than for independent samples."""
    estimate = jackknife(hits.astype(float), np.zeros(len(hits), int), units)
    return _share(widest(estimate, wilson(estimate.value, len(set(samples)))))


def area_under_roc(scores: Array, positive: Array, samples: Array, units: Array) -> Estimate:
    """With the interval of DeLong's placements, summed within the ``units``. Alone, that vanishes at 1."""
    ranks, n_positive, n_negative = pd.Series(scores).rank().to_numpy(), positive.sum(), (~positive).sum()
    others_below = ranks - pd.Series(scores).groupby(positive).rank().to_numpy()
    placements = np.where(positive, others_below / n_negative, 1 - others_below / n_positive)
    area = float(placements[positive].mean())
    influence = (placements - area) / np.where(positive, n_positive, n_negative)
    # The smaller class decides how sure the area is.
    n_effective = 2 * min(len(set(samples[side])) for side in (positive, ~positive))
    return _share(widest(_clustered(area, influence, pd.factorize(units)[0]), wilson(area, n_effective)))


def _correlation(rows: pd.DataFrame, levels: Array, units: Array, n_free: float) -> Estimate:
    """The interval covers that of the ``units``, and that of ``n_free`` independent pairs."""
    columns = rows[["label", "predicted"]].astype(float)
    centred = (columns - columns.groupby(levels).transform("mean")).to_numpy().T
    true, predicted = (one / (np.linalg.norm(one) or 1) for one in centred)
    value = float(np.clip(true @ predicted, -1 + 1e-12, 1 - 1e-12))
    if n_free <= 3:
        return Estimate(value)
    middle, reach = np.arctanh(value), ndtri(UPPER) / np.sqrt(n_free - 3)
    influence = (true * predicted - value * (true**2 + predicted**2) / 2) / (1 - value**2)
    found = widest(_clustered(middle, influence, units), Estimate(middle, middle - reach, middle + reach))
    return Estimate(value, float(np.tanh(found.low)), float(np.tanh(found.high)))


def _clustered(value: float, influence: Array, units: Array) -> Estimate:
    n_units = len(set(units))
    variance = np.square(np.bincount(units, influence)).sum() * n_units / max(n_units - 1, 1)
    return student(value, float(variance), n_units)


def _share(estimate: Estimate) -> Estimate:
    low, high = np.clip([estimate.low, estimate.high], 0, 1)
    return Estimate(estimate.value, float(low), float(high))
