"""How each format of recordings is opened: the header alone, where the format allows."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import mne
import numpy as np

from eigenmetric.errors import FileError
from eigenmetric.io.arrays.matlab import list_variables, read_fields
from eigenmetric.io.channel_names import is_marker_name
from eigenmetric.io.events.event import SEAM, Annotation, RecordClock
from eigenmetric.io.recordings import edf
from eigenmetric.io.recordings.companions import brainvision_files
from eigenmetric.io.recordings.opened import Opened
from eigenmetric.io.recordings.xdf import open_xdf
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing

_GDF_NEW_SEGMENT, _EEGLAB_BOUNDARY = ("32766",), ("-99", "-99.0")
_GDF_UNITS = {4256: "V", 4274: "mV", 4275: "uV", 4276: "nV"}


def open_recording(path: Path, reading: Reading) -> Opened:
    return _OPENERS.get(path.suffix.lower(), _fif)(path, reading)


def annotations_of(raw: Any) -> list[Annotation]:
    """From the first time point of the file. MNE counts from the start of the acquisition."""
    notes = raw.annotations
    onsets = (notes.onset - raw.first_time).tolist()
    return list(zip(onsets, notes.duration.tolist(), map(str, notes.description), strict=True))


def _fif(path: Path, reading: Reading) -> Opened:
    try:
        return Opened(mne.io.read_raw_fif(path))
    except ValueError as error:
        if "No raw data" not in str(error):
            raise
    return Opened(mne.read_epochs(path, preload=False))


def _edf(path: Path, reading: Reading, highest_rate: float = np.inf) -> Opened:
    header = edf.read_header(path)
    if not header.signals:
        raise FileError(path, "holds annotations alone.", "Name it in the sheet's column events_file.")
    faster = [
        header.labels[i] for i in header.signals if header.sizes[i] > highest_rate * header.duration + 0.5
    ]
    signals = [i for i in header.signals if header.labels[i] not in faster]
    labels, sizes = [header.labels[i] for i in signals], [header.sizes[i] for i in signals]
    # MNE cuts the decimals off a trigger's scaled values, so it is told only of those that it would distort.
    triggers = [
        label
        for label, size in zip(labels, sizes, strict=True)
        if (is_marker_name(label) or label == reading.event_column)
        and (size != max(sizes) or header.width == 3)
    ]
    opener = mne.io.read_raw_bdf if path.suffix.lower() == ".bdf" else mne.io.read_raw_edf
    raw = opener(path, exclude=faster, stim_channel=triggers or None, encoding="latin1")
    annotations, starts = edf.read_annotations(path, header)
    rate, clock, notes = raw.info["sfreq"], None, []
    size = round(header.duration * rate)
    if header.may_pause and len(starts) * size != raw.n_times:
        raise FileError(path, "may hold pauses, but not each record has its time.", "Export it again.")
    if header.may_pause and len(
        resumed := np.flatnonzero(np.diff(starts) > header.duration + 0.5 / rate) + 1
    ):
        clock = RecordClock(np.array(starts), size, resumed)
    if header.n_records < 0:
        notes.append(Note("The header does not say how long the recording is, so all its records are read"))
    rates = {name: n / header.duration for name, n in zip(raw.ch_names, sizes, strict=True) if n < size}
    units = _with_factors(raw, [header.units[i] for i in signals])
    notes += [Note(f"These channels are not used: {listing(faster)}")] if faster else []
    slower = partial(_edf, path, reading)
    return Opened(
        raw, annotations, clock, units, rates, slower, is_open_ended=header.n_records < 0, notes=notes
    )


def _gdf(path: Path, reading: Reading) -> Opened:
    raw = mne.io.read_raw_gdf(path)
    count = len(raw.ch_names)
    with path.open("rb") as file:
        header = file.read(256 * (count + 1))
    is_first_version, cells = float(header[4:8]) < 1.9, header[256 + 96 * count :]
    units = [
        one.decode("latin-1").strip()
        for one in np.frombuffer(cells, "S8" if is_first_version else "S6", count)
    ]
    if not is_first_version:
        codes = np.frombuffer(cells, "<u2", count, 6 * count).tolist()
        units = [_GDF_UNITS.get(code, unit) for code, unit in zip(codes, units, strict=True)]
    return Opened(raw, _with_seams(raw, _GDF_NEW_SEGMENT), units=_with_factors(raw, units))


def _with_seams(raw: Any, codes: tuple[str, ...]) -> list[Annotation]:
    return [(at, length, SEAM if name in codes else name) for at, length, name in annotations_of(raw)]


def _with_factors(raw: Any, units: list[str]) -> dict[str, tuple[str, float]]:
    factors = raw._raw_extras[0]["units"].tolist()
    return dict(zip(raw.ch_names, zip(units, factors, strict=True), strict=True))


def _brainvision(path: Path, reading: Reading) -> Opened:
    """The header names its two other files, and keeps those names when all three are renamed."""
    for key, named in brainvision_files(path).items():
        namesake = path.with_suffix(named.suffix)
        if namesake.is_file() and not (named.is_file() and named.samefile(namesake)):
            cause = f"names {named.name}, though {namesake.name} lies beside it."
            raise FileError(path, cause, f"If that is its file, mend the line {key}= in a text editor.")
        if not named.is_file():
            raise FileError(
                path, f"names {named.name}, which is missing.", f"Put it there, or mend the line {key}=."
            )
    return Opened(mne.io.read_raw_brainvision(path))


def _eeglab(path: Path, reading: Reading) -> Opened:
    try:
        raw = mne.io.read_raw_eeglab(path)
        return Opened(raw, _with_seams(raw, _EEGLAB_BOUNDARY))
    except TypeError as error:
        if not re.search("number of trials", str(error)):
            raise
    epochs = mne.read_epochs_eeglab(path)
    fields = (
        read_fields(path, "EEG")["epoch"] if "EEG" in list_variables(path) else read_fields(path, "epoch")
    )
    if not (isinstance(fields, dict) and {"eventtype", "eventlatency"} <= fields.keys()):
        return Opened(epochs)
    return Opened(epochs, epoch_names=list(map(_at_time_zero, fields["eventtype"], fields["eventlatency"])))


def _at_time_zero(types: Any, latencies: Any) -> str:
    """The event to which an epoch is locked. MNE names it by all the events within it."""
    names = [
        f"{one:g}" if isinstance(one, int | float) else str(one) for one in np.ravel(np.array(types, object))
    ]
    distances = np.abs(np.ravel(latencies).astype(float))
    return "/".join(
        dict.fromkeys(name for name, far in zip(names, distances, strict=True) if far == distances.min())
    )


_OPENERS = {
    ".edf": _edf,
    ".bdf": _edf,
    ".gdf": _gdf,
    ".vhdr": _brainvision,
    ".set": _eeglab,
    ".xdf": open_xdf,
}
