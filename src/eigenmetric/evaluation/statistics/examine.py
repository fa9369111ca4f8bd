"""Check a study for confounds and flaws, then test it against chance and entry by entry."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.decoder.views import views_of_epochs
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.estimators.tuning.folds import Fold, balanced_subsample
from eigenmetric.evaluation.design.covariates import covariates_of
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.nesting import codes_of
from eigenmetric.evaluation.design.permutations import Exchangeability
from eigenmetric.evaluation.design.splits import named_random
from eigenmetric.evaluation.design.whole_units import is_parted
from eigenmetric.evaluation.screening.anomalies import find_anomalies
from eigenmetric.evaluation.screening.points import points_of
from eigenmetric.evaluation.statistics import courses
from eigenmetric.evaluation.statistics.chance import LEVEL, against_chance
from eigenmetric.evaluation.statistics.confounds import check_covariates
from eigenmetric.evaluation.statistics.connections import MOST_CLASSES, ContrastTest, tangent_entries
from eigenmetric.evaluation.statistics.controls import Controls
from eigenmetric.evaluation.statistics.examination import ANOMALOUS, Examination
from eigenmetric.evaluation.statistics.networks import network_means, network_of_each
from eigenmetric.features.epochs import Epochs
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.study import take

MOST_SAMPLES = 2000
"""The test against chance thins the largest classes to so many in all: its time grows with their cube."""
_DRAWS = 1000
"""The shuffles that show whether labels can be dealt in enough ways."""


@dataclass(frozen=True)
class Questions:
    """How a study is scored, and what its user has said of it."""

    folds: list[Fold]
    domains: Array | None = None
    """Those by which the run aligns, if it does."""
    not_confounds: Sequence[str] = ()
    permutations: int = 1000
    seed: int = 0
    networks: Mapping[str, str] = field(default_factory=dict)
    signals: Epochs | None = None


def examine(X: Any, design: Design, asked: Questions) -> Examination:
    """``X`` holds spectra, or epochs whose matrices depend on the labels."""
    found = _checked(X, design, asked)
    labels, scope, random = design.study.labels, found.scope, named_random(asked.seed, "permutations")
    controls, exchange = Controls(design, found.covariate_checks, asked.not_confounds), design.exchangeability
    usual = found.tested_rows
    if len(set(np.concatenate([labels[test] for _, test in asked.folds]))) < 2:
        return replace(found, obstacle="one class tested")
    if not scope.is_whole:
        return replace(found, obstacle="not held out")

    def can_pass(shuffled: Exchangeability, rows: Array) -> bool:
        return shuffled.least_p(labels[rows], _DRAWS, random) < LEVEL

    if not can_pass(exchange, np.arange(len(labels))):
        return replace(found, obstacle="too few units")
    if in_step := controls.in_step_with_label():
        return replace(found, obstacle="inseparable", inseparable=in_step)
    if scope.is_new:
        exchange = exchange.paired(scope.noun, scope.members, labels)
    if not (len(usual) and can_pass(controls.holding_fixed(exchange, usual), usual)):
        # A column that is only in doubt must not cost the test.
        controls = Controls(design, found.confounds, asked.not_confounds)
    if not (len(usual) and can_pass(controls.holding_fixed(exchange, usual), usual)):
        return replace(found, obstacle="inseparable", inseparable=controls.fixed)
    if asked.permutations * LEVEL < 1:
        return replace(found, obstacle="no test")
    return _tested(X, design, asked, found, controls, exchange, random)


def _checked(X: Any, design: Design, asked: Questions) -> Examination:
    study, exchange = design.study, design.exchangeability
    sites = [] if study.sites is None else [study.sites]
    anomalies = find_anomalies(X, codes_of(exchange.pool_of_sample, *sites), design.strata)
    covariates = {ANOMALOUS: np.where(anomalies.is_anomalous, "yes", "no")} | covariates_of(study)
    clock = design.timeline.name if design.timeline else None
    covariates = {
        name: cells for name, cells in covariates.items() if name == clock or not _counts_rows(cells)
    }
    random = named_random(asked.seed, "confounds")
    checks = check_covariates(covariates, asked.not_confounds, study.labels, exchange, random)
    spare = [
        one
        for one in checks
        if one.name in study.covariate_names and one.name not in (*study.quality_names, clock)
    ]
    return Examination(
        study.ids,
        study.labels,
        design.scope(asked.folds),
        exchange.unit_nouns,
        len(exchange.pools),
        checks,
        {name: study.metadata[name].to_numpy(float) for name in study.quality_names}
        | ({"onset": design.timeline.times} if design.timeline else {}),
        anomalies,
        list(design.removed),
        [one.name for one in spare if one.is_numeric or is_parted(one.levels, asked.folds)],
        {name: list(cells) for name, cells in study.unreadable.items()},
    )


def _counts_rows(column: Array) -> bool:
    """A sheet's own numbering says only how it is sorted."""
    steps = np.diff(column) if column.dtype.kind == "f" else np.zeros(1)
    return bool(column[0] in (0, 1) and (steps >= 1).all() and np.mean(steps == 1) > 0.9)


