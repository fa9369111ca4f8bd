"""A study as matrices, for use from Python."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.io.read import read
from eigenmetric.io.series.channels import numbered
from eigenmetric.io.settings import Reading, checked_settings
from eigenmetric.io.source import open_source
from eigenmetric.study import Study


def read_study(
    path: str | os.PathLike[str],
    reading: Mapping[str, Any] | None = None,
    descriptor: Mapping[str, Any] | None = None,
) -> Study:
    """Read a study (one data set of your own) from files, as ``eigenmetric run --data`` does.

    Parameters
    ----------
    path : str or path-like
        A sample sheet (a table that lists your files and their labels), an ``.npz`` or ``.mat`` file with
        ``X`` and ``y``, a BIDS folder, or a recording.
    reading : dict, default=None
        How to read the files, clean the signals and cut them into samples. It takes the same options as
        ``reading`` in a config file.
    descriptor : dict, default=None
        How to turn each sample into a matrix. It takes the same options as ``descriptor`` in a config file.

    Returns
    -------
    study : Study
        ``X`` holds the SPD matrices, of shape (n_samples, n_channels, n_channels), and ``y`` the labels.
        ``metadata`` is a data frame with a row for each sample. ``series`` holds the cleaned time series, of
        shape (n_samples, n_channels, n_times). For recordings, ``series`` is loaded when you first access it.
        ``sampling_rate`` is in Hz. ``notes`` lists what was read, assumed and left out.

    Raises
    ------
    ValueError
        If the files or the settings are invalid. The message lists each problem and how to fix it.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import read_study
    >>> series = np.random.default_rng(0).normal(size=(6, 200, 3))  # sample × time × channel
    >>> np.savez("study.npz", X=series, y=["rest", "task"] * 3, subject=list("aabbcc"), sfreq=100)
    >>> study = read_study("study.npz")
    >>> study.X.shape, study.series.shape, study.sampling_rate
    ((6, 3, 3), (6, 3, 200), 100.0)
    >>> study.metadata.head(2)
      id label  n_times subject group
    0  0  rest      200       a     a
    1  1  task      200       a     a
    """
    settings, features = checked_settings(Reading, reading), checked_settings(Descriptor, descriptor)
    source = open_source(Path(path), settings)
    raw = read(source, features, stated_subjects=True)
    study = described(raw, features, source.path)
    if study.kind != "matrix":
        raise InputError(
            f"The descriptor makes no matrices of {path}. "
            "Class prototypes are fitted inside the folds of a run."
        )
    if raw.raw_kind:
        settings = settings.model_copy(update={"atlas": settings.atlas and settings.atlas.absolute()})
        study = replace(
            study, load_series=partial(_read_series, source.path.absolute(), settings, features, study)
        )
    elif raw.kind == "series":
        study = replace(study, load_series=partial(_channels_first, raw.samples))
    return replace(study, channels=study.channels or numbered(len(study.samples[0])))


def described(raw: Study, descriptor: Descriptor, path: Path) -> Study:
    """The samples that a run would learn from, after all of its checks."""
    study = describe(raw, descriptor)
    if study.kind == "matrix":
        as_spectra(np.stack(study.samples), name=str(path), samples=study.ids.tolist())
    return study


def _read_series(path: Path, reading: Reading, descriptor: Descriptor, first: Study) -> Array | list[Array]:
    """The series, if they still give the matrices and labels that were read ``first``."""
    raw, again = read(open_source(path, reading)), read(open_source(path, reading), descriptor)
    if not (np.array_equal(again.labels, first.labels) and np.array_equal(again.X, first.X)):
        raise FileError(path, "now gives other samples than when it was read.", "Call read_study again.")
    return _channels_first(raw.samples)


def _channels_first(series: list[Array]) -> Array | list[Array]:
    return np.stack(series).mT if len({one.shape for one in series}) == 1 else [one.T for one in series]
