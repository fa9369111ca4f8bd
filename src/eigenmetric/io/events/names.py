"""Which events the settings ask for, and under which labels."""

import re
from collections import Counter
from pathlib import Path
from unicodedata import normalize

from eigenmetric.errors import FileError
from eigenmetric.io.events.event import Event
from eigenmetric.io.settings import Reading
from eigenmetric.notes import listing


def for_recording(reading: Reading, path: Path) -> Reading:
    """The settings, with the ``events`` of the first pattern in ``recording_events`` that fits."""
    if not reading.recording_events:
        return reading
    for pattern, events in reading.recording_events.items():
        if path.absolute().match(pattern):
            return reading.model_copy(update={"events": events})
    raise FileError(path, "fits no pattern of reading.recording_events.", "Add one, or leave the file out.")


def asked_as(event: str, reading: Reading) -> list[str]:
    """The names in ``reading.events`` that stand for this event."""
    # BrainVision has "Stimulus/S  1", MNE joins tags by slashes, and a spreadsheet may write 1 as 1.0.
    spellings = {
        part.replace(" ", "") for part in (event, *event.split("/"), re.sub(r"^(\d+)[.,]0+$", r"\1", event))
    }
    found = [wanted for wanted in reading.events if wanted.replace(" ", "") in spellings]
    return found or (misspelled(event, reading) if reading.spelling == "loose" else [])


def misspelled(event: str, reading: Reading) -> list[str]:
    """The names in ``reading.events`` that differ from this event only in how they are typed."""

    def plain(name: str) -> str:
        return normalize("NFKC", name).casefold().rstrip(". ")

    return [wanted for wanted in reading.events if plain(wanted) == plain(event)]


def tally(events: list[Event]) -> str:
    """The events of a recording, each with its count."""
    counts = Counter(event.name for event in events)
    return listing(f"{name} ({count}×)" for name, count in sorted(counts.items())) or "none"
