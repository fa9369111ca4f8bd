"""The candidates of ``AutoMetric``, how they are tried, and the rule that picks one."""

from typing import NamedTuple

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.learners.auto_power import power_map
from eigenmetric.learners.auto_validation import SETTINGS, Validation
from eigenmetric.learners.recentring import recentre
from eigenmetric.learners.spectral import SpectralMetric

UNLEARNED = "log-euclidean"

_BEND = 0.5
_LEAST_GAIN = 0.005
_ABOVE_CHANCE = 3.0
"""In standard errors. The best of so many candidates is often two above chance by luck alone."""
_MOST_WORK = 4e8
"""Where the folds together would take more n·d³ than this, the spectral map is learned on two halves."""


class Candidate(NamedTuple):
    """Recentre or not; a power with some ``bend``, or for None the spectral map; a discriminant."""

    recentred: bool
    bend: float | None
    whitening: float = 0.0
    rest: float = 1.0

    @property
    def name(self) -> str:
        parts = ["recentred"] * self.recentred
        if self.bend != 0:
            parts.append("spectral" if self.bend is None else f"{('nega', 'posi')[self.bend > 0]}tive power")
        if (self.whitening, self.rest) != SETTINGS[0]:
            parts.append(f"discriminant (whitening {self.whitening:g}, rest {self.rest:g})")
        return " + ".join(parts) or UNLEARNED


def try_candidates(
    spectra: Spectra, codes: Array, groups: Array | None, whitener: Array, validation: Validation
) -> dict[Candidate, Array]:
    """Each candidate's credit for each scored sample. The unlearned metric comes first."""
    frames = {False: spectra, True: recentre(spectra, whitener)}
    credits: dict[Candidate, Array] = {}

    def record(recentred: bool, bend: float | None, margins: Array) -> None:
        for settings, credit in zip(SETTINGS, validation.credits(margins), strict=True):
            credits[Candidate(recentred, bend, *settings)] = credit

    for recentred, bend in ((False, 0.0), (True, 0.0), (False, _BEND), (False, -_BEND)):
        points = power_map(frames[recentred], bend).embed(frames[recentred])
        record(recentred, bend, validation.margins(points, validation.folds))

    # The spectral map costs more than all the others, so it is tried in the better frame only.
    logarithms = [candidate for candidate in credits if candidate.bend == 0]
    recentred = _best(logarithms, credits, validation).recentred
    frame, n_folds = frames[recentred], len(validation.folds)

    def learn(rows: Array) -> Array:
        mapping, _ = SpectralMetric()._learn(
            frame[rows], codes[rows], None if groups is None else groups[rows]
        )
        return mapping.embed(frame)

    n_parts = n_folds if (n_folds - 1) * len(frame) * frame.d**3 <= _MOST_WORK else 2
    record(recentred, None, validation.cross_fitted_margins(learn, n_parts))
    return credits


def choose(
    credits: dict[Candidate, Array], validation: Validation
) -> tuple[Candidate, dict[str, float], str]:
    """The metric to use, the scores to show, and the reason."""
    unlearned, best = next(iter(credits)), _best(list(credits), credits, validation)
    maps = dict.fromkeys(candidate[:2] for candidate in credits)
    leaders = [_best([other for other in credits if other[:2] == key], credits, validation) for key in maps]
    scores = {one.name: float(validation.weights @ credits[one]) for one in (unlearned, *leaders)}
    score, before, chance = scores[best.name], scores[UNLEARNED], 1 / validation.n_classes
    error = validation.standard_error(credits[best] - credits[unlearned])
    luck = _ABOVE_CHANCE * np.sqrt(chance * (1 - chance)) * np.linalg.norm(validation.weights)
    if score < min(chance + luck, 0.9):
        return unlearned, scores, f"The best score, {score:.1%}, is not clearly above chance ({chance:.1%})."
    figures = f"{score:.1%} against {before:.1%} without learning (standard error of the gain {error:.1%})"
    if score - before < max(error, _LEAST_GAIN):
        return unlearned, scores, f"No candidate gains clearly. The best scores {figures}."
    return best, scores, f"It has the best validation score: {figures}."


def _best(candidates: list[Candidate], credits: dict[Candidate, Array], validation: Validation) -> Candidate:
    """Of those within rounding of the best score, the first: several candidates can be the same metric."""
    scores = np.array([validation.weights @ credits[candidate] for candidate in candidates])
    return candidates[int(np.argmax(scores > scores.max() - 1e-5))]
