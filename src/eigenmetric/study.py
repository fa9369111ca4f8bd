"""A study: its samples, and one table with a row for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array

Kind = Literal["matrix", "vector", "series", "picture", "skeleton", "feature-map"]
"""One sample is a (d, d) matrix, a (p,) vector, a (time, channel) series, an (h, w) or (h, w, 3) picture
with grey values from 0 to 255, a (time, joint, 3) skeleton, or a network's (channel, h, w) feature map."""

COLUMNS = {
    "id": "The sample's name.",
    "label": "Its class, as text, integers or booleans; or floats, which are numbers to predict.",
    "n_times": "The time points that its matrix rests on. NaN for a sample that is no series.",
    "subject": "Whom it comes from.",
    "session": "The visit or day of that subject.",
    "site": "The scanner or laboratory.",
    "recording": "The file from which it was cut.",
    "onset": "Where it starts in that file, in seconds.",
    "duration": "Its length in seconds.",
    "origin": "The recording, epoch or picture of which it is a window or a tile.",
    "order": "The place of its file among its subject's, from 1, where their dates or names tell that.",
    "block": "The run of trials with one label that it belongs to. The design of a run adds this.",
    "group": "What is held out as a whole: the subject, unless the data or the config says otherwise.",
    "split": '"train" or "test", where the data comes with a split.',
    "motion": "The mean framewise displacement of its scan, in millimetres.",
    "rejected": "The share of its scan's volumes that is scrubbed, or of its recording's epochs that is bad.",
    "interpolated": "The share of its recording's channels that was bad, and is interpolated.",
    "sampling_rate": "In Hz, where the samples differ in it.",
}
"""The columns that the table has where they are known. Covariates follow them."""
COVARIATE_COLUMNS = ("site", "group", "session")
"""Those of them that can be confounds too."""
QUALITY_COLUMNS = ("motion", "n_times", "rejected", "interpolated", "onset", "order", "sampling_rate")
"""Those that say how a sample was measured. They are checked as confounds too."""
MOST_CODES = 10
"""A covariate with no more different numbers than this is taken to hold codes, as for sex."""
ENOUGH_FOR_A_DOMAIN = 10
"""A run aligns no subjects, sessions or sites that have fewer samples than this, as a rule."""
SLOWEST_EPOCHS, MOST_EPOCH_VALUES = 20, 200_000_000
"""Series are examined and decoded as epochs from this rate in Hz, and up to so many values in all."""
RENAMED = " (of the sheet)"
"""Follows the title of a covariate that has the name of another column."""


def metadata_table(**columns: Any) -> pd.DataFrame:
    """The table of a study, from some of the ``COLUMNS``. One that is None is left out."""
    order = sorted(columns, key=list(COLUMNS).index)
    return pd.DataFrame({name: np.asarray(columns[name]) for name in order if columns[name] is not None})


