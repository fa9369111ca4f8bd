"""The columns of a table that measure nothing: clocks, counters and markers."""

import re

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.io.channel_names import is_marker_name

_CLOCK = re.compile(
    r"[mnuµ]?s|onset|\w+\.timestamp|timein\w+|((unix|lsl|elapsed|system)[\W_]?)?"
    r"(time[\W_]?(stamp|point)?s?|t|ms|(milli|m)?sec(ond)?s?|elapsed|latency|clock|counter|index|idx"
    r"|frames?|samples?|sample[\W_]?(index|number|no)|volume|tr|unnamed: 0)([\W_].*)?",
    re.IGNORECASE,
)
_FEWEST = 8
"""In fewer rows, a signal can rise by chance."""
UNIX_TIME = 1e9


def is_clock(column: Array, title: str, first: bool) -> bool:
    """Whether a column counts rows or time.

    A clock may repeat a rounded value, step back now and then, or wrap round. But a channel can drift too. So
    only a column that is titled as a clock, or is first and has no title, may stray from a straight line.
    """
    values = column[np.isfinite(column)]
    if len(values) < 2 or np.abs(values).max() > 1e300:
        return False
    steps = np.diff(values)
    forward = np.mean(steps >= 0)
    if forward < 0.7 or not (steps > 0).any():
        return False
    span = values[-1] - values[0]
    stray = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    if titled_as_clock(title):
        return bool(forward > 0.95 or stray < 0.1 * span or _counts(values, steps))
    if len(values) < _FEWEST:
        return False
    dated = values.min() > UNIX_TIME and np.ptp(values) < 0.01 * values.min() and forward > 0.9
    jitter = 2 * np.median(steps[steps > 0]) if first and not title and forward > 0.95 else 0.0
    straight = stray <= min(max(1e-6 * span, _last_digit(values), jitter), 0.1 * span)
    even = np.mean(np.abs(steps - np.median(steps)) < 1e-6 * np.median(steps)) > 0.85
    return bool(dated or straight or even or _counts(values, steps))


def titled_as_clock(title: str) -> bool:
    return _CLOCK.fullmatch(title) is not None


def is_marker(column: Array, title: str, follows_date: bool = False) -> bool:
    """Whether a column holds the codes of events. BrainFlow gives it no title, but puts it after the date."""
    values = column[np.isfinite(column)]
    is_named = is_marker_name(title) or (follows_date and not title and np.mean(values == 0) > 0.9)
    return bool(is_named and (values == values.round()).all())


def _last_digit(values: Array) -> float:
    """The unit to which the values were rounded, or 0."""
    return next((10.0**-digits for digits in range(7) if (values == values.round(digits)).all()), 0.0)


def _counts(values: Array, steps: Array) -> bool:
    """Whether it rises in even whole steps, but for starting anew."""
    forward = steps[steps >= 0]
    even = np.median(forward) > 0 and np.mean(forward == np.median(forward)) > 0.9
    return bool(even and (values == values.round()).all())
