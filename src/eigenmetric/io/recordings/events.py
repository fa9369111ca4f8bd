"""Events: in a channel of codes, or in the table that BIDS keeps beside a recording."""

import re
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.bids.names import of_same_run, stem
from eigenmetric.io.bids.sidecars import read_records
from eigenmetric.io.file_data import Event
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
            raise FileError(path, "needs an onset and a duration in seconds.", place=f"line {line}") from None
    return events


def events_file(path: Path) -> Path | None:
    """The file of events beside a recording: MNE's, or that of BIDS."""
    base = re.sub(r"[-_]raw$", "", stem(path))
    beside = [
        path.with_name(f"{name}{ending}")
        for name in (base, stem(path))
        for ending in ("-eve.fif", "_eve.fif", "_events.tsv")
    ]
    return next((file for file in beside if file.is_file()), of_same_run(path, "events.tsv", inherited=True))
