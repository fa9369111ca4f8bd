"""Each candidate of a study as the model that would be saved, with what its held-out predictions say."""

from contextlib import suppress
from copy import copy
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
from eigenmetric.evaluation.design.train_sizes import limited_to
from eigenmetric.evaluation.patterns import Pattern, patterns_of
from eigenmetric.evaluation.planes import Planes, discriminant_plane, fold_to_draw, principal_plane
from eigenmetric.evaluation.predictions import Predictions
from eigenmetric.evaluation.reliability import Reliability, held_out_scores, reliability
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.selection import Ranking, rank
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.epochs import RawSamples, SignalFacts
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
        raw: RawSamples | None,
        overview: Overview,
        splits: Splits,
        held_out: list[Predictions],
        methods: list[MethodSteps],
    ) -> None:
        self._X, self._overview, self._held_out, self._seed = X, overview, held_out, splits.seed
        self._raw = raw or RawSamples(None)
        self._methods = {method.name: method for method in methods}
        self.design, self._task = splits.design, splits.tasks[0]
        self._labels = self.design.study.labels
        self.rows = np.unique(np.concatenate([task.rows for task in splits.tasks]))
        _, self._firsts, self._codes = np.unique(self._labels, return_index=True, return_inverse=True)
        self.scorer = SCORERS[self.design.problem.choosing_measure]
        self.fit_params = self.design.fit_params(self._task.alignment)
        self.has_given_split = SELECTION in self._task.splits
        self._raw_range: TrainingRange | None = None
        self._calibrations: dict[Candidate, Calibration | None] = {}
        self._subjects = self.design.model_owners

    def takes_raw(self, candidate: Candidate | None) -> bool:
        return candidate is not None and self._methods[candidate.method].input != "matrices"

    def part(self, rows: Array, candidate: Candidate | None = None) -> tuple[Any, dict[str, Array]]:
        """Those samples as the ``candidate`` takes them, and what an estimator may ask about them."""
        return take(self._raw.values if self.takes_raw(candidate) else self._X, rows), {
            name: cells[rows] for name, cells in self.fit_params.items()
        }

    def ranked(self, variant: str) -> Ranking:
        return rank(self._predictions(variant, self.has_given_split), self._labels, self.scorer)

    @cached_property
    def rows_of_models(self) -> dict[str, Array]:
        """Those of each subject that has a model of its own; or else all, under no name."""
        if self._subjects is None:
            return {"": self.rows}
        scored = np.intersect1d(self._subjects, list(self._task.splits)).tolist()
        return {one: self.rows[self._subjects[self.rows] == one] for one in scored}

    def trained_on(self, candidate: Candidate, rows: Array) -> Array:
        """Those of the ``rows`` that its method can take."""
        return limited_to(self._methods[candidate.method].most_training, self._labels, rows, self._seed)

    def training(self, candidate: Candidate) -> Training:
        rows = np.sort(
            np.concatenate([self.trained_on(candidate, one) for one in self.rows_of_models.values()])
        )
        samples, told = self.part(rows, candidate)
        # The name of a domain would tell an aligning step that it knows it.
        told = {name: cells for name, cells in told.items() if name == "covariates"}
        told |= {} if self._subjects is None else {"subjects": self._subjects[rows]}
        return Training(
            self.design.study.ids[rows], samples if self.takes_raw(candidate) else _values(samples), told
        )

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
            own = {one: self._finished(candidate, rows) for one, rows in self.rows_of_models.items()}
            model = subject_models(own, self.training(candidate).digest)
        return model if is_storable(model) else None

    def add_model_for_matrices(self, model: Model | SubjectModels, candidates: list[Candidate]) -> None:
        """To one that takes series, the first of these that takes matrices and may be saved."""
        others = (self.final_model(one) for one in candidates if not self.takes_raw(one))
        if (other := next((one for one in others if one is not None), None)) is not None:
            for own, for_matrices in zip(_each(model), _each(other), strict=True):
                own.for_matrices_ = for_matrices

    def adaptive_model(
        self, steps: list[Step], saved: Candidate, model: Model | SubjectModels
    ) -> Model | None:
        """The ``saved`` method on all the samples, if that adapts; or else these steps."""
        if not steps:
            return None
        if self.takes_raw(saved) and hasattr(_each(model)[0].steps[-1][1], "adapt"):
            whole = copy(model if isinstance(model, Model) else self._finished(saved, self.rows))
            alignment = self.design.alignment([(self.rows, self.rows)])
            whole.calibration_ = whole.for_matrices_ = None
            return self._equipped(whole, self.rows, alignment.columns if alignment.is_safe else [], saved)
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

    def patterns(self, candidate: Candidate) -> list[Pattern]:
        """What its held-out answers follow in the channels. Only recordings of the head have a use for it."""
        study, found = self._overview.study, self._scores(candidate, False)
        if found is None or study.raw_kind not in ("series", "matrix") or not study.channels:
            return []
        epochs = self._raw.epochs(found[0]) if self._raw.values is not None else None
        # A model on covariances has seen neither the waveform nor single frequencies.
        epochs = epochs if self.takes_raw(candidate) or not isinstance(self._X, Spectra) else None
        groups = self.design.study.groups
        units = np.zeros(len(found[0])) if groups is None else groups[found[0]]
        classes = self._labels[self._firsts].tolist()
        return patterns_of(take(self._X, found[0]), study.channels, epochs, found[1], classes, units)

    def _calibration(self, candidate: Candidate) -> Calibration | None:
        if candidate not in self._calibrations:
            found = self._scores(candidate, self.has_given_split)
            self._calibrations[candidate] = calibrate(found[1], self._codes[found[0]]) if found else None
        return self._calibrations[candidate]

    def _finished(self, candidate: Candidate, rows: Array) -> Model:
        train = self.trained_on(candidate, rows)
        samples, told = self.part(train, candidate)
        model = self._fitted(candidate, samples, self._labels[train], told)
        model.calibration_ = self._calibration(candidate)
        if candidate.variant == ALIGNED:
            return self._equipped(model, rows, self._task.alignment.columns)
        return self._equipped(
            model,
            rows,
            [] if self._subjects is None else [subject_column(self.design.study) or ""],
            candidate,
        )

    def _equipped(
        self, model: Model, rows: Array, domain_columns: list[str], candidate: Candidate | None = None
    ) -> Model:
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
        if self.takes_raw(candidate):
            dropping = Descriptor() if self._overview.has_own_descriptor else self._overview.descriptor
            names = self._raw.channels or [str(row + 1) for row in range(self._raw.known.n_channels or 0)]
            model.spec = replace(model.spec, descriptor=dropping, channels=names, takes_series=True)
            self._raw_range = self._raw_range or range_of(
                model.spec.measured(take(self._raw.values, self.rows))
            )
            model.range_ = self._raw_range
        elif self._overview.has_own_descriptor:
            # No code is stored, so it takes the matrices that the user's steps give.
            model.spec = replace(model.spec, kind="matrix", file_format=FileFormat({}), sampling_rate=None)
        return model

    @cached_property
    def _range(self) -> TrainingRange:
        return range_of(take(self._X, self.rows))

    def planes(self, candidate: Candidate) -> Planes | None:
        """None where so small a training part is too little for the method."""
        strata = self.design.strata
        train, test = fold_to_draw(self._task.reported_folds, strata)
        parts = self.part(train, candidate), self.part(test, candidate)
        with suppress(InputError):
            model = self._fitted(candidate, parts[0][0], self._labels[train], parts[0][1])
            learned = [learned_points(model, *part) for part in parts]
            before = principal_plane(
                *(_values(take(self._X, rows)).reshape(len(rows), -1) for rows in (train, test))
            )
            after = discriminant_plane(learned[0], strata[train], learned[1])
            return Planes(before, after, self._labels[test])
        return None

    def _fitted(self, candidate: Candidate, X: Any, labels: Array, params: dict[str, Array]) -> Model:
        method = self._methods[candidate.method]
        model = unfitted(
            method, candidate, self._seed, self._raw.known if self.takes_raw(candidate) else None
        )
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


def unfitted(method: MethodSteps, candidate: Candidate, seed: int, facts: SignalFacts | None) -> Model:
    last = next((step for step in method.classifiers if step.name == candidate.classifier), None)
    return make_model(method.steps[candidate.variant], last, method.metric, seed, facts)


def _each(model: Model | SubjectModels) -> list[Model]:
    return list(model.models.values()) if isinstance(model, SubjectModels) else [model]


def _shareable(file_format: FileFormat) -> FileFormat:
    """Without the settings that name subjects or folders of this machine, and the shape of a head."""
    reading: dict[str, Any] = file_format.reading | {"recording_events": {}}
    if Path(reading.get("path_pattern") or "").is_absolute():
        reading["path_pattern"] = None
    if "entities" in reading:
        reading["entities"] = {key: values for key, values in reading["entities"].items() if key != "sub"}
    return replace(file_format, reading=reading, positions={})


def _values(X: Any) -> Array:
    return X.embed(X.log_values) if isinstance(X, Spectra) else np.array(X, dtype=float)
