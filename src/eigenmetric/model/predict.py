"""Label raw files with a saved model."""

import logging
from dataclasses import replace
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.io.fmri.atlas import Atlas
from eigenmetric.io.read import read
from eigenmetric.io.regions import Layout
from eigenmetric.io.series.rate import in_words
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import TrainingFormat, open_source
from eigenmetric.model import output_columns
from eigenmetric.model.building import requested
from eigenmetric.model.cost import measured
from eigenmetric.model.files import ModelFile, read_models
from eigenmetric.model.labelling import assign
from eigenmetric.model.model import InputSpec
from eigenmetric.notes import printable
from eigenmetric.storage.tables import csv_text
from eigenmetric.study import FileFormat, Study, take

_log = logging.getLogger(__name__)


def predict(model_path: Path, data_path: Path, proba: bool = False, n_neighbours: int = 0) -> str:
    """CSV with the columns sample and label, and any that are asked for. What was left out is logged."""
    saved = read_models(model_path)
    model, first = saved.model, _first_step(saved.model, model_path)
    spec = getattr(model, "spec", None) or _spec_of(first)
    (trained, reading), descriptor = _as_for_training(spec, model_path), spec.descriptor
    if trained.kind in ("matrix", "series", "skeleton"):
        reading = reading.model_copy(update={"kind": trained.kind})
    by_group = bool(saved.aligned or requested(model, "predict", ["groups", "domains", "covariates"]))
    trained = replace(trained, n_channels=_channels(first, trained, descriptor), needs_metadata=by_group)
    raw = read(open_source(data_path, reading, labelled=False, trained=trained), descriptor)
    samples = describe(raw, descriptor)
    rate, trained_at = raw.sampling_rate, spec.sampling_rate
    if rate and trained_at and not isclose(rate, trained_at, rel_tol=1e-3):
        _log.warning(f"The data has a {in_words(rate)}, but the training data had a {in_words(trained_at)}.")
    X: Any = [one.T for one in samples.samples] if _takes_series(first) else np.stack(samples.samples)
    if hasattr(first, "sample_shape_") and X.shape[1:] != tuple(first.sample_shape_):
        raise InputError(
            f"{data_path} gives samples of shape {X.shape[1:]}, but {model_path} was fitted on "
            f"{tuple(first.sample_shape_)}. Give samples with the channels of the training data."
        )
    if samples.kind == "matrix" and getattr(first, "input", "spd") == "spd":
        as_spectra(X, name=str(data_path), samples=samples.ids.tolist())  # names a bad sample by its id
    try:
        table, remarks = _answers(saved, X, samples, proba, n_neighbours)
    except ValueError as error:
        raise InputError(f"{model_path} cannot label {data_path}: {error}") from None
    for note in dict.fromkeys([*samples.notes, *remarks]):
        _log.warning(printable(note))
    return csv_text(table)


def _answers(
    saved: ModelFile, X: Any, samples: Study, proba: bool, n_neighbours: int
) -> tuple[pd.DataFrame, list[str]]:
    assignments, remarks = assign(saved, samples)
    tables = []
    with measured() as cost:
        for assignment in assignments:
            part = take(X, assignment.rows)
            columns = {"sample": samples.ids[assignment.rows], **output_columns.labels(assignment, part)}
            if proba:
                columns |= output_columns.probabilities(assignment, part, columns["label"], remarks)
            if n_neighbours:
                columns |= output_columns.neighbours(assignment, part, saved.training, n_neighbours, remarks)
            tables.append(pd.DataFrame(columns, index=assignment.rows))
    return pd.concat(tables).sort_index(), remarks + cost.warnings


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
        return InputSpec("series", Descriptor(representation="frames"), FileFormat({}), first.sampling_rate)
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


def _as_for_training(spec: InputSpec, path: Path) -> tuple[TrainingFormat, Reading]:
    known = spec.file_format
    try:
        layout = Layout(**known.layout) if known.layout else None
        atlas = Atlas(**known.atlas) if known.atlas else None
        return TrainingFormat(spec.kind, layout, atlas), Reading(**known.reading)
    except (TypeError, ValidationError):
        raise InputError(
            f"{path} describes its files in a way that this eigenmetric does not know. Upgrade eigenmetric."
        ) from None
