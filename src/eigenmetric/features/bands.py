"""A filter bank: a series in each of several frequency bands."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError

_ORDER = 4
_SHORTEST = 3 * (2 * _ORDER + 1) + 1
"""The filter pads each end with up to three times the number of its coefficients."""


def in_bands(
    series: Array,
    bands: tuple[tuple[float, float], ...],
    rate: float | None,
    stretches: Sequence[slice] = (slice(None),),
) -> list[Array]:
    """A (time, channel) series in each band, by a Butterworth filter both ways over each stretch."""
    from scipy.signal import sosfiltfilt

    if rate is None:
        raise InputError("`bands` needs one known sampling rate. Set reading.sampling_rate in Hz.")
    if max(high for _, high in bands) >= rate / 2:
        raise InputError(f"at {rate:g} Hz, `bands` must end below {rate / 2:g} Hz.")
    if len(series) < _SHORTEST:
        raise InputError(f"too short: `bands` needs at least {_SHORTEST} time points.")
    parts = [(series[part], min(_SHORTEST, len(series[part])) - 1) for part in stretches]
    return [
        np.vstack([sosfiltfilt(_sections(band, rate), one, axis=0, padlen=pad) for one, pad in parts])
        for band in bands
    ]


def filled(series: Array, kept: Array) -> Array:
    """At all the recorded time points, of which it has those that are ``kept``: a spline fills the gaps."""
    from scipy.interpolate import CubicSpline

    times = np.flatnonzero(kept)
    if len(times) < 2:
        return np.zeros((len(kept), series.shape[1]))
    whole = CubicSpline(times, series)(np.arange(len(kept)).clip(times[0], times[-1]))
    whole[kept] = series
    return whole


@lru_cache(maxsize=64)
def _sections(band: tuple[float, float], rate: float) -> Array:
    from scipy.signal import butter

    return butter(_ORDER, band, "bandpass", fs=rate, output="sos")
