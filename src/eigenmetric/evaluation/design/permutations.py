"""Which labels may change places if they have nothing to do with the matrices (Winkler et al., 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import gammaln
from scipy.stats import kruskal

from eigenmetric.arrays import Array
from eigenmetric.study import Study

_RUN = 6
"""Within a covariate that is a number, labels change places among at least so many neighbours."""
_AT_ONCE = 100
_STEADY, _FEWEST_STEADY = 0.1, 10
"""A number belongs to whole subjects if at most this share of its variance lies within so many of them."""
_UNEVEN = 0.1
"""The p-value below which the units' sizes are taken to go with their labels."""


@dataclass(frozen=True)
class Exchangeability:
    """A unit is one or more samples with one label. Units trade labels within their block."""

    units: Array
    """(n,): each sample's unit, from 0."""
    blocks: Array
    """(units,)"""
    unit_nouns: list[str]
    block_nouns: list[str]

    @property
    def scheme(self) -> str:
        """Such as "whole subjects, within site"."""
        within = f", within {' and '.join(self.block_nouns)}" if self.block_nouns else ""
        return " or ".join(self.unit_nouns) + within

    def of_units(self, column: Array) -> Array:
        """The value of each unit's first sample."""
        return column[np.unique(self.units, return_index=True)[1]]

    def means(self, values: Array) -> Array:
        """Of each unit's rows. A gap is passed over."""
        return (
            pd.DataFrame(values)
            .groupby(self.units)
            .mean()
            .to_numpy()
            .reshape(len(self.blocks), *values.shape[1:])
        )

    def freely(self) -> "Exchangeability":
        """The same units in one block."""
        return replace(self, blocks=np.zeros_like(self.blocks), block_nouns=[])

    def within(self, name: str, column: Array) -> "Exchangeability":
        """With each block divided by a covariate: by its levels, or into runs of like numbers."""
        if column.dtype.kind == "f":
            parts = pd.Series(self.means(column)).groupby(self.blocks).transform(_runs).to_numpy()[:, None]
        else:
            parts = pd.Series(_codes(column)).groupby(self.units).agg(["min", "max"]).to_numpy()
        nouns = list(dict.fromkeys([*self.block_nouns, name]))
        return replace(self, blocks=_codes(np.column_stack([self.blocks, parts])), block_nouns=nouns)

    def shuffles(self, count: int, random: np.random.Generator) -> Iterator[Array]:
        """Batches of (shuffles, units): the unit whose label each unit takes. First comes the truth."""
        yield np.arange(len(self.blocks))[None]
        in_blocks = self.blocks.argsort(kind="stable")
        for start in range(0, count, _AT_ONCE):
            keys = self.blocks + random.random((min(_AT_ONCE, count - start), len(self.blocks))) / 2
            taken = np.empty(keys.shape, dtype=int)
            taken[:, in_blocks] = keys.argsort(axis=1)
            yield taken

    def dealt(self, targets: Array, count: int, random: np.random.Generator) -> Iterator[Array]:
        """Batches of (shuffles, n): each sample's number, or the code of its class, under ``shuffles``."""
        of_units = self.of_units(targets if targets.dtype.kind == "f" else _codes(targets))
        return (of_units[batch][:, self.units] for batch in self.shuffles(count, random))

    def even_size(self, strata: Array) -> int | None:
        """How many samples to take of each unit at most, or None for all.

        A unit of many samples is less noisy than one of few. Where one class has the larger units, the two
        cannot trade labels until they are cut to a size that every class has.
        """
        sizes, classes = np.bincount(self.units), self.of_units(strata)
        by_class = [sizes[classes == name] for name in np.unique(classes)]
        if np.ptp(sizes) == 0 or len(by_class) < 2 or kruskal(*by_class).pvalue > _UNEVEN:
            return None
        return int(min(np.quantile(some, 0.25) for some in by_class))

    def n_arrangements(self, targets: Array) -> float:
        """In how many different ways the labels can be dealt, up to a billion."""
        alike = np.bincount(_codes(np.column_stack([self.blocks, _codes(self.of_units(targets))])))
        logarithm = gammaln(np.bincount(self.blocks) + 1).sum() - gammaln(alike + 1).sum()
        return float(np.round(np.exp(min(logarithm, np.log(1e9)))))


def exchangeability_of(study: Study) -> Exchangeability:
    """Each unit is the largest group, subject, session or recording that has a single label.

    Where one has several labels, its parts are the units, and they trade labels only with each other.
    """
    targets = study.labels
    n, labels = len(targets), _codes(targets)
    parent, units, blocks = np.zeros(n, int), np.full((n, 2), -1), np.zeros((n, 2), int)
    unit_nouns, block_nouns = [], []
    for depth, (noun, column) in enumerate(_nesting(study).items()):
        cell = _codes(np.column_stack([parent, _codes(column)]))
        undecided = units[:, 0] < 0
        if noun in ("group", "subject") and _is_steady(targets, cell):
            labels = cell
        pure = undecided & (pd.Series(labels).groupby(cell).transform("nunique").to_numpy() == 1)
        units[pure], blocks[pure] = _at(depth, cell[pure]), _at(depth, parent[pure])
        if pure.any():
            unit_nouns.append(f"whole {noun}s" if np.bincount(cell[pure]).max() > 1 else "samples")
        if (mixed := undecided & ~pure).any() and len(set(cell[mixed])) > len(set(parent[mixed])):
            block_nouns.append(noun)
        parent = cell
    codes = _codes(units)
    first = np.unique(codes, return_index=True)[1]
    found = Exchangeability(codes, _codes(blocks[first]), list(dict.fromkeys(unit_nouns)), block_nouns)
    if study.groups is not None and (subjects := subjects_of(study)) is not None:
        spread = pd.Series(study.groups).groupby(subjects).nunique().max() > 1
        return found.within("group", study.groups) if spread else found
    return found


def p_values(observed: Array | float, shuffled: Array) -> Array:
    """The share of the shuffles, with the truth counted as one, that reach each observed value."""
    slack = 1e-6 * np.abs(shuffled).max()
    beaten = np.searchsorted(np.sort(shuffled), np.asarray(observed) - slack)
    return (1 + len(shuffled) - beaten) / (1 + len(shuffled))


def subjects_of(study: Study) -> Array | None:
    """Each sample's subject as a code. One that names none is a subject of its own."""
    if study.subjects is None:
        return None
    return np.where(study.subjects == "", -1 - np.arange(len(study.ids)), _codes(study.subjects))


def _nesting(study: Study) -> dict[str, Array]:
    """The columns that hold samples together, the coarsest first."""
    groups, subjects = study.groups, subjects_of(study)
    if groups is not None and subjects is not None:
        # Groups add nothing if they are the subjects, and do not enclose subjects that they cut across.
        n_pairs = len(set(zip(groups, subjects, strict=True)))
        groups = groups if len(set(groups)) < n_pairs == len(set(subjects)) else None
    columns = {
        "group": groups,
        "subject": subjects,
        "session": None if groups is None and subjects is None else study.sessions,
        "picture" if study.raw_kind == "picture" else "recording": study.column("origin"),
        "sample": np.arange(len(study.ids)),
    }
    return {noun: column for noun, column in columns.items() if column is not None}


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


def _at(depth: int, codes: Array) -> Array:
    return np.column_stack([np.full(len(codes), depth), codes])


def _codes(values: Array) -> Array:
    """A number from 0 for each distinct value, or row."""
    return np.unique(values, axis=0 if values.ndim > 1 else None, return_inverse=True)[1].ravel()
