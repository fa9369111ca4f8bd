"""A study's held-out predictions → its best method, refitted on all the samples, as ``model.npz``."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.calibration import Calibration, calibrate
from eigenmetric.evaluation.candidates import ALIGNED, UNVARIED, Candidate
from eigenmetric.evaluation.design.tasks import SELECTION, Splits
from eigenmetric.evaluation.planes import Planes, discriminant_plane, fold_to_draw, principal_plane
from eigenmetric.evaluation.predictions import Predictions
from eigenmetric.evaluation.reliability import Reliability, held_out_scores, reliability
from eigenmetric.evaluation.scoring.scorers import SCORERS, Scorer
from eigenmetric.evaluation.selection import Ranking, Selection, rank
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.model.building import call, make_model
from eigenmetric.model.files import ModelFile, write_models
from eigenmetric.model.model import InputSpec, Model
from eigenmetric.model.similarity import learned_points
from eigenmetric.model.training import Training
from eigenmetric.storage.objects import is_storable, read_object, write_object
from eigenmetric.study import FileFormat, take
from eigenmetric.workflow.stages.records import Overview
from eigenmetric.workflow.stages.settings import MethodSteps


@serial_blas()
def run(
    matrices: Path,
    overview: Path,
    splits: Path,
    predictions: list[Path],
    selection: Path,
    model: Path,
    *,
    methods: list[MethodSteps],
) -> None:
    """Save the best of ``methods`` that can be stored, and write which that is and why.

    A given test part has no say: only the folds inside its training part count. If an aligned method scores
    higher still, it is saved too, for data that names its domains.
    """
    X, held_out = read_object(matrices, "matrices").samples, list[Predictions]()
    for path in predictions:
        held_out += read_object(path, "predictions")
    pool = _Candidates(X, read_object(overview, "overview"), read_object(splits, "splits"), held_out, methods)
    ranking, passed_over = pool.ranked(UNVARIED), list[Candidate]()
    in_order = [Candidate(one.method, classifier) for one in held_out for classifier in one.answers.predicted]
    for saved in ranking.scores or dict.fromkeys(in_order):
        if (plain := pool.final_model(saved)) is not None:
            break
        passed_over.append(saved)
    else:
        raise InputError("No method can be saved without pickle. Add one of ours to comparison.methods.")
    lead, aligned = saved, None
    for candidate, score in pool.ranked(ALIGNED).scores.items():
        is_better = pool.scorer.beats(score, ranking.scores[saved])
        if is_better and (aligned := pool.final_model(candidate)) is not None:
            lead = candidate
            break
    reason = _reason(saved, passed_over, ranking, pool.scorer, pool.has_given_split)
    if pool.design.has_own_models:
        reason += (
            " Each score is that of a subject's own model, "
            "but the saved one is fitted on all subjects together."
        )
    chosen = Selection(
        saved,
        reason,
        passed_over,
        None if aligned is None else lead,
        on_test_parts=not pool.has_given_split,
        planes=pool.planes(lead),
        reliability=pool.reliability(lead, (plain if aligned is None else aligned).calibration_),
    )
    samples, params = pool.part(pool.rows)
    training = Training(pool.design.study.ids[pool.rows], _values(samples), params)
    write_models(ModelFile(plain, aligned, training), model)
    write_object(selection, "selection", chosen)


class _Candidates:
    """A study and its held-out predictions: what can be asked of each candidate."""

    def __init__(
        self,
        X: Any,
        overview: Overview,
        splits: Splits,
        held_out: list[Predictions],
        methods: list[MethodSteps],
    ) -> None:
        self._X, self._overview, self._held_out, self._seed = X, overview, held_out, splits.seed
        self._methods = {method.name: method for method in methods}
        self.design, self._task = splits.design, splits.tasks[0]
        self._labels = self.design.study.labels
        self.rows = np.unique(np.concatenate([task.rows for task in splits.tasks]))
        _, self._firsts, self._codes = np.unique(self._labels, return_index=True, return_inverse=True)
        self.scorer = SCORERS[self.design.problem.choosing_measure]
        self.fit_params = self.design.fit_params(self._task.alignment)
        self.has_given_split = SELECTION in self._task.splits

    def part(self, rows: Array) -> tuple[Any, dict[str, Array]]:
        """Those samples, and what an estimator may ask about them."""
        return take(self._X, rows), {name: cells[rows] for name, cells in self.fit_params.items()}

    def ranked(self, variant: str) -> Ranking:
        return rank(self._predictions(variant, self.has_given_split), self._labels, self.scorer)

    def final_model(self, candidate: Candidate) -> Model | None:
        """Fitted on all the samples, and calibrated. None if it cannot be stored."""
        if candidate.variant not in self._methods[candidate.method].steps:
            return None
        samples, params = self.part(self.rows)
        model = self._fitted(candidate, samples, self._labels[self.rows], params)
        # Renamed after the fit: numbers sort otherwise than text, which would move ties and inner folds.
        if self.design.problem.has_classes:
            for _, step in model.steps:
                step.classes_ = self.design.study.y[self._firsts]
        study = self._overview.study
        model.spec = InputSpec(
            study.raw_kind or study.kind,
            self._overview.descriptor,
            study.file_format or FileFormat({}),
            study.sampling_rate,
            self.design.removed,
            self._task.alignment.columns if candidate.variant == ALIGNED else [],
        )
        if found := self._scores(candidate, self.has_given_split):
            calibration = calibrate(found[1], self._codes[found[0]])
            model.calibration_ = replace(calibration, is_borrowed=self.design.has_own_models)
        return model if is_storable(model) else None

    def reliability(self, candidate: Candidate, calibration: Calibration | None) -> Reliability | None:
        if not calibration or not (found := self._scores(candidate, False)):
            return None
        rows, scores = found
        groups = self.design.study.groups
        units = rows if groups is None or len(set(groups[rows])) < 2 else groups[rows]
        return reliability(scores, self._codes[rows], units, calibration if self.has_given_split else None)

    def planes(self, candidate: Candidate) -> Planes | None:
        """None where so small a training part is too little for the method."""
        strata = self.design.strata
        train, test = fold_to_draw(self._task.reported_folds, strata)
        parts = self.part(train), self.part(test)
        with suppress(InputError):
            model = self._fitted(candidate, parts[0][0], self._labels[train], parts[0][1])
            learned = [learned_points(model, *part) for part in parts]
            before = principal_plane(*(_values(X).reshape(len(X), -1) for X, _ in parts))
            after = discriminant_plane(learned[0], strata[train], learned[1])
            return Planes(before, after, self._labels[test])
        return None

    def _fitted(self, candidate: Candidate, X: Any, labels: Array, params: dict[str, Array]) -> Model:
        method = self._methods[candidate.method]
        last = next((step for step in method.classifiers if step.name == candidate.classifier), None)
        model = make_model(method.steps[candidate.variant], last, method.metric, self._seed)
        return call(model, "fit", X, labels, metadata=params)

    def _predictions(self, variant: str, selecting: bool) -> list[Predictions]:
        return [
            one for one in self._held_out if one.variant == variant and (one.split == SELECTION) == selecting
        ]

    def _scores(self, candidate: Candidate, selecting: bool) -> tuple[Array, Array] | None:
        """None for numbers, and where a task has only some of the classes."""
        own = [
            one for one in self._predictions(candidate.variant, selecting) if one.method == candidate.method
        ]
        whole = all(len(one.classes) == len(self._firsts) for one in own)
        usable = own and whole and self.design.problem.has_classes
        return held_out_scores(own, candidate.classifier) if usable else None


def _values(X: Any) -> Array:
    return X.embed(X.log_values) if isinstance(X, Spectra) else np.array(X, dtype=float)


def _reason(
    saved: Candidate, passed_over: list[Candidate], ranking: Ranking, scorer: Scorer, given: bool
) -> str:
    unsaved = " and ".join(dict.fromkeys(one.method for one in passed_over))
    if not ranking.scores:
        return "The training part is too small to hold samples out, so the first that can be stored is taken."
    where = "inside the training part; the test part had no say" if given else "over the folds"
    among = f"{len(ranking.scores)} candidates"
    sentences = []
    if passed_over:
        among = "the others"
        best = ranking.scores[passed_over[0]]
        sentences.append(
            f"The method {unsaved} ranked higher ({scorer.printed(best)}), "
            "but cannot be stored without pickle."
        )
    sentences.append(
        f"The saved one, {saved.method}, has the best {scorer.title} of {among} "
        f"({scorer.printed(ranking.scores[saved])}) {where}."
    )
    if ranking.n_shared < ranking.n_most:
        sentences.append(
            f"All were compared on the {ranking.n_shared:,} of {ranking.n_most:,} predictions that each has."
        )
    sentences.append("As the best of several, that figure is optimistic.")
    return " ".join(sentences)
