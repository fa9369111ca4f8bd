"""One length for all the series, where their lengths go with the label.

A matrix of fewer time points is noisier and more shrunk, and a classifier sees that. No regression on the
length removes it.
"""

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array

_DOUBT = 0.1
"""The p-value below which the lengths are taken to go with the labels."""


def common_length(kept: list[Array], table: pd.DataFrame) -> dict[str, int]:
    """The settings ``crop`` and ``thin`` that make the series alike, or nothing if they need not be.

    ``kept`` marks the recorded time points that each series has. Scrubbing leaves a series as long in time
    as it was, and so with more independent points than a short one. Both the span and the count must match.
    """
    spans, counts = np.array([len(one) for one in kept]), np.array([one.sum() for one in kept])
    rows = np.flatnonzero(table["split"] != "test") if "split" in table else np.arange(len(table))
    if not any(_go_with_labels(lengths[rows], table.iloc[rows]) for lengths in (spans, counts)):
        return {}
    crop = _shortest(spans)
    thin = _shortest(np.array([one[:crop].sum() for one in kept]))
    return {"crop": crop, **({"thin": thin} if thin < crop else {})}


def _shortest(lengths: Array) -> int:
    """A few very short series must not set the length of all. They are left out instead."""
    return int(lengths[lengths >= np.quantile(lengths, 0.05, method="higher") / 2].min())


def _go_with_labels(lengths: Array, table: pd.DataFrame) -> bool:
    """By an F-test of their ranks, within the sites: tests hold those fixed anyway."""
    if np.ptp(lengths) == 0:
        return False
    from scipy.special import fdtrc

    labels = table["label"]
    terms = labels.rank().to_frame() if labels.dtype.kind == "f" else pd.get_dummies(labels, dtype=float)
    sites = table["site"].to_numpy() if "site" in table else np.zeros(len(table))
    ranks = pd.Series(lengths, labels.index).rank()
    ranks, terms = (one - one.groupby(sites).transform("mean") for one in (ranks, terms))
    weights, _, n_terms, _ = np.linalg.lstsq(terms, ranks, rcond=1e-9)
    total, freedom = ranks @ ranks, len(table) - len(set(sites)) - n_terms
    if not (n_terms and total > 1e-9):
        return False
    left = max(np.square(ranks - terms @ weights).sum(), 1e-12 * total)
    return freedom < 1 or bool(fdtrc(n_terms, freedom, (total - left) / n_terms / (left / freedom)) <= _DOUBT)
