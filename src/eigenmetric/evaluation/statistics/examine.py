"""Check a study for confounds and leaks, then test it against chance and entry by entry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.covariates import covariates_of
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.permutations import Exchangeability
from eigenmetric.evaluation.design.splits import named_random
from eigenmetric.evaluation.statistics.chance import against_chance
from eigenmetric.evaluation.statistics.confounds import check_covariates, held_fixed
from eigenmetric.evaluation.statistics.connections import MOST_CLASSES, find_connections
from eigenmetric.evaluation.statistics.examination import Examination
from eigenmetric.evaluation.statistics.leaks import find_leaks, first_copies
from eigenmetric.geometry.spectra import Spectra

MOST_SAMPLES = 2000
"""The test against chance takes a random draw of so many, since its time grows with their cube."""
_FEWEST_FOR_A_DRIFT = 12


@dataclass(frozen=True)
class Questions:
    """How a study is scored, and what its user has said of it."""

    folds: list[Fold]
    domains: Array | None = None
    """Those by which the run aligns, if it does."""
    not_confounds: Sequence[str] = ()
    permutations: int = 1000
    seed: int = 0


def examine(X: Any, design: Design, asked: Questions) -> Examination:
    """``X`` holds spectra, or epochs whose matrices depend on the labels."""
    study, labels = design.study, design.study.labels
    firsts = first_copies(X.embed(X.log_values) if isinstance(X, Spectra) else _flat(X))
    checks = check_covariates(
        covariates_of(study),
        asked.not_confounds,
        labels,
        design.exchangeability(),
        named_random(asked.seed, "confounds"),
    )
    strays = {name: list(cells) for name, cells in study.unreadable.items()}
    found = Examination(
        study.ids, checks, find_leaks(study, firsts, asked.folds), list(design.removed), strays
    )
    # A copy is no new evidence.
    rows, random = np.unique(firsts), named_random(asked.seed, "permutations")
    if not asked.permutations or len(np.unique(labels[rows])) < 2:
        return found
    whole, controls = design.take(rows).exchangeability(), _Controls(design, found, asked.not_confounds)
    if most := whole.even_size(design.strata[rows]):
        places = pd.Series(random.random(len(rows))).groupby(whole.units).rank().to_numpy()
        rows, found = rows[places <= most], replace(found, most_of_a_unit=most)
    if isinstance(X, Spectra) and (not design.problem.has_classes or len(set(labels)) <= MOST_CLASSES):
        channels = study.channels or [str(number + 1) for number in range(X.d)]
        nuisance, exchange = controls.nuisance(rows), controls.exchangeability(rows)
        connections = find_connections(
            X[rows], channels, nuisance, labels[rows], exchange, asked.permutations, random
        )
        found = replace(found, connections=connections)
    rows = np.sort(random.permutation(rows)[:MOST_SAMPLES])
    exchange = controls.exchangeability(rows)
    if (folds := design.take(rows).null_folds(exchange, random)) is None:
        return found
    points, nuisance = _points(X, rows, asked.domains), controls.nuisance(rows)
    chance = against_chance(points, nuisance, labels[rows], exchange, folds, asked.permutations, random)
    return replace(found, chance=chance)


class _Controls:
    """The covariates that the tests hold fixed in their shuffles, and those that they regress out."""

    def __init__(self, design: Design, found: Examination, not_confounds: Sequence[str]) -> None:
        self._design, self._covariates = design, covariates_of(design.study)
        measured = {name for name, column in self._covariates.items() if column.dtype.kind == "f"}
        held = [check.name for check in held_fixed(found.covariate_checks)]
        sites = ["site"] if "site" in self._covariates and "site" not in not_confounds else []
        self._fixed = [*sites, *held, *(name for name in design.removed if name not in measured)]
        self._regressed = list(dict.fromkeys([*design.removed, *(name for name in held if name in measured)]))
        whole = design.exchangeability()
        self._blocks = whole.blocks[whole.units]
        # A number such as the time may come with a drift of each subject's own.
        self._drifting = [check.name for check in found.confounds if check.is_numeric and whole.block_nouns]

    def exchangeability(self, rows: Array) -> Exchangeability:
        fixed = {name: self._covariates[name][rows] for name in self._fixed}
        return self._design.take(rows).exchangeability(fixed)

    def nuisance(self, rows: Array) -> Array:
        """(rows, terms)"""
        terms = [_terms(self._covariates[name][rows]) for name in self._regressed]
        for name in self._drifting:
            own = _terms(self._blocks[rows])
            own = own[:, own.sum(axis=0) >= _FEWEST_FOR_A_DRIFT]
            terms += [own, own * _terms(self._covariates[name][rows])]
        return np.hstack([np.empty((len(rows), 0)), *terms])


def _points(X: Any, rows: Array, domains: Array | None) -> Array:
    """Vectors that no label has touched: those of the tangent space at the mean of each domain."""
    if not isinstance(X, Spectra):
        epochs = np.array([X[row] for row in rows], dtype=float)
        epochs -= epochs.mean(axis=1, keepdims=True)
        return _flat(epochs / epochs.std(axis=(0, 1)))
    names = np.zeros(len(rows)) if domains is None else domains[rows]
    points = np.empty((len(rows), X.d * (X.d + 1) // 2))
    for name in np.unique(names):
        members = X[rows[names == name]]
        whitened = recentre(members, mean_whitener(members))
        points[names == name] = whitened.embed(whitened.log_values)
    return points


def _terms(column: Array) -> Array:
    """(n, terms): standardised numbers, with their mean for a gap, or an indicator for each level."""
    if column.dtype.kind == "f":
        return np.nan_to_num((column - np.nanmean(column)) / (np.nanstd(column) or 1))[:, None]
    return column[:, None] == np.unique(column)


def _flat(epochs: Any) -> Array:
    return np.asarray(epochs, dtype=float).reshape(len(epochs), -1)
