"""Read new files as a saved model's training data was read."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.covariates import covariate_table
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.epochs import channels_first
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.io.fmri.atlas import Atlas
from eigenmetric.io.metadata.covariates import as_in_training
from eigenmetric.io.read import read
from eigenmetric.io.regions import Layout
from eigenmetric.io.series.rate import in_words
from eigenmetric.io.settings import Reading, checked_settings
from eigenmetric.io.source import TrainingFormat, open_epochs, open_source
from eigenmetric.model.bad_channels import completed
from eigenmetric.model.input_spec import InputSpec
from eigenmetric.model.subject_models import SubjectModels
from eigenmetric.model.training_range import TrainingRange
from eigenmetric.study import FileFormat, Study

_ALTERNATIVES = (("sampling_rate", "repetition_time"), ("confound_columns", "confound_strategy"))
"""A setting for new data replaces the training data's other way of saying it."""


@dataclass(frozen=True)
class NewData:
    study: Study
    X: Any
    """As the model's first step takes them."""
    metadata: dict[str, Array]
    """What the model must be told of each sample."""
    notes: list[str]


def read_new(
    model: Any, model_path: Path, path: Path, changes: Mapping[str, Any], with_labels: bool = False
) -> NewData:
    """``changes`` are settings of ``reading`` that differ from those of the training data."""
    one = next(iter(model.models.values())) if isinstance(model, SubjectModels) else model
    first = _first_step(one, model_path)
    spec = getattr(model, "spec", None) or _spec_of(first)
    trained, reading = _as_for_training(spec, changes, model_path)
    known = getattr(one, "range_", None)
    trained = replace(
        trained,
        n_channels=_channels(first, trained, spec.descriptor),
        needs_metadata=with_labels or bool(spec.removed) or one is not model,
        needs_labels=with_labels,
        fills_channels=_can_fill(spec, known),
    )
    source = open_source(path, reading, labelled=False, trained=trained)
    if spec.takes_series:
        study = read(source, stated_subjects=True)
        X = _series_of(study, spec, getattr(first, "sample_shape_", None), str(path))
        return NewData(study, X, {}, list(study.notes))
    by_epoch = spec.filters_epochs and spec.descriptor.bands
    raw = read(source, None if by_epoch else spec.descriptor, stated_subjects=True)
    study = describe(raw, spec.descriptor)
    notes, rate, trained_at = list(study.notes), raw.sampling_rate, spec.sampling_rate
    if rate and trained_at and not isclose(rate, trained_at, rel_tol=1e-3):
        notes.append(f"The data has a {in_words(rate)}, but the training data had a {in_words(trained_at)}.")
    X = np.stack(study.samples)
    if hasattr(first, "sample_shape_") and X.shape[1:] != tuple(first.sample_shape_):
        raise InputError(
            f"{path} gives samples of shape {X.shape[1:]}, but {model_path} was fitted on "
            f"{tuple(first.sample_shape_)}. Give samples with the channels of the training data."
        )
    if known and study.bad_channels:
        X = completed(X, study.bad_channels, study.ids, spec, known.mean)
    if study.kind == "matrix" and getattr(first, "input", "spd") == "spd":
        as_spectra(X, name=str(path), samples=study.ids.tolist())  # names a bad sample by its id
    told = (
        {"covariates": covariate_table(as_in_training(study, spec.removed), spec.removed)}
        if spec.removed
        else {}
    )
    return NewData(study, X, told, notes)


def samples_of_epochs(epochs: Any, spec: InputSpec, known: TrainingRange | None) -> Any:
    """What the command makes of a file of these ``mne.Epochs``, whatever their events and amplitudes."""
    whole: dict[str, Any] = {"events": {}, "reject": None, "sampling_rate": None}
    if (window := spec.file_format.reading.get("window")) and len(epochs.times) <= window * epochs.info[
        "sfreq"
    ] + 1.5:
        whole["epoch"] = None
    trained, reading = _as_for_training(spec, whole, Path("The model"))
    trained = replace(trained, fills_channels=_can_fill(spec, known))
    study = read(open_epochs(epochs, reading, trained), None if spec.takes_series else spec.descriptor)
    if len(study) != len(epochs):
        warnings.warn(
            f"The model labels windows, so {len(epochs)} epochs give {len(study)} answers.", stacklevel=2
        )
    if spec.takes_series:
        return _series_of(study, spec, None, "X")
    if not (known and study.bad_channels):
        return study.X
    return completed(study.X, study.bad_channels, study.ids, spec, known.mean)


