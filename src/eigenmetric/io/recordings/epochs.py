"""Cut a recording into samples: an epoch for each event, and sliding windows."""

from dataclasses import dataclass, replace

from eigenmetric.errors import FileError
from eigenmetric.io.events.event import SEAM, Event
from eigenmetric.io.events.names import asked_as, misspelled, tally
from eigenmetric.io.file_data import FileData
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
        return event.start < self.stop and event.stop > self.start


def segments_of(
    name: str, data: FileData, length: int, rate: float | None, reading: Reading, notes: list[Note]
) -> tuple[list[Segment], float | None]:
    """The samples to cut from a series of ``length`` time points, and the share of them that was bad.

    A file's epochs lie end to end in the series. A whole recording is one sample, and has no such share.
    """
    if data.tmin is not None:
        segments = _given_epochs(
            name, data, length // len(data.events), needed_rate(name, rate, "an epoch"), reading, notes
        )
    elif reading.events or reading.epoch:
        segments = _epochs(name, data.events, needed_rate(name, rate, "an epoch"), reading, notes)
    else:
        segments = [Segment(0, length)]
        if unused := sorted({event.name for event in data.events if not event.is_bad}):
            notes.append(Note(f"The events {listing(unused)} are not used"))
    if reading.window and not reading.epoch:  # the last stage of a night can outlast its recording
        segments = [replace(one, start=max(one.start, 0), stop=min(one.stop, length)) for one in segments]
    within = [one for one in segments if one.start >= 0 and one.stop <= length]
    if len(within) < len(segments):
        notes.append(
            Note("Epochs beyond an end of the recording are left out", str(len(segments) - len(within)))
        )
    if reading.window:
        within = [
            window for one in within for window in _windows(one, needed_rate(name, rate, "a window"), reading)
        ]
    if reading.window and reading.epoch and data.tmin is None:
        within = _outside_other_events(within, data.events, reading, notes)
    bad = [event for event in data.events if event.is_bad] if data.tmin is None else []
    if not reading.cuts and data.tmin is None:
        return within, None
    good = [one for one in within if not any(map(one.overlaps, bad))]
    if len(good) < len(within):
        notes.append(
            Note(
                "Samples that cross a seam, or a span that is marked as bad, are left out",
                str(len(within) - len(good)),
            )
        )
    if not good or any(one.stop - one.start < 2 for one in good):
        raise FileError(
            name, "has no usable epoch or window of that length.", "Change reading.epoch or reading.window."
        )
    if data.tmin is not None:
        return good, data.n_dropped / (data.n_dropped + len(data.events))
    return good, (len(within) - len(good)) / len(within)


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
        if not asked and reading.spelling == "auto" and (alike := misspelled(event.name, reading)):
            remedy = "If they are one, set reading.spelling=loose; if not, exact."
            raise FileError(name, f"has the event {event.name!r}, where {alike[0]!r} is asked for.", remedy)
        chosen |= {place: asked[0]} if asked else {}
    if not chosen:
        raise FileError(
            name,
            f"has none of the events {listing(reading.events)}. Its events are {tally(events)}.",
            "Name those to take, as in --set 'reading.events=[NAME]'.",
        )
    if others := sorted(
        {event.name for place, event in enumerate(events) if place not in chosen and not event.is_bad}
    ):
        notes.append(Note(f"The events {listing(others)} are not used"))
    return chosen


def _epochs(
    name: str, events: list[Event], rate: float, reading: Reading, notes: list[Note]
) -> list[Segment]:
    """As in MNE, an epoch includes the time point at its end."""
    lasting = [
        one
        for one in events
        if one.length >= (reading.window or 0) * rate - 0.5 and asked_as(one.name, reading)
    ]
    if not reading.events or not (reading.epoch or (reading.window and lasting)):
        raise FileError(
            name,
            "is continuous, so its epochs need both reading.events and reading.epoch, such as [0.5, 2.5] "
            "in seconds from each event. Events that last can be cut by reading.window instead. "
            f"Its events are {tally(events)}.",
        )
    chosen = _chosen(name, events, reading, notes)
    if reading.epoch and (missed := [place for place in chosen if events[place].began_in_pause]):
        notes.append(Note("Events in a pause of the recording are left out", str(len(missed))))
        chosen = {place: wanted for place, wanted in chosen.items() if place not in missed}
    at: dict[int, Segment] = {}
    for place, wanted in chosen.items():
        start = events[place].start
        first, last = (
            (round(one * rate) for one in reading.epoch) if reading.epoch else (0, events[place].length - 1)
        )
        segment = Segment(start + first, start + last + 1, f"@{start / rate:.3f}s", wanted)
        if last >= first and at.setdefault(start, segment).event != wanted:
            raise FileError(
                name,
                f"has both {at[start].event} and {wanted} at {start / rate:g} s.",
                "Ask for one of them.",
            )
    return [at[start] for start in sorted(at)]


def _outside_other_events(
    windows: list[Segment], events: list[Event], reading: Reading, notes: list[Note]
) -> list[Segment]:
    """A long epoch can run on into the next event. A window that lies wholly within that has its label."""
    size = min((one.stop - one.start for one in windows), default=0)
    spans = [(one, name) for one in events if one.length >= size for name in asked_as(one.name, reading)]

    def is_misplaced(window: Segment) -> bool:
        around = {name for one, name in spans if one.start <= window.start and window.stop <= one.stop}
        return bool(around) and window.event not in around

    kept = [one for one in windows if not is_misplaced(one)]
    if len(kept) < len(windows):
        notes.append(
            Note("Windows that lie within another event are left out", str(len(windows) - len(kept)))
        )
    return kept


def seams_of(data: FileData, length: int) -> list[Event]:
    """What divides a series of ``length`` time points. In a file of epochs, each starts anew."""
    if data.tmin is None:
        return data.events
    return [Event(start, SEAM) for start in range(0, length, length // len(data.events))]


def _given_epochs(
    name: str, data: FileData, length: int, rate: float, reading: Reading, notes: list[Note]
) -> list[Segment]:
    offset = round((data.tmin or 0) * rate)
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
