"""From a saved model and a batch of one new subject, session or site to a frozen model for it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.adaptive.base import Adaptable
from eigenmetric.estimators.preprocessing.align import TRUSTED, Align
from eigenmetric.excluded_labels import NO_LABEL
from eigenmetric.model.building import transform
from eigenmetric.model.files import ModelFile, read_models, write_models
from eigenmetric.model.model import Model
from eigenmetric.model.new_data import NewData, read_new
from eigenmetric.model.training_range import range_of
from eigenmetric.notes import counted, listing, printable
from eigenmetric.spellings import plain

_log = logging.getLogger(__name__)
_ENOUGH_FOR_A_RANGE = 50
"""A smaller batch spans too little of what the subject's later samples will."""


def adapt(
    model_path: Path, batch_path: Path, out: Path, balanced: bool, reading: Mapping[str, Any] = {}
) -> str:
    """Write the new model, and say what it was made from."""
    if out.exists():
        raise InputError(f"{out} exists. Remove it, or give another --out.")
    saved = read_models(model_path)
    model = saved.adaptive or saved.aligned or saved.model
    steps = list(getattr(model, "steps", [("adaptiveclassifier", model)]))
    place = next((i for i, (_, step) in enumerate(steps) if isinstance(step, Adaptable | Align)), None)
    if place is None:
        raise InputError(
            f"{model_path} holds nothing that adapts. Give the model.npz of a run with comparison.align on, "
            "in which, for numbers, an aligned method scored best; or a saved AdaptiveClassifier or "
            "AutoDecoder, or a "
            "saved pipeline with Align."
        )
    data = read_new(model, model_path, batch_path, reading, with_labels=True)
    for note in data.notes:
        _log.warning(printable(note))
    try:
        _check_batch(model, data)
        given = transform([step for _, step in steps[:place]], data.X, data.metadata)
        frozen, n_labels = _frozen(steps[place][1], given, data, balanced)
    except ValueError as error:
        raise InputError(f"{model_path} cannot be adapted to {batch_path}: {error}") from None
    steps[place] = type(frozen).__name__.lower(), frozen
    write_models(ModelFile(_with_steps(model, steps, data)), out)
    return f"Adapted to {counted(len(data.study), 'sample')} and {counted(n_labels, 'label')}. Model: {out}"


def _check_batch(model: Any, data: NewData) -> None:
    for name in "subject", "site":
        if (cells := data.study.column(name)) is not None and _is_domain(model, name) and len(set(cells)) > 1:
            raise InputError(
                f"it has several of {name} ({listing(np.unique(cells), 5)}). Adapt to each by itself."
            )
    # A model of a single subject does not know how far another may differ.
    if isinstance(model, Model) and model.range_ and model.spec and model.spec.domain_columns:
        measured = model.spec.measured(data.X)
        excess = model.range_.excess(measured, measured.shape[1:])
        assert excess is not None
        has_atlas = model.spec.file_format.atlas is not None
        model.range_.refuse_unlike(measured, excess, model.spec.channels, has_atlas, adapting=True)


def _is_domain(model: Any, column: str) -> bool:
    """A site holds many subjects, each with a sample or a few."""
    spec = getattr(model, "spec", None)
    return column == "site" or bool(spec and "subject" in spec.domain_columns)


def _frozen(step: Adaptable | Align, X: Any, data: NewData, balanced: bool) -> tuple[Any, int]:
    """The step for this batch, and how many labels it used."""
    if isinstance(step, Adaptable):
        labels = _labels(data, step.classes_)
        return step.adapt(X, labels, balanced=balanced), sum(label is not None for label in labels)
    if not balanced:
        raise InputError(
            "aligning needs labels like the training data's. If the batch has those, pass --balanced."
        )
    if len(X) < TRUSTED // 2:
        raise InputError(f"it has {len(X)} samples, but needs at least {TRUSTED // 2}. Record more.")
    return step.for_batch(X), 0


def _labels(data: NewData, classes: Array) -> list[Any]:
    """One of the ``classes`` or None for each sample.

    An event that is no class, such as a cue, gives none.
    """
    study, names = data.study, {plain(str(name)): name for name in classes.tolist()}
    exact = {str(name): name for name in classes.tolist()}
    reading = study.file_format.reading if study.file_format else {}
    blank = {plain(one) for one in ("", "-1", "none", *(reading.get("exclude_labels") or NO_LABEL))}
    labels = [exact.get(text, names.get(plain(text))) for text in study.labels.tolist()]
    strange = {
        text
        for text, label in zip(study.labels, labels, strict=True)
        if label is None and plain(text) not in blank
    }
    if strange and (study.column("recording") is None or (len(strange) > 1 and not reading.get("events"))):
        raise InputError(
            f"it has the labels {listing(sorted(strange), 5)}, but the classes are {listing(classes)}."
        )
    return labels


def _with_steps(model: Any, steps: list[tuple[str, Any]], data: NewData) -> Any:
    if not isinstance(model, Model) or model.spec is None:
        return Pipeline(steps) if len(steps) > 1 else steps[0][1]
    adapted = Model(steps, spec=replace(model.spec, domain_columns=[]))
    adapted.calibration_, adapted.range_ = model.calibration_, range_of(model.spec.measured(data.X))
    if model.range_ and len(data.study) < _ENOUGH_FOR_A_RANGE:
        adapted.range_ = adapted.range_.as_wide_as(model.range_)
    return adapted
