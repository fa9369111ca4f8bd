"""Label raw files with a saved model."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.errors import InputError
from eigenmetric.estimators.preprocessing.align import Align
from eigenmetric.model import output_columns
from eigenmetric.model.building import call
from eigenmetric.model.cost import measured
from eigenmetric.model.files import ModelFile, read_models
from eigenmetric.model.new_data import NewData, read_new
from eigenmetric.model.subject_models import SubjectModels
from eigenmetric.model.training import Training, private_file
from eigenmetric.notes import printable
from eigenmetric.storage.objects import read_object
from eigenmetric.storage.tables import csv_text
from eigenmetric.study import take

_log = logging.getLogger(__name__)


def predict(
    model_path: Path,
    data_path: Path,
    proba: bool = False,
    n_neighbours: int = 0,
    reading: Mapping[str, Any] = {},
) -> str:
    """CSV with the columns sample and label, and any that are asked for. What was left out is logged.

    ``reading`` has the settings that differ from those of the training data.
    """
    saved = read_models(model_path)
    if any(
        isinstance(step, Align) and step.domains_ != [""] for _, step in getattr(saved.model, "steps", [])
    ):
        raise InputError(
            f"{model_path} aligns each subject, so it must first meet this one. Run `eigenmetric adapt "
            f"{model_path} BATCH --balanced --out NEW.npz`, and predict with that."
        )
    data = read_new(saved.model, model_path, data_path, reading)
    training = _training(saved, model_path) if n_neighbours else None
    try:
        table, remarks = _answers(saved.model, data, proba, n_neighbours, training)
    except ValueError as error:
        raise InputError(f"{model_path} cannot label {data_path}: {error}") from None
    if saved.aligned:
        remarks.append(
            "These samples were not aligned, though an aligned model scored higher in the run. To use "
            f"alignment, run `eigenmetric adapt {model_path} BATCH --balanced --out NEW.npz` for each "
            "subject, session or site."
        )
    for note in dict.fromkeys([*data.notes, *remarks]):
        _log.warning(printable(note))
    return csv_text(table)


def _training(saved: ModelFile, path: Path) -> Training | None:
    if saved.training or not saved.training_digest:
        return saved.training
    if not private_file(path).is_file():
        raise InputError(
            f"--neighbours needs the training samples, which the run wrote into {private_file(path).name}. "
            f"Put that file beside {path}."
        )
    training: Training = read_object(private_file(path), "training samples")
    if training.digest != saved.training_digest:
        raise InputError(
            f"{private_file(path)} belongs to another model than {path}. Take both from one run."
        )
    return training


def _answers(
    whole: Any, data: NewData, proba: bool, n_neighbours: int, training: Training | None
) -> tuple[pd.DataFrame, list[str]]:
    study, tables, remarks = data.study, [], list[str]()
    parts = [(np.arange(len(study)), whole)]
    if isinstance(whole, SubjectModels):
        parts = list(whole.rows_by_model(_subjects(whole, data), len(study)))
    with measured() as cost:
        for rows, model in parts:
            X, told = take(data.X, rows), {name: cells[rows] for name, cells in data.metadata.items()}
            columns = {"sample": study.ids[rows], "label": call(model, "predict", X, metadata=told)}
            if proba:
                columns |= output_columns.probabilities(
                    model, X, told, getattr(whole, "classes_", np.empty(0)), remarks
                )
            if n_neighbours:
                own = training and _of_model(training, whole, model)
                columns |= output_columns.neighbours(model, X, told, own, n_neighbours, remarks)
            tables.append(pd.DataFrame(columns, index=rows))
    return pd.concat(tables).sort_index(), remarks + cost.warnings


def _subjects(models: SubjectModels, data: NewData) -> Any:
    """From the column that named them in the training data, or else from the other."""
    names = [*(models.spec.domain_columns if models.spec else []), "subject", "group"]
    return next((cells for name in names if (cells := data.study.column(name)) is not None), None)


def _of_model(training: Training, whole: Any, model: Any) -> Training:
    if whole is model:
        return training
    parts = whole.rows_by_model(training.metadata["subjects"], len(training.ids))
    return training.take(next(rows for rows, one in parts if one is model))
