"""Detrending, band-pass filtering, scrubbing and confound regression of time series."""

from dataclasses import dataclass, field, replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.io.series.filters import ORDER, band_passed, detrended
from eigenmetric.io.series.rate import in_words, needed_rate
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing


@dataclass(frozen=True)
class Confounds:
    """What is taken out of a series: by default nothing."""

    regressors: Array | None = None
    """(time, c)."""
    sample_mask: Array | None = None
    """The time points that stay, unless all do."""
    notes: list[Note] = field(default_factory=list)
    quality: dict[str, float] = field(default_factory=dict)
    """The scan's ``motion``, and the share of its time points that is ``rejected``."""


def shortened(confounds: Confounds, length: int, reading: Reading) -> Confounds:
    """For the first ``length`` time points, of which ``reading.thin`` may keep fewer, evenly spread."""
    mask = np.arange(length) if confounds.sample_mask is None else confounds.sample_mask
    mask = mask[mask < length]
    if reading.thin and reading.thin < len(mask):
        mask = mask[np.linspace(0, len(mask) - 1, reading.thin).round().astype(int)]
    regressors = None if confounds.regressors is None else confounds.regressors[:length]
    return replace(confounds, regressors=regressors, sample_mask=mask if len(mask) < length else None)


def clean(
    series: Array, parts: list[slice], confounds: Confounds, reading: Reading, rate: float | None
) -> Array:
    """(time, r): the time points that stay, cleaned. ``check_cleaning`` must have passed.

    Each of the continuous ``parts`` is detrended and filtered by itself. So are the confounds, or regressing
    them out would bring back what the filter took (Lindquist et al. 2019). nilearn does the same, but
    interpolates the wrong volumes, and regresses out the rounding errors of confounds that are collinear.
    """
    r, given = series.shape[1], confounds.regressors
    both = series if given is None else np.hstack([series, given])
    if reading.detrend or reading.band or confounds.sample_mask is not None:
        mask = confounds.sample_mask
        stays = np.full(len(both), True) if mask is None else np.isin(np.arange(len(both)), mask)
        both = np.vstack(
            [_filtered(both[part], np.flatnonzero(stays[part]), reading, rate) for part in parts]
        )
    if given is None:
        return both
    regressors = both[:, r:] - both[:, r:].mean(axis=0)
    # What is left of a constant or a detrended ramp is rounding, which must not count as a regressor.
    size = np.linalg.norm(regressors, axis=0)
    real = size > 1e-10 * np.linalg.norm(given, axis=0)
    return _project_out(both[:, :r], regressors[:, real] / size[real])


def _filtered(series: Array, kept: Array, reading: Reading, rate: float | None) -> Array:
    """A filter needs every time point, so those that are scrubbed are first filled in by a spline."""
    if not (reading.band and rate and len(kept)):
        return detrended(series[kept], kept) if reading.detrend and len(kept) else series[kept]
    times = np.arange(kept[0], kept[-1] + 1)
    if len(kept) < len(times):
        from scipy.interpolate import CubicSpline

        series = CubicSpline(kept, series[kept])(times)
    else:
        series = series[kept[0] : kept[-1] + 1]
    series = detrended(series, times) if reading.detrend else series
    return band_passed(series, reading.high_pass, reading.low_pass, rate)[kept - kept[0]]


def check_cleaning(name: object, length: int, reading: Reading, rate: float | None) -> None:
    """Refuse a series of ``length`` points that cannot be cleaned as asked."""
    edges = reading.band
    # A filter pads each end with up to three times the number of its coefficients.
    needed = 3 * (ORDER * len(edges) + 1) + 1 if edges else 3 if reading.detrend else 2
    if length < needed:
        purpose = "the filter needs" if edges else "a series needs"
        raise FileError(name, f"has {length} time point(s), but {purpose} at least {needed}.")
    if not edges:
        return
    rate = needed_rate(name, rate, "filtering")
    if edges[-1] >= rate / 2 or edges[0] < 1e-6 * rate:
        raise InputError(
            f"With a {in_words(rate)}, a filter's edges must lie between {1e-6 * rate:g} and "
            f"{rate / 2:g} Hz, "
            f"but are {listing(edges)}. Change them, or set reading.repetition_time or reading.sampling_rate."
        )


def _project_out(series: Array, regressors: Array) -> Array:
    if not regressors.size:
        return series
    basis, strengths, _ = np.linalg.svd(regressors, full_matrices=False)
    basis = basis[:, strengths > 1e-12 * strengths[0]]
    return series - basis @ (basis.T @ series)