def _series_of(study: Study, spec: InputSpec, shape: tuple[int, ...] | None, name: str) -> Any:
    """For a model that takes them as they are, and so needs the rate and the length of its training data."""
    rate, trained_at = study.sampling_rate, spec.sampling_rate
    if rate and trained_at and not isclose(rate, trained_at, rel_tol=1e-3):
        raise InputError(
            f"{name} has a {in_words(rate)}, but the model needs {trained_at:g} Hz. Resample it, as by "
            f"--set reading.resample={trained_at:g}."
        )
    series = channels_first(study.samples, spec.descriptor.drop_channels)
    for sample, one in zip(study.ids, series, strict=True):
        if shape and one.shape != tuple(shape):
            raise InputError(
                f"{name}: sample {sample} has {len(one)} channels and {one.shape[1]} time points, but "
                "the model "
                f"needs {shape[0]} and {shape[1]}. Cut the epochs as for the training data."
            )
    return series


def _can_fill(spec: InputSpec, known: TrainingRange | None) -> bool:
    return (
        known is not None
        and not spec.takes_series
        and spec.descriptor.representation in ("covariance", "correlation")
    )


def _first_step(model: Any, path: Path) -> Any:
    """The estimator that sees the samples, once it is sure that the model can label them."""
    if not hasattr(model, "predict"):
        raise InputError(f"{path} only transforms. Save a pipeline that ends in a classifier, such as KNN.")
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise InputError(f"{path} holds a model that is not fitted. Call fit before save.") from None
    while hasattr(model, "steps"):
        model = next(step for _, step in model.steps if hasattr(step, "fit"))
    return model


def _takes_series(first: Any) -> bool:
    return getattr(first, "input", None) == "series"


def _spec_of(first: Any) -> InputSpec:
    """That of a model from ``save``, which takes the samples as its first step does."""
    if _takes_series(first):
        return InputSpec("series", Descriptor(), FileFormat({}), first.sampling_rate, takes_series=True)
    is_vector = len(getattr(first, "sample_shape_", (0,))) == 1
    return InputSpec("vector" if is_vector else "matrix", Descriptor(), FileFormat({}))


def _channels(first: Any, trained: TrainingFormat, descriptor: Descriptor) -> int | None:
    """How many values a frame of the raw training series or skeletons had."""
    if trained.kind == "series" and trained.layout:
        return len(trained.layout.names)
    if _takes_series(first):
        return getattr(first, "n_features_in_", None)
    if trained.kind not in ("series", "skeleton") or not hasattr(first, "sample_shape_"):
        return None
    doubled = descriptor.resolved(trained.kind).features in ("motion", "differences")
    return int(first.sample_shape_[-1]) // (2 if doubled else 1) + len(set(descriptor.drop_channels))


def _as_for_training(
    spec: InputSpec, changes: Mapping[str, Any], path: Path
) -> tuple[TrainingFormat, Reading]:
    known = spec.file_format
    try:
        layout = Layout(**known.layout) if known.layout else None
        atlas = Atlas(**known.atlas) if known.atlas else None
        settings = Reading(**known.reading).model_dump()
    except (TypeError, ValidationError):
        raise InputError(
            f"{path} describes its files in a way that this eigenmetric does not know. Upgrade eigenmetric."
        ) from None
    if "atlas" in changes:
        raise InputError(
            f"{path} brings its own atlas, whose regions it was trained on. Leave reading.atlas out."
        )
    settings |= {"events": {}} if "recording_events" in changes else {}
    replaced = {key for keys in _ALTERNATIVES if changes.keys() & set(keys) for key in keys}
    settings = {key: value for key, value in settings.items() if key not in replaced}
    kind = {"kind": spec.kind} if spec.kind in ("matrix", "series", "skeleton", "feature-map") else {}
    return TrainingFormat(
        spec.kind, layout, atlas, has_all_channels=not settings["channels"]
    ), checked_settings(Reading, settings | kind | dict(changes))