def _tested(
    X: Any,
    design: Design,
    asked: Questions,
    found: Examination,
    controls: Controls,
    exchange: Exchangeability,
    random: np.random.Generator,
) -> Examination:
    labels = design.study.labels
    usual = found.tested_rows
    rows = _evened(usual, design, exchange, random)
    found = replace(found, is_evened=len(rows) < len(usual))
    if asked.signals and design.problem.has_classes and len(set(labels)) <= courses.MOST_CLASSES:
        found = replace(found, courses=_courses(asked, asked.signals, rows, design, controls, exchange))
    if isinstance(X, Spectra) and (not design.problem.has_classes or len(set(labels)) <= MOST_CLASSES):
        channels = design.study.channels or [str(number + 1) for number in range(X.d)]
        pairs, entries = tangent_entries(take(X, rows))
        entries, shuffled = controls.without_drift(entries, rows), controls.holding_fixed(exchange, rows)
        test = ContrastTest(labels[rows], controls.nuisance(rows), shuffled, asked.permutations)
        connections = test.of(channels, pairs, entries, random)
        networks = test.of(*network_means(channels, asked.networks, pairs, entries), random)
        of_each = network_of_each(channels, asked.networks)
        found = replace(found, connections=connections, networks=networks, channel_networks=of_each)
    if len(rows) > MOST_SAMPLES:
        thinned = balanced_subsample(codes_of(design.strata[rows]), MOST_SAMPLES, int(random.integers(2**32)))
        rows = _evened(rows[thinned], design, exchange, random)
    shuffled = controls.holding_fixed(exchange, rows)
    if not (folds := design.take(rows).null_folds(shuffled, random)):
        return replace(found, obstacle="too few units")
    points = controls.without_drift(_points(X, rows, asked.domains), rows)
    nuisance = controls.nuisance(rows)
    detrend = partial(controls.without_drift, rows=rows)
    views: Iterable[Array] = ()
    if asked.signals:
        domains = np.zeros(len(rows)) if asked.domains is None else asked.domains[rows]
        views = map(detrend, views_of_epochs(asked.signals.values[rows], asked.signals.rate, domains))
    chance = against_chance(
        points, nuisance, labels[rows], shuffled, folds, asked.permutations, random, detrend, views
    )
    return replace(found, chance=chance)


def _courses(
    asked: Questions,
    signals: Epochs,
    rows: Array,
    design: Design,
    controls: Controls,
    exchange: Exchangeability,
) -> list[courses.ClassCourses]:
    study, random = design.study, named_random(asked.seed, "courses")
    shuffled, groups = (
        controls.holding_fixed(exchange, rows),
        None if study.groups is None else study.groups[rows],
    )
    test = ContrastTest(study.labels[rows], controls.nuisance(rows), shuffled, asked.permutations)
    detrend = partial(controls.without_drift, rows=rows)
    found = [
        courses.class_courses(one, signals.channels, groups, test, detrend, random)
        for one in courses.courses_of(signals.values[rows], signals.rate, signals.start)
    ]
    return [one for one in found if one]


def _evened(rows: Array, design: Design, exchange: Exchangeability, random: np.random.Generator) -> Array:
    """Those that are left once the units' sizes no longer go with their labels."""
    exchange, order = exchange.take(rows), random.random(len(rows))
    if design.timeline:
        # A recording of one label is taken from its start, so that all cover the same time.
        order = np.where(exchange.is_paired[exchange.units], order, design.timeline.times[rows])
    places = pd.Series(order).groupby(exchange.units).rank(method="first").to_numpy()
    return rows[places <= exchange.even_sizes(design.strata[rows])[exchange.units]]


def _points(X: Any, rows: Array, domains: Array | None) -> Array:
    """Vectors that no label has touched: those of the tangent space at the mean of each domain."""
    if not isinstance(X, Spectra):
        epochs = np.array(take(X, rows), dtype=float)
        epochs -= epochs.mean(axis=1, keepdims=True)
        return points_of(epochs / epochs.std(axis=(0, 1)))
    names = np.zeros(len(rows)) if domains is None else domains[rows]
    points = np.empty((len(rows), X.d * (X.d + 1) // 2))
    for name in np.unique(names):
        members = take(X, rows[names == name])
        points[names == name] = points_of(recentre(members, mean_whitener(members)))
    return points
