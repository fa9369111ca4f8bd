"""EEG, MEG and EMG recordings, read through MNE, in its units: volts and teslas."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from typing import Any
from warnings import catch_warnings, simplefilter

from eigenmetric.errors import InputError
from eigenmetric.extras import require
from eigenmetric.io.bids.sidecars import of_same_run, read_records, stem
from eigenmetric.io.content import Content, Entry, Event, read_bytes
from eigenmetric.io.limits import check_array
from eigenmetric.io.recordings.events import read_events
from eigenmetric.io.tables.text import decode
from eigenmetric.notes import listing

_SIGNALS = ("eeg", "mag", "grad", "emg", "seeg", "ecog", "dbs", "csd", "hbo", "hbr")
_BIDS_SIGNALS = re.compile(r"eeg|emg|seeg|ecog|dbs|meg(mag|grad.*)|n/a", re.IGNORECASE)
_ANONYMOUS = ("", "x", "0", "none", "n/a", "anonymous")
_CUT_SHORT = re.compile(r"does not match the file size|Invalid tag|truncat", re.IGNORECASE)


def read(entry: Entry) -> Content:
    """The signal channels and the events of a continuous recording, or of a file of epochs."""
    require("eeg", entry.path)
    import mne

    with _naming_damage(entry.path):
        recording = _open(entry.path)
        types, bad = _channel_types(recording, entry.path)
        asked = entry.options.asks_for
        names = [name for name, kind in types.items() if kind is None or asked(name)]
        if not names:
            raise InputError(f"{entry.path} has no EEG, MEG or EMG channel. Name some in reading.channels.")
        others = [f"{name} ({kind})" for name, kind in types.items() if name not in names]
        notes = [f"These channels are not used: {listing(others)}"] if others else []
        of_epochs = isinstance(recording, mne.BaseEpochs)
        n_points = len(recording.times) * len(recording.events) if of_epochs else recording.n_times
        check_array(entry.path, int(n_points) * len(recording.ch_names))
        events = _events_of_epochs(recording) if of_epochs else _events(recording.load_data(), entry.path)
        if any(not projector["active"] for projector in recording.info["projs"]):
            recording.apply_proj()
            notes.append("The projectors that the file holds are applied")
        values = recording.get_data(picks=[recording.ch_names.index(name) for name in names])
    subject = str((recording.info["subject_info"] or {}).get("his_id") or "").strip()
    return Content(
        values.swapaxes(-1, -2),
        "series",
        names,
        notes,
        upright=True,
        rate=float(recording.info["sfreq"]),
        subject=None if subject.lower() in _ANONYMOUS else subject,
        bad=bad,
        events=events,
        first_time=float(recording.tmin) if of_epochs else None,
    )


def companions(entry: Entry) -> list[Path]:
    """The other files that reading a recording opens."""
    path = entry.path
    require("eeg", path)
    found = [path.with_suffix(".fdt"), _events_file(path), of_same_run(path, "channels.tsv", inherited=True)]
    if path.suffix.lower() == ".vhdr":
        named = re.findall(r"^(?:Data|Marker)File=(.+)", decode(read_bytes(path), path), re.MULTILINE)
        found += [path.parent / name.strip() for name in named]
    # A long FIF recording goes on in files with a number.
    found += sorted(path.parent.glob(f"{escape(stem(path))}-[0-9]*.fif"))
    found += (
        sorted(path.parent.glob(re.sub(r"split-\d+", "split-*", escape(path.name))))
        if "split-" in path.name
        else []
    )
    return [file for file in found if file and file.is_file()]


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
        raise InputError(f"{path} is not a readable recording ({error}). Copy or export it again.") from None
    for warning in warned:
        if _CUT_SHORT.search(str(warning.message)):
            raise InputError(f"{path} is cut short or damaged ({warning.message}). Copy or export it again.")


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


def _events_file(path: Path) -> Path | None:
    base = re.sub(r"[-_]raw$", "", stem(path))
    beside = [
        path.with_name(f"{name}{ending}")
        for name in (base, stem(path))
        for ending in ("-eve.fif", "_eve.fif", "_events.tsv")
    ]
    return next((file for file in beside if file.is_file()), of_same_run(path, "events.tsv", inherited=True))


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
    file = _events_file(path)
    spoiled = [event for event in annotated if event.spoils]
    if file and file.suffix == ".tsv":
        return [*read_events(file, rate), *spoiled]
    if file:
        triggers = mne.read_events(file)
    elif "stim" in raw.get_channel_types():
        # BioSemi keeps the amplifier's state in the upper bits.
        mask = 2**16 - 1 if path.suffix.lower() == ".bdf" else None
        triggers = mne.find_events(raw, shortest_event=1, mask=mask)
    else:
        return annotated
    triggered = [Event(int(sample - raw.first_samp), str(code)) for sample, _, code in triggers]
    return [*triggered, *(spoiled if file else annotated)]


def _events_of_epochs(epochs: Any) -> list[Event]:
    names = {code: name for name, code in epochs.event_id.items()}
    return [Event(int(sample), str(names[code])) for sample, _, code in epochs.events]
