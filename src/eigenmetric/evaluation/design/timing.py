"""What the time of the samples implies: blocks of one label, signal that is shared, and slow drift."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.nesting import codes_of, covariate_titled, first_rows, is_mixed
from eigenmetric.evaluation.design.permutations import Exchangeability
from eigenmetric.study import Study

_CLOCKS = (
    *("onset", "onsets", "time", "times", "timestamp", "timestamps", "acqtime", "order"),
    *("trial", "trials", "trialnumber", "trialindex", "epoch"),
)
"""The titles of a covariate that says when a sample was taken."""
_CLUSTERED = 0.05
"""The p-value of the runs test below which labels are taken to come in blocks."""
_HIGHEST_DEGREE, _UNITS_A_DEGREE = 3, 4


@dataclass(frozen=True)
class Timeline:
    """When each sample was taken. Times can be compared only within a sequence, such as one recording."""

    name: str
    """The column that the times come from."""
    times: Array
    sequences: Array

    @property
    def ranks(self) -> Array:
        """Each sample's place, with the sequences end to end."""
        return np.lexsort((self.times, self.sequences)).argsort()


def timeline_of(study: Study, exchange: Exchangeability) -> Timeline | None:
    """None unless the table gives a time for every sample."""
    clock = study.metadata["onset"] if study.column("onset") is not None else covariate_titled(study, _CLOCKS)
    if clock is None or not pd.api.types.is_numeric_dtype(clock) or clock.isna().any():
        return None
    recordings = study.column("recording")
    sequences = exchange.pool_of_sample if recordings is None else codes_of(recordings)
    return Timeline(str(clock.name), clock.to_numpy(float), sequences)


def blocks_in(timeline: Timeline, units: Array, strata: Array) -> Array | None:
    """Each sample's run of units with one label, if there are fewer runs than a random order would give."""
    first = first_rows(units)
    order = first[timeline.ranks[first].argsort()]
    sequences, labels = timeline.sequences[order], codes_of(strata)[order]
    starts = np.append(True, (np.diff(sequences) != 0) | (np.diff(labels) != 0))
    if not _are_clustered(sequences, labels, starts):
        return None
    blocks = np.empty(len(first), int)
    blocks[units[order]] = starts.cumsum() - 1
    return blocks[units]


def _are_clustered(sequences: Array, labels: Array, starts: Array) -> bool:
    """The runs test of Wald and Wolfowitz, for each class: in every sequence, and in all together."""
    from scipy.stats import hypergeom, norm

    cells = codes_of(sequences, labels)
    first, members, runs = first_rows(cells), np.bincount(cells), np.bincount(cells, starts)
    n = np.bincount(sequences)[sequences[first]]
    free = (members > 1) & (members < n)
    if not free.any():
        return False
    classes, runs = codes_of(labels[first][free]), runs[free]
    by_chance = hypergeom(n[free], (n - members + 1)[free], members[free])
    with np.errstate(all="ignore"):
        mean, variance = (np.bincount(classes, moment) for moment in by_chance.stats())
    together = norm.cdf((np.bincount(classes, runs) + 0.5 - mean) / np.sqrt(variance))
    alone = by_chance.cdf(runs)
    # The runs of two classes alternate, so they are one test.
    return bool(min(together.min() * max(len(together) - 1, 1), alone.min() * len(alone)) <= _CLUSTERED)


def overlapping(study: Study, train: Array, test: Array) -> Array:
    """For each of ``train``, whether it shares signal with one of ``test``."""
    recordings, onsets, durations = (study.column(name) for name in ("recording", "onset", "duration"))
    if recordings is None or onsets is None or durations is None or np.isnan(onsets + durations).any():
        return np.full(len(train), False)
    # The recordings are laid end to end. Epochs that only touch share a time point, which is harmless.
    starts = onsets + codes_of(recordings) * 2 * (np.ptp(onsets) + durations.max())
    ends = starts + durations - 1.5 / (study.sampling_rate or np.inf) - 1e-6
    test = test[starts[test].argsort()]
    n_begun = np.searchsorted(starts[test], ends[train])
    return np.append(-np.inf, np.maximum.accumulate(ends[test]))[n_begun] > starts[train]


def without_drift(values: Array, timeline: Timeline, units: Array, strata: Array) -> Array:
    """(n, p): less a polynomial in time, in each sequence of several labels. The sequence's mean stays.

    The degree grows with the number of units, so that most of an effect that alternates is left.
    """
    values = values.copy()
    for sequence in np.unique(timeline.sequences[is_mixed(timeline.sequences, strata)]):
        rows = np.flatnonzero(timeline.sequences == sequence)
        times, n_units = timeline.times[rows], len(set(units[rows]))
        degree = min(_HIGHEST_DEGREE, max(n_units // _UNITS_A_DEGREE, int(n_units > 2)))
        if degree and np.ptp(times):
            powers = np.vander((times - times.mean()) / times.std(), degree + 1)[:, :-1]
            powers -= powers.mean(axis=0)
            values[rows] -= powers @ np.linalg.lstsq(powers, values[rows], rcond=1e-8)[0]
    return values
