"""Samples that belong together though the table does not say so: scans of one person, or a block of trials.

The names, the order of the rows or the nearest neighbours suggest such sets. They count only if their members
share a label, and are more alike than other samples with that label.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.nesting import codes_of, first_rows, is_mixed, linked
from eigenmetric.evaluation.design.timing import Timeline, blocks_in
from eigenmetric.evaluation.screening.points import sketch
from eigenmetric.geometry.euclidean import squared_distances
from eigenmetric.notes import counted

_SHUFFLES, _MOST_TESTED, _DIRECTIONS = 199, 2000, 200
_BY_ORDER = "that follow each other"
_MOST_MIXED = 0.2
"""The share of the units that may lie in sets with several labels."""
_MOST_SCANS, _GAP, _LEAST_TWINNED = 6, 1.5, 0.5
"""One person has up to so many scans, which lie so many times nearer to each other than to any other sample.
That must hold for this share of the samples."""


@dataclass(frozen=True)
class Relatives:
    column: str
    """The column of the study's table that they stand for: "subject" or "block"."""
    codes: Array
    note: str


def find_relatives(points: Array, design: Design) -> Relatives | None:
    study, exchange = design.study, design.exchangeability
    first = first_rows(exchange.units)
    means = exchange.means(sketch(points, _DIRECTIONS) if points.shape[1] > _DIRECTIONS else points)
    strata = design.strata[first]
    peers = codes_of(exchange.pools, strata, *([] if study.sites is None else [study.sites[first]]))
    for reason, sets in _suggested(means, design):
        if is_mixed(codes_of(exchange.pools, sets), strata).mean() > _MOST_MIXED:
            continue
        sets = codes_of(exchange.pools, sets, *([strata] if design.problem.has_classes else []))
        if peers.max() < sets.max() < len(sets) - 1 and _are_alike(means, sets, peers):
            codes = sets[exchange.units]
            column = "block" if exchange.pool_nouns or reason == _BY_ORDER else "subject"
            largest = study.ids[codes == np.bincount(codes).argmax()]
            note = (
                f"Samples {reason} (such as {largest[0]} and {largest[-1]}) are far more alike than other "
                f"samples with the same label. The run treats them as {counted(sets.max() + 1, column)}, and "
                "never splits one between training and testing. If the samples are independent, set "
                "reading.group_column=none."
            )
            return Relatives(column, codes, note)
    return None


def _suggested(means: Array, design: Design) -> Iterator[tuple[str, Array]]:
    """Ways to put the units into sets, each with its reason."""
    study, exchange = design.study, design.exchangeability
    first = first_rows(exchange.units)
    columns = [study.column(name) for name in ("subject", "group", "recording")]
    named = [cells for cells in columns if cells is not None and len(set(cells)) >= len(first)]
    names = [*named, study.ids][0][first]
    is_of_subjects = study.subjects is not None and len(set(study.subjects)) == len(first)
    for sets in _by_beginnings(names):
        if not is_of_subjects or len(sets) <= _MOST_SCANS * (sets.max() + 1):
            yield "whose names begin alike", sets
    if design.timeline is None and not is_of_subjects:
        parts = [] if study.split is None else [study.split]
        in_order = Timeline("", np.arange(len(study)), codes_of(exchange.pool_of_sample, *parts))
        if (blocks := blocks_in(in_order, exchange.units, design.strata)) is not None:
            yield _BY_ORDER, blocks[first]
    if design.timeline is None and _MOST_SCANS < len(means) <= _MOST_TESTED:
        yield from _by_neighbours(means)


def _by_beginnings(names: Array) -> list[Array]:
    """By the first words and numbers of the whole name, or of its last part. The largest sets come first."""
    found = []
    for texts in names, [re.split(r"[/\\]", name)[-1] for name in names]:
        words = pd.DataFrame([re.findall(r"\d+|[^\W\d_]+", text.casefold()) for text in texts])
        sets = np.zeros(len(names), int)
        for place in words:
            sets = codes_of(sets, words[place].fillna("").str.lstrip("0"))
            found.append(sets)
    return sorted({sets.tobytes(): sets for sets in found}.values(), key=np.max)


def _by_neighbours(means: Array) -> Iterator[tuple[str, Array]]:
    squares = squared_distances(means, means) + np.diag(np.full(len(means), np.inf))
    nearest = squares.argsort(axis=1)[:, :_MOST_SCANS]
    near = np.take_along_axis(squares, nearest, axis=1)
    gaps = near[:, 1:] / np.maximum(near[:, :-1], 1e-300)
    n_close = np.where(gaps.max(axis=1) >= _GAP**2, gaps.argmax(axis=1) + 1, 0)
    close = np.zeros(squares.shape, bool)
    np.put_along_axis(close, nearest, np.arange(_MOST_SCANS) < n_close[:, None], axis=1)
    if (mutual := close & close.T).any(axis=1).mean() >= _LEAST_TWINNED:
        yield "in pairs or small sets", linked(len(means), *mutual.nonzero())


def _are_alike(means: Array, sets: Array, peers: Array) -> bool:
    """Whether the sets hang together more than under any shuffle of the units among their ``peers``."""
    rows = np.lexsort((sets, peers))[:_MOST_TESTED]
    sets, peers = codes_of(sets[rows]), peers[rows]
    rest = means[rows] - pd.DataFrame(means[rows]).groupby(peers).transform("mean").to_numpy()
    rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-300)
    members = csr_array((np.bincount(sets)[sets] ** -0.5, (sets, np.arange(len(sets)))))
    random, observed = np.random.default_rng(0), np.square(members @ rest).sum()
    shuffles = ((peers + random.random(len(peers)) / 2).argsort() for _ in range(_SHUFFLES))
    return all(np.square(members @ rest[order]).sum() < observed * (1 - 1e-9) for order in shuffles)
