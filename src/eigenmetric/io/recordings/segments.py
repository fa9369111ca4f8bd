"""Cut a recording into samples: an epoch for each event, and sliding windows."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from eigenmetric.errors import InputError
from eigenmetric.io.content import Content, Event
from eigenmetric.io.series.cleaning import needed_rate
from eigenmetric.io.settings import Reading
from eigenmetric.notes import listing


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


def segments_of(
    name: str, content: Content, length: int, rate: float | None, reading: Reading, notes: list[str]
) -> list[Segment]:
    """For a series of ``length`` time points. The epochs of a file lie end to end in it."""
    if content.first_time is not None:
        segments = _given_epochs(name, content, needed_rate(name, rate, "an epoch"), reading, notes)
    elif reading.events or reading.epoch:
        segments = _epochs(name, content.events, needed_rate(name, rate, "an epoch"), reading, notes)
    else:
        segments = [Segment(0, length)]
        if content.events:
            notes.append(
                f"The events {listing(sorted({event.name for event in content.events}))} are not used"
            )
    within = [one for one in segments if one.start >= 0 and one.stop <= length]
    if len(within) < len(segments):
        notes.append(f"Epochs beyond an end of the recording are left out ({len(segments) - len(within)})")
    if reading.window:
        within = [
            window for one in within for window in _windows(one, needed_rate(name, rate, "a window"), reading)
        ]
    spoiled = [event for event in content.events if event.spoils] if content.first_time is None else []
    sound = [
        one
        for one in within
        if not any(bad.start < one.stop and bad.start + bad.length > one.start for bad in spoiled)
    ]
    if not reading.cuts and content.first_time is None:
        notes += (
            ["Spans that are marked as bad are kept. Only epochs and windows avoid them"] if spoiled else []
        )
        return within
    if len(sound) < len(within):
        notes.append(f"Samples in spans that are marked as bad are left out ({len(within) - len(sound)})")
    if not sound or any(one.stop - one.start < 2 for one in sound):
        raise InputError(
            f"{name} has no sound epoch or window of that length. Change reading.epoch or reading.window."
        )
    return sound


def tally(events: list[Event]) -> str:
    """The events of a recording, each with its count."""
    counts = Counter(event.name for event in events)
    return listing(f"{name} ({count}×)" for name, count in sorted(counts.items())) or "none"


def _chosen(name: str, events: list[Event], reading: Reading, notes: list[str]) -> dict[int, str]:
    """By their place in ``events``, the names under which the settings ask for them."""
    if not reading.events:
        return {place: event.name for place, event in enumerate(events)}
    chosen: dict[int, str] = {}
    for place, event in enumerate(events):
        # BrainVision has "Stimulus/S  1", and MNE joins tags by slashes.
        spellings = {part.replace(" ", "") for part in (event.name, *event.name.split("/"))}
        asked = [wanted for wanted in reading.events if wanted.replace(" ", "") in spellings]
        if len(asked) > 1:
            raise InputError(
                f"In {name}, the event {event.name} is both {' and '.join(asked)}. Name it once."
            )
        chosen |= {place: asked[0]} if asked else {}
    if not chosen:
        raise InputError(
            f"{name} has none of the events {listing(reading.events)}. Its events are {tally(events)}."
        )
    if others := sorted({event.name for place, event in enumerate(events) if place not in chosen}):
        notes.append(f"The events {listing(others)} are not used")
    return chosen


def _epochs(name: str, events: list[Event], rate: float, reading: Reading, notes: list[str]) -> list[Segment]:
    """As in MNE, an epoch includes the time point at its end."""
    if not reading.events or not reading.epoch:
        raise InputError(
            f"{name} is continuous, so its epochs need both reading.events and reading.epoch, such as [0.5, "
            "2.5] "
            f"in seconds from each event. Its events are {tally(events)}."
        )
    first, last = (round(seconds * rate) for seconds in reading.epoch)
    at: dict[int, str] = {}
    for place, wanted in _chosen(name, events, reading, notes).items():
        start = events[place].start
        if at.setdefault(start, wanted) != wanted:
            raise InputError(
                f"{name} has both {at[start]} and {wanted} at {start / rate:g} s. Ask for one of them."
            )
    starts = sorted(at)
    if any(later - earlier < last - first for earlier, later in pairwise(starts)):
        notes.append("Some epochs overlap, which flatters a score unless whole recordings are held out")
    return [Segment(start + first, start + last + 1, f"@{start / rate:.3f}s", at[start]) for start in starts]


def _given_epochs(
    name: str, content: Content, rate: float, reading: Reading, notes: list[str]
) -> list[Segment]:
    length, offset = content.values.shape[1], round((content.first_time or 0) * rate)
    first, last = (
        (round(seconds * rate) - offset for seconds in reading.epoch) if reading.epoch else (0, length - 1)
    )
    if first < 0 or last >= length:
        span = f"{offset / rate:g} to {(offset + length - 1) / rate:g} s"
        raise InputError(f"The epochs of {name} run from {span}. Set reading.epoch within that.")
    return [
        Segment(place * length + first, place * length + last + 1, f"#{place + 1}", wanted)
        for place, wanted in _chosen(name, content.events, reading, notes).items()
    ]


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
