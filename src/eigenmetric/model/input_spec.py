"""What a model was trained on, and how samples in any of their forms become what its first step takes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.features.describe import described_samples
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.epochs import channels_first
from eigenmetric.geometry.validation import refuse_masked
from eigenmetric.study import FileFormat, Kind, Study, metadata_table

_NO_TABLE = metadata_table()


@dataclass(frozen=True)
class InputSpec:
    """What a model was trained on, and so needs of new samples."""

    kind: Kind
    """That of the raw samples."""
    descriptor: Descriptor
    file_format: FileFormat
    sampling_rate: float | None = None
    removed: dict[str, bool] = field(default_factory=dict)
    """The covariates that it removes, in order, and whether each holds measurements."""
    domain_columns: list[str] = field(default_factory=list)
    """If it aligns, the columns of the study's table that name a sample's domain."""
    channels: list[str] = field(default_factory=list)
    """The name of each row of a matrix, or of each channel if it takes series."""
    takes_series: bool = False
    """Whether the first step takes the series themselves, as (channel, time)."""
    filters_epochs: bool = False
    """Whether its filter bank saw each epoch of a recording by itself, and not the whole recording."""

    def described(self, X: Any, shape: tuple[int, ...]) -> Any:
        """``X`` as the first step takes it, which was fitted on samples of this ``shape``."""
        layout, rate = self.file_format.layout, self.sampling_rate
        if self.kind == "matrix" and _is_stack(X) and self._are_raw_matrices(X, shape):
            return self._of_study("matrix", list(np.asarray(X)), None, 1)
        if self.kind == "feature-map" and _is_stack(X) and np.ndim(X[0]) == 3:
            return self._of_study(self.kind, list(map(np.asarray, X)), None, 1)
        if self.kind != "series" or layout is None:
            return X
        if not _is_stack(X) or all(_is_finished(np.asarray(one), shape) for one in X):
            return X
        refuse_masked(X)
        if self.takes_series and all(len(one) == len(self.channels) for one in X) and not shape:
            return X
        series = [self._as_in_training(np.asarray(one), layout) for one in X]
        if self.takes_series:
            return channels_first(series, self.descriptor.drop_channels)
        return self._of_study("series", series, rate, len(layout["parts"]) or 1)

    def measured(self, X: Any) -> Any:
        """What the training range goes by: of series, their covariances."""
        if not (self.takes_series and _is_stack(X) and all(np.ndim(one) == 2 for one in X)):
            return X
        # Series may be singular, as under an average reference.
        return np.stack([np.atleast_2d(np.cov(one)) * (1 + 0.01 * np.eye(len(one))) for one in X])

    def _of_study(self, kind: Kind, samples: list[Array], rate: float | None, n_bands: int) -> Array:
        study = Study(kind, samples, _NO_TABLE, sampling_rate=rate, n_bands=n_bands, scales=self._scales)
        return described_samples(study, self.descriptor)

    @property
    def _scales(self) -> list[float] | None:
        return (self.file_format.layout or {}).get("scales")

    def _are_raw_matrices(self, X: Any, shape: tuple[int, ...]) -> bool:
        """Whether they plainly lack a step: dropping or scaling channels, or making correlations."""
        matrices = np.asarray(X)
        if matrices.ndim != 3 or matrices.shape[1] != matrices.shape[2]:
            return False
        if self.descriptor.drop_channels:
            return matrices.shape[1:] != shape
        diagonals = np.einsum("nii->ni", matrices)
        if self._scales and np.ptp(np.log(diagonals[0] * np.square(self._scales))) < np.ptp(
            np.log(diagonals[0])
        ):
            return True
        return self.descriptor.representation == "correlation" and not np.allclose(
            diagonals, 1 + self.descriptor.ridge
        )

    def _as_in_training(self, series: Array, layout: dict[str, Any]) -> Array:
        """(time, channel), without the channels that the run left out, and cropped as its series were."""
        n_bands, n_read = len(layout["parts"]) or 1, len(layout["names"])
        kept = (n_read * np.arange(n_bands)[:, None] + layout["kept"]).ravel()
        n_channels = next(
            (n for n in (len(kept), n_bands * n_read) if series.ndim == 2 and n in series.shape), None
        )
        if n_channels is None:
            raise InputError(
                f"X holds a series of shape {series.shape}, but the model was trained on {len(kept)} "
                "channels. Give it those channels, in the order of the training data."
            )
        series = series.T if series.shape[0] == n_channels else series
        crop, thin = (self.file_format.reading.get(key) for key in ("crop", "thin"))
        series = series[
            : crop if isinstance(crop, int) else None, kept if n_channels != len(kept) else slice(None)
        ]
        return (
            series[np.linspace(0, len(series) - 1, thin).round().astype(int)]
            if thin and thin < len(series)
            else series
        )


def _is_stack(X: Any) -> bool:
    return isinstance(X, list | tuple | np.ndarray) and len(X) > 0


def are_matrices(X: Any) -> bool:
    return _is_stack(X) and all(np.ndim(one) == 2 and _is_finished(np.asarray(one), ()) for one in X)


def _is_finished(sample: Array, shape: tuple[int, ...]) -> bool:
    """A matrix is symmetric. An epoch for prototypes has the shape that the first step was fitted on."""
    if sample.ndim != 2 or sample.shape[0] != sample.shape[1]:
        return sample.ndim != 2 or sample.shape == shape
    return not np.abs(sample - sample.T).max() > 1e-3 * np.abs(sample).max()
