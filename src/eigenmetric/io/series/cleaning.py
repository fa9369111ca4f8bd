"""Detrending, band-pass filtering, scrubbing and confound regression of time series."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.io.series.rate import in_words, needed_rate
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing

_FILTER_ORDER = 5
"""That of nilearn's Butterworth filter."""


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


def clean(series: Array, confounds: Confounds, reading: Reading, rate: float | None) -> Array:
    """(time, r): ``series`` as ``nilearn.signal.clean`` gives it. ``check_cleaning`` must have passed.

    The confounds are detrended and filtered too, or regressing them out would bring back what the filter took
    (Lindquist et al. 2019). That last step is ours: nilearn also regresses out the rounding errors of
    confounds that are collinear, which takes away some of the signal.
    """
    r, given = series.shape[1], confounds.regressors
    both = series if given is None else np.hstack([series, given])
    if reading.detrend or reading.band or confounds.sample_mask is not None:
        from nilearn import signal

        with warnings.catch_warnings(action="ignore"):
            both = signal.clean(
                both,
                detrend=reading.detrend,
                standardize=None,
                sample_mask=confounds.sample_mask,
                filter="butterworth" if reading.band else False,
                low_pass=reading.low_pass,
                high_pass=reading.high_pass,
                t_r=1 / rate if rate and reading.band else None,
                extrapolate=False,
            )
    if given is None:
        return both
    regressors = both[:, r:] - both[:, r:].mean(axis=0)
    # What is left of a constant or a detrended ramp is rounding, which must not count as a regressor.
    size = np.linalg.norm(regressors, axis=0)
    real = size > 1e-10 * np.linalg.norm(given, axis=0)
    return _project_out(both[:, :r], regressors[:, real] / size[real])


def check_cleaning(name: object, length: int, reading: Reading, rate: float | None) -> None:
    """Refuse a series of ``length`` points that cannot be cleaned as asked."""
    edges = reading.band
    # A filter pads each end with up to three times the number of its coefficients.
    needed = 3 * (_FILTER_ORDER * len(edges) + 1) + 1 if edges else 3 if reading.detrend else 2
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
