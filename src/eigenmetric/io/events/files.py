"""Events that a second file lists: a table, the annotations of an EDF file, or MNE's ``-eve.fif``."""

import re
from dataclasses import replace
from glob import escape
from pathlib import Path

import numpy as np

from eigenmetric.errors import FileError
from eigenmetric.extras import require
from eigenmetric.io.bids.inheritance import sidecar
from eigenmetric.io.bids.names import stem
from eigenmetric.io.events.event import Annotation, Event, is_seam, placed
from eigenmetric.io.events.names import asked_as
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.recordings.edf import read_annotations, read_header
from eigenmetric.io.series.rate import needed_rate
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.spelling import is_missing, is_number
from eigenmetric.io.tables.titled import Columns, read_columns, title_key
from eigenmetric.notes import Note, listing

_ENDINGS = ("-eve.fif", "_eve.fif", "_events.tsv", "_events.csv", "_events.xlsx", "-Hypnogram.edf")
_ONSETS, _DURATIONS = (
    tuple(word + unit for unit in ("", "s", "sec", "seconds")) for word in ("onset", "duration")
)
_NAMES = ("trialtype", "value", "description")
_DAY = 86400


def events_file(file: SampleFile) -> Path | None:
    """The one that the sheet names, or that is named after the recording."""
    path, base = file.path, re.sub(r"[-_]raw$|-PSG$", "", stem(file.path))
    beside = [path.with_name(name + ending) for name in (base, stem(path)) for ending in _ENDINGS]
    if re.fullmatch(r"S[CT]\d{4}[A-Z]0-PSG", stem(path)):  # Sleep-EDF puts the scorer in the place of the 0
        beside += sorted(path.parent.glob(f"{escape(base[:-1])}?-Hypnogram.edf"))
    return file.events or next((one for one in beside if one.is_file()), None) or sidecar(path, "events.tsv")


def with_listed_events(data: FileData, file: SampleFile, reading: Reading) -> FileData:
    """Those of the second file take the place of the recording's own. Its bad spans and seams stay."""
    path, notes = events_file(file), list(data.notes)
    if path is None or data.tmin is not None or not (data.rate or reading.rate or reading.events):
        return data
    rate = needed_rate(file.path, reading.rate or data.rate, "a file of events")
    if path.name.lower().endswith((".fif", ".fif.gz", ".eve")):
        events = _of_mne(path, data.first_point)
    elif path.suffix.lower() in (".edf", ".bdf"):
        events = placed(_of_edf(path, data.start), rate, data.clock)
    else:
        events = placed(_from_start(_of_table(path, reading, notes), data, rate, notes), rate, data.clock)
    bad = [event for event in data.events if event.is_bad]
    return replace(data, events=[*events, *bad], notes=notes, unread_triggers=False)


def _from_start(listed: list[Annotation], data: FileData, rate: float, notes: list[Note]) -> list[Annotation]:
    """Onsets that all lie within the times of a table's own clock are times of that clock."""
    zero, length = data.clock_start, data.clock.starts[-1] if data.clock else len(data.values) / rate
    if not zero or not all(zero - 1 / rate <= onset <= zero + length for onset, _, _ in listed):
        return listed
    notes.append(Note("The onsets of the events are taken as times of the recording's own clock"))
    return [(onset - zero, duration, name) for onset, duration, name in listed]


def _of_mne(path: Path, first_point: int) -> list[Event]:
    require("eeg", path)
    import mne

    try:
        rows = mne.read_events(path, verbose="error").tolist()
    except Exception as error:  # MNE's readers raise many kinds of error on damaged bytes
        raise FileError(path, f"is not a readable file of events ({error}).", "Copy it again.") from None
    return [Event(point - first_point, str(code)) for point, _, code in rows]


def _of_edf(path: Path, start: float | None) -> list[Annotation]:
    """Counted from the ``start`` of the recording. A date that is far off has been made anonymous."""
    header = read_header(path)
    later = header.start - start if header.start and start and abs(header.start - start) < _DAY else 0
    return [(onset + later, duration, name) for onset, duration, name in read_annotations(path, header)[0]]


def _of_table(path: Path, reading: Reading, notes: list[Note]) -> list[Annotation]:
    table = read_columns(path, _ONSETS, (*_DURATIONS, *_NAMES))
    onsets, durations = table.numbers(*_ONSETS), np.nan_to_num(table.numbers(*_DURATIONS))
    names, lines = _names(table, reading, notes), np.array(table.lines)
    asked = np.array([bool(asked_as(name, reading)) for name in names], bool)
    known = np.abs(onsets) < 1e10
    if (faulty := (asked & ~known) | (durations < 0) | (durations > 1e10)).any():
        raise FileError(path, "needs an onset and a duration in seconds.", place=f"line {lines[faulty][0]}")
    if not known.all():
        notes.append(Note("Events without an onset are not used", f"line {listing(lines[~known], 5)}"))
    return [(float(onsets[i]), float(durations[i]), names[i]) for i in np.flatnonzero(known)]


def _names(table: Columns, reading: Reading, notes: list[Note]) -> list[str]:
    """From the column that is asked for, or else the usual ones, or else the one with the asked events."""
    rows = zip(*map(table.get, _NAMES), strict=True)
    usual = [next((cell for cell in row if not is_missing(cell)), "n/a") for row in rows]
    key = title_key(reading.event_column or "")
    if key and key not in table.cells:
        raise FileError(table.path, f"has no column {reading.event_column}. It has {listing(table.cells)}.")
    if not (key or any(asked_as(name, reading) for name in set(usual))):
        key = _column_with_asked(table, reading)
        notes += [Note(f"The events are those of the column {key}")] if key else []
    if not key:
        return usual
    pairs = zip(usual, table.cells[key], strict=True)
    return [own if is_seam(own) or own.lower().startswith("bad") else cell or "n/a" for own, cell in pairs]


def _column_with_asked(table: Columns, reading: Reading) -> str:
    """A number could as well count the trials or the runs, so it is looked for under ``value`` alone."""
    found: dict[str, list[list[str]]] = {}
    for key, cells in table.cells.items():
        asked = [asked_as(cell, reading) if key in _NAMES or not is_number(cell) else [] for cell in cells]
        found |= {key: asked} if any(asked) else {}
    if any(asked != next(iter(found.values())) for asked in found.values()):
        cause = f"has the events in several columns: {listing(found)}."
        raise FileError(table.path, cause, "Name one in reading.event_column.")
    return next(iter(found), "")
