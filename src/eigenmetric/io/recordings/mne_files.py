"""EEG, MEG and EMG recordings, read through MNE, in its units: volts and teslas."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from warnings import catch_warnings, simplefilter

import numpy as np

from eigenmetric.errors import FileError, InputError
from eigenmetric.extras import require
from eigenmetric.io.bids.names import of_same_run
from eigenmetric.io.bids.sidecars import read_records
from eigenmetric.io.file_data import Event, FileData, SampleFile, placeholder
from eigenmetric.io.limits import check_array
from eigenmetric.io.recordings.events import events_file, read_events
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing

_SIGNALS = ("eeg", "mag", "grad", "emg", "seeg", "ecog", "dbs", "csd", "hbo", "hbr")
_BIDS_SIGNALS = re.compile(r"eeg|emg|seeg|ecog|dbs|meg(mag|grad.*)|n/a", re.IGNORECASE)
_ANONYMOUS = ("", "x", "0", "none", "n/a", "anonymous")
_UNUSED = {"IGNORED", "NO_DATA", "TOO_SHORT", "EQUALIZED_COUNT"}
"""The reasons for which MNE drops an epoch that is not bad."""
_CUT_SHORT = re.compile(r"does not match the file size|Invalid tag|truncat", re.IGNORECASE)


def read(file: SampleFile, reading: Reading, header_only: bool = False) -> FileData:
    """The signal channels and the events of a continuous recording, or of a file of epochs."""
    require("eeg", file.path)
    with _naming_damage(file.path):
        return content_of(_open(file.path), file.path, reading, header_only)


def content_of(recording: Any, path: Path, reading: Reading, header_only: bool = False) -> FileData:
    """Of MNE's ``Raw`` or ``Epochs``, which is changed. Sidecars are looked for beside ``path``."""
    import mne

    types, bad = _channel_types(recording, path)
    names = [name for name, kind in types.items() if kind is None or name in reading.channels]
    if not names:
        raise FileError(path, "has no EEG, MEG or EMG channel.", "Name some in reading.channels.")
    others = [f"{name} ({kind})" for name, kind in types.items() if name not in names]
    notes = [Note(f"These channels are not used: {listing(others)}")] if others else []
    of_epochs = isinstance(recording, mne.BaseEpochs)
    n_points = len(recording.times) * len(recording.events) if of_epochs else recording.n_times
    check_array(path, int(n_points) * len(recording.ch_names))
    if not (header_only or of_epochs):
        recording.load_data()
    events = _events_of_epochs(recording) if of_epochs else _events(recording, path)
    unread_triggers = header_only and not of_epochs and _has_triggers(recording, path)
    if any(not projector["active"] for projector in recording.info["projs"]):
        recording.apply_proj()
        notes.append(Note("The projectors that the file holds are applied"))
    if header_only:
        n_epochs = [len(events)] if of_epochs else []
        values = placeholder((*n_epochs, len(names), len(recording.times)))
    else:
        values = recording.get_data(picks=[recording.ch_names.index(name) for name in names])
    subject = str((recording.info["subject_info"] or {}).get("his_id") or "").strip()
    return FileData(
        values.swapaxes(-1, -2),
        "series",
        names,
        notes,
        time_first=True,
        rate=float(recording.info["sfreq"]),
        subject=None if subject.lower() in _ANONYMOUS else subject,
        start=date.timestamp() if (date := recording.info["meas_date"]) else None,
        bads=bad,
        events=events,
        unread_triggers=unread_triggers,
        tmin=float(recording.tmin) if of_epochs else None,
        n_dropped=sum(not set(reasons) <= _UNUSED for reasons in recording.drop_log) if of_epochs else 0,
    )


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    """MNE reads what there is of a file that is cut short, and only warns."""
    import mne

    try:
        with catch_warnings(record=True) as warned, mne.use_log_level("warning"):
            simplefilter("always")
            yield
    except InputError:
        raise
    except Exception as error:  # MNE's readers raise many kinds of error on damaged bytes
        raise FileError(path, f"is not a readable recording ({error}).", "Copy or export it again.") from None
    for warning in warned:
        if _CUT_SHORT.search(str(warning.message)):
            raise FileError(path, f"is cut short or damaged ({warning.message}).", "Copy or export it again.")


def _open(path: Path) -> Any:
    """The header alone, where the format allows."""
    import mne

    try:
        return mne.io.read_raw(path)
    except (TypeError, ValueError) as error:
        if not re.search("No raw data|number of trials", str(error)):
            raise
    return (
        mne.read_epochs_eeglab(path)
        if path.suffix.lower() == ".set"
        else mne.read_epochs(path, preload=False)
    )


def _channel_types(recording: Any, path: Path) -> tuple[dict[str, str | None], list[str]]:
    """For each channel its type, or None if it holds a signal; and the bad ones. A sidecar knows best."""
    types: dict[str, str | None] = {}
    for name, kind in zip(recording.ch_names, recording.get_channel_types(), strict=True):
        # EDF has no types, but its labels may start with one, as in "EOG left".
        stated = re.match(r"[hv]?(eog|ecg|ekg|resp|temp|sao2|event|marker)(?![a-z]{2})", name, re.IGNORECASE)
        types[name] = stated[1].lower() if stated else None if kind in _SIGNALS else kind
    bad = list(recording.info["bads"])
    table = of_same_run(path, "channels.tsv", inherited=True)
    for _, record in read_records(table) if table else []:
        if (name := record.get("name", "")) in types:
            kind = record.get("type", "n/a")
            types[name] = None if _BIDS_SIGNALS.fullmatch(kind) else kind.lower()
            bad += [name] if record.get("status") == "bad" else []
    return types, bad


def _events(raw: Any, path: Path) -> list[Event]:
    """Those of the file of events beside it, or else its annotations and triggers. Bad spans always count."""
    import mne

    rate, notes = raw.info["sfreq"], raw.annotations
    starts = raw.time_as_index(notes.onset, use_rounding=True, origin=notes.orig_time)
    # Without a date, MNE counts the onsets from the start of the acquisition, as it does the triggers.
    starts = starts - (raw.first_samp if notes.orig_time is None else 0)
    annotated = [
        Event(int(start), str(name), round(duration * rate))
        for start, name, duration in zip(starts, notes.description, notes.duration, strict=True)
    ]
    file = events_file(path)
    bad = [event for event in annotated if event.is_bad]
    if file and file.suffix == ".tsv":
        return [*read_events(file, rate), *bad]
    if file:
        triggers = mne.read_events(file)
    elif raw.preload and _has_triggers(raw, path):
        # BioSemi keeps the amplifier's state in the upper bits.
        mask = 2**16 - 1 if path.suffix.lower() == ".bdf" else None
        triggers = mne.find_events(raw, shortest_event=1, mask=mask)
    else:
        return annotated
    triggered = [Event(int(sample - raw.first_samp), str(code)) for sample, _, code in triggers]
    return [*triggered, *(bad if file else annotated)]


def _has_triggers(raw: Any, path: Path) -> bool:
    """Whether the events are to be taken from a trigger channel."""
    return "stim" in raw.get_channel_types() and not events_file(path)


def _events_of_epochs(epochs: Any) -> list[Event]:
    names = {code: name for name, code in epochs.event_id.items()}
    # The events of decimated epochs still count the time points of their recording.
    scale = epochs.info["sfreq"] / np.asarray(epochs._raw_sfreq).item()
    return [Event(round(sample * scale), str(names[code])) for sample, _, code in epochs.events]
