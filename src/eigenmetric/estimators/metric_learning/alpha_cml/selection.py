"""Choose among readings of the α-CML paper, on the training data alone."""

import warnings
from typing import Any

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.estimators.base import NothingToLearnWarning, Seed, draw_seed
from eigenmetric.estimators.metric_learning.alpha_cml.learner import AlphaCML
from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_folds
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.tuning.folds import Fold, three_folds
from eigenmetric.estimators.tuning.grid import Grid, Settings, Several, first_of_best
from eigenmetric.estimators.tuning.search import nearest_codes, search
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form
from eigenmetric.progress import progress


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
    best_params_, best_score_ : those settings again, and their validation accuracy or None.
    scores_ : the validation accuracy of each candidate; empty where nothing could be held out.
    """

    def __init__(
        self,
        candidates: Several[Settings] = ({},),
        *,
        random_state: Seed = 0,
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

    @property
    def best_params_(self) -> Settings:
        return dict(self.chosen_)

    @property
    def best_score_(self) -> float | None:
        return max(self.scores_, default=None)

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        folds = three_folds(codes, groups, draw_seed(self.random_state))

        def count_hits(candidates: list[Settings], folds: list[Fold]) -> list[int]:
            return _count_hits([candidate["reading"] for candidate in candidates], spectra, codes, folds)

        grid = Grid({"reading": self.candidates})
        result = search(grid, count_hits, folds, groups, "1-NN accuracy", first_of_best)
        self.chosen_ = dict(result.chosen["reading"])
        self.scores_, self.search_ = result.scores, result.description
        self.learner_ = AlphaCML(**self.chosen_).fit(spectra, self.classes_[codes])
        self.alpha_ = self.learner_.alpha_

    def _map(self, spectra: Spectra) -> Array:
        return self.learner_._map(spectra)

    def fit_summary(self) -> dict[str, Any]:
        return self.learner_.fit_summary() | {"chosen": self.chosen_, "search": self.search_}


def _count_hits(readings: list[Settings], spectra: Spectra, codes: Array, folds: list[Fold]) -> list[int]:
    """How many held-out samples 1-NN labels rightly under each reading. Readings share their triplets."""
    trains = [train for train, _ in folds]
    triplets: dict[tuple[int, int], list[Array]] = {}
    hits: dict[str, int] = {}
    learners = [AlphaCML(**reading) for reading in readings]
    for learner in progress(learners, "Readings"):
        # Two candidates can spell the same settings.
        if (key := str(learner.get_params())) in hits:
            continue
        mining = learner.n_neighbors, learner.max_triplets
        if mining not in triplets:
            triplets[mining] = mine_folds(spectra, codes, trains, *mining)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NothingToLearnWarning)
            models = learner.fit_folds(spectra, codes, None, trains, triplets[mining])
        hits[key] = 0
        for model, (train, held_out) in zip(models, folds, strict=True):
            points = spectra.embed(model._powered(spectra))
            found = nearest_codes(points[held_out], points[train], codes[train])
            hits[key] += int((found == codes[held_out]).sum())
    return [hits[str(learner.get_params())] for learner in learners]
