"""What a fold tests although it has as good as trained on it: the same subject, or a copy of the sample."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from eigenmetric.arrays import Array
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.permutations import subjects_of
from eigenmetric.study import Study

_SAME = 1e-4
"""Copies lie nearer to each other than this share of the samples' spread. That allows for rounded text."""
_DIRECTIONS = 8


@dataclass(frozen=True)
class Leaks:
    noun: str
    """What ``repeated`` names: "subject" or "group"."""
    repeated: list[str]
    """Those that some fold both trains and tests on."""
    reveal_labels: bool
    """Whether most of them have one label, so that recognising them is enough."""
    copies: list[list[str]]
    """The ids of each set of equal samples."""
    n_parted: int
    """How many of those sets some fold both trains and tests on."""


def first_copies(points: Array) -> Array:
    """(n,): for each point the first that equals it, which is mostly itself.

    A point at 0 is no copy: that is the identity matrix, to which shrinkage takes any weak correlations.
    """
    # A few random directions tell unequal points apart, and let a tree find the equal ones.
    sketch = points @ np.random.default_rng(0).normal(size=(points.shape[1], _DIRECTIONS))
    distinct, places = np.unique(sketch, axis=0, return_inverse=True)
    reach = _SAME * np.median(np.linalg.norm(sketch - np.median(sketch, axis=0), axis=1))
    pairs = KDTree(distinct).query_pairs(reach, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(distinct),) * 2)
    sets = connected_components(graph, directed=False)[1][places.ravel()]
    firsts = np.unique(sets, return_index=True)[1][sets]
    return np.where(np.abs(points).max(axis=1) < 1e-9, np.arange(len(points)), firsts)


def find_leaks(study: Study, firsts: Array, folds: list[Fold]) -> Leaks:
    """``firsts`` is the result of ``first_copies``."""
    sets = np.flatnonzero(np.bincount(firsts) > 1)
    copies = [study.ids[firsts == first].tolist() for first in sets]
    noun, names, codes = "subject", study.subjects, subjects_of(study)
    if codes is None:
        noun, names, codes = "group", study.groups, study.groups
    parted = np.zeros(len(firsts), bool) if codes is None else _parted(codes, folds)
    repeated = [] if names is None else np.unique(names[parted]).tolist()
    n_pairs = 0 if names is None else len(set(zip(names[parted], study.labels[parted], strict=True)))
    n_parted = len(np.unique(firsts[_parted(firsts, folds)]))
    return Leaks(noun, repeated, n_pairs < 1.5 * len(repeated), copies, n_parted)


def _parted(codes: Array, folds: list[Fold]) -> Array:
    """Whether each sample's code is on both sides of some fold."""
    return np.isin(
        codes, np.concatenate([np.intersect1d(codes[train], codes[test]) for train, test in folds])
    )
