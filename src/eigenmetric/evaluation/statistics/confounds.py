"""How well each covariate alone gives the label away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.levels import levels
from eigenmetric.evaluation.design.covariates import MISSING
from eigenmetric.evaluation.design.permutations import Exchangeability, p_values
from eigenmetric.study import QUALITY_COLUMNS

CONFOUND_P, LEAST_EXPLAINED = 0.01, 0.02
"""A confound has at most this p-value, and explains at least this much more of the labels than by chance."""
_DOUBT, _MOST_DOUBTED = 0.1, 2
_SHUFFLES = 499
_CLEARLY_MORE, _MOST_CROSSED = 2, 5
_MOST_RANGES, _UNITS_A_RANGE, _FEWEST_IN_A_LEVEL = 5, 10, 4


@dataclass(frozen=True)
class CovariateCheck:
    """A covariate, and the best rule that knows nothing but it. The rule is scored on its own samples."""

    name: str
    levels: Array
    """(n,): each sample's level as text; for numbers, its range."""
    is_numeric: bool
    alone: float
    """The rule's balanced accuracy, or its mean absolute error."""
    shuffled: float
    """The mean of the same with the labels shuffled, which shows how far the rule flatters itself."""
    p_value: float
    excess: float
    """The share of the labels' variance that it explains, less that under shuffling."""
    can_tell: bool
    """False if it gives the label away under every shuffle too, as where each level is one subject."""
    excused: bool
    """Whether the user has said that it is no confound."""
    given: list[str]
    """Such as "subject", if it tells more within those than overall. The rule then knows them too."""
    has_few_levels: bool
    """Whether its levels are large enough for the check to see much."""

    @property
    def predicts(self) -> bool:
        return self.p_value <= CONFOUND_P and self.excess >= LEAST_EXPLAINED

    @property
    def is_known(self) -> Array:
        """(n,): whether a sample has a value."""
        return ~np.char.endswith(self.levels, MISSING)

    @property
    def is_in_doubt(self) -> bool:
        """Whether it narrowly misses being a confound."""
        return self.p_value <= _DOUBT and self.has_few_levels and not (self.predicts or self.excused)

    @property
    def is_confound(self) -> bool:
        return self.predicts and not self.excused


def check_covariates(
    covariates: dict[str, Array],
    excused: Sequence[str],
    targets: Array,
    exchange: Exchangeability,
    random: np.random.Generator,
) -> list[CovariateCheck]:
    """One for each covariate that varies, the strongest first.

    Each is checked over the whole study, and within the pools: where subjects did their tasks in different
    orders, the time gives the label away in each of them, but not overall.
    """
    n_units = len(exchange.pools)
    derived = _derived({name: cells for name, cells in covariates.items() if name not in excused}, n_units)
    covariates = covariates | {name: cells for name, (cells, _) in derived.items()}
    overall = {name: _named_levels(column, n_units) for name, column in covariates.items()}
    overall = {name: cells for name, cells in overall.items() if len(set(cells)) > 1}
    checker = _Checker(covariates, excused, targets, random)
    found = checker.of(overall, exchange.freely())
    if exchange.pool_nouns:
        inside = {name: _in_pools(covariates[name], exchange.pool_of_sample) for name in overall}
        for name, check in checker.of(inside, exchange).items():
            tells_more = check.predicts and check.excess > found[name].excess
            if tells_more or check.p_value <= _DOUBT < found[name].p_value:
                found[name] = replace(check, has_few_levels=found[name].has_few_levels)
    for name, (_, parts) in derived.items():
        of_parts = sum(max(found[part].excess, 0) for part in parts if part in found)
        if name in found and not (found[name].predicts and found[name].excess >= _CLEARLY_MORE * of_parts):
            del found[name]
    return sorted(found.values(), key=lambda check: -check.excess)