@dataclass(frozen=True)
class FileFormat:
    """How a user's files were read. A model keeps this, so that it reads new files in the same way."""

    reading: dict[str, Any]
    """The config key ``reading``, with any setting that the data itself has settled."""
    layout: dict[str, Any] | None = None
    """The channels of the files, and which of them were kept."""
    atlas: dict[str, Any] | None = None
    centres: dict[str, list[float]] = field(default_factory=dict)
    """Where each region of the atlas lies, in millimetres."""
    networks: dict[str, str] = field(default_factory=dict)
    """The network of each channel that has one."""
    positions: dict[str, list[float]] = field(default_factory=dict)
    """Where the first recording places its sensors, in metres."""


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Samples of one kind, and all that is known of each.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_channels, n_channels)
        The SPD matrices.
    y : ndarray of shape (n_samples,)
        The labels. Floats are numbers to predict.
    metadata : pandas.DataFrame
        A row for each sample: ``id``, ``label`` and ``n_times``; where they are known, ``subject``,
        ``session``, ``site``, ``recording``, ``onset``, ``duration``, ``origin``, ``order``, ``group``,
        ``split``, ``motion``, ``rejected``, ``interpolated`` and ``sampling_rate``; and then the covariates.
    series : ndarray of shape (n_samples, n_channels, n_times), list of ndarray, or None
        The time series behind ``X``: a list if their lengths differ, and None for other data.
    sampling_rate : float or None
        In Hz, if all the series share a known one.
    channels : list of str
        The name of each row of a matrix.
    notes : list of str
        What was read, assumed and left out.
    ids, groups, sessions, sites, split : ndarray of shape (n_samples,) or None
        Those columns of ``metadata``.
    """

    kind: Kind
    samples: Any
    """A list of arrays. After the stage ``represent``, matrices are ``Spectra`` and vectors one array."""
    metadata: pd.DataFrame
    covariates: list[str] = field(default_factory=list)
    """The columns of ``metadata`` that are none of ``COLUMNS``, whatever their titles."""
    unreadable: dict[str, dict[str, str]] = field(default_factory=dict)
    """In each covariate that is meant as numbers, the cells that cannot be read, with a sample of each."""
    channels: list[str] | None = None
    sampling_rate: float | None = None
    n_bands: int = 1
    """How many frequency bands a series holds side by side, each with all the channels."""
    notes: list[str] = field(default_factory=list)
    raw_kind: Kind | None = None
    """The kind of the raw samples, once features have been taken of them."""
    raw_series: list[Array] | None = None
    """In a run: the (time, channel) series behind samples that were described as they were read."""
    raw_channels: list[str] | None = None
    file_format: FileFormat | None = None
    thumbnails: Array | None = None
    """(n, h, w, 3) bytes, where the samples are vectors or pictures that a similarity search can show."""
    checksum: str | None = None
    """Of the files of a public data set, however they are packed."""
    bad_channels: dict[str, list[int]] = field(default_factory=dict)
    """In new data for a model, by id: the places of the channels that hold noise in place of a lost
    signal."""
    kept_times: dict[str, Array] = field(default_factory=dict)
    """By id, for a series with scrubbed time points: whether it has each of those that were recorded."""
    scales: list[float] | None = None
    """The factor by which each channel enters the matrices, where their units lie far apart."""
    shrinkage: list[float] = field(default_factory=list)
    """The shares by which Ledoit and Wolf's rule has shrunk the matrices."""
    load_series: Callable[[], Array | list[Array]] | None = None

    def __len__(self) -> int:
        return len(self.metadata)

    def __repr__(self) -> str:
        return f"<Study: {len(self):,} samples of the kind {self.kind}, with {', '.join(self.metadata)}>"

    @cached_property
    def X(self) -> Array:
        return np.stack(self.samples).astype(np.float64, copy=False)

    @cached_property
    def y(self) -> Array:
        column = self.metadata["label"]
        return column.to_numpy(copy=True) if pd.api.types.is_numeric_dtype(column) else self.labels

    @cached_property
    def series(self) -> Array | list[Array] | None:
        return self.load_series() if self.load_series else None

    @cached_property
    def labels(self) -> Array:
        """What the estimators are fitted on: classes as text, or numbers to predict as floats."""
        column = self.metadata["label"]
        return column.to_numpy(copy=True) if pd.api.types.is_float_dtype(column) else _text(column)

    @cached_property
    def ids(self) -> Array:
        return _text(self.metadata["id"])

    @cached_property
    def groups(self) -> Array | None:
        return self.column("group")

    @cached_property
    def subjects(self) -> Array | None:
        return self.column("subject")

    @cached_property
    def sessions(self) -> Array | None:
        return self.column("session")

    @cached_property
    def sites(self) -> Array | None:
        return self.column("site")

    @cached_property
    def split(self) -> Array | None:
        return self.column("split")

    @property
    def covariate_names(self) -> list[str]:
        """The columns that can be confounds: the site, group and session, the quality, and the covariates."""
        known = [name for name in COVARIATE_COLUMNS if self.column(name) is not None]
        return [*known, *self.quality_names, *self.covariates]

    @property
    def quality_names(self) -> list[str]:
        """The ``QUALITY_COLUMNS`` that are known. How long an action takes is part of it, and no flaw."""
        names = [name for name in QUALITY_COLUMNS if name != "n_times" or self.raw_kind != "skeleton"]
        return [name for name in names if self.column(name) is not None and self.metadata[name].notna().any()]

    def column(self, name: str) -> Array | None:
        """One of ``COLUMNS``, or None where it is not known."""
        if name not in self.metadata or name in self.covariates:
            return None
        column = self.metadata[name]
        return column.to_numpy() if pd.api.types.is_numeric_dtype(column) else _text(column)

    def with_columns(self, **columns: Any) -> "Study":
        """The same study with these ``COLUMNS`` set. One that is None stays as it is."""
        own = {name: self.metadata[name] for name in self.metadata if name not in self.covariates}
        own |= {name: cells for name, cells in columns.items() if cells is not None}
        renamed = {title: title + RENAMED for title in self.covariates if title in own}
        covariates = self.metadata[self.covariates].rename(columns=renamed)
        unreadable = {renamed.get(title, title): cells for title, cells in self.unreadable.items()}
        table = metadata_table(**own).join(covariates)
        return replace(self, metadata=table, covariates=list(covariates), unreadable=unreadable)

    def take(self, rows: Array | Sequence[int]) -> "Study":
        """The study of the samples at ``rows``."""
        return replace(
            self,
            samples=take(self.samples, rows) if len(self.samples) else [],
            metadata=self.metadata.iloc[rows].reset_index(drop=True),
            raw_series=None,
            thumbnails=None if self.thumbnails is None else self.thumbnails[rows],
            load_series=None,
        )

    def table_only(self) -> "Study":
        """Without the samples, and all else that is large."""
        return replace(
            self,
            samples=[],
            raw_series=None,
            thumbnails=None,
            file_format=None,
            kept_times={},
            load_series=None,
        )


def take(samples: Any, rows: Array | Sequence[int]) -> Any:
    """Some of the samples, in any of their forms. To ask for all in their order makes no copy."""
    if len(rows) == len(samples) and np.array_equal(rows, np.arange(len(rows))):
        return samples
    return [samples[row] for row in rows] if isinstance(samples, list) else samples[rows]


def _text(column: pd.Series) -> Array:
    return column.to_numpy(object, na_value="").astype(str)
