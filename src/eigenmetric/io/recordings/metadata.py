"""The metadata of epochs and windows: their labels and times, and which are held out together."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.io.events.event import good_points, stretches
from eigenmetric.io.events.names import asked_as, for_recording, tally
from eigenmetric.io.file_data import FileData
from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.table import STATED_SUBJECT, check_table, labelled_rows
from eigenmetric.io.recordings.epochs import seams_of, segments_of
from eigenmetric.io.recordings.rejection import within_limits
from eigenmetric.io.settings import Reading
from eigenmetric.io.source import Source
from eigenmetric.notes import Note, listing


@dataclass(frozen=True)
class Cuts:
    """The samples of a recording."""

    table: pd.DataFrame
    points: list[slice] | list[Array]
    """The time points of each."""
    stretches: list[slice]

    def samples(self, series: Array) -> list[Array]:
        """A sample that spans seams loses each stretch's mean, or the steps between them would count."""
        whole = self.points[0]
        if isinstance(whole, slice) or len(self.stretches) == 1:
            return [series[points] for points in self.points]
        parts = [series[part][whole[part]] for part in self.stretches]
        return [np.vstack([part - part.mean(axis=0) for part in parts if len(part)])]


def cut_recording(
    series: Array,
    rate: float | None,
    types: list[str] | None,
    data: FileData,
    source: Source,
    row: int,
    notes: list[Note],
) -> Cuts:
    """For the recording in a ``row`` of the source. ``types`` are those of the channels in ``series``."""
    name, reading = str(source.files[row].path), for_recording(source.reading, source.files[row].path)
    if data.tmin is not None and not reading.epoch and source.trained and source.trained.layout:
        reading = reading.model_copy(update={"epoch": source.trained.layout.span})
    names = {event.name for event in data.events if not event.is_bad}
    if source.trained and len(names) == 1 and reading.events and not asked_as(cue := names.pop(), reading):
        notes.append(Note(f"None of the training data's events occurs, so the only one, {cue}, is taken"))
        reading = reading.model_copy(update={"events": {cue: ""}})
    segments, rejected = segments_of(name, data, len(series), rate, reading, notes)
    if reading.reject and rejected is None:
        raise FileError(
            name, "is one sample, so reading.reject has no epochs to reject.", "Set reading.window."
        )
    if reading.reject and rejected is not None:
        passed = within_limits(
            name, [series[one.start : one.stop] for one in segments], types, reading.reject
        )
        segments, rejected = (
            [one for one, ok in zip(segments, passed, strict=True) if ok],
            1 - (1 - rejected) * passed.mean(),
        )
        notes += (
            [] if passed.all() else [Note("Samples above reading.reject are left out", str(np.sum(~passed)))]
        )
    parts = stretches(seams_of(data, len(series)), len(series))
    recording, of_file = source.table.loc[row, ["id", "label"]]
    table = source.table.loc[[row] * len(segments)].assign(
        id=[recording + one.name for one in segments],
        label=[
            _label(name, of_file, one.event, data, reading)
            if source.labelled
            else _any_label(of_file, one.event, source, reading)
            for one in segments
        ],
        recording=recording,
        origin=[recording + one.cut_from for one in segments],
        onset=[(one.start + one.shift) / rate if rate else np.nan for one in segments],
        duration=[(one.stop - one.start) / rate if rate else np.nan for one in segments],
        event=[one.event for one in segments],
        subject_of_header=data.subject or "",
    )
    if rejected is not None:
        return Cuts(table.assign(rejected=rejected), [slice(one.start, one.stop) for one in segments], parts)
    good = good_points(data.events, len(series))
    if good.sum() < 2:
        raise FileError(name, "is marked as bad from its start to its end.", "Leave it out.")
    if not good.all():
        notes.append(Note("Spans that are marked as bad are cut out", f"{np.mean(~good):.1%} of the time"))
    return Cuts(table, [good], parts)


def checked_table(table: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Of the joined tables of ``cut_recording``, the rows to use, each with its subject and group."""
    reading, log, in_header = source.reading, source.log, table["subject_of_header"]
    owners = in_header.where(in_header != "", table["recording"])
    if "subject" not in table:
        table[STATED_SUBJECT] = table[STATED_SUBJECT].where(table[STATED_SUBJECT] != "", in_header)
        table = table.assign(subject=owners) if in_header.nunique() > 1 else table
    if "group" not in table:
        groups = _groups(table, owners, reading, log) if source.labelled else owners
        table = table if groups is None else table.assign(group=groups)
    if not source.labelled:
        return table
    if absent := [event for event in reading.events if event not in set(table["event"])]:
        log.error(f"No recording has a usable epoch of {listing(absent)}. Mend reading.events.")
    of_files = source.table["label"][table["row"]]
    by_event = any(map(_labels_by_event, table["event"], of_files, repeat(reading)))
    if by_event and any(source.table["label"]):
        log.note("The events give the labels, so those of the sheet are not used.")
    table = labelled_rows(table, reading, log)
    if by_event and reading.target == "auto":
        reading = reading.model_copy(update={"target": "classes"})
    check_table(table, reading, log)
    return table


def _labels_by_event(event: str, of_file: str, reading: Reading) -> bool:
    """Whether a sample takes its label from its event, and not from the sheet."""
    return bool(event and (reading.events.get(event) or not of_file))


def _any_label(of_file: str, event: str, source: Source, reading: Reading) -> str:
    if not source.reads_labels:
        return ""
    return reading.events.get(event) or of_file or event


def _label(name: str, of_file: str, event: str, data: FileData, reading: Reading) -> str:
    if _labels_by_event(event, of_file, reading):
        return reading.events.get(event) or event
    if not of_file:
        remedy = "Give the sheet a column of labels, or set reading.events and reading.epoch."
        raise FileError(name, "has no label.", f"{remedy} Its events are {tally(data.events)}.")
    if event and not reading.label_column and len(reading.events or {one.name for one in data.events}) > 1:
        raise InputError(
            "Both the sheet and the events could give the labels. For the sheet's, name its column in "
            "reading.label_column. For the events', give each its label, as in reading.events={T1: "
            "left, T2: right}."
        )
    return of_file


def _groups(table: pd.DataFrame, owners: pd.Series, reading: Reading, log: ReadLog) -> pd.Series | None:
    """The subjects that the headers name, or else the recordings; none for a single one."""
    if reading.group_column:
        return None
    if "subject" in table and table["subject"].nunique() > 1:
        owners = table["subject"]
        if table["subject_of_header"].nunique() < 2:
            return owners if len(table) > owners.nunique() else None
    if table["subject_of_header"].nunique() > 1:
        log.note(
            "The subjects that the recordings name are the groups, which the default folds hold out whole."
        )
        return owners
    if not 1 < table["recording"].nunique() < len(table):
        return None
    log.note(
        "The recordings are the groups, which the default folds hold out whole. If they come from several "
        "subjects, give the sheet a column subject."
    )
    return table["recording"]
