"""What holds samples together: groups, subjects, sessions, recordings and so on, one within another."""

import re
from collections.abc import Container

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from eigenmetric.arrays import Array
from eigenmetric.study import RENAMED, Study

_PARTS_OF_A_SESSION = ("recording", "run", "block", "trial", "epoch")
"""A covariate with one of these titles holds samples together too."""


def nesting_of(study: Study) -> list[tuple[str, Array]]:
    """Each level's noun and each sample's code in it, the coarsest first. The last level is the sample."""
    groups, subjects, rows = study.groups, subjects_of(study), np.arange(len(study))
    if groups is not None and subjects is not None:
        # Groups add nothing if they are the subjects, and do not enclose subjects that they cut across.
        n_pairs = len(set(zip(groups, subjects, strict=True)))
        groups = groups if len(set(groups)) < n_pairs == len(set(subjects)) else None
    columns = [
        (group_noun(study), groups),
        ("subject", subjects),
        ("session", study.sessions),
        ("recording", study.column("recording")),
        *((noun, covariate_titled(study, (noun, f"{noun}s"))) for noun in _PARTS_OF_A_SESSION),
        ("picture" if study.raw_kind == "picture" else "epoch", study.column("origin")),
        ("sample", rows),
    ]
    levels, parent = [], np.zeros(len(study), int)
    for noun, column in columns:
        if column is not None:
            parent = codes_of(parent, column)
            levels.append((noun, parent))
    return levels


def group_noun(study: Study) -> str:
    """What the groups are, as far as the table says."""
    same = (name for name in ("subject", "site", "recording") if _are_equal(study.groups, study.column(name)))
    return next(same, "group")


def subjects_of(study: Study) -> Array | None:
    """Each sample's subject as a code. One that names none is a subject of its own."""
    if study.subjects is None:
        return None
    return codes_of(np.where(study.subjects == "", -1 - np.arange(len(study)), codes_of(study.subjects)))


def covariate_titled(study: Study, titles: Container[str]) -> pd.Series | None:
    """The first covariate whose title, in lower case and without punctuation, is one of these."""
    plain = {name: re.sub(r"[\W_]", "", name.removesuffix(RENAMED)).casefold() for name in study.covariates}
    return next((study.metadata[name] for name, title in plain.items() if title in titles), None)


def codes_of(*columns: Array | pd.Series) -> Array:
    """A number from 0 for each distinct combination of the columns' values, in their sorted order."""
    codes = np.zeros(len(columns[0]), int)
    for column in columns:
        own = pd.factorize(column, sort=True, use_na_sentinel=False)[0]
        codes = np.unique(codes * len(own) + own, return_inverse=True)[1]
    return codes


def first_rows(codes: Array) -> Array:
    """For each code, the first row that has it."""
    return np.unique(codes, return_index=True)[1]


def is_mixed(codes: Array, values: Array) -> Array:
    """For each row, whether the rows with its code differ in their ``values``."""
    return np.bincount(codes[first_rows(codes_of(codes, values))])[codes] > 1


def linked(n: int, first: Array, second: Array) -> Array:
    """A code for each of ``n`` rows, which is the same for all that these pairs of rows connect."""
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(n, n))
    return connected_components(graph, directed=False)[1].astype(int)


def merged(one: Array, other: Array) -> Array:
    """The finest codes under which rows that share either code stay together."""
    rows = np.arange(len(one))
    return linked(len(one), np.tile(rows, 2), np.concatenate([first_rows(c)[c] for c in (one, other)]))


def _are_equal(one: Array | None, other: Array | None) -> bool:
    return one is not None and other is not None and np.array_equal(one, other)
