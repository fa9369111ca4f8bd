"""Which labels may trade places if there is no effect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.nesting import (
    codes_of,
    first_rows,
    is_mixed,
    merged,
    nesting_of,
    subjects_of,
)
from eigenmetric.study import Study

_RUN = 6
"""Within a covariate that is a number, labels change places among at least so many neighbours."""
_AT_ONCE, _MOST_ENTRIES = 100, 2_000_000
"""The shuffles of a batch, and their entries."""
_STEADY, _FEWEST_STEADY = 0.1, 10
"""A number belongs to whole subjects if at most this share of its variance lies within so many of them."""
_UNEVEN = 0.1
"""The p-value below which the units' sizes are taken to go with their labels."""


@dataclass(frozen=True)
class Exchangeability:
    """A unit is one or more samples with one label. Units trade labels within their pool."""

    units: Array
    """(n,): each sample's unit, from 0."""
    pools: Array
    """(units,)"""
    is_paired: Array
    """(units,): whether it is all that one subject has of one class."""
    unit_nouns: list[str]
    pool_nouns: list[str]

    @property
    def scheme(self) -> str:
        """Such as "whole subjects, within site"."""
        within = f", within {' and '.join(self.pool_nouns)}" if self.pool_nouns else ""
        return " or ".join(self.unit_nouns) + within

    @property
    def pool_of_sample(self) -> Array:
        return self.pools[self.units]

    def of_units(self, column: Array) -> Array:
        """Each unit's mean number, or else the value of its first sample."""
        return self.means(column) if column.dtype.kind == "f" else column[first_rows(self.units)]

    def means(self, values: Array) -> Array:
        """Of each unit's rows. A gap is passed over."""
        means = pd.DataFrame(values).groupby(self.units).mean().to_numpy()
        return means.reshape(len(self.pools), *values.shape[1:])

    def take(self, rows: Array) -> "Exchangeability":
        """That of the samples at ``rows``."""
        kept, units = np.unique(self.units[rows], return_inverse=True)
        return replace(self, units=units, pools=codes_of(self.pools[kept]), is_paired=self.is_paired[kept])

    def freely(self) -> "Exchangeability":
        """The same units in one pool."""
        return replace(self, pools=np.zeros_like(self.pools), pool_nouns=[])

    def within(self, name: str, column: Array) -> "Exchangeability":
        """With each pool divided by a covariate: by its levels, or into runs of like numbers.

        A subject's classes must stay free to trade places, so their pools stay whole.
        """
        if self.is_paired.all():
            return self
        if column.dtype.kind == "f":
            parts = pd.Series(self.means(column)).groupby(self.pools).transform(_runs).to_numpy()
        else:
            ends = pd.Series(codes_of(column)).groupby(self.units).agg(["min", "max"])
            parts = codes_of(ends["min"], ends["max"])
        pools = codes_of(self.pools, np.where(self.is_paired, 0, parts))
        return replace(self, pools=pools, pool_nouns=list(dict.fromkeys([*self.pool_nouns, name])))

    def paired(self, noun: str, subjects: Array, targets: Array) -> "Exchangeability":
        """With the classes of each subject as its units, and numbers as their lower and upper half.

        For two classes, a shuffle then flips the sign of each subject's contrast. A response in a direction
        of each subject's own is no effect under it.
        """
        mixed = is_mixed(subjects, self.units)
        if not mixed.any():
            return self
        if targets.dtype.kind == "f":
            targets = targets > pd.Series(targets).groupby(subjects).transform("mean").to_numpy()
        units = codes_of(mixed, np.where(mixed, codes_of(subjects, targets), self.units))
        pools, first = codes_of(mixed, np.where(mixed, subjects, self.pool_of_sample)), first_rows(units)
        nouns = [f"the labels of each {noun} as a whole", *([] if mixed.all() else [f"whole {noun}s"])]
        return Exchangeability(units, pools[first], mixed[first], nouns, [])

    def shuffles(self, count: int, random: np.random.Generator) -> Iterator[Array]:
        """Batches of (shuffles, units): the unit whose label each unit takes. First comes the truth."""
        yield np.arange(len(self.pools))[None]
        in_pools = self.pools.argsort(kind="stable")
        at_once = int(np.clip(_MOST_ENTRIES // len(self.units), 1, _AT_ONCE))
        for start in range(0, count, at_once):
            keys = self.pools + random.random((min(at_once, count - start), len(self.pools))) / 2
            taken = np.empty(keys.shape, dtype=int)
            taken[:, in_pools] = keys.argsort(axis=1)
            yield taken

    def dealt(self, targets: Array, count: int, random: np.random.Generator) -> Iterator[Array]:
        """Batches of (shuffles, n): each sample's number, or the code of its class, under ``shuffles``."""
        of_units = self.of_units(targets if targets.dtype.kind == "f" else codes_of(targets))
        return (of_units[batch][:, self.units] for batch in self.shuffles(count, random))

    def least_p(self, targets: Array, count: int, random: np.random.Generator) -> float:
        """The p-value of a perfect effect. A shuffle that only renames the classes scores like the truth."""
        truth = self.of_units(targets if targets.dtype.kind == "f" else codes_of(targets))
        is_truth, firsts = [], first_rows(truth)
        for batch in self.shuffles(count, random):
            dealt = truth[batch]
            renamed = truth if targets.dtype.kind == "f" else dealt[:, firsts][:, truth]
            is_truth += (dealt == renamed).all(axis=1).tolist()
        return float(np.mean(is_truth))

    def even_sizes(self, strata: Array) -> Array:
        """(units,): how many samples to take of each.

        A unit of many samples is less noisy than one of few. Where one class has the larger units, the two
        cannot trade labels until they are cut to a size that every class has.
        """
        from scipy.stats import kruskal

        sizes, classes, free = np.bincount(self.units), self.of_units(strata), ~self.is_paired
        by_class = [sizes[free & (classes == name)] for name in np.unique(classes[free])]
        most = sizes.max()
        if len(by_class) > 1 and np.ptp(sizes[free]) and kruskal(*by_class).pvalue <= _UNEVEN:
            most = int(min(np.quantile(some, 0.25) for some in by_class))
        return np.where(free, np.minimum(sizes, most), pd.Series(sizes).groupby(self.pools).transform("min"))


def exchangeability_of(study: Study) -> Exchangeability:
    """Each unit is the largest group, subject, session, recording or block that has a single label.

    Where one has several labels, its parts are the units, and they trade labels only with each other.
    """
    targets, n = study.labels, len(study)
    labels, parent, units, pools = codes_of(targets), np.zeros(n, int), np.full(n, -1), np.zeros(n, int)
    unit_nouns, pool_nouns = [], []
    for depth, (noun, cell) in enumerate(nesting_of(study)):
        undecided = units < 0
        if noun in ("group", "subject") and _is_steady(targets, cell):
            labels = cell
        pure = undecided & ~is_mixed(cell, labels)
        units[pure], pools[pure] = depth * n + cell[pure], depth * n + parent[pure]
        if pure.any():
            unit_nouns.append(f"whole {noun}s" if np.bincount(cell[pure]).max() > 1 else "samples")
        if (mixed := undecided & ~pure).any() and len(set(cell[mixed])) > len(set(parent[mixed])):
            pool_nouns.append(noun)
        parent = cell
    units = codes_of(units)
    if (blocks := study.column("block")) is not None:
        units, unit_nouns = merged(units, codes_of(blocks)), ["whole blocks"]
    first = first_rows(units)
    found = Exchangeability(
        units, codes_of(pools[first]), np.full(len(first), False), list(dict.fromkeys(unit_nouns)), pool_nouns
    )
    subjects = subjects_of(study)
    if study.groups is not None and subjects is not None and is_mixed(subjects, study.groups).any():
        return found.within("group", study.groups)
    return found


def p_values(observed: Array | float, shuffled: Array) -> Array:
    """The share of the shuffles, with the truth counted as one, that reach each observed value."""
    slack = 1e-6 * np.abs(shuffled).max()
    beaten = np.searchsorted(np.sort(shuffled), np.asarray(observed) - slack)
    return (1 + len(shuffled) - beaten) / (1 + len(shuffled))


def _is_steady(targets: Array, cells: Array) -> bool:
    """Whether numbers hardly vary within the cells, as a subject's age does from one scan to the next."""
    n_cells = cells.max() + 1
    if targets.dtype.kind != "f" or not _FEWEST_STEADY <= n_cells < len(cells):
        return False
    rest = targets - (np.bincount(cells, targets) / np.bincount(cells))[cells]
    return bool(rest @ rest / (len(cells) - n_cells) <= _STEADY * targets.var())


def _runs(numbers: pd.Series) -> pd.Series:
    """Equal numbers share a run, and gaps have one of their own."""
    n_runs = max(numbers.count() // _RUN, 1)
    return ((numbers.rank() - 0.5) * n_runs // max(numbers.count(), 1)).fillna(-1)
