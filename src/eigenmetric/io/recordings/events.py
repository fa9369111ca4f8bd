"""Events: in a channel of codes, or in the table that BIDS keeps beside a recording."""

from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.bids.sidecars import read_records
from eigenmetric.io.content import Event
from eigenmetric.io.tables.spelling import is_missing


def changes(codes: Array) -> list[Event]:
    """An event wherever a channel takes a new code other than 0."""
    codes = np.nan_to_num(codes)
    starts = np.flatnonzero((np.diff(codes, prepend=0) != 0) & (codes != 0))
    return [Event(int(start), f"{codes[start]:.0f}") for start in starts]


def read_events(path: Path, rate: float) -> list[Event]:
    """The rows of an ``_events.tsv``, each named by its ``trial_type``, or else by its ``value``."""
    events = []
    for line, record in read_records(path):
        name = next(
            (record[key] for key in ("trial_type", "value") if not is_missing(record.get(key, ""))), "n/a"
        )
        duration = record.get("duration", "")
        try:
            start, length = float(record["onset"]), 0.0 if is_missing(duration) else float(duration)
            events.append(Event(round(start * rate), name, round(length * rate)))
        except (KeyError, ValueError, OverflowError):
            raise InputError(f"{path}, line {line}, needs an onset and a duration in seconds.") from None
    return events
