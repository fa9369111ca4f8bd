"""By what a study is aligned, and whether that is safe."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.domains import domain_noun, domains_of
from eigenmetric.study import ENOUGH_FOR_A_DOMAIN, Study

_CANDIDATES = (["group", "session"], ["group"], ["session"], ["site"])
"""The finest first."""
_MOST_EXPLAINED = 0.25
"""Alignment erases the share of the targets' variance that lies between the domains."""
_MOST_IN_SMALL = 0.2
"""The share of the samples that may lie in domains that are too small."""


@dataclass(frozen=True)
class Alignment:
    columns: list[str]
    """Those of the study's table that name a domain. Empty if there is none."""
    is_safe: bool = False
    note: str = ""
    """Why not."""


def choose_alignment(study: Study, trained_on: Array) -> Alignment:
    """The finest domains that are large enough, and alike in their labels.

    Only the labels of the rows ``trained_on`` are read.
    """
    refused = []
    for columns in _CANDIDATES:
        domains = domains_of(study, columns)
        if domains is None or any(study.column(name) is None for name in columns):
            continue
        _, codes, sizes = np.unique(domains, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            continue
        start = f"The samples are not aligned by {domain_noun(columns)}"
        if np.mean(sizes[codes] < ENOUGH_FOR_A_DOMAIN) > _MOST_IN_SMALL:
            refused.append(
                Alignment(
                    columns, note=f"{start}: too many of those have fewer than {ENOUGH_FOR_A_DOMAIN} samples."
                )
            )
        elif (share := explained(study.labels[trained_on], codes[trained_on])) > _MOST_EXPLAINED:
            note = (
                f"{start}: that alone explains {share:.0%} of the labels, so aligning would erase the signal."
            )
            refused.append(Alignment(columns, note=note))
        else:
            return Alignment(columns, is_safe=True)
    return refused[0] if refused else Alignment([])


def explained(targets: Array, codes: Array) -> float:
    """The share of variance that lies between the domains: of numbers, or of each class's indicator."""
    if targets.dtype.kind == "f":
        return float(pd.Series(targets).groupby(codes).transform("mean").var(ddof=0) / targets.var())
    counts = pd.crosstab(codes, targets).to_numpy()
    overall = counts.sum(axis=0) / len(targets)
    between = np.square(counts / counts.sum(axis=1, keepdims=True) - overall).T @ counts.sum(axis=1)
    return float(np.mean(between / len(targets) / (overall * (1 - overall))))
