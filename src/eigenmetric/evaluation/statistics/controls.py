"""What the permutation tests hold fixed in their shuffles, and what they regress out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.alignment import explained
from eigenmetric.evaluation.design.covariates import covariates_of
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.nesting import codes_of, is_mixed
from eigenmetric.evaluation.design.permutations import Exchangeability
from eigenmetric.evaluation.design.timing import Timeline, without_drift
from eigenmetric.evaluation.statistics.confounds import CovariateCheck, held_fixed

_FEWEST_FOR_A_SLOPE = 12
_INSEPARABLE = 0.9
"""The share of the variance of a covariate's ranks, within the subjects, that the label may explain."""


class Controls:
    """Each method takes the ``rows`` of the study that a test runs on."""

    def __init__(self, design: Design, checks: list[CovariateCheck], not_confounds: Sequence[str]) -> None:
        self._design, self._exchange, timeline = design, design.exchangeability, design.timeline
        self._covariates = {check.name: check.levels for check in checks} | covariates_of(design.study)
        self._measured = {name for name, column in self._covariates.items() if column.dtype.kind == "f"}
        self._held = [check.name for check in held_fixed(checks)]
        if timeline and not is_mixed(timeline.sequences, design.strata).any():
            # Each recording has one label. The tests take as much of each, from its start.
            self._held = [name for name in self._held if name != timeline.name]
        self._timeline = None if timeline and timeline.name in not_confounds else timeline
        sites = ["site"] if "site" in self._covariates and "site" not in not_confounds else []
        removed = [name for name in design.removed if name not in self._measured]
        self.fixed = list(dict.fromkeys([*self._held, *sites, *removed]))
        self._sloping = [check.name for check in checks if check.is_confound and check.is_numeric]

    def holding_fixed(self, exchange: Exchangeability, rows: Array) -> Exchangeability:
        """``exchange`` is that of the whole study."""
        exchange = exchange.take(rows)
        for name in sorted(self.fixed, key=self._measured.__contains__):
            exchange = exchange.within(name, self._covariates[name][rows])
        return exchange

    def in_step_with_label(self) -> list[str]:
        """The covariates, such as the time, that go with the classes alike in every subject."""
        exchange, columns, named = self._exchange, {}, []
        if exchange.pool_nouns:
            levels = {
                name: codes_of(self._covariates[name]) for name in self._held if name not in self._measured
            }
            named = [
                name
                for name, codes in levels.items()
                if explained(self._design.strata, codes) >= _INSEPARABLE
            ]
            held = [name for name in self._held if name in self._measured]
            columns = {name: (self._covariates[name], exchange.pool_of_sample) for name in held}
        if timeline := self._timeline:
            columns[timeline.name] = timeline.times, timeline.sequences
        classes = exchange.of_units(self._design.strata)
        return named + [
            name
            for name, (column, pools) in columns.items()
            if _ranks_the_classes(exchange.means(column), codes_of(exchange.of_units(pools)), classes)
        ]

    def without_drift(self, values: Array, rows: Array) -> Array:
        """(rows, p)"""
        if not (whole := self._timeline):
            return values
        timeline = Timeline(whole.name, whole.times[rows], whole.sequences[rows])
        return without_drift(values, timeline, self._exchange.units[rows], self._design.strata[rows])

    def nuisance(self, rows: Array) -> Array:
        """(rows, terms). Left in, what is held fixed would drown an effect."""
        columns = {
            name: _terms(self._covariates[name][rows]) for name in [*self._design.removed, *self.fixed]
        }
        terms = list(columns.values())
        if self._exchange.pool_nouns:
            pools = self._exchange.pool_of_sample[rows]
            terms += [_centred(columns[name], pools) for name in self._held]
            # A number such as the time may have a slope of each subject's own.
            own = _terms(pools)
            own = own[:, own.sum(axis=0) >= _FEWEST_FOR_A_SLOPE]
            terms += [
                part for name in sorted(columns.keys() & self._sloping) for part in (own, own * columns[name])
            ]
        if timeline := self._timeline:
            # A drift that all share shows even where each has too few blocks for one of their own.
            times, sequences = _terms(timeline.times[rows]), timeline.sequences[rows]
            terms.append(_centred(times, sequences) * is_mixed(sequences, self._design.strata[rows])[:, None])
        return np.hstack([np.empty((len(rows), 0)), *terms])


def _ranks_the_classes(numbers: Array, pools: Array, classes: Array) -> bool:
    known = is_mixed(pools, classes) & ~np.isnan(numbers)
    ranks = pd.Series(numbers[known]).groupby(pools[known]).rank(pct=True).to_numpy()
    if not known.any() or not np.ptp(ranks := _centred(ranks[:, None], pools[known])[:, 0]) > 1e-9:
        return False
    return explained(ranks, classes[known]) >= _INSEPARABLE


def _centred(values: Array, pools: Array) -> Array:
    return values - pd.DataFrame(values, dtype=float).groupby(pools).transform("mean").to_numpy()


def _terms(column: Array) -> Array:
    """(n, terms): standardised numbers, with their mean for a gap, or an indicator for each level."""
    if column.dtype.kind == "f":
        return np.nan_to_num((column - np.nanmean(column)) / (np.nanstd(column) or 1))[:, None]
    return column[:, None] == np.unique(column)
