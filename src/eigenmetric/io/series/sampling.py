"""The steps that need the signal as it was sampled: the notch, and a new sampling rate."""

from dataclasses import replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.events.event import Event, stretches
from eigenmetric.io.limits import check_array
from eigenmetric.io.series.filters import notched, resampled
from eigenmetric.io.settings import Reading


def without_hum(name: str, series: Array, seams: list[Event], reading: Reading, rate: float) -> Array:
    if max(reading.notch) >= rate / 2:
        cause = f"was sampled at {rate:g} Hz, so it holds nothing at {max(reading.notch):g} Hz."
        raise FileError(name, cause, "Take that out of reading.notch.")
    return np.vstack([notched(series[part], reading.notch, rate) for part in stretches(seams, len(series))])


def at_new_rate(
    name: str, series: Array, events: list[Event], seams: list[Event], ratio: float
) -> tuple[Array, list[Event]]:
    """The series with ``ratio`` times as many time points, and its events at those."""
    check_array(name, round(series.size * ratio))
    parts = stretches(seams, len(series))
    pieces = [resampled(series[part], ratio) for part in parts]
    old = np.array([part.start for part in parts])
    new = np.cumsum([0, *map(len, pieces)])

    def moved(point: int) -> int:
        place = max(int(np.searchsorted(old, point, "right")) - 1, 0)
        return int(new[place] + round((point - old[place]) * ratio))

    events = [
        replace(one, start=moved(one.start), length=moved(one.stop) - moved(one.start)) for one in events
    ]
    return np.vstack(pieces), events
