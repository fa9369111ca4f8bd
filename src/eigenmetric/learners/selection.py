"""Choose among readings of the α-CML paper, on the training data alone."""

import warnings
from itertools import islice
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.estimator import Natural, NothingToLearnWarning, inner_folds
from eigenmetric.geometry.euclidean import nearest
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form
from eigenmetric.learners.alpha_cml import AlphaCML
from eigenmetric.learners.base import MatrixLearner
from eigenmetric.learners.triplets import mine_folds
from eigenmetric.progress import progress

_FOLDS = 3
_LARGE = 1000
"""From this many samples on, one held-out part tells the candidates apart."""


class SelectedReading(MatrixLearner):
    """``AlphaCML`` with the settings that give the best 1-NN accuracy inside the training data.

    Parameters
    ----------
    candidates : settings of ``AlphaCML``, one dictionary each. Equal accuracies go to the earlier one.
    random_state : deals the samples into three folds. With ``groups``, whole groups are held out instead.
    input, output : whether matrices come and go as SPD matrices ("spd") or as their logarithms ("log").

    Attributes
    ----------
    chosen_, learner_ : the winning settings, and ``AlphaCML`` fitted with them on all the training data.
    scores_ : the validation accuracy of each candidate; empty where nothing could be held out.
    """

    def __init__(
        self,
        candidates: Annotated[tuple[dict[str, Any], ...], Field(min_length=1)] = ({},),
        *,
        random_state: Natural = 0,
        input: Form = "spd",
        output: Form = "spd",
    ) -> None:
        self.candidates = candidates
        self.random_state = random_state
        self.input = input
        self.output = output

    def _check_settings(self) -> None:
        super()._check_settings()
        known = AlphaCML().get_params().keys() - {"input", "output"}
        for candidate in self.candidates:
            for key in sorted(candidate.keys() - known):
                raise InputError(f"A candidate has the unknown setting {key!r}. {suggest(key, known)}")
            AlphaCML(**candidate)._check_settings()

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Score each candidate on held-out parts of (n, d, d) matrices, and refit the best on all."""
        spectra, codes, group_codes = self._training_data(X, y, groups)
        splits = inner_folds(codes, group_codes, _FOLDS, self.random_state)
        folds = list(islice(splits, 1 if len(codes) >= _LARGE else _FOLDS))
        self.scores_ = self._score(spectra, codes, folds) if folds else []
        self.chosen_ = dict(self.candidates[int(np.argmax(self.scores_)) if folds else 0])
        self.learner_ = AlphaCML(**self.chosen_).fit(spectra, self.classes_[codes])
        self.alpha_ = self.learner_.alpha_
        unit = "groups" if group_codes is not None and group_codes.any() else "samples"
        self.search_ = (
            f"The best of {len(self.candidates)} readings by 1-NN accuracy on {len(folds)} held-out "
            f"part{'s' * (len(folds) > 1)} of the training {unit}."
            if folds
            else "The first reading, because no part of the training data could be held out."
        )
        return self

    def _score(self, spectra: Spectra, codes: Array, folds: list[tuple[Array, Array]]) -> list[float]:
        trains = [train for train, _ in folds]
        triplets: dict[tuple[int, int], list[Array]] = {}
        scores: dict[str, float] = {}
        learners = [AlphaCML(**candidate) for candidate in self.candidates]
        for learner in progress(learners, "Readings"):
            # Two candidates can spell the same settings.
            if (key := str(learner.get_params())) in scores:
                continue
            mining = learner.n_neighbors, learner.max_triplets
            if mining not in triplets:
                triplets[mining] = mine_folds(spectra, codes, trains, *mining)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", NothingToLearnWarning)
                models = learner._fit_folds(spectra, codes, None, trains, triplets[mining])
            hits = []
            for model, (train, test) in zip(models, folds, strict=True):
                points = spectra.embed(model._powered(spectra))
                hits.append(codes[train][nearest(points[test], points[train], 1)[0][:, 0]] == codes[test])
            scores[key] = float(np.concatenate(hits).mean())
        return [scores[str(learner.get_params())] for learner in learners]

    def _map(self, spectra: Spectra) -> Array:
        return self.learner_._map(spectra)

    def _summary(self) -> dict[str, Any]:
        return self.learner_._summary() | {"chosen": self.chosen_, "search": self.search_}
