"""EEG, MEG and EMG recordings, read through MNE, in its units: volts and teslas."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from warnings import catch_warnings, simplefilter

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.extras import require
from eigenmetric.io.channel_names import places_of
from eigenmetric.io.events.codes import events_of_codes
from eigenmetric.io.events.event import GAP, Event, placed, runs
from eigenmetric.io.file_data import FileData, SampleFile, placeholder
from eigenmetric.io.limits import check_array
from eigenmetric.io.recordings.channels import SIGNALS, TRIGGER, Channels, channels_of
from eigenmetric.io.recordings.opened import Opened
from eigenmetric.io.series.channels import kept_channels
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing

_ANONYMOUS = ("", "x", "0", "none", "n/a", "anonymous")
_UNUSED = {"IGNORED", "NO_DATA", "TOO_SHORT", "EQUALIZED_COUNT"}
"""The reasons for which MNE drops an epoch that is not bad."""
_CUT_SHORT = re.compile(r"does not match the file size|Invalid tag|truncat", re.IGNORECASE)
_SUMS_OF_TRIGGERS = ("STI101", "STI 014")


def read(file: SampleFile, reading: Reading, header_only: bool = False) -> FileData:
    """The signal channels and the events of a continuous recording, or of a file of epochs."""
    require("eeg", file.path)
    from eigenmetric.io.recordings.openers import open_recording

    with _naming_damage(file.path) as warned:
        opened = (
            open_recording(file.path, reading)
            if file.epochs is None
            else Opened(file.epochs.copy().load_data())
        )
        if opened.is_open_ended:
            warned.clear()
        return _content(opened, file.path, reading, header_only)


def _content(opened: Opened, path: Path, reading: Reading, header_only: bool = False) -> FileData:
    """Its recording is changed. Sidecars are looked for beside ``path``."""
    import mne

    from eigenmetric.io.recordings.interpolation import interpolation_weights

    recording, channels = opened.recording, channels_of(opened, path, reading.event_column)
    triggers, notes = _trigger_channels(channels, reading), [*opened.notes, *channels.notes]
    names = _signal_channels(channels, triggers, path, reading, notes)
    if opened.at_rate and (rates := _own_rates(opened, names, triggers, path, reading)):
        return _content(opened.at_rate(max(rates)), path, reading, header_only)
    notes += [
        Note(f"{name} was sampled at {rate:g} Hz, and is interpolated")
        for name, rate in opened.rates.items()
        if name in names
    ]
    of_epochs = isinstance(recording, mne.BaseEpochs)
    n_points = len(recording.times) * len(recording.events) if of_epochs else recording.n_times
    check_array(path, int(n_points) * len(recording.ch_names))
    if not (header_only or of_epochs):
        recording.load_data()
    events = _events_of_epochs(opened) if of_epochs else _annotated(opened)
    if not (header_only or of_epochs):
        events += [one for name in triggers for one in _triggered(recording, name, channels, path, reading)]
    if any(not projector["active"] for projector in recording.info["projs"]):
        recording.info["bads"] = channels.bad  # or the projectors would spread them over the others
        recording.apply_proj()
        notes.append(Note("The projectors that the file holds are applied"))
    if header_only:
        n_epochs = [len(events)] if of_epochs else []
        values = placeholder((*n_epochs, len(names), len(recording.times)))
    else:
        values = _in_volts(
            recording.get_data(picks=[recording.ch_names.index(name) for name in names]),
            names,
            channels,
            notes,
        )
        events += [] if of_epochs else _gaps(values)
    subject = str((recording.info["subject_info"] or {}).get("his_id") or "").strip()
    return FileData(
        values.swapaxes(-1, -2),
        "series",
        names,
        types=[channels.types[name] for name in names],
        notes=notes,
        time_first=True,
        rate=float(recording.info["sfreq"]),
        subject=None if subject.lower() in _ANONYMOUS else subject,
        start=date.timestamp() if (date := recording.info["meas_date"]) else None,
        bads=channels.bad,
        positions=_positions(recording.info, names, channels, reading),
        interpolation=partial(interpolation_weights, recording.info, channels.types),
        events=events,
        clock=opened.clock,
        first_point=0 if of_epochs else int(recording.first_samp),
        unread_triggers=header_only and not of_epochs and bool(triggers),
        tmin=float(recording.tmin) if of_epochs else None,
        n_dropped=sum(not set(reasons) <= _UNUSED for reasons in recording.drop_log) if of_epochs else 0,
    )


def _own_rates(
    opened: Opened, names: list[str], triggers: list[str], path: Path, reading: Reading
) -> list[float]:
    """Those of the channels in use, if only an unused channel has the recording's."""
    renamed = [reading.rename.get(name, name) for name in names]
    places = [*kept_channels(path, renamed, reading), *places_of(reading.reference, renamed)]
    used = [*(names[place] for place in places), *triggers]
    return [opened.rates[name] for name in used] if opened.rates.keys() >= set(used) else []


