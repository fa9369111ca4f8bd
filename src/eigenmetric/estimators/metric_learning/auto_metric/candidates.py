"""The candidates of ``AutoMetric``, how they are tried, and the rule that picks one."""

from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.auto_metric.power import power_map
from eigenmetric.estimators.metric_learning.auto_metric.validation import SETTINGS, Validation
from eigenmetric.estimators.metric_learning.spectral.learner import SpectralMetric
from eigenmetric.estimators.preprocessing.recentring import recentre
from eigenmetric.estimators.tuning.folds import balanced_subsample
from eigenmetric.geometry.spectra import Spectra

UNLEARNED = "log-euclidean"

_BEND = 0.5
_LEAST_GAIN = 0.005
"""What must be left of a gain in accuracy once its standard error is taken off."""
_HANDICAP = 0.2
"""In standard errors: the lead that a power or the spectral map needs over the plain logarithm."""
_ABOVE_CHANCE = 3.5
"""In standard errors. The best of so many candidates is often two or three above chance by luck alone."""
_MOST_WORK = 4e8
"""Where the folds together would take more n·d³ than this, the spectral map is learned on two halves."""
_MOST_WORK_OF_A_MAP, _FEWEST_FOR_A_MAP = 5e9, 100
"""A map that is only tried is learned on no more n·d³ than this, unless that leaves so few samples."""


class MetricCandidate(NamedTuple):
    """A metric in three steps: recentring, a power (the spectral map if ``bend`` is None), a discriminant."""

    recentred: bool
    bend: float | None
    whitening: float = 0.0
    rest: float = 1.0

    @property
    def name(self) -> str:
        parts = ["recentred"] if self.recentred else []
        if self.bend is None:
            parts.append("spectral")
        elif self.bend != 0:
            parts.append("positive power" if self.bend > 0 else "negative power")
        if (self.whitening, self.rest) != SETTINGS[0]:
            parts.append(f"discriminant (whitening {self.whitening:g}, rest {self.rest:g})")
        return " + ".join(parts) or UNLEARNED


def try_candidates(
    spectra: Spectra, codes: Array, groups: Array | None, whitener: Array, validation: Validation
) -> dict[MetricCandidate, Array]:
    """Each candidate's soft hit on each scored sample. The unlearned metric comes first."""
    soft_hits: dict[MetricCandidate, Array] = {}

    def record(recentred: bool, bend: float | None, margins: Array) -> None:
        for settings, soft_hit in zip(SETTINGS, validation.soft_hits(margins), strict=True):
            soft_hits[MetricCandidate(recentred, bend, *settings)] = soft_hit

    def try_power(frame: Spectra, recentred: bool, bend: float) -> None:
        record(recentred, bend, validation.margins(power_map(frame, bend).embed(frame), validation.folds))

    try_power(spectra, False, 0.0)
    try_power(frame := recentre(spectra, whitener), True, 0.0)
    # The spectral map costs more than all the others, so it is tried in the better frame only.
    recentred = _first_best({one: validation.score(hits) for one, hits in soft_hits.items()}).recentred
    frame, n_folds = frame if recentred else spectra, len(validation.folds)
    for bend in _BEND, -_BEND:
        try_power(spectra, False, bend)

    def learn(rows: Array) -> Array:
        rows = rows[
            balanced_subsample(codes[rows], max(int(_MOST_WORK_OF_A_MAP / frame.d**3), _FEWEST_FOR_A_MAP), 0)
        ]
        mapping, _ = SpectralMetric()._learn_map(
            frame[rows], codes[rows], None if groups is None else groups[rows]
        )
        return mapping.embed(frame)

    n_parts = n_folds if (n_folds - 1) * len(frame) * frame.d**3 <= _MOST_WORK else 2
    record(recentred, None, validation.cross_fitted_margins(learn, n_parts))
    return soft_hits


def choose(
    soft_hits: dict[MetricCandidate, Array], validation: Validation
) -> tuple[MetricCandidate, dict[str, float], str]:
    """The metric to use, the accuracies to show, and the reason."""
    ranking = _ranking(soft_hits, validation)
    unlearned, best = next(iter(soft_hits)), _first_best(ranking)
    maps = dict.fromkeys(candidate[:2] for candidate in soft_hits)
    leaders = [_first_best({one: rank for one, rank in ranking.items() if one[:2] == key}) for key in maps]
    right = {one: 1.0 * (soft_hits[one] > 0.5) for one in (unlearned, *leaders, best)}
    scores = {one.name: validation.score(hits) for one, hits in right.items()}

    score, before, chance = scores[best.name], scores[UNLEARNED], 1 / validation.n_classes
    chance_error = np.sqrt(chance * (1 - chance)) * np.linalg.norm(validation.weights)
    # Neighbours that are wrong far more often than chance mislead, and undoing that is a gain too.
    floor = before if before < chance - 2 * chance_error else chance
    if score < min(floor + _ABOVE_CHANCE * chance_error, 0.9):
        reason = f"The best candidate scores {score:.1%}, which is not clearly above chance ({chance:.1%})."
        return unlearned, scores, reason
    error = validation.standard_error(right[best] - right[unlearned])
    figures = f"{score:.1%} against {before:.1%} without learning (standard error of the gain {error:.1%})"
    if score - before - error < _LEAST_GAIN:
        return unlearned, scores, f"No candidate gains clearly. The best scores {figures}."
    return best, scores, f"It ranks first in validation, and scores {figures}."


def _ranking(soft_hits: dict[MetricCandidate, Array], validation: Validation) -> dict[MetricCandidate, float]:
    """Scores made steadier: half a candidate's own, and half that of its discriminant over all the maps."""
    alone = {one: validation.score(soft_hit) for one, soft_hit in soft_hits.items()}
    shared = {key: np.mean([alone[one] for one in alone if one[2:] == key]) for key in SETTINGS}
    handicap = _HANDICAP * np.linalg.norm(validation.weights) / 2
    handicaps = {one: 0.0 if one.bend == 0 else handicap for one in alone}
    return {one: float((alone[one] + shared[one[2:]]) / 2 - handicaps[one]) for one in alone}


def _first_best(scores: dict[MetricCandidate, float]) -> MetricCandidate:
    """Of those within rounding of the best score, the first: several candidates can be the same metric."""
    least = max(scores.values()) - 1e-5
    return next(candidate for candidate, score in scores.items() if score > least)
