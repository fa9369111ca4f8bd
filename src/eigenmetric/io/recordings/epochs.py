"""Cut a recording into samples: an epoch for each event, and sliding windows."""

from collections import Counter
from dataclasses import dataclass, replace

from eigenmetric.errors import FileError
from eigenmetric.io.file_data import Event, FileData
from eigenmetric.io.series.rate import needed_rate
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note, listing


@dataclass(frozen=True)
class Segment:
    """The time points of one sample."""

    start: int
    stop: int
    name: str = ""
    """Tells it from the other samples of its recording."""
    event: str = ""
    """As ``reading.events`` names it, or else as the file does."""
    cut_from: str = ""
    """For a window of an epoch, the ``name`` of that epoch."""
    shift: int = 0
    """For a file of epochs, what leads from ``start`` to the time point of the recording."""

    def overlaps(self, event: Event) -> bool:
        return event.start < self.stop and event.start + event.length > self.start


def segments_of(
    name: str, data: FileData, length: int, rate: float | None, reading: Reading, notes: list[Note]
) -> tuple[list[Segment], float | None]:
    """The samples to cut from a series of ``length`` time points, and the share of them that was bad.

    A file's epochs lie end to end in the series. A whole recording is one sample, and has no such share.
    """
    if data.tmin is not None:
        segments = _given_epochs(name, data, needed_rate(name, rate, "an epoch"), reading, notes)
    elif reading.events or reading.epoch:
        segments = _epochs(name, data.events, needed_rate(name, rate, "an epoch"), reading, notes)
    else:
        segments = [Segment(0, length)]
        if unused := sorted({event.name for event in data.events if not event.is_bad}):
            notes.append(Note(f"The events {listing(unused)} are not used"))
    within = [one for one in segments if one.start >= 0 and one.stop <= length]
    if len(within) < len(segments):
        notes.append(
            Note("Epochs beyond an end of the recording are left out", str(len(segments) - len(within)))
        )
    if reading.window:
        within = [
            window for one in within for window in _windows(one, needed_rate(name, rate, "a window"), reading)
        ]
    bad = [event for event in data.events if event.is_bad] if data.tmin is None else []
    if not reading.cuts and data.tmin is None:
        return within, None
    good = [one for one in within if not any(map(one.overlaps, bad))]
    if len(good) < len(within):
        notes.append(
            Note("Samples in spans that are marked as bad are left out", str(len(within) - len(good)))
        )
    if not good or any(one.stop - one.start < 2 for one in good):
        raise FileError(
            name, "has no usable epoch or window of that length.", "Change reading.epoch or reading.window."
        )
    if data.tmin is not None:
        return good, data.n_dropped / (data.n_dropped + len(data.events))
    return good, 1 - len(good) / len(within)


def tally(events: list[Event]) -> str:
    """The events of a recording, each with its count."""
    counts = Counter(event.name for event in events)
    return listing(f"{name} ({count}×)" for name, count in sorted(counts.items())) or "none"


def asked_as(event: str, reading: Reading) -> list[str]:
    """The names in ``reading.events`` that stand for this event."""
    # BrainVision has "Stimulus/S  1", and MNE joins tags by slashes.
    spellings = {part.replace(" ", "") for part in (event, *event.split("/"))}
    return [wanted for wanted in reading.events if wanted.replace(" ", "") in spellings]


def _chosen(name: str, events: list[Event], reading: Reading, notes: list[Note]) -> dict[int, str]:
    """By their place in ``events``, the names under which the settings ask for them."""
    if not reading.events:
        return {place: event.name for place, event in enumerate(events)}
    chosen: dict[int, str] = {}
    for place, event in enumerate(events):
        asked = asked_as(event.name, reading)
        if len(asked) > 1:
            raise FileError(
                name, f"has the event {event.name}, which is both {' and '.join(asked)}.", "Name it once."
            )
        chosen |= {place: asked[0]} if asked else {}
    if not chosen:
        raise FileError(
            name,
            f"has none of the events {listing(reading.events)}. Its events are {tally(events)}.",
            "Name those to take, as in --set 'reading.events=[NAME]'.",
        )
    if others := sorted({event.name for place, event in enumerate(events) if place not in chosen}):
        notes.append(Note(f"The events {listing(others)} are not used"))
    return chosen


def _epochs(
    name: str, events: list[Event], rate: float, reading: Reading, notes: list[Note]
) -> list[Segment]:
    """As in MNE, an epoch includes the time point at its end."""
    if not reading.events or not reading.epoch:
        raise FileError(
            name,
            "is continuous, so its epochs need both reading.events and reading.epoch, such as [0.5, 2.5] "
            f"in seconds from each event. Its events are {tally(events)}.",
        )
    first, last = (round(seconds * rate) for seconds in reading.epoch)
    at: dict[int, str] = {}
    for place, wanted in _chosen(name, events, reading, notes).items():
        start = events[place].start
        if at.setdefault(start, wanted) != wanted:
            raise FileError(
                name, f"has both {at[start]} and {wanted} at {start / rate:g} s.", "Ask for one of them."
            )
    starts = sorted(at)
    return [Segment(start + first, start + last + 1, f"@{start / rate:.3f}s", at[start]) for start in starts]


def _given_epochs(
    name: str, data: FileData, rate: float, reading: Reading, notes: list[Note]
) -> list[Segment]:
    length, offset = data.values.shape[1], round((data.tmin or 0) * rate)
    first, last = (
        (round(seconds * rate) - offset for seconds in reading.epoch) if reading.epoch else (0, length - 1)
    )
    if first < 0 or last >= length:
        span = f"{offset / rate:g} to {(offset + length - 1) / rate:g} s"
        raise FileError(name, f"has epochs that run from {span}.", "Set reading.epoch within that.")
    segments = []
    for place, wanted in _chosen(name, data.events, reading, notes).items():
        start = place * length
        shift = data.events[place].start + offset - start
        segments.append(Segment(start + first, start + last + 1, f"#{place + 1}", wanted, shift=shift))
    return segments


def _windows(whole: Segment, rate: float, reading: Reading) -> list[Segment]:
    size = round((reading.window or 0) * rate)
    step = max(1, round(reading.window_step * rate) if reading.window_step else size)
    return [
        replace(
            whole,
            start=start,
            stop=start + size,
            name=f"{whole.name}+{(start - whole.start) / rate:.3f}s",
            cut_from=whole.name,
        )
        for start in range(whole.start, whole.stop - size + 1, step)
    ]
