"""Each candidate of a study as the model that would be saved, with what its held-out predictions say."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.calibration import Calibration, calibrate
from eigenmetric.estimators.preprocessing.align import Align
from eigenmetric.evaluation.candidates import ALIGNED, Candidate
from eigenmetric.evaluation.design.nesting import group_noun
from eigenmetric.evaluation.design.subject_splits import subject_column
from eigenmetric.evaluation.design.tasks import SELECTION, Splits
from eigenmetric.evaluation.planes import Planes, discriminant_plane, fold_to_draw, principal_plane
from eigenmetric.evaluation.predictions import Predictions
from eigenmetric.evaluation.reliability import Reliability, held_out_scores, reliability
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.selection import Ranking, rank
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.model.building import call, make_model
from eigenmetric.model.input_spec import InputSpec
from eigenmetric.model.model import Model
from eigenmetric.model.similarity import learned_points
from eigenmetric.model.step import Step
from eigenmetric.model.subject_models import SubjectModels, subject_models
from eigenmetric.model.training import Training
from eigenmetric.model.training_range import TrainingRange, range_of
from eigenmetric.storage.objects import is_storable
from eigenmetric.study import FileFormat, take
from eigenmetric.workflow.stages.records import Overview
from eigenmetric.workflow.stages.settings import MethodSteps


class FinalModels:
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
        self._calibrations: dict[Candidate, Calibration | None] = {}
        column = subject_column(self.design.study) if self.design.has_own_models else None
        self._subjects = self.design.study.column(column or "")
        """Where each has a model of its own."""

    def part(self, rows: Array) -> tuple[Any, dict[str, Array]]:
        """Those samples, and what an estimator may ask about them."""
        return take(self._X, rows), {name: cells[rows] for name, cells in self.fit_params.items()}

    def ranked(self, variant: str) -> Ranking:
        return rank(self._predictions(variant, self.has_given_split), self._labels, self.scorer)

    @cached_property
    def training(self) -> Training:
        rows = self.rows
        if self._subjects is not None:
            rows = rows[np.isin(self._subjects[rows], list(self._task.splits))]
        samples, told = self.part(rows)
        # The name of a domain would tell an aligning step that it knows it.
        told = {name: cells for name, cells in told.items() if name == "covariates"}
        told |= {} if self._subjects is None else {"subjects": self._subjects[rows]}
        return Training(self.design.study.ids[rows], _values(samples), told)

    def is_storable(self, candidate: Candidate) -> bool:
        return candidate.variant in self._methods[candidate.method].steps

    def final_model(self, candidate: Candidate) -> Model | SubjectModels | None:
        """Fitted on all the samples, or on each subject's, and calibrated. None if it may not be saved."""
        if candidate.classifier not in self._methods[candidate.method].savable:
            return None
        if self._subjects is None:
            model: Model | SubjectModels = self._finished(candidate, self.rows)
        elif candidate.variant == ALIGNED:
            return None
        else:
            scored = np.intersect1d(self._subjects, list(self._task.splits)).tolist()
            own = {
                one: self._finished(candidate, self.rows[self._subjects[self.rows] == one]) for one in scored
            }
            model = subject_models(own, self.training.digest)
        return model if is_storable(model) else None

    def adaptive_model(self, steps: list[Step]) -> Model | None:
        if not steps:
            return None
        samples, told = self.part(self.rows)
        # Each subject's own folds lie within one domain, but the study as a whole may be safe to align.
        alignment = self.design.alignment([(self.rows, self.rows)])
        told |= {name: cells[self.rows] for name, cells in self.design.fit_params(alignment).items()}
        if not alignment.is_safe:
            told["domains"] = np.zeros(len(self.rows), int)
        model = call(
            make_model(steps, None, None, self._seed), "fit", samples, self._labels[self.rows], metadata=told
        )
        return self._equipped(model, self.rows, alignment.columns if alignment.is_safe else [])

    def reliability(self, candidate: Candidate) -> Reliability | None:
        calibration = self._calibration(candidate)
        if not calibration or not (found := self._scores(candidate, False)):
            return None
        rows, scores = found
        groups = self.design.study.groups
        units = rows if groups is None or len(set(groups[rows])) < 2 else groups[rows]
        return reliability(scores, self._codes[rows], units, calibration if self.has_given_split else None)

    def _calibration(self, candidate: Candidate) -> Calibration | None:
        if candidate not in self._calibrations:
            found = self._scores(candidate, self.has_given_split)
            self._calibrations[candidate] = calibrate(found[1], self._codes[found[0]]) if found else None
        return self._calibrations[candidate]

    def _finished(self, candidate: Candidate, rows: Array) -> Model:
        samples, told = self.part(rows)
        model = self._fitted(candidate, samples, self._labels[rows], told)
        model.calibration_ = self._calibration(candidate)
        if candidate.variant == ALIGNED:
            return self._equipped(model, rows, self._task.alignment.columns)
        return self._equipped(
            model, rows, [] if self._subjects is None else [subject_column(self.design.study) or ""]
        )

    def _equipped(self, model: Model, rows: Array, domain_columns: list[str]) -> Model:
        """With the study's own labels and all that it needs for new files, and without any domain's name."""
        for _, step in model.steps:
            # Renamed after the fit: numbers sort otherwise than text, which would move ties and inner folds.
            if self.design.problem.has_classes:
                step.classes_ = self.design.study.y[self._firsts[np.unique(self._codes[rows])]]
            if isinstance(step, Align):
                step.moments_ = {}
        study = self._overview.study
        model.spec = InputSpec(
            study.raw_kind or study.kind,
            self._overview.descriptor,
            _shareable(study.file_format or FileFormat({})),
            study.sampling_rate,
            self.design.removed,
            [group_noun(study) if name == "group" else name for name in domain_columns],
            study.channels or [],
        )
        model.range_ = self._range
        return model

    @cached_property
    def _range(self) -> TrainingRange:
        return range_of(take(self._X, self.rows))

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


def _shareable(file_format: FileFormat) -> FileFormat:
    """Without the settings that name subjects, or folders of this machine."""
    reading: dict[str, Any] = file_format.reading | {"recording_events": {}}
    if Path(reading.get("path_pattern") or "").is_absolute():
        reading["path_pattern"] = None
    if "entities" in reading:
        reading["entities"] = {key: values for key, values in reading["entities"].items() if key != "sub"}
    return replace(file_format, reading=reading)


def _values(X: Any) -> Array:
    return X.embed(X.log_values) if isinstance(X, Spectra) else np.array(X, dtype=float)
