"""A study as matrices, for use from Python."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from eigenmetric.errors import InputError, raise_errors, suggest
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.io.read import read
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import Survey, survey
from eigenmetric.study import Study


def read_study(
    path: str | os.PathLike[str],
    reading: Mapping[str, Any] | None = None,
    descriptor: Mapping[str, Any] | None = None,
) -> Study:
    """Read a sheet, a file of arrays, a BIDS folder or a recording, as ``eigenmetric run --data`` does.

    Parameters
    ----------
    reading, descriptor : the settings under those keys of a config.

    Returns
    -------
    An object with ``X``, the (n, d, d) SPD matrices; ``y`` and ``ids``; ``groups``, ``sessions``, ``sites``
    and ``split``, each None if the data has none; the d ``channels``; and ``notes``, which say what was
    read, assumed and left out.
    """
    data, settings, features = Path(path), _checked(Reading, reading), _checked(Descriptor, descriptor)
    found = survey(data, settings)
    samples = read_described(data, found, settings, features)
    if samples.kind != "matrix":
        raise InputError(
            f"The descriptor makes no matrices of {data}. "
            "Class prototypes are fitted inside the folds of a run."
        )
    channels = samples.channels or [str(row + 1) for row in range(len(samples.samples[0]))]
    return replace(samples, channels=channels)


def read_described(path: Path, found: Survey, reading: Reading, descriptor: Descriptor) -> Study:
    """The samples that a run would learn from, after all of its checks."""
    descriptor.resolved(found.kind)
    samples = describe(read(path, reading, descriptor=descriptor), descriptor)
    if samples.kind == "matrix":
        as_spectra(np.stack(samples.samples), name=str(path), samples=samples.ids.tolist())
    return samples


def _checked(model: type[BaseModel], given: Mapping[str, Any] | None) -> Any:
    try:
        return model.model_validate(dict(given or {}))
    except ValidationError as error:
        errors = [
            f"{item['loc'][0]} is unknown. {suggest(item['loc'][0], model.model_fields)}"
            if item["type"] == "extra_forbidden"
            else f"{'.'.join(map(str, item['loc']))} {item['msg'].removeprefix('Value error, ')}.".strip()
            for item in error.errors()
        ]
        raise_errors(errors, model.__name__.lower())
        raise
