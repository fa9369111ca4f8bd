"""A metric that needs no settings: candidates are validated on the training data, and the best is kept."""

from typing import Any, NamedTuple, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimator import Natural
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form
from eigenmetric.learners.auto_discriminant import Scatter
from eigenmetric.learners.auto_validation import SETTINGS, Validation, validation_rows
from eigenmetric.learners.auto_views import PowerMap, power_map
from eigenmetric.learners.base import MatrixLearner
from eigenmetric.learners.recentring import mean_whitener, recentre
from eigenmetric.learners.soft_neighbors import separating_groups
from eigenmetric.learners.spectral import SpectralMetric
from eigenmetric.learners.spectral_map import SpectralMap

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


class AutoMetric(MatrixLearner):
    """Choose a metric by how well the nearest neighbour does on folds of the training data.

    A candidate has three steps, each of which may be left out: whitening by the training mean; a power of
    the matrix or ``SpectralMetric``'s map; and a discriminant, which blends the result with its projection
    on the directions between the classes. The folds hold out whole ``groups`` where those are given. The
    log-Euclidean metric stays unless a candidate beats both it and chance.

    Distances do not depend on the units of the input or on the order of the channels.

    Parameters
    ----------
    input, output : whether matrices come and go as SPD matrices or as their logarithms.
    random_state : seeds the folds.

    Attributes
    ----------
    chosen_ : the name of the metric. Under "log-euclidean", ``transform`` changes nothing.
    reason_ : a sentence that says why.
    scores_ : by name, the validation score of the log-Euclidean metric, and of each map with its best
        discriminant. A score is a balanced accuracy in which a close call counts about a half.
    alpha_ : (d,) the powers of the spectral map, or None where that was not chosen.
    """

    def __init__(self, *, input: Form = "spd", output: Form = "spd", random_state: Natural = 0) -> None:
        self.input = input
        self.output = output
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from (n, d, d) matrices, their labels and, if known, their subjects or sites."""
        spectra, codes, groups = self._training_data(X, y, groups)
        whitener = mean_whitener(spectra)
        rows = validation_rows(codes, self.random_state)
        held_apart = None if groups is None else separating_groups(codes[rows], groups[rows])
        validation = Validation(codes[rows], held_apart, self.random_state)
        if validation.n_classes < 2:
            chosen, self.scores_ = Candidate(False, 0.0), {}
            self.reason_ = "Fewer than two classes have a sample to spare for validation."
            self._nothing_to_learn(self.reason_.lower())
        else:
            credits = try_candidates(spectra[rows], codes[rows], held_apart, whitener, validation)
            chosen, self.scores_, self.reason_ = choose(credits, validation)
        self.chosen_ = chosen.name
        self.search_ = (
            f"Candidates are scored on {len(rows)} training samples in {len(validation.folds)} folds"
            f"{'' if held_apart is None else ' that hold out whole groups'}, by the nearest neighbour."
        )
        self.whitener_ = whitener if chosen.recentred else None
        self._learn(chosen, recentre(spectra, self.whitener_), codes, groups)
        return self

    def _learn(self, chosen: Candidate, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self.map_: PowerMap | SpectralMap | None = None
        self.alpha_ = self.centre_ = self.scale_ = self.discriminant_ = None
        if chosen.name == UNLEARNED:
            return
        if chosen.bend is None:
            self.map_ = SpectralMetric()._learn(spectra, codes, groups)[0]
            self.alpha_ = self.map_.alpha
        else:
            self.map_ = power_map(spectra, chosen.bend)
        points = self.map_.embed(spectra)
        self.centre_ = points.mean(axis=0)
        points -= self.centre_
        # Near the identity float64 holds the output, and other Riemannian metrics agree with ours.
        self.scale_ = max(float(np.linalg.norm(points) / np.sqrt(len(points))), 1.0)
        self.discriminant_ = Scatter(points, codes).discriminant(chosen.whitening, chosen.rest)

    def _map(self, spectra: Spectra) -> Array:
        mapping, discriminant, logs = self.map_, self.discriminant_, np.empty(spectra.shape)
        if mapping is None or discriminant is None:
            return spectra.compose(spectra.log_values)

        def fill(rows: slice) -> None:
            points = mapping.embed(recentre(spectra[rows], self.whitener_))
            logs[rows] = unvectorize(discriminant.apply((points - self.centre_) / self.scale_))

        map_blocks(fill, len(spectra), 128)
        return logs

    def _summary(self) -> dict[str, Any]:
        facts = {"chosen": self.chosen_, "reason": self.reason_, "search": self.search_}
        alpha = {} if self.alpha_ is None else {"alpha": self.alpha_.tolist()}
        return {**facts, "scores": self.scores_, **alpha}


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
