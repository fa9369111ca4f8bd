"""Filters and resampling. Each acts on one continuous stretch of (time, channel)."""

from fractions import Fraction

import numpy as np

from eigenmetric.arrays import Array

ORDER = 5
"""That of nilearn's Butterworth filter."""
_NOTCH_WIDTH, _NOTCH_SECONDS = 1.0, 3
"""In Hz; and how long such a filter rings."""


def band_passed(series: Array, low: float | None, high: float | None, rate: float) -> Array:
    """By a Butterworth filter that runs both ways."""
    from scipy.signal import butter, sosfiltfilt

    edges = [edge for edge in (low, high) if edge]
    kind = "bandpass" if len(edges) == 2 else "highpass" if low else "lowpass"
    sections = butter(ORDER, np.squeeze(edges), kind, fs=rate, output="sos")
    return sosfiltfilt(sections, series, axis=0, padlen=min(3 * (ORDER * len(edges) + 1), len(series) - 1))


def notched(series: Array, frequencies: tuple[float, ...], rate: float) -> Array:
    """By a narrow filter that runs both ways."""
    from scipy.signal import filtfilt, iirnotch

    margin = round(_NOTCH_SECONDS * rate)
    for frequency in frequencies if len(series) > 4 else ():
        before, after = (_lead_in(one, frequency / rate, margin) for one in (series, series[::-1]))
        padded = np.vstack([before, series, after[::-1]])
        b, a = iirnotch(frequency, frequency / _NOTCH_WIDTH, rate)
        series = filtfilt(b, a, padded, axis=0, padlen=0)[margin:-margin]
    return series


def _lead_in(series: Array, cycles: float, length: int) -> Array:
    """The hum of the series' start, drawn out backwards, on which the filter settles before the series."""
    start = series[: length // _NOTCH_SECONDS]
    phases = 2 * np.pi * cycles * np.arange(-length, len(start))
    waves = np.column_stack([np.cos(phases), np.sin(phases), np.ones(len(phases))])
    return waves[:length] @ np.linalg.lstsq(waves[length:], start)[0]


def resampled(series: Array, ratio: float) -> Array:
    """By a polyphase filter, which first removes what the new rate cannot hold."""
    from scipy.signal import resample_poly

    steps, mean = Fraction(ratio).limit_denominator(100_000), series.mean(axis=0)
    ends = "antireflect" if len(series) > 1 else "constant"
    return resample_poly(series - mean, steps.numerator, steps.denominator, padtype=ends) + mean


def detrended(series: Array, times: Array) -> Array:
    """Less its straight line through those ``times``."""
    series, times = series - series.mean(axis=0), times - times.mean()
    return series - np.outer(times, times @ series / max(times @ times, 1e-300))
