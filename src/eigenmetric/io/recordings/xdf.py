"""The files of the Lab Streaming Layer: one stream of signals, and the markers of the others."""

from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.extras import require
from eigenmetric.io.events.event import Annotation, RecordClock
from eigenmetric.io.limits import check_array
from eigenmetric.io.recordings.opened import Opened
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing

_SHORTEST_PAUSE = 0.25
"""In seconds. A shorter step may be jitter, which the following samples make up for."""
_SIGNALS = ("eeg", "emg", "meg", "exg", "ecog")


def open_xdf(path: Path, reading: Reading) -> Opened:
    require("xdf", path)
    from pyxdf import load_xdf

    check_array(path, path.stat().st_size // 4)
    streams, _ = load_xdf(str(path), dejitter_timestamps=False)
    if any(not stream.get("footer") for stream in streams):
        notes = [Note("The file was not closed properly, so its end may be missing")]
    else:
        notes = []
    streams = [stream for stream in streams if len(stream["time_stamps"])]
    chosen = _chosen(path, streams, reading)
    values, times, rate = np.asarray(chosen["time_series"], float).T, chosen["time_stamps"], _rate(chosen)
    channels = _child(_child(chosen["info"], "desc"), "channels").get("channel") or []
    channels = channels if len(channels) == len(values) else [{}] * len(values)
    names = [_text(one, "label") or str(place + 1) for place, one in enumerate(channels)]
    kinds = [(_text(one, "type") or _text(chosen["info"], "type")).lower() for one in channels]
    kinds = [kind if kind in ("emg", "eog", "ecg", "ecog", "misc", "stim") else "eeg" for kind in kinds]
    raw = mne.io.RawArray(values, mne.create_info(names, rate, kinds))
    resumed = _after_gaps(times, rate)
    times = np.concatenate([_evened(part) for part in np.split(times, resumed)])
    markers = [stream for stream in streams if not _rate(stream)]
    if others := [_name(one) for one in streams if one is not chosen and _rate(one)]:
        notes.append(Note(f"These streams are not used: {listing(others)}"))
    return Opened(
        raw,
        _annotations([one for one in markers if _name(one) == reading.event_column] or markers, times[0]),
        RecordClock(np.maximum.accumulate(times - times[0]), 1, resumed),
        {name: (_text(one, "unit"), 1.0) for name, one in zip(raw.ch_names, channels, strict=True)},
        notes=notes,
    )


def _after_gaps(times: Array, rate: float) -> Array:
    """The samples that follow a pause or lost samples. pyxdf would spread a short gap over all the times."""
    steps, size = np.diff(times), max(round(rate), 2)
    is_gap = np.abs(steps) > max(_SHORTEST_PAUSE, 2 / rate)
    if len(times) > 2 * size:
        # Samples come late but never early, so the least delay within a second is the true one.
        delays = pd.Series(times - np.arange(len(times)) * np.median(times[size:] - times[:-size]) / size)
        before, after = (one.rolling(size, min_periods=1).min().to_numpy() for one in (delays, delays[::-1]))
        jumps = after[::-1][1:] - before[:-1]
        least = max(0.7 / rate, 8 * np.median(np.abs(jumps)))
        is_gap |= (jumps > least) & (steps > least + 1 / rate)
    return np.flatnonzero(is_gap) + 1


def _evened(times: Array) -> Array:
    places = np.arange(len(times))
    return times[0] + np.polyval(np.polyfit(places, times - times[0], min(len(times) - 1, 1)), places)


def _chosen(path: Path, streams: list[Any], reading: Reading) -> Any:
    regular = [stream for stream in streams if _rate(stream)]
    if reading.stream:
        fitting = [stream for stream in regular if _name(stream) == reading.stream]
    else:
        fitting = [
            stream for stream in regular if _text(stream["info"], "type").lower() in _SIGNALS
        ] or regular
    if len(fitting) != 1:
        cause = f"has these streams of signals: {listing(map(_name, regular)) or 'none'}."
        raise FileError(path, cause, "Name one in reading.stream.")
    return fitting[0]


def _annotations(markers: list[Any], zero: float) -> list[Annotation]:
    return [
        (float(time - zero), 0.0, "/".join(one if isinstance(one, str) else f"{one:.12g}" for one in sample))
        for stream in markers
        for time, sample in zip(stream["time_stamps"], stream["time_series"], strict=True)
    ]


def _rate(stream: Any) -> float:
    """0 for a stream of markers."""
    is_text = _text(stream["info"], "channel_format") == "string"
    return 0.0 if is_text else float(_text(stream["info"], "nominal_srate"))


def _name(stream: Any) -> str:
    return _text(stream["info"], "name")


def _child(element: Any, tag: str) -> Any:
    """pyxdf gives a list for each tag of the XML."""
    return (element.get(tag) or [None])[0] or {}


def _text(element: Any, tag: str) -> str:
    return str(_child(element, tag) or "").strip()
