"""Which entries of the matrices go with the label.

A classifier's weights do not say that: a channel that only cancels the noise of another gets a large one.
Nor does the whitened tangent space, where whitening has mixed that channel in. So each entry is tested by
itself in the tangent space at the mean M, in the channels' own coordinates: M^½ log(M^−½ X M^−½) M^½.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.evaluation.design.permutations import Exchangeability, p_values
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra

MOST_CLASSES = 20
COLUMNS = ["channel_a", "channel_b", "contrast", "effect", "p_adjusted"]
_ENTRIES_AT_ONCE = 4000


@dataclass(frozen=True)
class Connections:
    """Or, with networks for the channels, the mean connections between those."""

    channels: list[str]
    pairs: Array
    """(entries, 2): the two channels of each entry that varies. They are equal for a channel's own power."""
    contrasts: list[str]
    effects: Array
    """(contrasts, entries): the correlation of entry and contrast, within the pools."""
    p_adjusted: Array
    """The same shape, corrected for all entries and contrasts by the largest effect of each shuffle."""

    def table(self) -> pd.DataFrame:
        """The ``COLUMNS``, strongest first."""
        order = np.argsort(-np.abs(self.effects), axis=None, kind="stable")
        contrast, entry = np.unravel_index(order, self.effects.shape)
        names = np.array(self.channels, dtype=object)[self.pairs[entry]].T
        cells = [*names, np.array(self.contrasts, dtype=object)[contrast]]
        cells += [self.effects.ravel()[order].round(6), self.p_adjusted.ravel()[order]]
        return pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)))


@dataclass(frozen=True)
class ContrastTest:
    """Tests entries against the labels, under ``count`` shuffles. A unit's samples are averaged."""

    targets: Array
    nuisance: Array
    exchange: Exchangeability
    count: int

    def of(
        self, channels: list[str], pairs: Array, entries: Array, random: np.random.Generator
    ) -> Connections | None:
        """None if no entry or no label varies in a pool."""
        if not len(pairs):
            return None
        exchange = self.exchange
        # The slopes are fitted on the samples: among a subject's two units, the time is one with the label.
        roots = np.bincount(exchange.units)[exchange.units, None] ** -0.5
        terms = self.nuisance - _pool_means(exchange.means(self.nuisance), exchange.pools)[exchange.units]
        terms = terms[:, np.abs(terms).max(axis=0) > 1e-9]
        slopes = (np.linalg.pinv(roots * terms, rtol=1e-8) * roots.T) @ entries
        entries = exchange.means(entries)
        before = np.linalg.norm(entries, axis=0)
        entries = entries - _pool_means(entries, exchange.pools) - exchange.means(terms) @ slopes
        names, contrasts = _contrasts(exchange.of_units(self.targets))
        contrasts = contrasts - _pool_means(contrasts, exchange.pools)
        varying, usable = np.linalg.norm(entries, axis=0) > 1e-8 * before, np.ptp(contrasts, axis=0) > 1e-9
        if not (varying.any() and usable.any()):
            return None
        entries, contrasts = _unit_columns(entries[:, varying]), _unit_columns(contrasts[:, usable]).T
        largest = [_largest(contrasts[:, batch], entries) for batch in exchange.shuffles(self.count, random)]
        effects = (contrasts @ entries).astype(float)
        adjusted = p_values(np.abs(effects), np.concatenate(largest[1:]))
        return Connections(channels, pairs[varying], np.array(names)[usable].tolist(), effects, adjusted)


def _largest(contrasts: Array, entries: Array) -> Array:
    """(shuffles,): the largest effect of each, for ``contrasts`` of (contrasts, shuffles, units)."""
    rows = contrasts.reshape(-1, len(entries))
    parts = map_blocks(
        lambda some: np.abs(rows @ entries[:, some]).max(axis=1), entries.shape[1], _ENTRIES_AT_ONCE
    )
    return np.max(parts, axis=0).reshape(len(contrasts), -1).max(axis=0)


def tangent_entries(spectra: Spectra) -> tuple[Array, Array]:
    """The pairs of channels whose entry varies from matrix to matrix, and those entries in the tangent space.

    That leaves out the diagonal of correlations, and the zeros between the bands of a filter bank. Each
    entry is divided by the mean sizes of its channels.
    """
    whitener, (first, second) = mean_whitener(spectra), np.triu_indices(spectra.d)
    root, entries = np.linalg.inv(whitener), np.empty((len(spectra), len(first)))

    def fill(rows: slice) -> Array:
        whitened = recentre(spectra[rows], whitener)
        entries[rows] = (root @ whitened.compose(whitened.log_values) @ root)[:, first, second]
        given = spectra[rows].matrices()[:, first, second]
        return np.stack([given.min(axis=0), given.max(axis=0)])

    ends = np.concatenate(map_blocks(fill, len(spectra), matrices_per_block(spectra.d)))
    sizes = np.sqrt(ends.max(axis=0)[first == second])
    varies = np.ptp(ends, axis=0) > 1e-6 * sizes[first] * sizes[second]
    scales = np.linalg.norm(root, axis=0)
    entries /= scales[first] * scales[second]
    return np.column_stack([first, second])[varies], entries[:, varies]


def _contrasts(targets: Array) -> tuple[list[str], Array]:
    if targets.dtype.kind == "f":
        return ["higher label"], ((targets - targets.mean()) / targets.std())[:, None]
    classes = np.unique(targets)
    if len(classes) == 2:
        return [f"{classes[1]} vs {classes[0]}"], (targets == classes[1])[:, None].astype(float)
    return [f"{name} vs the rest" for name in classes], (targets[:, None] == classes).astype(float)


def _pool_means(values: Array, pools: Array) -> Array:
    return pd.DataFrame(values).groupby(pools).mean().to_numpy()[pools]


def _unit_columns(values: Array) -> Array:
    return (values / np.linalg.norm(values, axis=0)).astype(np.float32)
