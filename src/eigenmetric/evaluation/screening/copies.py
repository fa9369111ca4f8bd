"""Samples that come more than once. A copy is no new evidence, and a model would recognise it."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.nesting import first_rows, is_mixed, linked
from eigenmetric.evaluation.screening.points import sketch
from eigenmetric.notes import counted, listing
from eigenmetric.study import Study

_SAME = 1e-4
"""Copies lie nearer to each other than this share of the samples' spread. That allows for rounded text."""
_DIRECTIONS = 8


def without_copies(points: Array, study: Study) -> tuple[Array, list[str]]:
    """The rows to use, and notes on the others. Of copies with different labels, none is used."""
    sets = _equal_sets(points)
    order = np.arange(len(sets)) if study.split is None else (study.split == "test").argsort(kind="stable")
    is_first = np.isin(np.arange(len(sets)), order[first_rows(sets[order])])
    disputed, notes = is_mixed(sets, study.labels), []
    for left_out, why in (
        (~is_first & ~disputed, "for being a copy of another"),
        (disputed, "for being a copy of a sample with a different label"),
    ):
        if left_out.any():
            examples = (" = ".join(study.ids[sets == one][:4]) for one in pd.unique(sets[left_out])[:5])
            notes.append(f"Left out {counted(left_out.sum(), 'sample')} {why}, as in {listing(examples)}.")
    rows = np.flatnonzero(is_first & ~disputed)
    if len(set(study.labels[rows])) < 2:
        raise InputError(f"{' '.join(notes)} Fewer than two labels are left. Check that the files differ.")
    return rows, notes


def _equal_sets(points: Array) -> Array:
    """A point at 0 is no copy: it is the identity, to which shrinkage takes any weak correlations."""
    # A few random directions tell unequal points apart, and let a tree find the equal ones.
    few = sketch(points, _DIRECTIONS)
    distinct, places = np.unique(few, axis=0, return_inverse=True)
    reach = _SAME * np.median(np.linalg.norm(few - np.median(few, axis=0), axis=1))
    pairs = KDTree(distinct).query_pairs(reach, output_type="ndarray")
    sets = linked(len(distinct), *pairs.T)[places.ravel()]
    own = np.where(np.abs(points).max(axis=1) < 1e-9, len(points) + np.arange(len(points)), sets)
    return np.unique(own, return_inverse=True)[1]
