"""What the clock of a table tells: the sampling rate, and where the recording was paused."""

import re

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.io.events.event import RecordClock
from eigenmetric.io.tables.columns import UNIX_TIME

_UNIT = re.compile(r"(?:^|[\W_]|timein)(?:(ms(?:ec)?|millisec(?:ond)?s?)|s|sec(?:ond)?s?)\W*$", re.IGNORECASE)
_SHORTEST_PAUSE = 0.5
"""In seconds. Samples that come by radio get their times in bursts."""
_SLOWEST = 5
"""In Hz. What a slower series lacks are scrubbed volumes."""


def in_seconds(column: Array, title: str, unit: str) -> Array | None:
    """The column, if its title, its unit or its size says what it counts."""
    if not np.isfinite(column).all() or len(column) < 3:
        return None
    for per_second in 1, 1000:
        if UNIX_TIME < column[0] / per_second < 3 * UNIX_TIME:
            return column / per_second
    found = _UNIT.search(unit or title)
    return found and column / (1000 if found[1] else 1)


def timing(seconds: Array) -> tuple[float | None, RecordClock | None]:
    """The rate, if the clock is even but for rounding; and the pauses, if there are any."""
    steps = np.diff(seconds)
    usual = float(np.median(steps))
    is_even = usual > 0 and np.mean(np.abs(steps - usual) < 0.34 * usual) > 0.98
    is_pause = steps > (1.7 * usual if is_even else max(_SHORTEST_PAUSE, 10 * usual))
    if steps.min() < -_SHORTEST_PAUSE or (step := float(steps[~is_pause].mean())) <= 0:
        return None, None
    lag = np.cumsum(np.where(is_pause, 0, steps - step))
    rate = _rounded(1 / step) if is_even or np.ptp(lag) < 3 * step else None
    if not is_pause.any() or 1 / step < _SLOWEST:
        return rate, None
    return rate, RecordClock(np.maximum.accumulate(seconds - seconds[0]), 1, np.flatnonzero(is_pause) + 1)


def _rounded(rate: float) -> float:
    """Files of one device must get one rate."""
    return float(round(rate)) if abs(rate - round(rate)) < 2e-3 * rate else 1 / float(f"{1 / rate:.4g}")