@contextmanager
def _naming_damage(path: Path) -> Iterator[list[Any]]:
    """MNE reads what there is of a file that is cut short, and only warns."""
    import mne

    try:
        with catch_warnings(record=True) as warned, mne.use_log_level("warning"):
            simplefilter("always")
            yield warned
    except InputError:
        raise
    except Exception as error:  # MNE's readers raise many kinds of error on damaged bytes
        raise FileError(path, f"is not a readable recording ({error}).", "Copy or export it again.") from None
    for warning in warned:
        if _CUT_SHORT.search(str(warning.message)):
            raise FileError(path, f"is cut short or damaged ({warning.message}).", "Copy or export it again.")


def _positions(info: Any, names: list[str], channels: Channels, reading: Reading) -> dict[str, list[float]]:
    """Of the electrodes or else the magnetometers, whichever are more. Gradiometers share their places."""
    places = {one["ch_name"]: one["loc"][:3] for one in info["chs"] if np.nan_to_num(one["loc"][:3]).any()}
    placed = [name for name in names if name in places]
    most = max(
        ([name for name in placed if channels.types[name] == kind] for kind in ("eeg", "mag")), key=len
    )
    return {reading.rename.get(name, name): places[name].tolist() for name in most}


def _trigger_channels(channels: Channels, reading: Reading) -> list[str]:
    triggers = [name for name, kind in channels.types.items() if kind == TRIGGER]
    return [name for name in (reading.event_column, *_SUMS_OF_TRIGGERS) if name and name in triggers][
        :1
    ] or triggers


def _signal_channels(
    channels: Channels, triggers: list[str], path: Path, reading: Reading, notes: list[Note]
) -> list[str]:
    renamed = [reading.rename.get(name, name) for name in channels.types]
    asked = places_of([*reading.channels, *reading.reference], renamed)
    names = [
        name
        for place, (name, kind) in enumerate(channels.types.items())
        if (kind in SIGNALS and name not in triggers) or place in asked
    ]
    if not names:
        raise FileError(path, "has no EEG, MEG or EMG channel.", "Name some in reading.channels.")
    if others := [f"{name} ({kind})" for name, kind in channels.types.items() if name not in names]:
        notes.append(Note(f"These channels are not used: {listing(others)}"))
    return names


def _in_volts(values: Array, names: list[str], channels: Channels, notes: list[Note]) -> Array:
    """No signal of the body varies by a volt, so one without a unit that does is in microvolts."""
    factors = np.array([channels.factors.get(name, 1.0) for name in names])
    if (blank := np.isin(names, channels.without_unit)).any():
        is_large = np.nanmedian(np.nanstd(values[blank], axis=-1)) >= 1
        factors[blank] *= 1e-6 if is_large else 1
        notes.append(
            Note(f"Channels without a unit are taken to be in {'microvolts' if is_large else 'volts'}")
        )
    values *= factors[:, None]
    return values


def _gaps(values: Array) -> list[Event]:
    """Where no channel has a number. Those time points become zeros."""
    empty = np.asarray(np.isnan(values).all(axis=0))
    values[:, empty] = np.where(np.isnan(values).all(axis=1), np.nan, 0)[:, None] if empty.any() else 0
    return [
        Event(int(start), GAP, int(length))
        for start, length in zip(*runs(empty), strict=True)
        if empty[start]
    ]


def _annotated(opened: Opened) -> list[Event]:
    from eigenmetric.io.recordings.openers import annotations_of

    annotations = annotations_of(opened.recording) if opened.annotations is None else opened.annotations
    seams = opened.clock.seams if opened.clock else []
    return [*placed(annotations, opened.recording.info["sfreq"], opened.clock), *seams]


def _triggered(raw: Any, name: str, channels: Channels, path: Path, reading: Reading) -> list[Event]:
    values = raw.get_data(picks=[raw.ch_names.index(name)])[0] * channels.factors.get(name, 1)
    codes = np.abs(np.nan_to_num(values).round().astype(np.int64))
    # BioSemi keeps the amplifier's state in the upper bits.
    return events_of_codes(codes & 0xFFFF if path.suffix.lower() == ".bdf" else codes, "0" in reading.events)


def _events_of_epochs(opened: Opened) -> list[Event]:
    epochs = opened.recording
    by_code = {code: name for name, code in epochs.event_id.items()}
    names = opened.epoch_names or [str(by_code[code]) for code in epochs.events[:, 2]]
    # The events of decimated epochs still count the time points of their recording.
    scale = epochs.info["sfreq"] / np.asarray(epochs._raw_sfreq).item()
    return [Event(round(point * scale), name) for point, name in zip(epochs.events[:, 0], names, strict=True)]