def _derived(covariates: dict[str, Array], n_units: int) -> dict[str, tuple[Array, list[str]]]:
    """Further levels, each with the covariates that it is made of. It counts if it tells far more than those.

    Whole numbers that each recur may be codes, as of scanners. And two columns may give the label away only
    together, as where one site has female patients and the other male ones.
    """
    sizes = {
        name: len(np.unique(column)) for name, column in covariates.items() if name not in QUALITY_COLUMNS
    }
    few = [name for name, size in sizes.items() if 1 < size <= n_units // _FEWEST_IN_A_LEVEL]
    numbers = [name for name in few if covariates[name].dtype.kind == "f"]
    derived = {
        f"{name} (as codes)": (np.where(np.isnan(column), MISSING, column.astype(str)), [name])
        for name in numbers
        if not np.nan_to_num((column := covariates[name]) % 1).any()
    }
    for first, second in combinations([name for name in few if name not in numbers][:_MOST_CROSSED], 2):
        if sizes[first] * sizes[second] <= n_units // _FEWEST_IN_A_LEVEL:
            both = np.char.add(np.char.add(covariates[first], ", "), covariates[second])
            derived[f"{first} with {second}"] = both, [first, second]
    return derived


def held_fixed(found: list[CovariateCheck]) -> list[CovariateCheck]:
    """The confounds, and the strongest of those that narrowly miss, which can still fool a test.

    Each one leaves fewer labels free to move, so many of them would hide a real effect.
    """
    doubted = [one for one in found if one.is_in_doubt]
    return [*(one for one in found if one.is_confound), *doubted[:_MOST_DOUBTED]]


@dataclass(frozen=True)
class _Checker:
    covariates: dict[str, Array]
    excused: Sequence[str]
    targets: Array
    random: np.random.Generator

    def of(self, named: dict[str, Array], exchange: Exchangeability) -> dict[str, CovariateCheck]:
        """Each column of levels against the labels, and against their shuffles under ``exchange``."""
        if not named:
            return {}
        numeric = self.targets.dtype.kind == "f"
        codes = {name: pd.factorize(cells)[0] for name, cells in named.items()}
        trends = {name: _trend(self.covariates[name], exchange.pool_of_sample) for name in named}
        pairs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in codes}
        for batch in exchange.dealt(self.targets, _SHUFFLES, self.random):
            for labels in batch:
                for name, column in codes.items():
                    rule = (_of_numbers if numeric else _of_classes)(column, labels)
                    pairs[name].append((*rule, _along(trends[name], labels)))
        return {name: self._check(name, named[name], pairs[name], exchange) for name in named}

    def _check(
        self, name: str, cells: Array, pairs: list[tuple[float, float, float]], exchange: Exchangeability
    ) -> CovariateCheck:
        explained, scores, along = np.transpose(pairs)
        # Ranges see any shape, but a steady rise only weakly.
        evidence = explained + along
        return CovariateCheck(
            name,
            cells,
            is_numeric=self.covariates[name].dtype.kind == "f",
            alone=float(scores[0]),
            shuffled=float(scores[1:].mean()),
            p_value=float(p_values(evidence[0], evidence[1:])),
            excess=float(explained[0] - explained[1:].mean()),
            can_tell=bool(explained.min() < 1 - 1e-9),
            excused=name in self.excused,
            given=exchange.pool_nouns,
            has_few_levels=len(set(cells))
            <= max(_MOST_RANGES + 1, len(exchange.pools) // _FEWEST_IN_A_LEVEL),
        )


def _trend(column: Array, pools: Array) -> Array | None:
    """A measurement's ranks within the pools, centred and of unit length."""
    if column.dtype.kind != "f":
        return None
    ranks = pd.Series(column).groupby(pools).rank(pct=True)
    ranks = (ranks - ranks.groupby(pools).transform("mean")).fillna(0).to_numpy()
    return ranks / (np.linalg.norm(ranks) or 1)


def _along(trend: Array | None, labels: Array) -> float:
    """The squared correlation of a ``_trend`` with numbers, or the share of it that classes explain."""
    if trend is None:
        return 0.0
    if labels.dtype.kind == "f":
        return float((trend @ labels) ** 2 / (len(labels) * labels.var()))
    return float(np.sum(np.bincount(labels, trend) ** 2 / np.bincount(labels)))


def _in_pools(column: Array, pools: Array) -> Array:
    """Each pool's own levels. Numbers are ranked in their pool, since its clock may be its own."""
    if column.dtype.kind == "f":
        ranks = pd.Series(column).groupby(pools).rank(pct=True).to_numpy()
        column = _named_levels(ranks, 2 * len(column) // len(set(pools)))
    return np.char.add(np.char.add(pools.astype(str), ": "), column)


def _named_levels(column: Array, n_units: int) -> Array:
    if column.dtype.kind != "f":
        return column
    known, names = ~np.isnan(column), np.full(len(column), MISSING, dtype=object)
    ranges = np.full(len(column), -1)
    ranges[known] = levels(column[known], int(np.clip(n_units // _UNITS_A_RANGE, 2, _MOST_RANGES)))
    for code in range(ranges.max() + 1):
        names[ranges == code] = f"{column[ranges == code].min():.12g} to {column[ranges == code].max():.12g}"
    return names.astype(str)


def _of_classes(codes: Array, labels: Array) -> tuple[float, float]:
    """The share of the variance that the levels explain, as a mean over the classes; and the rule's score."""
    sizes, n = np.bincount(labels), len(labels)
    cells, counts = np.unique(codes * len(sizes) + labels, return_counts=True)
    level, label = np.divmod(cells, len(sizes))
    between = np.bincount(label, counts**2 / np.bincount(codes)[level]) - sizes**2 / n
    best = np.zeros(codes.max() + 1)
    np.maximum.at(best, level, counts / sizes[label])
    return float(np.mean(between / (sizes * (1 - sizes / n)))), float(best.sum() / len(sizes))


def _of_numbers(codes: Array, labels: Array) -> tuple[float, float]:
    errors = labels - (np.bincount(codes, labels) / np.bincount(codes))[codes]
    return float(1 - errors.var() / labels.var()), float(np.abs(errors).mean())
