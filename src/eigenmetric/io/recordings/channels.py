"""The type and the unit of each channel of a recording, and which are bad."""

import re
from dataclasses import dataclass
from pathlib import Path

from eigenmetric.io.bids.inheritance import sidecar
from eigenmetric.io.channel_names import device_channels, is_marker_name, place_of, stated_type
from eigenmetric.io.recordings.opened import Opened
from eigenmetric.io.tables.spelling import is_missing
from eigenmetric.io.tables.titled import read_columns
from eigenmetric.notes import Note, listing

SIGNALS = ("eeg", "mag", "grad", "emg", "seeg", "ecog", "dbs", "csd", "hbo", "hbr")
TRIGGER = "stim"
_OF_BIDS = {"megmag": "mag", "meggradaxial": "mag", "meggradplanar": "grad", "trig": TRIGGER}
# Headers are read as Latin-1, in which the µ of UTF-8 and of Shift JIS looks like these.
_PREFIXES = {1e-9: "n|nano", 1e-6: "u|µ|μ|micro|Âµ|Î¼|\x83\xca|\\?|\xe6", 1e-3: "m|milli", 1.0: ""}


@dataclass
class Channels:
    types: dict[str, str]
    bad: list[str]
    factors: dict[str, float]
    """What brings MNE's values to volts, or else to the numbers in the file."""
    without_unit: list[str]
    notes: list[Note]


def channels_of(opened: Opened, path: Path, event_column: str | None) -> Channels:
    """A BIDS sidecar knows best; then the name, the unit, and last the format."""
    recording = opened.recording
    names, bad = recording.ch_names, list(recording.info["bads"])
    types = dict(zip(names, recording.get_channel_types(), strict=True))
    units = {name: unit for name, (unit, _) in (opened.units or {}).items()}
    if any(map(_in_volts, units.values())):
        types |= {
            name: f"in {unit}"
            for name, unit in units.items()
            if unit and not _in_volts(unit) and types[name] in SIGNALS
        }
    types |= {name: kind for name in names if types[name] != TRIGGER and (kind := stated_type(name))}
    types |= {
        name: TRIGGER for name in names if is_marker_name(name) or name == event_column
    } | device_channels(names)
    absent: list[str] = []
    if file := sidecar(path, "channels.tsv"):
        table = read_columns(file, ("name",), ("type", "units", "status"))
        for cells in zip(*map(table.get, ("name", "type", "units", "status")), strict=True):
            if (place := place_of(cells[0], names)) is None:
                absent += [cells[0]] if cells[3].lower() == "bad" else []
                continue
            name, kind, unit = names[place], cells[1].lower(), cells[2]
            types |= {} if is_missing(kind) else {name: _OF_BIDS.get(kind, kind)}
            units |= {name: unit} if units.get(name) == "" and not is_missing(unit) else {}
            bad += [name] if cells[3].lower() == "bad" else []
    factors = {
        name: (1.0 if types[name] == TRIGGER else _in_volts(units[name]) or 1.0) / applied
        for name, (_, applied) in (opened.units or {}).items()
    }
    blank = [name for name, unit in units.items() if not unit and types[name] in SIGNALS]
    notes = [Note(f"The sidecar marks {listing(absent)} as bad, which the recording lacks")] if absent else []
    return Channels(types, list(dict.fromkeys(bad)), factors, blank, notes)


def _in_volts(unit: str) -> float | None:
    fitting = (
        size for size, prefix in _PREFIXES.items() if re.fullmatch(f"({prefix})[ _-]?v(olts?)?", unit, re.I)
    )
    return next(fitting, None)
